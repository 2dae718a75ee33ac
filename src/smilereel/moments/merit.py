"""How good a pick each frame is: its group score, less what a person would hold against it."""

import numpy as np

from smilereel.arrays import Floats, Ints
from smilereel.moments.looks import Looks, per_frame
from smilereel.moments.presence import GroupScores, Sightings
from smilereel.moments.smoothing import rolling, runs

HELD_SECONDS = 0.3  # a peak must last this long
BLUR_COST, BLINK_COST = 0.4, 0.25  # the most that each takes, as a share of the score
LOOKS_COST = 0.4  # in stages, so that it decides where nobody smiles and a share would be nothing
CAUTION = 0.5  # standard deviations taken off, as the maximum of noisy grades favours the noise


def video_merit(
    times: Floats, shots: Ints, group: GroupScores, faces: Sightings, looks: Looks
) -> Floats:
    """Rate each frame of a video, in which a smile must last to count in full."""
    steady = np.nan_to_num(_cautious(group, faces))
    shown_for = np.diff(times, append=times[-1:])
    for rows in runs(shots):
        # An opening, but never to nothing: in a video of glimpses, the best glimpse still wins.
        held = steady[rows] * (shown_for[rows].sum() > HELD_SECONDS / 2)
        for reduce in (np.min, np.max):
            held = rolling(held, times[rows], HELD_SECONDS, reduce)
        steady[rows] = 0.6 * held + 0.4 * steady[rows]
    return np.where(np.isnan(group.score), np.nan, _less_flaws(steady, looks))


def album_merit(group: GroupScores, faces: Sightings, looks: Looks) -> Floats:
    """Rate each photo by itself alone, so that no other photo in its album changes its merit."""
    return _less_flaws(_cautious(group, faces), looks)


def _cautious(group: GroupScores, faces: Sightings) -> Floats:
    """Lower the score for doubt, and for the people present whose smiles were not read."""
    faces = faces[faces.scored]
    n_frames = len(group.score)
    sure = np.maximum(
        group.score - CAUTION * per_frame(faces, faces.std, n_frames), group.score / 2
    )
    return np.asarray(sure * np.sqrt(group.heard))


def _less_flaws(score: Floats, looks: Looks) -> Floats:
    """Take off a share for blur and shut eyes, and a little for any other flaw in its looks."""
    kept = 1 - BLUR_COST * looks.blur - BLINK_COST * looks.blink
    return np.asarray(score * kept - LOOKS_COST * (1 - looks.overall))
