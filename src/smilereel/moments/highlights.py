"""Episodes of an expression: onset, apex and offset, each inside one shot."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from smilereel.arrays import Floats, Ints
from smilereel.moments.peaks import tops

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
    curve = _bridged(times, shots, group)
    first, last = np.array(_cores(times, shots, curve, least), int).reshape(-1, 2).T
    # Each may grow halfway to its neighbour, and no further than its shot.
    low = np.searchsorted(shots, shots[first])
    high = np.searchsorted(shots, shots[last], "right") - 1
    halfway = (last[:-1] + first[1:]) // 2
    share_a_shot = low[:-1] == low[1:]
    low[1:] = np.where(share_a_shot, halfway + 1, low[1:])
    high[:-1] = np.where(share_a_shot, halfway, high[:-1])
    onsets = _feet(times, curve, first, low)
    offsets = _feet(times, curve, last, high)
    seconds_up = np.r_[0, np.cumsum((ends - times) * (group >= least))]
    lasts = seconds_up[offsets + 1] - seconds_up[onsets] >= SHORTEST_SECONDS - 1e-6
    for onset, offset in np.c_[onsets, offsets][lasts].tolist():
        apex = onset + int(value[onset : offset + 1].argmax())
        if value[apex] > 0:
            yield Episode(onset, apex, offset)


def _bridged(times: Floats, shots: Ints, group: Floats) -> Floats:
    """Draw the curve across brief gaps within a shot, and at 0 across the others."""
    seen = np.flatnonzero(~np.isnan(group))
    lost = np.flatnonzero(np.isnan(group))
    curve = np.nan_to_num(group)
    if len(seen):
        place = np.searchsorted(seen, lost)
        before, after = seen[(place - 1).clip(0)], seen[place.clip(0, len(seen) - 1)]
        is_brief = (before < after) & (times[after] - times[before] < BRIDGED_SECONDS)
        bridged = lost[is_brief & (shots[before] == shots[after])]
        curve[bridged] = np.interp(times[bridged], times[seen], group[seen])
    return curve


def _cores(times: Floats, shots: Ints, curve: Floats, least: float) -> list[tuple[int, int]]:
    """The top of each peak that a real dip or a cut parts from the others: a held smile is one."""
    cuts = np.flatnonzero(np.diff(shots)) + 1
    rows = np.insert(np.arange(len(curve)), cuts, cuts).tolist()
    cores: list[tuple[int, int]] = []
    for left, right in tops(np.insert(curve, cuts, 0), least):
        first, last = rows[left], rows[right]
        if cores:
            start, end = cores[-1]
            if shots[first] == shots[end] and times[first] - times[end] < BREATH_SECONDS:
                cores[-1] = min(first, start), max(last, end)
                continue
        cores.append((first, last))
    return cores


def _feet(times: Floats, curve: Floats, edges: Ints, limits: Ints) -> Ints:
    """From each core's edge, go down the slope to where it has nearly levelled out."""
    earliest = np.searchsorted(times, times[edges] - SLOPE_SECONDS)
    latest = np.searchsorted(times, times[edges] + SLOPE_SECONDS, "right") - 1
    reach = (limits.clip(earliest, latest) - edges)[:, None]
    steps = np.arange(np.abs(reach).max(initial=0) + 1)
    paths = edges[:, None] + np.sign(reach) * np.minimum(steps, np.abs(reach))
    lowest = curve[paths].min(1, keepdims=True)
    is_level = curve[paths] <= lowest + 0.1 * (curve[edges, None] - lowest)
    return np.asarray(paths[np.arange(len(edges)), is_level.argmax(1)])
