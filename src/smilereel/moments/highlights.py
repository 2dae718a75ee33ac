"""Episodes of an expression: onset, apex and offset, each inside one shot."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from smilereel.arrays import Floats, Ints
from smilereel.moments.peaks import tops
from smilereel.moments.smoothing import runs

LEAST_GRADE = 1.0
BRIDGED_SECONDS = 1.5  # a face lost for less than this does not end its smile
BREATH_SECONDS = 1.0  # nor does a dip this brief
SLOPE_SECONDS = 1.5  # the longest onset or offset
SHORTEST_SECONDS = 0.5  # anything briefer is a twitch, or a face in passing
CROWD_POWER = 0.35


class Episode(NamedTuple):
    """Rows of the frames table."""

    first: int
    apex: int
    last: int


def worth(merit: Floats, n_faces: Ints) -> Floats:
    """Twenty people at a Large Smile are worth more than one who is Thrilled."""
    return np.asarray(np.nan_to_num(merit) * n_faces**CROWD_POWER)


def episodes(
    times: Floats,
    ends: Floats,
    shots: Ints,
    group: Floats,
    value: Floats,
    least: float = LEAST_GRADE,
) -> Iterator[Episode]:
    """Find them in time order, never overlapping, from when each frame starts and ends.

    The apex has the most `value`, and must have some. The score must be seen to stay at `least`
    or more for a while.
    """
    seconds_up = (ends - times) * (group >= least)
    for rows in runs(shots):
        if np.nan_to_num(group[rows]).max() < least:
            continue
        curve = _bridged(times[rows], group[rows])
        cores = _cores(times[rows], curve, least)
        for index, (first, last) in enumerate(cores):
            apex = first + int(value[rows[first : last + 1]].argmax())
            if value[rows[apex]] <= 0:
                continue
            # Each may grow halfway to its neighbour.
            low = (cores[index - 1][1] + first) // 2 + 1 if index else 0
            high = (last + cores[index + 1][0]) // 2 if index + 1 < len(cores) else len(rows) - 1
            onset = _foot(times, curve, rows, first, low)
            offset = _foot(times, curve, rows, last, high)
            if seconds_up[rows[onset : offset + 1]].sum() >= SHORTEST_SECONDS:
                yield Episode(*map(int, rows[[onset, apex, offset]]))


def _bridged(times: Floats, group: Floats) -> Floats:
    seen = np.flatnonzero(~np.isnan(group))
    after = np.searchsorted(seen, np.arange(len(group))).clip(0, len(seen) - 1)
    gap = times[seen[after]] - times[seen[(after - 1).clip(0)]]
    filled = np.interp(times, times[seen], group[seen], left=0, right=0)
    return np.where(np.isnan(group), filled * (gap < BRIDGED_SECONDS), group)


def _cores(times: Floats, curve: Floats, least: float) -> list[tuple[int, int]]:
    """The top of each peak that a real dip parts from its neighbours: a held smile is one."""
    cores: list[tuple[int, int]] = []
    for first, last in tops(curve, least):
        if cores and times[first] - times[cores[-1][1]] < BREATH_SECONDS:
            cores[-1] = min(first, cores[-1][0]), max(last, cores[-1][1])
        else:
            cores.append((first, last))
    return cores


def _foot(times: Floats, curve: Floats, rows: Ints, edge: int, limit: int) -> int:
    """From a core's edge, down the slope to where it has nearly levelled out."""
    path = np.arange(edge, limit + 1) if limit >= edge else np.arange(edge, limit - 1, -1)
    path = path[:400][np.abs(times[rows[path[:400]]] - times[rows[edge]]) <= SLOPE_SECONDS]
    lowest = curve[path].min()
    return int(path[np.argmax(curve[path] <= lowest + 0.1 * (curve[edge] - lowest))])
