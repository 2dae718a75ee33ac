"""What makes a face a good or a poor picture, apart from its expression."""

import numpy as np

from smilereel.arrays import Floats
from smilereel.features.chips import Chips


def sharpness(chips: Chips) -> Floats:
    """Fine detail over contrast, in the direction with less of it, as motion blurs only one."""
    face = chips.pixels[:, 8:56, 12:52].astype(np.float32)
    detail = np.minimum(*(np.abs(np.diff(face, 2, axis)).mean((1, 2)) for axis in (1, 2)))
    return np.asarray(detail / (face.std((1, 2)) + 1))


def eyes_open(chips: Chips) -> Floats:
    """The eyes' height over their width: about 0.3 when open."""
    shapes = chips.shapes
    height = (shapes[:, [41, 40, 47, 46], 1] - shapes[:, [37, 38, 43, 44], 1]).mean(1)
    width = (shapes[:, [39, 45], 0] - shapes[:, [36, 42], 0]).mean(1)
    return np.asarray(height / np.maximum(width, 1))
