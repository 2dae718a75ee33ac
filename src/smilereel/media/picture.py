"""What a video frame and a photo have in common."""

from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from smilereel.arrays import Image
from smilereel.errors import MediaError

Size = tuple[int, int]  # width, height


class Picture(Protocol):
    """Upright, with square pixels, as a viewer would see it."""

    @property
    def size(self) -> Size: ...

    @property
    def grey(self) -> Image: ...

    def colour(self, size: Size | None = None) -> Image: ...


def resize(image: Image, size: Size) -> Image:
    """Halving first is as free of aliasing as an area filter, and several times faster."""
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    return image if image.shape[1::-1] == size else cv2.resize(image, size)


def scaled(size: Size, zoom: float) -> Size:
    return max(round(size[0] * zoom), 1), max(round(size[1] * zoom), 1)


def within(size: Size, longest: int) -> Size:
    return scaled(size, min(longest / max(size), 1))


def letterboxed(picture: Picture, size: Size) -> Image:
    inner = scaled(picture.size, min(size[0] / picture.size[0], size[1] / picture.size[1]))
    left, top = (size[0] - inner[0]) // 2, (size[1] - inner[1]) // 2
    right, bottom = size[0] - inner[0] - left, size[1] - inner[1] - top
    return np.asarray(
        cv2.copyMakeBorder(picture.colour(inner), top, bottom, left, right, cv2.BORDER_CONSTANT)
    )


def jpeg(image: Image, quality: int = 92) -> bytes:
    return bytes(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1])


def check_file(path: Path) -> None:
    if not path.is_file():
        raise MediaError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
    if path.stat().st_size == 0:
        raise MediaError(f"{path}: the file is empty")


def check_pixels(source: object, size: Size, megapixels: int) -> None:
    if size[0] * size[1] > megapixels * 1e6:
        raise MediaError(
            f"{source}: {size[0]}x{size[1]} is over the limit of {megapixels} megapixels"
        )
