"""Filters along time."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from smilereel.arrays import Floats, Ints


def runs(labels: Ints) -> Iterator[Ints]:
    """The rows of each label, in their own order."""
    order = np.argsort(labels, kind="stable")
    if len(order):
        yield from np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def half_window(times: Floats, seconds: float) -> int:
    """How many samples reach half of `seconds` either side."""
    return round(seconds / 2 / float(np.median(np.diff(times)))) if len(times) > 1 else 0


def rolling(values: Floats, half: int, reduce: Callable[..., Floats]) -> Floats:
    """Reflection at the ends keeps a glitch in the first or last sample from being repeated."""
    half = min(half, len(values) - 1)
    windows = sliding_window_view(np.pad(values, half, "reflect"), 2 * half + 1)
    blocks = np.split(windows, range(4096, len(windows), 4096))
    return np.concatenate([reduce(block, axis=1) for block in blocks])


def smooth_tracks(tracks: Ints, times: Floats, values: Floats, seconds: float) -> Floats:
    """A median removes glitches and a mean then removes jitter, within each unbroken stretch."""
    smooth = values.astype(float)
    for track in runs(tracks) if seconds else ():
        breaks = np.flatnonzero(np.diff(times[track]) > 2 * seconds) + 1
        for rows in np.split(track, breaks):
            half = half_window(times[rows], seconds)
            smooth[rows] = rolling(rolling(smooth[rows], half, np.median), half, np.mean)
    return smooth


def distance_to_nearest(points: Floats, ordered: Floats) -> Floats:
    after = np.minimum(np.searchsorted(ordered, points), len(ordered) - 1)
    before = np.maximum(after - 1, 0)
    return np.asarray(np.abs(ordered[[before, after]] - points).min(0))
