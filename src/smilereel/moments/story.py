"""The default summary: the apex and a good frame of each other cluster, spread over the video."""

from collections.abc import Mapping

import numpy as np

from smilereel.arrays import Bools, Column, Floats, Ints
from smilereel.moments.likeness import BURST_PHOTOS, Likeness
from smilereel.moments.smoothing import rolling, runs
from smilereel.moments.summary import centroids

NEAREST_SECONDS = 0.5
# Frames of one shot, with scores that are close or within their doubt, are alike for longer.
ALIKE_SECONDS, ALIKE_SCORE = 2.0, 0.4
SUDDEN_SCORE = 1.5  # the change that tells apart two frames as near as they may be
# No frame is shown whose looks are under these shares of its shot's and its video's better frames'.
FAIR_IN_SHOT, FAIR_IN_VIDEO = 0.8, 0.5
MOMENT_SECONDS = 2.0  # the best frame of this long around it counts as one of its shot's better
CLUSTER_WIDTH = 0.6  # how far from its centroid a score still stands for its cluster
HELD_SECONDS = 0.6  # a frame is judged with its neighbours over this long
NEW_SHOT = 1.5  # the preference for a shot that the summary does not yet show


def tell_story(frames: Mapping[str, Column], merit: Mapping[str, Column], length: int) -> Ints:
    """Choose up to `length` rows of a result's tables, in time order and no two alike."""
    scores, times, shots = frames["group"], frames["time"], frames["shot"]
    scored = ~np.isnan(scores)
    if not scored.any():
        return np.array([], int)
    looks = _looks(frames, merit)
    centres = centroids(scores, length)
    cluster = np.searchsorted((centres[1:] + centres[:-1]) / 2, np.nan_to_num(scores))
    typical = np.exp(-(((scores - centres[cluster]) / CLUSTER_WIDTH) ** 2) / 2)
    even_gap = max(np.ptp(times[scored]) / length, NEAREST_SECONDS)

    is_open = _is_fair(looks, times, shots, scored)
    poise = looks**2 if "sketch" in merit else looks * _held(times, scores, looks)
    is_shown = np.zeros(len(scores), bool)  # whether a chosen frame is in the same shot
    gap = np.full(len(scores), np.inf)
    chosen = [int(np.nanargmax(merit["merit"]))]
    while len(chosen) < length:
        last = chosen[-1]
        is_open &= ~_alike(frames, merit, last)
        is_shown |= shots == shots[last]
        gap = np.minimum(gap, np.abs(times - times[last]))
        if not is_open.any():
            break
        appeal = poise * np.where(is_shown, 1, NEW_SHOT)
        choices = np.bincount(cluster[is_open], minlength=len(centres))
        choices[cluster[chosen]] = 0
        choices[np.abs(centres - scores[chosen, None]).min(0) < ALIKE_SCORE / 2] = 0
        if choices.any():  # the cluster with least choice goes first
            among = is_open & (cluster == np.where(choices, choices, np.inf).argmin())
            appeal *= typical * np.sqrt(np.minimum(gap / even_gap, 1))
        else:  # no cluster has anything new, so the place goes to a stretch not yet shown
            among = is_open
            appeal *= gap
        chosen.append(int(np.where(among, appeal, -1).argmax()))
    return np.sort(chosen)


def _looks(frames: Mapping[str, Column], merit: Mapping[str, Column]) -> Floats:
    """Format 1 did not rate looks, so for its videos they are the share of the people shown."""
    if "looks" in merit:
        return np.asarray(np.nan_to_num(merit["looks"]))
    if "sketch" in merit:
        return np.ones(len(merit["sketch"]))
    counts = frames["n_faces"]
    return np.asarray(np.minimum(counts / np.median(counts[counts > 0]), 1))


def _is_fair(looks: Floats, times: Floats, shots: Ints, scored: Bools) -> Bools:
    rows = np.flatnonzero(scored)
    least = np.full(len(looks), np.inf)
    for shot in runs(shots[rows]):
        own = looks[rows[shot]]
        best_nearby = rolling(own, times[rows[shot]], MOMENT_SECONDS, np.max)
        least[rows[shot]] = FAIR_IN_SHOT * np.maximum(np.quantile(own, 0.8), best_nearby)
    return np.asarray(looks >= np.maximum(least, FAIR_IN_VIDEO * np.quantile(looks[rows], 0.8)))


def _held(times: Floats, scores: Floats, looks: Floats) -> Floats:
    """Prefer an expression that is held to one caught on its way, or just before a flaw."""
    change = rolling(np.nan_to_num(scores), times, HELD_SECONDS, np.ptp)
    worst_looks = rolling(looks, times, HELD_SECONDS, np.min)
    return np.asarray((0.25 + 0.75 * worst_looks) / (1 + change))


def _alike(frames: Mapping[str, Column], merit: Mapping[str, Column], row: int) -> Bools:
    if "sketch" in merit:
        return _same_burst(merit, row)
    apart = np.abs(frames["time"] - frames["time"][row])
    doubt = np.hypot(frames["group_std"], frames["group_std"][row])
    least_change = np.interp(apart, [NEAREST_SECONDS, ALIKE_SECONDS], [SUDDEN_SCORE, ALIKE_SCORE])
    same = np.abs(frames["group"] - frames["group"][row]) < np.fmax(least_change, doubt)
    same &= frames["shot"] == frames["shot"][row]
    return np.asarray(apart < np.where(same, ALIKE_SECONDS, NEAREST_SECONDS + 1e-4))


def _same_burst(merit: Mapping[str, Column], row: int) -> Bools:
    alike = np.asarray(merit["sketch"] == merit["sketch"][row])
    photo = Likeness.of(merit, row)
    for step in (-1, 1):
        last_alike = photo
        for other in range(row + step, row + step * (BURST_PHOTOS + 1), step):
            if not 0 <= other < len(alike):
                break
            likeness = Likeness.of(merit, other)
            if likeness.continues(last_alike) or likeness.repeats(photo):
                alike[other] = True
                last_alike = likeness
    return alike
