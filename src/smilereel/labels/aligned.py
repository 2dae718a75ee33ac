"""Find and align the face that one label is about. Any process can do it."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from smilereel.errors import MediaError
from smilereel.faces import boxes
from smilereel.faces.detectors import load_detector
from smilereel.faces.landmarks import load_landmarker
from smilereel.faces.still import PHOTO_SIDE, labelled_face
from smilereel.features.chips import Chips
from smilereel.media.photo import Photo
from smilereel.models.bundle import Bundle
from smilereel.threads import library_threads_off
from smilereel.workers import Progress


class Aligned(NamedTuple):
    """One face, placed by the reader and by two kinds of landmarks; or why there is none."""

    file_digest: str
    problem: str | None = None
    picture: str = ""  # a hash of the pixels, the same whatever the file format
    face: str = ""
    locator_pixels: bytes = b""
    locator_shape: bytes = b""
    clm_pixels: bytes = b""
    clm_shape: bytes = b""
    crop: bytes = b""
    fitted: bool = False  # whether the landmarks are good; if not, the crop stands in for both


class Wanted(NamedTuple):
    """A picture's file, and the box of the labelled face if the label gives one."""

    content: bytes
    file_digest: str
    box: tuple[float, ...] | None


class FaceFinder:
    def __init__(self, model: Bundle, detector: str) -> None:
        self._arguments = model, detector
        self.detector = load_detector(detector)
        self._fitter = model.fitter(landmarks=True)
        self._plain = load_landmarker("clm")

    def __reduce__(self) -> tuple[type[Self], tuple[Bundle, str]]:
        return type(self), self._arguments  # networks are not sent

    def __call__(self, wanted: Sequence[Wanted], _: Progress) -> list[Aligned]:
        with library_threads_off():
            return [self._align(*each) for each in wanted]

    def _align(self, content: bytes, digest: str, box: tuple[float, ...] | None) -> Aligned:
        try:
            photo = Photo.decode(content, "the picture", PHOTO_SIDE)
        except MediaError as error:
            return Aligned(digest, str(error))
        region = None if box is None else np.array(box, np.float32) / photo.zoom
        if region is not None and not (boxes.iou(region[None], np.array([[0, 0, *photo.size]]))):
            return Aligned(digest, "the box lies outside the picture")
        face = labelled_face(photo, self.detector, self._fitter, region)
        if not len(face):
            return Aligned(digest, "no face was found in the picture")

        landmarks = self._fitter.landmarks(photo.grey, face)
        default = plain = Chips.of(photo.grey, face, landmarks)
        if default.fitted[0]:
            plain = Chips.cut(photo.grey, self._plain.fit(photo.grey, landmarks.shapes)[0])
        picture = picture_hash(photo)
        x, y = boxes.centres(face.boxes)[0]
        return Aligned(
            file_digest=digest,
            picture=picture,
            face=f"{picture}@{x:.0f},{y:.0f}",
            locator_pixels=default.pixels.tobytes(),
            locator_shape=default.shapes.tobytes(),
            clm_pixels=plain.pixels.tobytes(),
            clm_shape=plain.shapes.tobytes(),
            crop=default.crops.tobytes(),
            fitted=bool(default.fitted[0]),
        )


def picture_hash(photo: Photo) -> str:
    return hashlib.sha256(photo.colour().tobytes()).hexdigest()[:24]
