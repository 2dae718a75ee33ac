"""How good a pick each frame is: its group score, less what a person would hold against it."""

import numpy as np

from smilereel.arrays import Floats, Ints
from smilereel.moments.presence import GroupScores, Sightings
from smilereel.moments.smoothing import half_window, rolling, runs

HELD_SECONDS = 0.3  # a peak must last this long
BLUR_COST, BLINK_COST = 0.4, 0.25  # the most that each takes, as a share of the score
BLURRED = 0.04  # the sharpness at which a photo loses half of BLUR_COST
CAUTION = 0.5  # standard deviations taken off, as the maximum of noisy grades favours the noise


def video_merit(times: Floats, shots: Ints, group: GroupScores, faces: Sightings) -> Floats:
    """Rate each frame of a video. A face's blur is judged against the rest of its track."""
    faces = faces[faces.scored]
    steady = np.nan_to_num(_cautious(group, faces))
    half = half_window(times, HELD_SECONDS)
    for rows in runs(shots):
        # An opening, but never to nothing: in a video of glimpses, the best glimpse still wins.
        held = rolling(rolling(steady[rows], half, np.min), half, np.max) * (len(rows) > half)
        steady[rows] = 0.6 * held + 0.4 * steady[rows]

    blur = np.zeros(len(faces))
    for rows in runs(faces.track):
        usual = max(float(np.quantile(faces.sharpness[rows], 0.6)), 1e-6)
        blur[rows] = np.clip((0.9 - faces.sharpness[rows] / usual) / 0.5, 0, 1)
    return np.where(np.isnan(group.score), np.nan, steady * _looks(faces, blur, len(times)))


def album_merit(group: GroupScores, faces: Sightings) -> Floats:
    """Rate each photo by itself alone, so that no other photo in its album changes its merit."""
    faces = faces[faces.scored]
    blur = 1 / (1 + (faces.sharpness / BLURRED) ** 2)
    return _cautious(group, faces) * _looks(faces, blur, len(group.score))


def _cautious(group: GroupScores, faces: Sightings) -> Floats:
    """Lower the score for doubt, and for the people present whose smiles were not read."""
    n_frames = len(group.score)
    sure = np.maximum(
        group.score - CAUTION * _per_frame(faces, faces.std, n_frames), group.score / 2
    )
    return np.asarray(sure * np.sqrt(group.heard))


def _looks(faces: Sightings, blur: Floats, n_frames: int) -> Floats:
    """The share of its score that each frame keeps, given its blur and shut eyes."""
    blink = np.clip((faces.eyes_shut - 0.2) / 0.5, 0, 1)  # laughter narrows eyes a little
    return 1 - _per_frame(faces, BLUR_COST * blur + BLINK_COST * blink, n_frames)


def _per_frame(faces: Sightings, values: Floats, n_frames: int) -> Floats:
    """The mean of each frame's faces, weighted by their size."""
    total = np.bincount(faces.frame, faces.size, n_frames)
    return np.asarray(np.bincount(faces.frame, values * faces.size, n_frames) / (total + 1e-9))
