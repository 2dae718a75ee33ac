"""Find the picture inside black or white bars, on whichever sides they are."""

import numpy as np

from smilereel.arrays import Bools, Image

BLACK, WHITE = 28, 228  # with room for noise; video's own are 16 and 235
SMALLEST_PICTURE = 0.2  # of the frame's side; anything less is a light in the dark


def inside_bars(grey: Image) -> tuple[slice, slice]:
    """The rows and the columns of the picture. Given a stack of frames, bars must be in all."""
    lightest, darkest = (grey, grey) if grey.ndim == 2 else (grey.max(0), grey.min(0))
    if all(lightest[end, end] > BLACK and darkest[end, end] < WHITE for end in (0, -1)):
        # Any bar would cover one of those two corners.
        return slice(0, lightest.shape[0]), slice(0, lightest.shape[1])
    rows = _between((lightest.max(1) > BLACK) & (darkest.min(1) < WHITE))
    columns = _between((lightest[rows].max(0) > BLACK) & (darkest[rows].min(0) < WHITE))
    return rows, columns


def _between(is_picture: Bools) -> slice:
    lines = np.flatnonzero(is_picture)
    if not len(lines) or lines[-1] - lines[0] < SMALLEST_PICTURE * len(is_picture):
        return slice(0, len(is_picture))
    return slice(int(lines[0]), int(lines[-1]) + 1)
