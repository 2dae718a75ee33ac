"""Follow faces through a shot: the fit carries them, and detections start and check them."""

from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from smilereel.arrays import Floats, Image
from smilereel.faces import boxes
from smilereel.faces.detections import Detections
from smilereel.faces.fitters import CLEAR, SAME_FACE, Fitter, fit_detections
from smilereel.faces.found import MAX_FACES, Faces, largest_first
from smilereel.faces.landmarks import SURE, TRUSTED
from smilereel.faces.stillness import is_unchanged
from smilereel.geometry import CHIP, as_complex

MEMORY_SECONDS = 2.0  # how long a lost face keeps its id
SEARCH_SECONDS = 0.5  # how long the fit keeps looking for it without the detector's help
COAST_SECONDS = 0.7  # how long it is assumed to keep moving
UNCONFIRMED_SECONDS = 1.5  # after this long undetected, only a sure fit keeps a track alive
REST_SECONDS = 0.09  # the longest that a face which has not changed goes without being read
ROLL_SECONDS = 1.3  # between tries of a doubtful face at every roll
UPRIGHT = 40  # degrees
SAME_FIT = 0.25  # mean point distance, in face sizes
FAST = 0.08  # face sizes; a face that was this far from where it was expected is fitted twice


@dataclass(eq=False)
class Track:
    id: int
    face: Faces  # one row: the face as it was last seen
    seen: float  # when it was last fitted or detected
    detected: float
    fitted: float = -np.inf
    visible: bool = True
    velocity: Floats = field(default_factory=lambda: np.zeros(2, np.float32))

    @property
    def box(self) -> Floats:
        return np.asarray(self.face.boxes[0])

    @property
    def shape(self) -> Floats:
        return np.asarray(self.face.shapes[0])

    @property
    def is_followed(self) -> bool:
        """Whether it was fitted when it was last seen, and not only detected."""
        return self.fitted == self.seen

    @property
    def is_upright(self) -> bool:
        return bool(abs(np.angle(CHIP.onto(self.shape).a, deg=True)) < UPRIGHT)

    def drift(self, time: float) -> Floats:
        return self.velocity * min(time - self.seen, COAST_SECONDS)

    def expected_box(self, time: float) -> Floats:
        return np.concatenate([self.box[:2] + self.drift(time), self.box[2:]])

    def expected_face(self, time: float) -> Faces:
        if time == self.seen or not self.is_followed:
            return self.face
        shapes = self.face.shapes + self.drift(time)
        return replace(self.face, boxes=self.expected_box(time)[None], shapes=shapes)

    def is_at_rest(self, grey: Image, time: float) -> bool:
        """Tell whether its last reading can stand for this frame too."""
        if not (self.visible and self.is_followed) or time - self.seen > REST_SECONDS:
            return False
        crop = CHIP.cut(grey, CHIP.onto(self.shape + self.drift(time)))
        return is_unchanged(self.face.crops[0], crop)

    def move(self, time: float, face: Faces) -> None:
        if time > self.seen:
            speed = (boxes.centres(face.boxes[0]) - boxes.centres(self.box)) / (time - self.seen)
            self.velocity += 0.3 * (speed - self.velocity)
        self.face = face
        self.seen = time
        self.visible = True
        if face.confidence[0] >= TRUSTED:
            self.fitted = time


