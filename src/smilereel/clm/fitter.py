"""Fit the CLM to a face, from a start that is roughly right."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from smilereel.arrays import Floats, Image
from smilereel.clm.experts import PatchExperts
from smilereel.clm.shape_model import ShapeModel
from smilereel.geometry import N_POINTS
from smilereel.storage.records import Record


class Search(NamedTuple):
    """One round of local search and optimisation. Lengths are pixels of that level's view."""

    level: int
    window: int
    bandwidths: tuple[float, ...]
    noise: float  # how far a shifted point is doubted, against the shape prior


COARSE_TO_FINE = tuple(Search(level, 7, (1.5, 1.5, 1, 1), 0.8) for level in range(3))
POLISH = Search(1, 5, (1,), 0.15)


class ConstrainedLocalModel(Record):
    shape_model: ShapeModel
    levels: tuple[PatchExperts, ...]  # coarsest first

    def fit(self, grey: Image, shape: Floats, searches: Sequence[Search]) -> tuple[Floats, float]:
        """The fitted shape, and the experts' mean log odds that its points are in place."""
        for search in searches:
            view = self.levels[search.level].view
            to_picture = view.onto(shape)
            crop, start = view.cut(grey, to_picture), to_picture.inverse(shape)
            fitted, support = self.search(crop[None], start[None], search)
            shape = to_picture(fitted[0])
        return shape, float(support[0])

    def search(self, crops: Image, starts: Floats, search: Search) -> tuple[Floats, Floats]:
        """One round, on upright crops in which the faces have about that level's size."""
        from smilereel.clm.mean_shift import constrained_mean_shift  # Numba is slow to import

        experts, projector = self.levels[search.level], self._projector(search)
        log_odds, corners = experts.log_odds(crops, starts, search.window)
        likelihoods, mean = 1 / (1 + np.exp(-log_odds)), self.shape_model.mean * experts.eye_span
        bandwidths = np.array(search.bandwidths, np.float32)
        fitted = np.array([
            constrained_mean_shift(maps, corner, start.ravel(), mean, projector, bandwidths)
            for maps, corner, start in zip(likelihoods, corners, starts, strict=True)
        ]).reshape(starts.shape)  # fmt: skip
        at = np.rint(fitted - corners).clip(0, search.window - 1).astype(int).reshape(-1, 2)
        answers = log_odds.reshape(len(at), search.window, -1)[
            np.arange(len(at)), at[:, 1], at[:, 0]
        ]
        return fitted, answers.reshape(-1, N_POINTS).sum(1) / N_POINTS

    def _projector(self, search: Search) -> Floats:
        if search not in self._projectors:
            experts = self.levels[search.level]
            precisions = experts.reliability * (experts.eye_span / search.noise) ** 2
            self._projectors[search] = self.shape_model.projector(precisions)
        return self._projectors[search]

    @cached_property
    def _projectors(self) -> dict[Search, Floats]:
        return {}
