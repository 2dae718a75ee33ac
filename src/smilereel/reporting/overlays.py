"""Paper 1's heat map (Figure 3)."""

import cv2
import numpy as np

from smilereel.arrays import Floats, Image
from smilereel.expressions import TOP_GRADE


def heat_map(frame: Image, boxes: Floats, intensities: Floats) -> Image:
    """A glow on each face as hot as its share of the group score."""
    y, x = np.ogrid[: frame.shape[0] : 4, : frame.shape[1] : 4]
    heat = np.zeros((y.size, x.size))
    for (left, top, width, height), intensity in zip(boxes, intensities, strict=True):
        distance = ((x - left) / width - 0.5) ** 2 + ((y - top) / height - 0.5) ** 2
        heat = np.maximum(heat, intensity / TOP_GRADE * np.exp(-2 * distance))
    return tinted(frame, heat)


def tinted(picture: Image, heat: Floats) -> Image:
    levels = cv2.resize((255 * heat.clip(0, 1)).astype(np.uint8), picture.shape[1::-1])
    grey = picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    colours = cv2.applyColorMap(levels, cv2.COLORMAP_TURBO)
    return np.asarray(cv2.addWeighted(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR), 0.5, colours, 0.5, 0))
