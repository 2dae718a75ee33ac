"""Lay out a summary's frames as one picture, large enough to send."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont

from smilereel.arrays import Image
from smilereel.media.picture import Picture, scaled

type Label = tuple[tuple[float, float], str, str]  # where, what, and how it is anchored

INK = (70, 60, 55)  # blue, green, red
WIDE_HEIGHT, TALL_HEIGHT = 540, 900  # of the tiles, for landscape and for portrait footage
WIDEST_ROW = 3000
CAPTION_HEIGHT, CAPTION_LETTERS, GAP = 56, 26, 16


def tile(picture: Picture, caption: str, height: int) -> Image:
    """A picture with its caption below, and half a gap on each side."""
    zoom = min(height / picture.size[1], 3 * height / picture.size[0])
    image = picture.colour(scaled(picture.size, zoom))
    borders = 0, height + CAPTION_HEIGHT - len(image), GAP // 2, GAP // 2
    image = cv2.copyMakeBorder(image, *borders, cv2.BORDER_CONSTANT, value=(255,) * 3)
    middle = image.shape[1] / 2, CAPTION_HEIGHT / 2
    image[height:] = lettered(image[height:], [(middle, caption, "mm")], CAPTION_LETTERS)
    return np.asarray(image)


def sheet(tiles: Sequence[Image]) -> Image:
    """Set tiles in the fewest rows that hold them, evenly filled and centred."""
    for count in range(1, len(tiles) + 1):
        rows = [row.tolist() for row in np.array_split(np.arange(len(tiles)), count)]
        widths = [sum(tiles[index].shape[1] for index in row) for row in rows]
        if max(widths) <= WIDEST_ROW:
            break
    height = len(tiles[0])
    page = np.full((GAP + count * height, GAP + max(widths), 3), 255, np.uint8)
    for number, (row, width) in enumerate(zip(rows, widths, strict=True)):
        top, left = GAP + number * height, (page.shape[1] - width) // 2
        page[top : top + height, left : left + width] = np.hstack([tiles[index] for index in row])
    return page


def lettered(image: Image, labels: Sequence[Label], size: int = 16) -> Image:
    canvas = PIL.Image.fromarray(image)
    for position, text, anchor in labels:
        ImageDraw.Draw(canvas).text(position, text, INK, _font(size), anchor)
    return np.asarray(canvas)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
