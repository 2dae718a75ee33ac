"""How good a pick each frame is: its group score, less what a person would hold against it."""

from dataclasses import dataclass

import numpy as np

from smilereel.arrays import Floats, Ints
from smilereel.moments.smoothing import half_window, rolling, runs

ABSENT_SECONDS = 2.0  # someone lost for less than this is taken to be there still
HELD_SECONDS = 0.3  # a peak must last this long
BLUR_COST, BLINK_COST = 0.4, 0.15  # the most that each takes, as a share of the score
CAUTION = 0.5  # standard deviations taken off, as the maximum of noisy grades favours the noise


@dataclass(frozen=True)
class Sightings:
    """Scored faces, a row each, in frame order."""

    frame: Ints
    track: Ints
    grade: Floats
    std: Floats
    size: Floats
    sharpness: Floats
    eyes_open: Floats


def video_merit(times: Floats, shots: Ints, group: Floats, faces: Sightings) -> Floats:
    steady = np.nan_to_num(
        _cautious(group, faces) * np.minimum(_with_the_missed(times, shots, faces), 1)
    )
    half = half_window(times, HELD_SECONDS)
    for rows in runs(shots):
        # An opening, but never to nothing: in a video of glimpses, the best glimpse still wins.
        held = rolling(rolling(steady[rows], half, np.min), half, np.max) * (len(rows) > half)
        steady[rows] = 0.6 * held + 0.4 * steady[rows]

    flaws = np.zeros(len(faces.frame))
    for rows in runs(faces.track):
        # A blink stands out from the second around it; a downward look, from the whole track.
        eyes = faces.eyes_open[rows]
        nearby = rolling(eyes, half_window(times[faces.frame[rows]], 1.0), np.median)
        usual_eyes = np.maximum(
            nearby, _narrowed(float(np.quantile(eyes, 0.75)), faces.grade[rows])
        )
        flaws[rows] = _flaws(
            faces, rows, float(np.quantile(faces.sharpness[rows], 0.6)), usual_eyes
        )
    return np.where(np.isnan(group), np.nan, steady * (1 - _per_frame(faces, flaws, len(times))))


def album_merit(group: Floats, faces: Sightings) -> Floats:
    """With no neighbouring frames, a face is compared with the album's usual face."""
    if not len(faces.frame):
        return group
    usual_eyes = _narrowed(0.3, faces.grade)
    flaws = _flaws(
        faces, np.arange(len(faces.frame)), 0.8 * float(np.median(faces.sharpness)), usual_eyes
    )
    return np.asarray(_cautious(group, faces) * (1 - _per_frame(faces, flaws, len(group))))


def _cautious(group: Floats, faces: Sightings) -> Floats:
    return np.maximum(group - CAUTION * _per_frame(faces, faces.std, len(group)), group / 2)


def _narrowed(eyes_open: float, grades: Floats) -> Floats:
    """How open these eyes should be, given that laughter narrows them."""
    return eyes_open * (1 - 0.04 * grades)


def _flaws(faces: Sightings, rows: Ints, usual_sharpness: float, usual_eyes: Floats) -> Floats:
    blur = np.clip((0.9 - faces.sharpness[rows] / max(usual_sharpness, 1e-6)) / 0.5, 0, 1)
    blink = np.clip((0.9 - faces.eyes_open[rows] / np.maximum(usual_eyes, 1e-6)) / 0.3, 0, 1)
    return np.asarray(BLUR_COST * blur + BLINK_COST * blink)


def _per_frame(faces: Sightings, values: Floats, n_frames: int) -> Floats:
    """The mean of each frame's faces, weighted by their size."""
    total = np.bincount(faces.frame, faces.size, n_frames)
    return np.asarray(np.bincount(faces.frame, values * faces.size, n_frames) / (total + 1e-9))


def _with_the_missed(times: Floats, shots: Ints, faces: Sightings) -> Floats:
    """The factor by which each frame's score would change if nobody in it had been missed."""
    total, weight = np.zeros((2, len(times)))
    for rows in runs(faces.track):
        seen = times[faces.frame[rows]]
        reach = min(ABSENT_SECONDS, 2 * (seen[-1] - seen[0]))  # a glimpse proves little
        shot = shots[faces.frame[rows[0]]]
        first = max(np.searchsorted(times, seen[0] - reach), np.searchsorted(shots, shot))
        last = min(
            np.searchsorted(times, seen[-1] + reach, "right"), np.searchsorted(shots, shot, "right")
        )
        size = np.interp(times[first:last], seen, faces.size[rows])
        total[first:last] += size * np.interp(times[first:last], seen, faces.grade[rows])
        weight[first:last] += size
    everyone = total / (weight + 1e-9)
    return np.asarray((everyone + 1e-6) / (_per_frame(faces, faces.grade, len(times)) + 1e-6))
