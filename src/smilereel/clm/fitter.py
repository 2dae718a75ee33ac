"""Fit the CLM to a face, from a start that is roughly right."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from smilereel.arrays import Floats, Image
from smilereel.clm.experts import PatchExperts
from smilereel.clm.mean_shift import constrained_mean_shift
from smilereel.clm.shape_model import ShapeModel
from smilereel.geometry import N_POINTS
from smilereel.stored import Record


class Search(NamedTuple):
    """One round of local search and optimisation. Lengths are pixels of that level's view."""

    level: int
    window: int
    bandwidths: tuple[float, ...]
    noise: float  # how far a shifted point is doubted, against the shape prior


COARSE_TO_FINE = tuple(Search(level, 7, (1.5, 1.5, 1, 1), 0.8) for level in range(3))
POLISH = (Search(1, 5, (1,), 0.15),)


class ConstrainedLocalModel(Record):
    shape_model: ShapeModel
    levels: tuple[PatchExperts, ...]  # coarsest first

    def fit(self, grey: Image, shape: Floats, searches: Sequence[Search]) -> tuple[Floats, float]:
        """The fitted shape, and the experts' mean log odds that its points are in place."""
        for search in searches:
            experts = self.levels[search.level]
            view = experts.view
            to_picture = view.onto(shape)
            start = to_picture.inverse(shape)
            log_odds, corners = experts.log_odds(view.cut(grey, to_picture), start, search.window)
            fitted = constrained_mean_shift(
                1 / (1 + np.exp(-log_odds)),
                corners,
                start.ravel(),
                self.shape_model.mean * view.eye_span,
                self._projector(search),
                np.array(search.bandwidths, np.float32),
            ).reshape(N_POINTS, 2)
            shape = to_picture(fitted)
        x, y = np.clip(np.rint(fitted - corners), 0, search.window - 1).astype(int).T
        return shape, float(log_odds[np.arange(N_POINTS), y, x].sum()) / N_POINTS

    def _projector(self, search: Search) -> Floats:
        if search not in self._projectors:
            experts = self.levels[search.level]
            precisions = experts.reliability * (experts.eye_span / search.noise) ** 2
            self._projectors[search] = self.shape_model.projector(precisions)
        return self._projectors[search]

    @cached_property
    def _projectors(self) -> dict[Search, Floats]:
        return {}
