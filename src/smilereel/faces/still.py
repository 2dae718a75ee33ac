"""Faces in a still picture, where there is no track to lean on."""

import numpy as np

from smilereel.arrays import Floats
from smilereel.faces import boxes
from smilereel.faces.detections import Detections, Detector
from smilereel.faces.found import Faces
from smilereel.faces.landmarks import SURE, Landmarker
from smilereel.media.picture import Picture

PHOTO_SIDE = 1900  # a larger JPEG is decoded at a half or a quarter, which is several times faster
LARGEST_CROP = 256  # a small, squarish picture may be a dataset's crop of one face


def find_faces(picture: Picture, detector: Detector, landmarker: Landmarker) -> Faces:
    """Largest first. A tight crop in which the detector saw nothing is tried as its own box."""
    faces = Faces.fit(picture.grey, detector(picture), landmarker)
    if not faces.fitted.any() and is_crop(picture):
        whole = fit_box(picture, np.asarray([0, 0, *picture.size], np.float32), landmarker)
        if whole.confidence[0] >= SURE:
            return whole
    return faces


def fit_box(picture: Picture, box: Floats, landmarker: Landmarker) -> Faces:
    """The one face that a box is said to hold."""
    return Faces.fit(picture.grey, Detections.of_boxes(box), landmarker)


def is_crop(picture: Picture) -> bool:
    return max(picture.size) <= min(LARGEST_CROP, 1.5 * min(picture.size))


def labelled_face(
    picture: Picture, detector: Detector, landmarker: Landmarker, box: Floats | None = None
) -> Faces:
    """The face that a label is about: the one in `box`, or else the largest. Perhaps none."""
    faces = find_faces(picture, detector, landmarker)
    if box is None:
        return faces[np.argsort(-boxes.sizes(faces.boxes), kind="stable")[:1]]
    overlap = boxes.iou(faces.boxes, box[None])[:, 0] * faces.fitted
    if overlap.max(initial=0) > 0.25:
        return faces[overlap.argmax(0, keepdims=True)]
    return fit_box(picture, box, landmarker)
