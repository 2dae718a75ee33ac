"""Follow faces through a shot: the fit carries them, and detections start and check them."""

from dataclasses import dataclass, field
from itertools import count

import numpy as np

from smilereel.arrays import Floats, Image
from smilereel.faces import boxes
from smilereel.faces.detections import Detections
from smilereel.faces.found import MAX_FACES, Faces, largest_first
from smilereel.faces.landmarks import SURE, TRUSTED, Landmarker

MEMORY_SECONDS = 2.0  # how long a lost face keeps its id
SEARCH_SECONDS = 0.5  # how long the fit keeps looking for it without the detector's help
COAST_SECONDS = 0.7  # how long it is assumed to keep moving
UNCONFIRMED_SECONDS = 1.5  # after this long undetected, only a sure fit keeps a track alive
SAME_FACE = 0.3  # overlap
SAME_FIT = 0.25  # mean point distance, in face sizes


@dataclass
class Track:
    id: int
    box: Floats
    shape: Floats
    confidence: float
    seen: float  # when it was last fitted or detected
    detected: float
    fitted: float = -np.inf
    visible: bool = True
    velocity: Floats = field(default_factory=lambda: np.zeros(2, np.float32))

    def drift(self, time: float) -> Floats:
        return self.velocity * min(time - self.seen, COAST_SECONDS)

    def expected_box(self, time: float) -> Floats:
        return np.concatenate([self.box[:2] + self.drift(time), self.box[2:]])

    def move(self, time: float, box: Floats, shape: Floats, confidence: float) -> None:
        if time > self.seen:
            speed = (boxes.centres(box) - boxes.centres(self.box)) / (time - self.seen)
            self.velocity += 0.3 * (speed - self.velocity)
        self.box, self.shape, self.confidence = box, shape, confidence
        self.seen, self.visible = time, True
        if confidence >= TRUSTED:
            self.fitted = time


class Tracker:
    def __init__(self, landmarker: Landmarker) -> None:
        self._landmarker = landmarker
        self._tracks: list[Track] = []
        self._ids = count()

    def end_shot(self) -> None:
        self._tracks = []

    def update(self, grey: Image, time: float, found: Detections | None) -> Faces:
        """The faces in the next frame. `found` is None on frames that the detector skipped."""
        self._tracks = [t for t in self._tracks if t.visible or time - t.seen < MEMORY_SECONDS]
        self._follow(grey, time)
        if found is not None:
            self._reconcile(grey, time, largest_first(found))
        shown = [track for track in self._tracks if track.visible][:MAX_FACES]
        if not shown:
            return Faces.none()
        return Faces(
            np.array([track.id for track in shown]),
            np.array([track.box for track in shown]),
            np.array([track.shape for track in shown]),
            np.array([track.confidence for track in shown], np.float32),
        )

    def _follow(self, grey: Image, time: float) -> None:
        tracks = [t for t in self._tracks if t.fitted == t.seen and self._worth_seeking(t, time)]
        if not tracks:
            return
        expected = np.array([track.shape + track.drift(time) for track in tracks])
        shapes, confidence = self._landmarker.fit(grey, expected)
        jumps = _separation(shapes, expected)
        again = np.flatnonzero((confidence < SURE) | (jumps > 0.08))  # a fast face needs two steps
        if len(again):
            shapes[again], confidence[again] = self._landmarker.fit(grey, shapes[again])
            jumps = _separation(shapes, expected)

        # Where two fits land on one face, it belongs to the track that expected it there.
        outlines = boxes.around(shapes)
        together = _separation(shapes[:, None], shapes) < SAME_FIT
        held: list[int] = []
        for face in sorted(range(len(tracks)), key=lambda i: (not tracks[i].visible, jumps[i])):
            track = tracks[face]
            in_doubt = not track.visible or time - track.detected > UNCONFIRMED_SECONDS
            if (
                confidence[face] >= (SURE if in_doubt else TRUSTED)
                and not together[face, held].any()
            ):
                track.move(time, outlines[face], shapes[face], confidence[face])
                held.append(face)
            else:
                track.visible = False

    @staticmethod
    def _worth_seeking(track: Track, time: float) -> bool:
        return track.visible or time - track.seen < SEARCH_SECONDS

    def _reconcile(self, grey: Image, time: float, found: Detections) -> None:
        """Confirm the tracks that were detected; the other detections revive or start one."""
        held = [track for track in self._tracks if track.fitted == time]
        waiting = [track for track in self._tracks if track.fitted != time]
        for track in waiting:
            track.visible = False
        held_boxes = np.reshape([track.box for track in held], (-1, 4))
        confirmed = boxes.pair_off(boxes.iou(found.boxes, held_boxes), SAME_FACE)
        for match in confirmed.values():
            held[match].detected = time

        fresh = found[[face for face in range(len(found)) if face not in confirmed]]
        faces = Faces.fit(grey, fresh, self._landmarker).without_specks(held_boxes)
        expected = np.reshape([track.expected_box(time) for track in waiting], (-1, 4))
        last_seen = np.reshape([track.box for track in waiting], (-1, 4))
        nearness = _nearness(faces.boxes, expected)
        revived = boxes.pair_off(np.maximum(nearness, 0.8 * _nearness(faces.boxes, last_seen)), 0)
        for face in range(len(faces)):
            box, shape, confidence = faces.boxes[face], faces.shapes[face], faces.confidence[face]
            if confidence >= TRUSTED and any(_separation(shape, t.shape) < SAME_FIT for t in held):
                continue
            if face in revived:
                track = waiting[revived[face]]
            else:
                track = Track(next(self._ids), box, shape, confidence, time, time)
                self._tracks.append(track)
            track.move(time, box, shape, confidence)
            track.detected = time
            if confidence >= TRUSTED:
                held.append(track)


def _separation(shapes: Floats, others: Floats) -> Floats:
    """Mean point distance in face sizes, on a few of the points."""
    ours, theirs = shapes[..., ::8, :], others[..., ::8, :]
    size = np.ptp(theirs, axis=-2).max(-1)
    return np.asarray(np.sqrt(np.square(ours - theirs).sum(-1)).mean(-1) / size)


def _nearness(first: Floats, second: Floats) -> Floats:
    """Above 0 where two boxes could be one face a moment apart, and 1 where they coincide."""
    apart = np.linalg.norm(boxes.centres(first)[:, None] - boxes.centres(second), axis=-1)
    sizes, other_sizes = boxes.sizes(first)[:, None], boxes.sizes(second)
    return np.asarray(1 - apart / (1.5 * other_sizes) - np.abs(np.log(sizes / other_sizes)))
