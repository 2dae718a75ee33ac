"""Aligned faces, the one input of every descriptor."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from smilereel.arrays import Bools, Floats, Image
from smilereel.containers import Arrays
from smilereel.faces.detections import Detections
from smilereel.faces.fitters import Fitter
from smilereel.faces.found import Faces, Landmarks
from smilereel.geometry import CHIP, N_POINTS


@dataclass(frozen=True)
class Chips(Arrays):
    """Faces with scale, rotation and position removed, once by landmarks and once by the reader.

    A face that is not `fitted` has no good landmarks, so its crop and the base shape stand in.
    """

    pixels: Image  # (n, 64, 64), aligned by the landmarks
    shapes: Floats  # (n, 68, 2), in those pixels
    crops: Image  # (n, 64, 64), placed by the reader
    fitted: Bools

    @classmethod
    def cut(cls, grey: Image, shapes: Floats) -> Self:
        """Align faces by their landmarks alone."""
        pixels = np.empty((len(shapes), CHIP.side, CHIP.side), np.uint8)
        aligned = np.empty((len(shapes), N_POINTS, 2), np.float32)
        for face, shape in enumerate(shapes):
            to_picture = CHIP.onto(shape)
            pixels[face] = CHIP.cut(grey, to_picture)
            aligned[face] = to_picture.inverse(shape)
        return cls(pixels, aligned, pixels, np.ones(len(shapes), bool))

    @classmethod
    def of_crops(cls, crops: Image) -> Self:
        """Take the reader's crops of faces that have no landmarks."""
        shapes = CHIP.base[None].repeat(len(crops), 0)
        return cls(crops, shapes, crops, np.zeros(len(crops), bool))

    @classmethod
    def in_boxes(cls, grey: Image, boxes: Floats, fitter: Fitter) -> Self:
        """Align the faces that some boxes are known to hold, such as those of a result."""
        faces = fitter.acquire(grey, Detections.of_boxes(boxes))
        return cls.of(grey, faces, fitter.landmarks(grey, faces))

    @classmethod
    def of(cls, grey: Image, faces: Faces, landmarks: Landmarks) -> Self:
        """Align found faces, by their landmarks too where those are good."""
        fitted = landmarks.alignable
        if not fitted.any():
            return cls.of_crops(faces.crops)
        aligned = cls.cut(grey, np.where(fitted[:, None, None], landmarks.shapes, faces.shapes))
        return cls(aligned.pixels, aligned.shapes, faces.crops, fitted)
