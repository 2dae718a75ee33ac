"""Boxes as arrays (n, 4) of x, y, width and height."""

import cv2
import numpy as np

from smilereel.arrays import Bools, Floats, Ints


def around(shapes: Floats) -> Floats:
    """The box of each shape, with the forehead that a detector's box would include."""
    low, high = shapes.min(-2), shapes.max(-2)
    low[..., 1] -= 0.2 * (high - low)[..., 1]
    return np.concatenate([low, high - low], axis=-1)


def centres(boxes: Floats) -> Floats:
    return boxes[..., :2] + boxes[..., 2:] / 2


def sizes(boxes: Floats) -> Floats:
    return np.asarray(np.sqrt(boxes[..., 2] * boxes[..., 3]))


def intersection(first: Floats, second: Floats) -> Floats:
    """The area that each of the first boxes shares with each of the second, (n, m)."""
    a, b = first[:, None], second[None]
    low = np.maximum(a[..., :2], b[..., :2])
    high = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    return np.asarray(np.maximum(high - low, 0).prod(-1))


def iou(first: Floats, second: Floats) -> Floats:
    """Intersection over union, (n, m)."""
    shared = intersection(first, second)
    union = first[:, 2:].prod(1)[:, None] + second[:, 2:].prod(1) - shared
    return np.asarray(shared / (union + 1e-9))


def nms(boxes: Floats, scores: Floats, most_overlap: float) -> Ints:
    """Non-maximum suppression: the best row of each group of overlapping boxes, best first."""
    return np.asarray(cv2.dnn.NMSBoxes(boxes.tolist(), scores.tolist(), 0, most_overlap), int)


def inside(small: Floats, large: Floats) -> Bools:
    """Say which of the first boxes have their centre within which of the second, (n, m)."""
    offsets = np.abs(centres(small)[:, None] - centres(large))
    return np.asarray((offsets < large[:, 2:] / 2).all(-1))


def pair_off(affinity: Floats, least: float) -> dict[int, int]:
    """Rows matched to columns one to one, best pair first."""
    pairs: dict[int, int] = {}
    rows, columns = np.nonzero(affinity > least)
    for best in np.argsort(-affinity[rows, columns], kind="stable"):
        row, column = int(rows[best]), int(columns[best])
        if row not in pairs and column not in pairs.values():
            pairs[row] = column
    return pairs
