"""Filters along time."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from smilereel.arrays import Bools, Floats, Ints

LONGEST_STEP = 1 / 7.5  # most of a skim's samples are a second apart, but those that matter are not
BLOCK = 4096  # samples whose windows are held at once


def runs(labels: Ints) -> Iterator[Ints]:
    """The rows of each label, in their own order."""
    order = np.argsort(labels, kind="stable")
    if len(order):
        yield from np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def unbroken(is_set: Bools) -> Iterator[Ints]:
    """The rows of each stretch in which a mask is true throughout."""
    rows = np.flatnonzero(is_set)
    if len(rows):
        yield from np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)


def rolling(values: Floats, times: Floats, seconds: float, reduce: Callable[..., Floats]) -> Floats:
    """Reduce the `seconds` around each sample. Across a gap, a sample stands in for the missing.

    Reflection at the ends keeps a glitch in the first or last sample from being repeated.
    """
    if len(values) < 2:
        return values
    step = min(float(np.median(np.diff(times))), LONGEST_STEP)
    half = min(round(seconds / 2 / step), len(values) - 1)
    near = sliding_window_view(np.pad(values, half, "reflect"), 2 * half + 1)
    when = sliding_window_view(np.pad(times, half, "reflect", reflect_type="odd"), 2 * half + 1)
    blocks = []
    for start in range(0, len(values), BLOCK):
        rows = slice(start, start + BLOCK)
        is_near = np.abs(when[rows] - times[rows, None]) < (seconds + step) / 2 + 1e-3
        blocks.append(reduce(np.where(is_near, near[rows], values[rows, None]), axis=1))
    return np.concatenate(blocks)


def smooth_tracks(tracks: Ints, times: Floats, values: Floats, seconds: float) -> Floats:
    """A median removes glitches and a mean then removes jitter, within each unbroken stretch."""
    smooth = values.astype(float)
    for track in runs(tracks) if seconds else ():
        breaks = np.flatnonzero(np.diff(times[track]) > 2 * seconds) + 1
        for rows in np.split(track, breaks):
            for reduce in (np.median, np.mean):
                smooth[rows] = rolling(smooth[rows], times[rows], seconds, reduce)
    return smooth


def distance_to_nearest(points: Floats, ordered: Floats) -> Floats:
    after = np.minimum(np.searchsorted(ordered, points), len(ordered) - 1)
    before = np.maximum(after - 1, 0)
    return np.asarray(np.abs(ordered[[before, after]] - points).min(0))
