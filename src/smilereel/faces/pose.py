"""Head pose, from how the landmarks differ from a 3D mean face seen from the front."""

import numpy as np

from smilereel.arrays import Floats
from smilereel.geometry import BASE_SHAPE_3D

ANGLES = ("pitch", "yaw", "roll")
INNER = slice(17, None)  # the outline slides over the cheek as a head turns, so it is left out
_UNPROJECT = np.linalg.pinv(BASE_SHAPE_3D[INNER] - BASE_SHAPE_3D[INNER].mean(0)).T


def head_pose(shapes: Floats) -> Floats:
    """(n, 3) degrees. Positive is chin up, nose to the picture's right, and clockwise."""
    camera = shapes[:, INNER].transpose(0, 2, 1) @ _UNPROJECT  # affine, by least squares
    left, _, right = np.linalg.svd(camera, full_matrices=False)
    across, down = (left @ right).transpose(1, 0, 2)  # the nearest rotation's first two rows
    away = np.cross(across, down)
    pitch = -np.arctan2(away[:, 1], away[:, 2])
    yaw = np.arcsin(np.clip(away[:, 0], -1, 1))
    roll = np.arctan2(down[:, 0], across[:, 0])
    return np.asarray(np.degrees([pitch, yaw, roll]).T)
