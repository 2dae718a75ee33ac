"""Paper 2's normalised shape and appearances (section III-A). A chip is itself the SAPP."""

from functools import cache

import cv2
import numpy as np

from smilereel.arrays import Bools, Floats, Image
from smilereel.features.chips import Chips
from smilereel.geometry import CHIP, N_POINTS


def spts(chips: Chips) -> Floats:
    """The similarity-normalised shape: 136 offsets from the base shape, in eye spans."""
    return np.asarray((chips.shapes - CHIP.base).reshape(len(chips), -1) / CHIP.eye_span)


def capp(chips: Chips) -> Image:
    """The canonical appearance: each triangle of the mesh warped onto the base shape's."""
    weights = _barycentric()
    return np.array([
        cv2.remap(pixels, weights @ shape, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        for pixels, shape in zip(chips.pixels, chips.shapes, strict=True)
    ])  # fmt: skip


@cache
def face_mask() -> Bools:
    """The chip's pixels that lie inside the base shape."""
    return np.asarray(_barycentric().any(-1))


@cache
def _barycentric() -> Floats:
    """(side, side, 68): each pixel as a blend of its triangle's corners; zero outside the mesh."""
    from scipy.spatial import Delaunay

    mesh = Delaunay(CHIP.base)
    pixels = np.indices((CHIP.side, CHIP.side))[::-1].reshape(2, -1).T
    weights = np.zeros((len(pixels), N_POINTS), np.float32)
    for pixel, triangle in enumerate(mesh.find_simplex(pixels)):
        if triangle >= 0:
            affine = mesh.transform[triangle]
            first_two = affine[:2] @ (pixels[pixel] - affine[2])
            weights[pixel, mesh.simplices[triangle]] = *first_two, 1 - first_two.sum()
    return weights.reshape(CHIP.side, CHIP.side, N_POINTS)
