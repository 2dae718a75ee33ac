"""The reasons why a face gets no grade, as the `unscored` column gives them."""

import numpy as np

from smilereel.arrays import Bools, Column, Floats
from smilereel.faces import boxes
from smilereel.faces.found import Faces
from smilereel.geometry import MOUTH_CORNERS

UNFITTED, SMALL, OUTSIDE, HIDDEN, PICTURE = "unfitted", "small", "outside", "hidden", "picture"
TRANSITION = "transition"  # in a dissolve, a fade or a wipe
NOT_PEOPLE = (UNFITTED, PICTURE, TRANSITION)  # other reasons leave someone in the group, unread

SMALLEST_FACE = 22  # pixels across; below it a mouth is a smudge


def problems(faces: Faces, placed: Bools, picture_sizes: Floats) -> Column:
    """Give the reason, or None, that each face's place and size rule out a grade."""
    mouth = faces.shapes[:, MOUTH_CORNERS].mean(1)
    reasons = np.full(len(faces), None, object)
    reasons[((mouth < 0) | (mouth >= picture_sizes)).any(1)] = OUTSIDE
    reasons[boxes.sizes(faces.boxes) < SMALLEST_FACE] = SMALL
    reasons[~placed] = UNFITTED
    return reasons
