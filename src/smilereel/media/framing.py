"""Reframe a picture for another shape: follow its faces, over a blurred copy if they do not fit.

A region is (left, top, right, bottom), in shares of the picture's width and height.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from smilereel.arrays import Floats, Image
from smilereel.media.bars import inside_bars
from smilereel.media.picture import Picture, Size, fitted, resize, scaled

PAN_SECONDS = 0.7  # the standard deviation of the smoothing of the crop's path
THINNEST_FILL = 0.06  # a strip of fill narrower than this is worse than a slightly tighter crop
FILL_BRIGHTNESS = 0.7


@dataclass(frozen=True, eq=False)
class Subject:
    """The region that holds everyone's head, at some times of the source."""

    times: Floats
    regions: Floats

    def at(self, times: Floats) -> Floats:
        return np.stack([np.interp(times, self.times, side) for side in self.regions.T], axis=1)


def plan_crops(first: Picture, subject: Subject, times: Floats, frame: Size) -> Floats:
    """Choose a region for each time: of one size, without bars, and moving only if it must."""
    heads = subject.at(times).clip(0, 1)
    low, high = _without_bars(first, heads)
    heads = heads.reshape(-1, 2, 2).clip(low, high)
    pixels = np.array(first.size) * (high - low)
    filling = (high - low) * (frame / pixels) / (frame / pixels).max()

    step = times[1] - times[0] if len(times) > 1 else 1
    path = gaussian_filter1d(heads.mean(1), PAN_SECONDS / step, axis=0, mode="nearest")
    leftmost, rightmost = heads.min((0, 1)), heads.max((0, 1))
    path = np.where(rightmost - leftmost <= filling, (leftmost + rightmost) / 2, path)
    needed = 2 * np.abs(heads - path[:, None]).max((0, 1))
    span = np.minimum(needed, high - low)
    span = np.where(span * (1 - THINNEST_FILL) > filling, span, filling)
    path = path.clip(low + span / 2, high - span / 2)
    return np.hstack([path - span / 2, path + span / 2])


def reframed(picture: Picture, region: Floats, frame: Size) -> Image:
    """Show a region as large as fits, with its own blurred likeness around it."""
    span = region[2:] - region[:2]
    width, height = span * picture.size
    inner = fitted((width, height), frame)
    if np.abs(np.subtract(inner, frame)).max() <= 2:
        inner = frame
    source = picture.colour(scaled(picture.size, min(inner[0] / width, 1)))
    # The crop falls between pixels, or a slow pan would judder.
    zoom = inner / (span * source.shape[1::-1])
    shift = (0.5 - region[:2] * source.shape[1::-1]) * zoom - 0.5
    matrix = np.c_[np.diag(zoom), shift]
    crop = cv2.warpAffine(source, matrix, inner, borderMode=cv2.BORDER_REPLICATE)
    if inner == frame:
        return np.asarray(crop)
    canvas = _fill(crop, frame)
    left, top = (frame[0] - inner[0]) // 2, (frame[1] - inner[1]) // 2
    canvas[top : top + inner[1], left : left + inner[0]] = crop
    return canvas


def _without_bars(picture: Picture, heads: Floats) -> tuple[Floats, Floats]:
    """The picture's corners. What looks like a bar is not one if a face goes there."""
    rows, columns = inside_bars(picture.grey)
    low = np.divide((columns.start, rows.start), picture.size)
    high = np.divide((columns.stop, rows.stop), picture.size)
    centres = (heads[:, :2] + heads[:, 2:]) / 2
    are_bars = ((low < centres) & (centres < high)).all(0)
    return np.where(are_bars, low, 0), np.where(are_bars, high, 1)


def _fill(image: Image, frame: Size) -> Image:
    width, height = fitted(frame, (image.shape[1], image.shape[0]))
    left, top = (image.shape[1] - width) // 2, (image.shape[0] - height) // 2
    small = resize(image[top : top + height, left : left + width], fitted(frame, (96, 96)))
    soft = cv2.convertScaleAbs(cv2.GaussianBlur(small, (0, 0), 4), alpha=FILL_BRIGHTNESS)
    return np.asarray(cv2.resize(soft, frame))
