"""The two ways to settle on a face from a rough position: by the reader, or by 68 landmarks."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from smilereel.arrays import Bools, Floats, Image
from smilereel.faces import boxes, placement, reader
from smilereel.faces.detections import Detections
from smilereel.faces.found import MAX_FACES, TOO_HIDDEN, Faces, Landmarks, largest_first
from smilereel.faces.landmarks import ROLLS, SURE, SURE_DETECTION, Landmarker, rolled
from smilereel.faces.reader import Readings
from smilereel.geometry import CHIP, N_POINTS, Similarity

SAME_FACE = 0.3  # the least overlap of two boxes of one face
ONE_FACE = 0.4  # an overlap that two people's faces do not reach
CLEAR = 0.05  # the most that a face may look hidden, if the detector does not vouch for it
SETTLED = 0.05  # the most, in eye spans, that the locator moves a face that was placed well


class Fitter(Protocol):
    def none(self) -> Faces:
        """No faces."""

    def acquire(self, grey: Image, found: Detections, any_roll: bool = True) -> Faces:
        """Fit a face to each detection. With `any_roll`, a doubtful one is tried turned too."""

    def fit(self, grey: Image, shapes: Floats) -> Faces:
        """Fit a face to each shape that is already near one."""

    def landmarks(self, grey: Image, faces: Faces) -> Landmarks:
        """Give the faces' 68 points, where they are wanted and can be fitted."""


def fit_detections(grey: Image, found: Detections, fitter: Fitter, any_roll: bool = True) -> Faces:
    """Fit the detected faces, largest first. One that cannot be fitted keeps the detector's box."""
    if not len(found):
        return fitter.none()
    found = largest_first(found)
    faces = fitter.acquire(grey, found, any_roll)
    faces = replace(faces, boxes=np.where(faces.fitted[:, None], faces.boxes, found.boxes))
    # Two detections can settle on one face.
    faces = faces[np.sort(boxes.nms(faces.boxes, found.scores + faces.fitted, ONE_FACE))]
    faces = faces.without_specks(faces.boxes[faces.fitted])[:MAX_FACES]
    return replace(faces, ids=np.arange(len(faces)))


class LandmarkFitter:
    """The papers' way, which the `paper` preset and models without a reader use."""

    def __init__(self, landmarker: Landmarker) -> None:
        self._landmarker = landmarker

    def none(self) -> Faces:
        return _no_faces(0)

    def acquire(self, grey: Image, found: Detections, any_roll: bool = True) -> Faces:
        return self._faces(grey, *self._landmarker.acquire(grey, found, any_roll))

    def fit(self, grey: Image, shapes: Floats) -> Faces:
        return self._faces(grey, *self._landmarker.fit(grey, shapes))

    def landmarks(self, grey: Image, faces: Faces) -> Landmarks:
        return Landmarks(faces.shapes, faces.confidence)

    @staticmethod
    def _faces(grey: Image, shapes: Floats, confidence: Floats) -> Faces:
        return Faces(
            ids=np.arange(len(shapes)),
            boxes=boxes.around(shapes),
            shapes=shapes,
            confidence=confidence,
            crops=_crops(grey, [CHIP.onto(shape) for shape in shapes]),
            readings=np.empty((len(shapes), 0), np.float32),
        )


