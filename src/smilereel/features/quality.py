"""What makes a face a good or a poor picture, apart from its expression."""

import numpy as np

from smilereel.arrays import Floats
from smilereel.faces.reader import sigmoid
from smilereel.features.chips import Chips

SHUT = 0.17  # an eye's height over its width, which is about 0.3 when it is open


def sharpness(chips: Chips) -> Floats:
    """Measure fine detail over contrast, in the direction that motion has blurred more."""
    face = chips.crops[:, 8:56, 12:52].astype(np.float32)
    detail = np.minimum(*(np.abs(np.diff(face, 2, axis)).mean((1, 2)) for axis in (1, 2)))
    return np.asarray(detail / (face.std((1, 2)) + 1))


def contrast(chips: Chips) -> Floats:
    return np.asarray(chips.crops[:, 8:56:2, 12:52:2].std((1, 2)), np.float32)


def eyes_shut(chips: Chips) -> Floats:
    """Judge from the landmarks, from 0 to 1, for a model that has no reader to do it better."""
    shapes = chips.shapes
    height = (shapes[:, [41, 40, 47, 46], 1] - shapes[:, [37, 38, 43, 44], 1]).mean(1)
    width = (shapes[:, [39, 45], 0] - shapes[:, [36, 42], 0]).mean(1)
    return sigmoid((SHUT - height / np.maximum(width, 1)) / 0.03)
