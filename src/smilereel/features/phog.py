"""Pyramid of Histograms of Oriented Gradients (Bosch, Zisserman and Munoz, 2007)."""

import cv2
import numpy as np

from smilereel.arrays import Floats, Image
from smilereel.features.histograms import cell_histograms

LEVELS, BINS = 3, 16  # paper 1's settings, over 360 degrees: 16 (1 + 4 + 16 + 64) = 1,360 values


def phog(crop: Image, edges_only: bool = True) -> Floats:
    """As published only Canny edges vote; letting every gradient vote is steadier on blur."""
    dx, dy = cv2.spatialGradient(crop)
    magnitude, angle = cv2.cartToPolar(dx.astype(np.float32), dy.astype(np.float32))
    if edges_only:
        strong = float(np.quantile(magnitude, 0.7))
        magnitude = magnitude * (cv2.Canny(dx, dy, 0.4 * strong, strong, L2gradient=True) > 0)
    orientation = (angle * (BINS / (2 * np.pi))).astype(int) % BINS
    pyramid = [cell_histograms(orientation, BINS, 2**LEVELS, magnitude)]
    while len(pyramid[0]) > 1:
        cells = len(pyramid[0]) // 2
        pyramid.insert(0, pyramid[0].reshape(cells, 2, cells, 2, BINS).sum((1, 3)))
    return np.concatenate([level.ravel() for level in pyramid])
