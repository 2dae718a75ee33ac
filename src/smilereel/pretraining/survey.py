"""Work out where each training face's crop belongs, which the reader then learns to find."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from smilereel.arrays import Bools, Floats
from smilereel.faces import boxes, placement
from smilereel.faces.detections import Detections, Detector
from smilereel.faces.landmarks import SURE, Landmarker
from smilereel.faces.pose import head_pose
from smilereel.geometry import CHIP, N_POINTS, Similarity
from smilereel.media.photo import Photo
from smilereel.pretraining import cfp
from smilereel.pretraining.corpus import BOX, labelled_points
from smilereel.storage.records import Array, Stored

FRONTAL = 25  # degrees of yaw, within which the 68 points place a crop better than five do
NO_SHAPE = np.full((N_POINTS, 2), np.nan, np.float32)


class Survey(Stored):
    """A row per training face."""

    placements: Array  # (n, 2) complex: each Similarity's a and b
    exact: Array  # False where the placement is a guess from the box
    alone: Array  # True where the picture is known to show no other face
    boxes: Array  # (n, 4) in the picture
    shapes: Array  # (n, 68, 2) in the picture; NaN unless the face is frontal and well fitted

    def placement(self, row: int) -> Similarity:
        return Similarity(*self.placements[row].tolist())

    @property
    def frontal(self) -> Bools:
        return np.isfinite(self.shapes[:, 0, 0])


class Surveyed(NamedTuple):
    placement: Similarity
    exact: bool
    box: Floats
    shape: Floats = NO_SHAPE
    alone: bool = False


def survey(faces: pd.DataFrame, detector: Detector, landmarker: Landmarker) -> Survey:
    """Place each face by the best points that it has: a person's, the landmarker's or YuNet's."""
    rows = []
    labelled_boxes = np.asarray(faces[BOX], np.float32)
    for image, box, shape, profile in zip(
        faces["image"], labelled_boxes, labelled_points(faces), faces["profile_points"], strict=True
    ):
        photo = Photo.decode(image, "a training picture")
        if isinstance(profile, np.ndarray):
            rows.append(_of_profile(profile.reshape(-1, 2), box))
        elif np.isfinite(shape).all():
            rows.append(_of_shape(shape))
        elif np.isfinite(box).all():
            found = detector(photo)
            rows.append(_of_box(photo, box, found, landmarker)._replace(alone=len(found) == 1))
        else:
            whole = np.asarray([0, 0, *photo.size], np.float32)
            rows.append(_of_box(photo, whole, Detections.of_boxes(np.empty(0)), landmarker))
    return Survey(
        placements=np.array([(row.placement.a, row.placement.b) for row in rows]),
        exact=np.array([row.exact for row in rows]),
        alone=np.array([row.alone for row in rows]),
        boxes=np.array([row.box for row in rows], np.float32),
        shapes=np.array([row.shape for row in rows], np.float32),
    )


def _of_profile(points: Floats, box: Floats) -> Surveyed:
    """The far eye and mouth corner are out of sight, so each midpoint lies towards the outline."""
    eyes = 0.6 * points[cfp.EYE].mean(0) + 0.4 * points[cfp.NOSE_BRIDGE]
    mouth = 0.6 * points[cfp.MOUTH_CORNER] + 0.4 * points[cfp.TOP_OF_MOUTH]
    return Surveyed(placement.between(eyes, mouth), True, box, alone=True)


def _of_shape(shape: Floats) -> Surveyed:
    box = boxes.around(shape)
    if _is_frontal(shape):
        return Surveyed(CHIP.onto(shape), True, box, shape)
    eyes, mouth = shape[36:48].mean(0), shape[[48, 54]].mean(0)
    return Surveyed(placement.between(eyes, mouth, float(boxes.sizes(box))), True, box)


def _of_box(photo: Photo, box: Floats, found: Detections, landmarker: Landmarker) -> Surveyed:
    overlap = boxes.iou(found.boxes, box[None])[:, 0]
    detected = bool(overlap.max(initial=0) > 0.4)
    start = found[[int(overlap.argmax())]] if detected else Detections.of_boxes(box)
    (shape,), (confidence,) = landmarker.acquire(photo.grey, start)
    if confidence >= SURE and (_is_frontal(shape) or not detected):
        return _of_shape(shape)
    return Surveyed(placement.of_detections(start)[0], detected, start.boxes[0])


def _is_frontal(shape: Floats) -> bool:
    return bool(abs(head_pose(shape[None])[0, 1]) < FRONTAL)
