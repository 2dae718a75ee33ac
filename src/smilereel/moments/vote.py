"""Paper 2's vote for the emotion of a sequence (section VI-B)."""

import numpy as np

from smilereel.arrays import Floats

LEAD = 0.1


def vote(scores: Floats) -> int:
    """From (frames, emotions): the most frames win if S1 - S2 >= 0.1 N; else the highest mean."""
    votes = np.bincount(scores.argmax(1), minlength=scores.shape[1])
    second, first = np.sort(votes)[-2:]
    return int(
        votes.argmax() if (first - second) / len(scores) >= LEAD else scores.mean(0).argmax()
    )
