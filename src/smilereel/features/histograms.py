"""Counting codes over a grid of cells."""

from functools import cache

import numpy as np

from smilereel.arrays import Floats, Ints


def cell_histograms(codes: Ints, bins: int, cells: int, votes: Floats | None = None) -> Floats:
    """(cells, cells, bins): how often, or with what total vote, each code occurs in each cell."""
    slots = _cell_of_pixel(codes.shape, cells) * bins + codes
    counts = np.bincount(slots.ravel(), None if votes is None else votes.ravel(), cells**2 * bins)
    return np.asarray(counts.reshape(cells, cells, bins))


@cache
def _cell_of_pixel(shape: tuple[int, int], cells: int) -> Ints:
    rows, columns = (np.arange(length) * cells // length for length in shape)
    return rows[:, None] * cells + columns
