"""Tell takes of one scene and group from others by their colours, which recognise nobody."""

import cv2
import numpy as np

from smilereel.arrays import Floats, Image
from smilereel.media.picture import Picture, within

SIDE = 64  # pixels along a picture's longer side are enough
# The lowest and the step of the four bins of L, a and b, in OpenCV's 8-bit Lab.
LOWEST, STEP, BINS = np.array([30, 112, 112]), np.array([65, 14, 16]), 4
BODY = np.array([-0.3, -0.2, 1.3, 2.6])  # hair to chest, in shares of a face's box
SAME_TAKE = 0.94


def small_picture(picture: Picture) -> Image:
    return picture.colour(within(picture.size, SIDE))


def palette(picture: Image, faces: Floats) -> str:
    """Count the colours of a small picture and of its people, as text for a table.

    `faces` are boxes in this picture's pixels.
    """
    if not len(faces):
        return ""
    lab = cv2.cvtColor(picture, cv2.COLOR_BGR2Lab)
    is_person = np.zeros(picture.shape[:2], bool)
    for x, y, width, height in faces:
        sides = (x, y, x, y) + BODY * (width, height, width, height)
        left, top, right, bottom = sides.clip(0).astype(int)
        is_person[top : bottom + 1, left : right + 1] = True
    both = np.r_[_histogram(lab.reshape(-1, 3)), _histogram(lab[is_person])]
    return bytes(np.rint(255 * both).astype(np.uint8)).hex()


def read_palette(text: str) -> Floats:
    """Give (2, bins): the scene's and the people's, each a unit vector."""
    both = np.frombuffer(bytes.fromhex(text), np.uint8).reshape(2, -1).astype(np.float32)
    return both / 255


def resemblance(one: Floats, others: Floats) -> Floats:
    """From 0 to 1: the Bhattacharyya coefficient of the scenes or of the people, the lower."""
    return np.asarray(np.einsum("pb,...pb->...p", one, others).min(-1))


def _histogram(colours: Image) -> Floats:
    """The square root of each bin's share. A colour is split between its nearest bins."""
    place = np.ascontiguousarray(((colours - LOWEST) / STEP).T, np.float32).clip(0, BINS - 1)
    bins = np.arange(BINS, dtype=np.float32)[:, None]
    light, red, yellow = np.maximum(1 - np.abs(place[:, None] - bins), 0)
    counts = (light[:, None] * red).reshape(BINS**2, -1) @ yellow.T
    return np.asarray(np.sqrt(counts.ravel() / max(len(colours), 1)))
