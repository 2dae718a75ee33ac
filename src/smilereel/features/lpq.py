"""Local Phase Quantisation (Ojansivu and Heikkila, 2008), a texture code that withstands blur."""

from functools import cache

import cv2
import numpy as np

from smilereel.arrays import Floats, Image, Ints

WINDOW = 5
NEIGHBOUR_CORRELATION = 0.9


def lpq(crop: Image) -> Ints:
    """The 256-bin histogram of the signs of eight decorrelated Fourier coefficients."""
    pixels, edge = crop.astype(np.float32), WINDOW // 2
    codes = np.zeros(crop.shape, np.uint8)
    for bit, kernel in enumerate(filters()):
        # Rounding error must not decide the sign of a flat patch's zero.
        codes |= (cv2.filter2D(pixels, -1, kernel) > 1e-2).astype(np.uint8) << bit
    return np.bincount(codes[edge:-edge, edge:-edge].ravel(), minlength=256)


@cache
def filters() -> Floats:
    """The short-term Fourier transform at four low frequencies, whitened: (8, WINDOW, WINDOW)."""
    y, x = np.indices((WINDOW, WINDOW)).reshape(2, -1) - WINDOW // 2
    waves = np.exp(-2j * np.pi * np.array([x, y, x + y, x - y]) / WINDOW)
    transform = np.concatenate([waves.real, waves.imag])
    covariance = NEIGHBOUR_CORRELATION ** np.hypot(x[:, None] - x, y[:, None] - y)
    # Symmetry gives equal eigenvalues, whose vectors would differ between machines; split them.
    transform *= 1 + 1e-4 * np.arange(8)[:, None]
    _, vectors = np.linalg.eigh(transform @ covariance @ transform.T)
    vectors *= np.sign(vectors[np.abs(vectors).argmax(0), np.arange(8)])
    return np.asarray(vectors.T @ transform, np.float32).reshape(8, WINDOW, WINDOW)
