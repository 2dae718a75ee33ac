"""Patch experts: for each landmark, a linear SVM on power-normalised patches and a sigmoid."""

from functools import cached_property

import cv2
import numpy as np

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
        from smilereel.clm.correlation import correlate  # Numba is slow to import

        last = crops.shape[1] - window - PATCH // 2
        corners = (np.rint(shapes) - window // 2).clip(PATCH // 2, last)
        maps = []
        for crop, corner in zip(crops, corners, strict=True):
            sums, squares = cv2.integral2(crop)
            maps.append(
                correlate(
                    crop, sums, squares, self.weights, self.biases, corner, window, NOISE_FLOOR
                )
            )
        return np.array(maps), corners


def view_for(eye_span: int) -> View:
    return View(side=round(2.2 * eye_span) + PATCH + 8, eye_span=eye_span, lift=0.1 * eye_span)


def power_normalise(patches: Floats) -> Floats:
    """Rows to zero mean and unit length."""
    centred = patches - patches.mean(-1, keepdims=True)
    return np.asarray(centred / np.sqrt(np.square(centred).sum(-1, keepdims=True) + NOISE_FLOOR))
