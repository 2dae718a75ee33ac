"""What a video frame and a photo have in common."""

from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from smilereel.arrays import Image
from smilereel.errors import MediaError

type Size = tuple[int, int]  # width, height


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


def fitted(size: Size, frame: Size) -> Size:
    """The largest size of this shape that fits in a frame."""
    return scaled(size, min(frame[0] / size[0], frame[1] / size[1]))


def centred(image: Image, frame: Size) -> Image:
    """Put an image in the middle of a black frame."""
    wider, taller = frame[0] - image.shape[1], frame[1] - image.shape[0]
    if not wider and not taller:
        return image
    borders = taller // 2, taller - taller // 2, wider // 2, wider - wider // 2
    return np.asarray(cv2.copyMakeBorder(image, *borders, cv2.BORDER_CONSTANT))


def letterboxed(picture: Picture, size: Size) -> Image:
    return centred(picture.colour(fitted(picture.size, size)), size)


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
