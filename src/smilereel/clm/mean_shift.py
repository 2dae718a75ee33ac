"""Subspace-constrained mean-shift: the optimisation at the heart of the CLM."""

import numpy as np
from numba import njit

from smilereel.arrays import Floats


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def constrained_mean_shift(
    likelihoods: Floats,
    corners: Floats,
    start: Floats,
    mean: Floats,
    projector: Floats,
    bandwidths: Floats,
) -> Floats:
    """Alternate paper 2's two steps, once for each bandwidth of the smoothing kernel.

    1. Move each point to the mean of its likelihood map under a Gaussian kernel.
    2. Project the moved points onto the shape model.

    Falling bandwidths are the paper's pyramid of smoothed maps. Shapes are flat: x0, y0, x1 ...
    """
    points, window = likelihoods.shape[:2]
    shape, moved = start.copy(), np.empty_like(start)
    across, down = np.empty(window, np.float32), np.empty(window, np.float32)
    for bandwidth in bandwidths:
        falloff = np.float32(-0.5) / bandwidth**2
        for point in range(points):
            left, top = corners[point, 0], corners[point, 1]
            x, y = shape[2 * point] - left, shape[2 * point + 1] - top
            for i in range(window):
                across[i] = np.exp(falloff * (np.float32(i) - x) ** 2)
                down[i] = np.exp(falloff * (np.float32(i) - y) ** 2)
            mass = np.float32(1e-12)  # a point with no evidence stays where it is
            sum_x, sum_y = mass * x, mass * y
            for row in range(window):
                for column in range(window):
                    weight = likelihoods[point, row, column] * down[row] * across[column]
                    mass += weight
                    sum_x += weight * np.float32(column)
                    sum_y += weight * np.float32(row)
            moved[2 * point] = left + sum_x / mass - mean[2 * point]
            moved[2 * point + 1] = top + sum_y / mass - mean[2 * point + 1]

        for i in range(len(shape)):
            coordinate = mean[i]
            for j in range(len(shape)):
                coordinate += projector[i, j] * moved[j]
            shape[i] = coordinate
    return shape
