"""Paper 1's summary: k-means on the frames' scores, and the frame nearest each centroid."""

from itertools import pairwise

import numpy as np

from smilereel.arrays import Floats, Ints


def summarise(scores: Floats, length: int) -> Ints:
    """Rows of `scores` in time order: `length` of them, unless fewer scores differ."""
    scored = np.flatnonzero(~np.isnan(scores))
    values, first, counts = np.unique(scores[scored], return_index=True, return_counts=True)
    nearest = [
        run.start + np.abs(values[run] - np.average(values[run], weights=counts[run])).argmin()
        for run in _clusters(values, counts, length)
    ]
    return np.sort(scored[first[nearest]])


def centroids(scores: Floats, k: int) -> Floats:
    """The mean score of each cluster, in rising order."""
    values, counts = np.unique(scores[~np.isnan(scores)], return_counts=True)
    runs = _clusters(values, counts, k)
    return np.array([np.average(values[run], weights=counts[run]) for run in runs])


def _clusters(values: Floats, counts: Ints, k: int) -> list[slice]:
    """In one dimension clusters are runs of the sorted values, so the best can be found exactly.

    The search is over a few hundred places to cut, which bounds its cost on a long video.
    """
    if len(values) <= k:
        return [slice(index, index + 1) for index in range(len(values))]
    evenly = np.searchsorted(values, np.linspace(values[0], values[-1], 200))
    cuts = np.union1d(evenly, np.linspace(0, len(values), 400).round().astype(int))
    n, total = (np.r_[0, np.cumsum(counts * values**power)][cuts] for power in (0, 1))
    # Least squared error is most of sum(total^2 / n); gain[i, j] is that of one run from i to j.
    size = n - n[:, None]
    gain = np.where(size > 0, (total - total[:, None]) ** 2 / np.maximum(size, 1), -np.inf)

    best = gain[0]
    starts = []
    for _ in range(k - 1):
        options = best[:, None] + gain
        starts.append(options.argmax(0))
        best = options.max(0)
    edges = [len(cuts) - 1]
    for start in reversed(starts):
        edges.append(start[edges[-1]])
    return [slice(low, high) for low, high in pairwise(cuts[[0, *edges[::-1]]])]