class ReaderFitter:
    """One pass of the reader places a face and reads it. A `landmarker` adds 68 points."""

    def __init__(self, network: bytes, landmarker: Landmarker | None = None) -> None:
        self._network = network
        self._landmarker = landmarker

    def none(self) -> Faces:
        return _no_faces(reader.WIDTH)

    def acquire(self, grey: Image, found: Detections, any_roll: bool = True) -> Faces:
        """Start from the detector's points. A face that never fits stays as it was detected."""
        starts = _base_shapes(found)
        first, in_place = self._settle(grey, starts, found.boxes)
        settled = in_place & first.fitted
        shapes = np.where(settled[:, None, None], first.shapes, starts)

        # The points can be wrong where the box is right, and stay upright when a head does not.
        doubtful = ~(settled & (first.confidence >= SURE))
        for roll in (*ROLLS, 180) if any_roll else ROLLS[:1]:
            rows = np.flatnonzero(doubtful if roll else doubtful | ~first.legible)
            if not len(rows):
                break
            upright = starts[rows] if roll else _base_shapes(Detections.of_boxes(found.boxes[rows]))
            again = np.array([rolled(start, roll) for start in upright])
            faces, in_place = self._settle(grey, again, found.boxes[rows])
            better = in_place & (faces.hidden < CLEAR)  # with enough tries, anything looks possible
            shapes[rows[better]] = faces.shapes[better]
            settled[rows[better]] = True
            doubtful[rows[better]] = False

        placements = [CHIP.onto(shape) for shape in shapes]
        crops = _crops(grey, placements)
        readings = Readings.of_both_sides(self._network, crops)
        outlines = placement.boxes_of(placements, readings.boxes)
        both_in_doubt = (found.scores < SURE_DETECTION) & (readings.hidden >= TOO_HIDDEN)
        confidence = readings.face * np.where(settled & ~both_in_doubt, 1, 0.4).astype(np.float32)
        return Faces(np.arange(len(shapes)), outlines, shapes, confidence, crops, readings.values)

    def fit(self, grey: Image, shapes: Floats) -> Faces:
        placements = [CHIP.onto(shape) for shape in shapes]
        crops = _crops(grey, placements)
        readings = Readings.of(self._network, crops)
        corrections = readings.corrections.copy()
        corrections[:, 2:] *= 1 - readings.hidden[:, None]  # a hidden face keeps its size and roll
        placements = placement.corrected(placements, corrections)
        return Faces(
            ids=np.arange(len(shapes)),
            boxes=placement.boxes_of(placements, readings.boxes),
            shapes=np.array([to_picture(CHIP.base) for to_picture in placements]),
            confidence=readings.face,
            crops=crops,
            readings=readings.values,
        )

    def landmarks(self, grey: Image, faces: Faces) -> Landmarks:
        shapes = faces.shapes.copy()
        confidence = np.zeros(len(faces), np.float32)
        if self._landmarker is None:
            return Landmarks(shapes, confidence)
        unsettled = np.flatnonzero(faces.fitted)
        for _ in range(3):
            if not len(unsettled):
                break
            before = shapes[unsettled]
            shapes[unsettled], confidence[unsettled] = self._landmarker.fit(grey, before)
            unsettled = unsettled[_movement(before, shapes[unsettled]) > SETTLED]
        return Landmarks(shapes, confidence)

    def _settle(self, grey: Image, starts: Floats, detected: Floats) -> tuple[Faces, Bools]:
        """Fit twice, and say which faces are still in the boxes that they were detected in."""
        faces = self.fit(grey, self.fit(grey, starts).shapes)
        return faces, boxes.iou(faces.boxes, detected).diagonal() > SAME_FACE


def _base_shapes(found: Detections) -> Floats:
    return np.array([start(CHIP.base) for start in placement.of_detections(found)])


def _no_faces(width: int) -> Faces:
    return Faces(
        ids=np.empty(0, int),
        boxes=np.empty((0, 4), np.float32),
        shapes=np.empty((0, N_POINTS, 2), np.float32),
        confidence=np.empty(0, np.float32),
        crops=np.empty((0, CHIP.side, CHIP.side), np.uint8),
        readings=np.empty((0, width), np.float32),
    )


def _crops(grey: Image, placements: list[Similarity]) -> Image:
    return np.array([CHIP.cut(grey, to_picture) for to_picture in placements])


def _movement(before: Floats, after: Floats) -> Floats:
    """How far each face's crop moved, turned or grew, in eye spans."""
    changes = [
        CHIP.onto(old).inverse @ CHIP.onto(new) for old, new in zip(before, after, strict=True)
    ]
    return np.asarray(
        np.linalg.norm([placement.correction_of(change) for change in changes], axis=1)
    )
