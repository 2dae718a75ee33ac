"""What video does to a face, done to training pictures on purpose."""

import cv2
import numpy as np
from numpy.random import Generator

from smilereel.arrays import Floats, Image
from smilereel.geometry import Similarity, View, jitter, mirror


def astray(view: View, rng: Generator) -> Similarity:
    """A misalignment so large that the view no longer shows a face."""
    while True:
        error = jitter(view, rng, 1.3, 0.6, 90)
        if np.linalg.norm(error(view.base) - view.base, axis=1).mean() > 1.3 * view.eye_span:
            return error


def reframe(grey: Image, shape: Floats, rng: Generator) -> tuple[Image, Floats]:
    """Sometimes mirrored, and sometimes cropped as tightly as a dataset would."""
    if rng.random() < 0.5:
        grey, shape = cv2.flip(grey, 1), mirror(shape, grey.shape[1])
    if rng.random() < 0.15:
        size = np.ptp(shape, axis=0)
        low = np.maximum(shape.min(0) - size * (rng.uniform(-0.04, 0.12, 2) + (0, 0.15)), 0)
        high = shape.max(0) + size * rng.uniform(-0.06, 0.1, 2)
        (left, top), (right, bottom) = low.astype(int), high.astype(int)
        grey, shape = grey[top:bottom, left:right], shape - np.asarray([left, top], np.float32)
    return grey, shape


def turn(crop: Image, shape: Floats, rng: Generator, amount: float) -> tuple[Image, Floats]:
    """Foreshorten in perspective, as a turned or nodding head is."""
    side = len(crop)
    corners = np.asarray([[0, 0], [side, 0], [side, side], [0, side]], np.float32)
    moved = corners + rng.normal(0, amount * side, (4, 2)).astype(np.float32)
    moved = Similarity.between(moved, corners)(moved)
    homography = cv2.getPerspectiveTransform(corners, moved)
    turned = cv2.warpPerspective(crop, homography, (side, side), borderMode=cv2.BORDER_REPLICATE)
    return turned, cv2.perspectiveTransform(shape[None], homography)[0]


def cover(crop: Image, other: Image, rng: Generator, largest: float) -> Image:
    """Put something hand-sized in front: a patch of another picture, in an ellipse."""
    side = len(crop)
    mask = np.zeros_like(crop)
    centre = rng.integers(0, side, 2).tolist()
    axes = (rng.uniform(0.06, largest, 2) * side).astype(int).tolist()
    cv2.ellipse(mask, centre, axes, rng.uniform(0, 180), 0, 360, (1,), -1)
    top, left = (rng.integers(0, length * 2 // 3) for length in other.shape)
    patch = other[top : top + other.shape[0] // 3, left : left + other.shape[1] // 3]
    return np.where(mask, cv2.resize(np.ascontiguousarray(patch.T), (side, side)), crop)


def degrade(crop: Image, rng: Generator, often: float) -> Image:
    """Small size, motion blur, uneven or dim light, noise and compression, each by chance."""
    side = len(crop)
    if rng.random() < 1.5 * often:
        small = int(side * rng.uniform(0.3, 0.8))
        crop = cv2.resize(crop, (small, small), interpolation=cv2.INTER_AREA)
    if rng.random() < often:
        crop = cv2.blur(crop, rng.integers(1, 2 + len(crop) // 24, 2).tolist())

    levels = (np.arange(256, dtype=np.float32) / 255) ** np.float32(np.exp(rng.normal(0, 0.35)))
    light = cv2.LUT(crop, 255 * levels)
    if rng.random() < 2 * often:
        gains = rng.uniform(0.4, 1.15, (3, 3)).astype(np.float32)
        light = light * cv2.resize(gains, light.shape)
    if rng.random() < often:
        noise = rng.standard_normal(light.shape, np.float32)
        light = light * rng.uniform(0.15, 1) + noise * rng.uniform(0.5, 4)
    crop = np.clip(light, 0, 255).astype(np.uint8)

    if rng.random() < often:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(15, 70))]
        crop = np.asarray(cv2.imdecode(cv2.imencode(".jpg", crop, quality)[1], 0))
    return np.asarray(cv2.resize(crop, (side, side)))


def blur_beyond_reading(crop: Image, rng: Generator) -> Image:
    """Shrink, defocus or shake the crop until nobody could tell a smile."""
    side = len(crop)
    kind = rng.random()
    if kind < 0.35:
        small = [int(side * rng.uniform(0.1, 0.17))] * 2
        specks = cv2.resize(crop, small, interpolation=cv2.INTER_AREA)
        specks = specks + rng.normal(0, rng.uniform(0.1, 0.6) * specks.std(), small)
        enlarged = cv2.resize(specks, (side, side), interpolation=cv2.INTER_CUBIC)
        return np.asarray(np.clip(enlarged, 0, 255), np.uint8)
    if kind < 0.7:
        return np.asarray(cv2.GaussianBlur(crop, (0, 0), side * rng.uniform(0.06, 0.14)))
    streak = np.zeros((side // 2 + 1, side // 2 + 1), np.float32)
    reach = side * rng.uniform(0.17, 0.25) * np.exp(1j * rng.uniform(0.5, np.pi - 0.5))
    ends = [(round(side / 4 + z.real), round(side / 4 + z.imag)) for z in (reach, -reach)]
    cv2.line(streak, ends[0], ends[1], (1,), 2)
    return np.asarray(cv2.filter2D(crop, -1, streak / streak.sum()))


def cut_by_edge(crop: Image, rng: Generator) -> Image:
    """Lose the top, the chin or a side, as to the picture's edge, and keep the mouth."""
    side = len(crop)
    lost = np.zeros(4, int)  # top, bottom, left and right
    edge = rng.integers(4)
    lost[edge] = side * rng.uniform(0.05, (0.45, 0.2, 0.33, 0.33)[edge])
    kept = crop[lost[0] : side - lost[1], lost[2] : side - lost[3]]
    border = cv2.BORDER_REPLICATE if rng.random() < 0.8 else cv2.BORDER_CONSTANT
    return np.asarray(cv2.copyMakeBorder(kept, *lost.tolist(), border))