class Tracker:
    def __init__(self, fitter: Fitter, may_rest: bool = False) -> None:
        """With `may_rest`, a face is not fitted again while its pixels stay the same."""
        self._fitter = fitter
        self._may_rest = may_rest
        self._tracks: list[Track] = []
        self._ids = count()
        self._rolled = -np.inf

    def end_shot(self) -> None:
        self._tracks = []

    def update(self, grey: Image, time: float, found: Detections | None) -> Faces:
        """Give the faces in the next frame. `found` is None on frames that the detector skipped."""
        self._tracks = [t for t in self._tracks if t.visible or time - t.seen < MEMORY_SECONDS]
        may_rest = self._may_rest and found is None
        self._follow(grey, time, [t for t in self._tracks if may_rest and t.is_at_rest(grey, time)])
        if found is not None:
            self._reconcile(grey, time, largest_first(found))
        shown = [track for track in self._tracks if track.visible][:MAX_FACES]
        if not shown:
            return self._fitter.none()
        faces = Faces.join([track.expected_face(time) for track in shown])
        return replace(faces, ids=np.array([track.id for track in shown]))

    def _follow(self, grey: Image, time: float, resting: list[Track]) -> None:
        tracks = [t for t in self._tracks if t not in resting and self._worth_seeking(t, time)]
        if not tracks:
            return
        expected = np.array([track.shape + track.drift(time) for track in tracks])
        faces = self._fitter.fit(grey, expected)
        jumps = _separation(faces.shapes, expected)
        was_sure = np.array([t.visible and t.face.confidence[0] >= SURE for t in tracks])
        has_slipped = faces.confidence < np.where(was_sure, SURE, TRUSTED)
        again = np.flatnonzero(has_slipped | (jumps > FAST))
        if len(again):
            faces = faces.with_rows(again, self._fitter.fit(grey, faces.shapes[again]))
            jumps = _separation(faces.shapes, expected)

        sure = (faces.confidence >= SURE) & (faces.hidden < CLEAR)
        fitted = faces.fitted
        # Where two fits land on one face, it belongs to the track that expected it there.
        places = np.array([*faces.shapes, *(t.shape for t in resting)])
        together = (_separation(faces.shapes[:, None], places) < SAME_FIT).tolist()
        held = list(range(len(tracks), len(places)))
        for row in sorted(range(len(tracks)), key=lambda i: (not tracks[i].visible, jumps[i])):
            track = tracks[row]
            in_doubt = not track.visible or time - track.detected > UNCONFIRMED_SECONDS
            believed = sure[row] if in_doubt else fitted[row]
            if believed and not any(together[row][other] for other in held):
                track.move(time, faces[row : row + 1])
                held.append(row)
            else:
                track.visible = False

    @staticmethod
    def _worth_seeking(track: Track, time: float) -> bool:
        return track.is_followed and (track.visible or time - track.seen < SEARCH_SECONDS)

    def _reconcile(self, grey: Image, time: float, found: Detections) -> None:
        """Confirm the tracks that were detected; the other detections revive or start one."""
        # A hidden face gives its fit little to hold on to, so it starts again from its detection.
        held = [t for t in self._tracks if t.fitted == time and t.face.legible[0]]
        waiting = [track for track in self._tracks if track not in held]
        for track in waiting:
            track.visible = False
        held_boxes = np.reshape([track.box for track in held], (-1, 4))
        confirmed = boxes.pair_off(boxes.iou(found.boxes, held_boxes), SAME_FACE)
        for match in confirmed.values():
            held[match].detected = time

        fresh = found[[row for row in range(len(found)) if row not in confirmed]]
        expected = np.reshape([track.expected_box(time) for track in waiting], (-1, 4))
        faces = self._acquire(grey, time, fresh, waiting).without_specks(held_boxes)
        last_seen = np.reshape([track.box for track in waiting], (-1, 4))
        nearness = _nearness(faces.boxes, expected)
        revived = boxes.pair_off(np.maximum(nearness, 0.8 * _nearness(faces.boxes, last_seen)), 0)
        for row, fitted in enumerate(faces.fitted):
            face = faces[row : row + 1]
            if fitted and any(_separation(face.shapes[0], t.shape) < SAME_FIT for t in held):
                continue
            if row in revived:
                track = waiting[revived[row]]
            else:
                track = Track(next(self._ids), face, time, time)
                self._tracks.append(track)
            track.move(time, face)
            track.detected = time
            if fitted:
                held.append(track)

    def _acquire(self, grey: Image, time: float, fresh: Detections, waiting: list[Track]) -> Faces:
        """Fit detections. Those that stay doubtful are tried at every roll only now and then."""
        upright = np.reshape([track.box for track in waiting if track.is_upright], (-1, 4))
        are_known = boxes.iou(fresh.boxes, upright).max(1, initial=0) > SAME_FACE
        any_roll = not are_known.all() or time - self._rolled >= ROLL_SECONDS
        if any_roll and len(fresh):
            self._rolled = time
        return fit_detections(grey, fresh, self._fitter, any_roll)


def _separation(shapes: Floats, others: Floats) -> Floats:
    """Mean point distance in face sizes, on a few of the points."""
    ours = as_complex(shapes)[..., ::8]
    theirs = as_complex(others)[..., ::8]
    size = np.abs(theirs[..., 2:4] - theirs[..., :2]).max(-1)  # ear to ear, or chin to brow
    return np.asarray(np.abs(ours - theirs).sum(-1) / (ours.shape[-1] * size))


def _nearness(first: Floats, second: Floats) -> Floats:
    """Above 0 where two boxes could be one face a moment apart, and 1 where they coincide."""
    apart = np.linalg.norm(boxes.centres(first)[:, None] - boxes.centres(second), axis=-1)
    sizes, other_sizes = boxes.sizes(first)[:, None], boxes.sizes(second)
    return np.asarray(1 - apart / (1.5 * other_sizes) - np.abs(np.log(sizes / other_sizes)))
