"""Uniform Local Binary Patterns with radius 1 and 8 neighbours (paper 2, Eq. 2)."""

import cv2
import numpy as np

from smilereel.arrays import Floats, Image, Ints
from smilereel.features.histograms import cell_histograms

NEIGHBOURS, CELLS, BINS = 8, 7, 59


def _neighbour_minus_centre(angle: float) -> Floats:
    """A 3x3 filter: the bilinear sample on the circle, less the centre pixel."""
    across, down = (
        np.maximum(1 - np.abs(at - np.arange(-1, 2)), 0) for at in (np.cos(angle), np.sin(angle))
    )
    kernel = np.outer(down, across)
    kernel[1, 1] -= 1
    return kernel.astype(np.float32)


def _uniform_bins() -> Ints:
    """A bin each for the 58 patterns with at most two changes of bit; one for the rest."""
    codes = np.arange(256, dtype=np.uint8)
    uniform = np.bitwise_count(codes ^ (codes << 1 | codes >> 7)) <= 2
    return np.where(uniform, np.cumsum(uniform) - 1, BINS - 1)


_FILTERS = [_neighbour_minus_centre(2 * np.pi * p / NEIGHBOURS) for p in range(NEIGHBOURS)]
_BIN_OF_CODE = _uniform_bins()


def lbp(crop: Image) -> Floats:
    """T = sum of t(g_p - g_c) 2^p at each pixel, counted over a grid of cells."""
    pixels, codes = crop.astype(np.float32), np.zeros(crop.shape, np.uint8)
    for p, kernel in enumerate(_FILTERS):
        codes |= (cv2.filter2D(pixels, -1, kernel) > -1e-3).astype(np.uint8) << p
    return cell_histograms(_BIN_OF_CODE[codes[1:-1, 1:-1]], BINS, CELLS).ravel()
