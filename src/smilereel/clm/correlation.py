"""Slide each patch expert over the square around its point."""

import numpy as np
from numba import njit

from smilereel.arrays import Floats, Image


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def correlate(
    crop: Image,
    sums: Floats,
    squares: Floats,
    weights: Floats,
    biases: Floats,
    corners: Floats,
    window: int,
    noise_floor: float,
) -> Floats:
    """Normalised cross-correlation. With rows laid end to end, an answer is one dot product."""
    patch = weights.shape[1]
    side = window + patch - 1
    length = -(-side * patch // 32) * 32
    region = np.zeros(side * side + length, np.float32)
    expert = np.zeros(length, np.float32)
    maps = np.empty((len(weights), window, window), np.float32)
    for point in range(len(weights)):
        left, top = int(corners[point, 0]) - patch // 2, int(corners[point, 1]) - patch // 2
        for y in range(side):
            source, target = crop[top + y, left:], region[y * side :]
            for x in range(side):
                target[x] = source[x]
        for y in range(patch):
            target = expert[y * side :]
            for x in range(patch):
                target[x] = weights[point, y, x]
        for y in range(window):
            for x in range(window):
                pixels = region[y * side + x :]
                dot = np.float32(0)
                for i in range(length):
                    dot += pixels[i] * expert[i]
                y0, x0, y1, x1 = top + y, left + x, top + y + patch, left + x + patch
                total = sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0]
                power = squares[y1, x1] - squares[y0, x1] - squares[y1, x0] + squares[y0, x0]
                norm = np.sqrt(power - total * total / patch**2 + noise_floor)
                maps[point, y, x] = dot / norm + biases[point]
    return maps
