"""Faces in a still picture, where there is no track to lean on."""

import numpy as np

from smilereel.arrays import Floats
from smilereel.faces import boxes
from smilereel.faces.detections import Detections, Detector
from smilereel.faces.fitters import Fitter, fit_detections
from smilereel.faces.found import Faces
from smilereel.faces.landmarks import SURE
from smilereel.media.picture import Picture

PHOTO_SIDE = 1900  # a larger JPEG is decoded at a half or a quarter, which is several times faster
LARGEST_CROP = 256  # a small, squarish picture may be a dataset's crop of one face


def find_faces(picture: Picture, detector: Detector, fitter: Fitter) -> Faces:
    """Find the faces, largest first. A tight crop with none detected is tried as its own box."""
    faces = fit_detections(picture.grey, detector(picture), fitter)
    if not faces.fitted.any() and is_crop(picture):
        whole = fit_box(picture, np.asarray([0, 0, *picture.size], np.float32), fitter)
        if whole.confidence[0] >= SURE:
            return whole
    return faces


def fit_box(picture: Picture, box: Floats, fitter: Fitter) -> Faces:
    """Fit the one face that a box is said to hold. Failing that, the box alone places it."""
    return fit_detections(picture.grey, Detections.of_boxes(box), fitter)


def is_crop(picture: Picture) -> bool:
    return max(picture.size) <= min(LARGEST_CROP, 1.5 * min(picture.size))


def labelled_face(
    picture: Picture, detector: Detector, fitter: Fitter, box: Floats | None = None
) -> Faces:
    """Find the face that a label is about: the one in `box`, or else the largest, if any."""
    if box is None:
        faces = find_faces(picture, detector, fitter)
        return faces[np.argsort(-boxes.sizes(faces.boxes), kind="stable")[:1]]
    found = detector(picture)
    near = found[boxes.iou(found.boxes, box[None])[:, 0] > 0]
    faces = fit_detections(picture.grey, near, fitter)
    overlap = boxes.iou(faces.boxes, box[None])[:, 0] * faces.fitted
    if overlap.max(initial=0) > 0.25:
        return faces[overlap.argmax(0, keepdims=True)]
    return fit_box(picture, box, fitter)
