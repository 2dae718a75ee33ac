"""Paper 1's summary: k-means on the frames' scores, and the frame nearest each centroid."""

from itertools import pairwise

import numpy as np

from smilereel.arrays import Floats, Ints


def summarise(scores: Floats, length: int) -> Ints:
    """Rows of `scores` in time order: `length` of them, unless fewer scores differ."""
    scored = np.flatnonzero(~np.isnan(scores))
    values, first, counts = np.unique(scores[scored], return_index=True, return_counts=True)
    if len(values) > length:
        first = first[_nearest_to_centroids(values, counts, length)]
    return np.sort(scored[first])


def why_shorter(scores: Floats, length: int) -> str | None:
    """The reason, if a summary cannot have `length` frames."""
    scored = scores[~np.isnan(scores)]
    distinct = len(np.unique(scored))
    if distinct >= length or not distinct:
        return None
    reason = "no more have a scored face" if distinct == len(scored) else "the rest score the same"
    return f"The summary has {distinct} of the {length} frames asked for: {reason}."


def _nearest_to_centroids(values: Floats, counts: Ints, k: int) -> Ints:
    """In one dimension clusters are runs of the sorted values, so the best can be found exactly.

    The search is over a few hundred places to cut, which bounds its cost on a long video.
    """
    evenly = np.searchsorted(values, np.linspace(values[0], values[-1], 200))
    cuts = np.union1d(evenly, np.linspace(0, len(values), 400).round().astype(int))
    n, total = (np.r_[0, np.cumsum(counts * values**power)][cuts] for power in (0, 1))
    # Least squared error is most of sum(total^2 / n); gain[i, j] is that of one run from i to j.
    size = n - n[:, None]
    gain = np.where(size > 0, (total - total[:, None]) ** 2 / np.maximum(size, 1), -np.inf)

    best, starts = gain[0], []
    for _ in range(k - 1):
        options = best[:, None] + gain
        starts.append(options.argmax(0))
        best = options.max(0)
    edges = [len(cuts) - 1]
    for start in reversed(starts):
        edges.append(start[edges[-1]])
    bounds = cuts[[0, *edges[::-1]]]

    nearest = []
    for low, high in pairwise(bounds):
        centroid = np.average(values[low:high], weights=counts[low:high])
        nearest.append(low + np.abs(values[low:high] - centroid).argmin())
    return np.array(nearest)
