"""HDR video as it would look on an ordinary screen (ITU-R BT.2100 and BT.2408)."""

from functools import cache

import cv2
import numpy as np

from smilereel.arrays import Floats, Image

PQ, HLG = 16, 18  # FFmpeg's numbers for the two transfer functions
REFERENCE_WHITE_NITS = 203
KNEE = 0.6  # light below this is left as it is
BT2020_TO_BT709_BGR = np.array(
    [[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]]
)


def tone_map(image: Image, transfer: int) -> Image:
    """An 8-bit grey or BGR picture of HDR signal values, in standard range."""
    if image.ndim == 2:
        return np.asarray(cv2.LUT(image, _to_screen(_light(transfer))))
    return _to_screen(cv2.transform(cv2.LUT(image, _light(transfer)), BT2020_TO_BT709_BGR))


@cache
def _light(transfer: int) -> Floats:
    """The light of each signal value, with reference white at 1."""
    signal = np.linspace(0, 1, 256, dtype=np.float32)
    if transfer == PQ:
        power = signal ** (1 / 78.84375)
        ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
        nits = 10_000 * ratio ** (1 / 0.1593017578125)
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    return np.asarray(nits / REFERENCE_WHITE_NITS)


def _to_screen(light: Floats) -> Image:
    over = np.maximum(light - KNEE, 0)
    rolled_off = np.clip(light, 0, KNEE) + over / (1 + over / (1 - KNEE))
    return np.asarray(255 * rolled_off ** (1 / 2.4) + 0.5, np.uint8)
