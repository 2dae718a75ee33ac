"""Where a face's crop lies in a picture. It needs no 68-point fit, so it holds for a profile.

A placement is the `Similarity` from the chip's pixels to the picture's. It keeps the line from the
eyes to the mouth upright and in the middle, whichever way the head is turned.
"""

import cmath
import math

import numpy as np

from smilereel.arrays import Floats
from smilereel.faces import boxes
from smilereel.faces.detections import Detections
from smilereel.geometry import CHIP, LEFT_EYE, MOUTH_CORNERS, RIGHT_EYE, Similarity

EYES = complex(*CHIP.base[LEFT_EYE.start : RIGHT_EYE.stop].mean(0))
MOUTH = complex(*CHIP.base[list(MOUTH_CORNERS)].mean(0))
CENTRE = (EYES + MOUTH) / 2
BOX_SIZE = 68  # of a detector's box, in the chip's pixels


def between(eyes: Floats, mouth: Floats, box_size: float | None = None) -> Similarity:
    """Place the crop on the midpoints of the eyes and of the mouth.

    A nod brings the two together, so the box's size, if given, has half the say in the scale.
    """
    top = complex(*eyes)
    bottom = complex(*mouth)
    a = (bottom - top) / (MOUTH - EYES)
    if box_size is not None:
        scale = box_size / BOX_SIZE
        a = np.exp(1j * np.angle(a)) * np.sqrt(scale * max(abs(a), scale / 2))
    return Similarity(complex(a), complex((top + bottom) / 2 - a * CENTRE))


def of_detections(found: Detections) -> list[Similarity]:
    """Place a crop on each detection's five points."""
    return [
        between(points[:2].mean(0), points[3:].mean(0), size)
        for points, size in zip(found.points, boxes.sizes(found.boxes), strict=True)
    ]


def correction_of(face: Similarity) -> Floats:
    """Say where a face lies in a crop as the reader does: a shift, a log scale and an angle."""
    shift = (face.a * CENTRE + face.b - CENTRE) / CHIP.eye_span
    return np.array([shift.real, shift.imag, np.log(abs(face.a)), np.angle(face.a)])


def corrected(placements: list[Similarity], corrections: Floats) -> list[Similarity]:
    """Move each crop onto its face. This undoes `correction_of`."""
    moved = []
    for to_picture, (x, y, log_scale, angle) in zip(placements, corrections.tolist(), strict=True):
        a = cmath.exp(complex(log_scale, angle))
        moved.append(
            to_picture @ Similarity(a, CENTRE + complex(x, y) * CHIP.eye_span - a * CENTRE)
        )
    return moved


def box_in_chip(box: Floats, to_picture: Similarity) -> Floats:
    """Give a box as the reader does: its centre's shift, and the logs of its width and height."""
    centre = complex(*to_picture.inverse(boxes.centres(box)[None])[0])
    shift = (centre - CENTRE) / CHIP.eye_span
    return np.array([shift.real, shift.imag, *np.log(box[2:] / abs(to_picture.a) / BOX_SIZE)])


def boxes_of(placements: list[Similarity], in_chip: Floats) -> Floats:
    """Give upright boxes in the picture. This undoes `box_in_chip`."""
    outlines = []
    for to_picture, (x, y, log_width, log_height) in zip(placements, in_chip.tolist(), strict=True):
        a = to_picture.a
        centre = a * (CENTRE + complex(x, y) * CHIP.eye_span) + to_picture.b
        across = BOX_SIZE * math.exp(log_width)
        down = BOX_SIZE * math.exp(log_height)
        width = math.hypot(across * a.real, down * a.imag)  # of the oval that the box holds
        height = math.hypot(across * a.imag, down * a.real)
        outlines.append((centre.real - width / 2, centre.imag - height / 2, width, height))
    return np.array(outlines, np.float32)
