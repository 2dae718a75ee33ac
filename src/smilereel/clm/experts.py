"""Patch experts: for each landmark, a linear SVM on power-normalised patches and a sigmoid."""

from functools import cached_property

import cv2
import numpy as np
from numba import njit

from smilereel.arrays import Floats, Image
from smilereel.geometry import View
from smilereel.storage.records import Array, Record

PATCH = 11
NOISE_FLOOR = 4.0 * PATCH**2  # keeps a flat patch's noise from being scaled up into a pattern


class PatchExperts(Record):
    """The experts for faces of one size."""

    eye_span: int  # pixels between the outer eye corners
    weights: Array  # (68, PATCH, PATCH), each summing to zero, with the sigmoid's slope folded in
    biases: Array  # (68,)
    reliability: Array  # (68,), mean 1: a jaw point's expert deserves less say than an eye's

    @cached_property
    def view(self) -> View:
        return view_for(self.eye_span)

    def log_odds(self, crops: Image, shapes: Floats, window: int) -> tuple[Floats, Floats]:
        """Each expert's answers on a square around its point, and where each square starts."""
        last = crops.shape[1] - window - PATCH // 2
        corners = (np.rint(shapes) - window // 2).clip(PATCH // 2, last)
        maps = []
        for crop, corner in zip(crops, corners, strict=True):
            sums, squares = cv2.integral2(crop)
            maps.append(_correlate(crop, sums, squares, self.weights, self.biases, corner, window))
        return np.array(maps), corners


def view_for(eye_span: int) -> View:
    return View(side=round(2.2 * eye_span) + PATCH + 8, eye_span=eye_span, lift=0.1 * eye_span)


def power_normalise(patches: Floats) -> Floats:
    """Rows to zero mean and unit length."""
    centred = patches - patches.mean(-1, keepdims=True)
    return np.asarray(centred / np.sqrt(np.square(centred).sum(-1, keepdims=True) + NOISE_FLOOR))


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _correlate(
    crop: Image,
    sums: Floats,
    squares: Floats,
    weights: Floats,
    biases: Floats,
    corners: Floats,
    window: int,
) -> Floats:
    """Normalised cross-correlation. With rows laid end to end, an answer is one dot product."""
    side = window + PATCH - 1
    length = -(-side * PATCH // 32) * 32
    region = np.zeros(side * side + length, np.float32)
    expert = np.zeros(length, np.float32)
    maps = np.empty((len(weights), window, window), np.float32)
    for point in range(len(weights)):
        left, top = int(corners[point, 0]) - PATCH // 2, int(corners[point, 1]) - PATCH // 2
        for y in range(side):
            source, target = crop[top + y, left:], region[y * side :]
            for x in range(side):
                target[x] = source[x]
        for y in range(PATCH):
            target = expert[y * side :]
            for x in range(PATCH):
                target[x] = weights[point, y, x]
        for y in range(window):
            for x in range(window):
                patch = region[y * side + x :]
                dot = np.float32(0)
                for i in range(length):
                    dot += patch[i] * expert[i]
                y0, x0, y1, x1 = top + y, left + x, top + y + PATCH, left + x + PATCH
                total = sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0]
                power = squares[y1, x1] - squares[y0, x1] - squares[y1, x0] + squares[y0, x0]
                norm = np.sqrt(power - total * total / PATCH**2 + NOISE_FLOOR)
                maps[point, y, x] = dot / norm + biases[point]
    return maps
