"""A decoded video frame, converted only as far as someone asks."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import av
import cv2
import numpy as np
from av.video.reformatter import Colorspace, VideoReformatter

from smilereel.arrays import Image
from smilereel.media import hdr
from smilereel.media.picture import Size, centred, fitted, resize

# Formats whose first plane is already a grey picture.
LUMA_FIRST = frozenset(
    {"yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p", "yuv411p", "nv12", "gray"}
)
UNSPECIFIED = 2  # FFmpeg's number for a colour matrix that the file does not name


@dataclass(frozen=True)
class Display:
    """How stored pixels become the picture that a player shows."""

    stored: Size
    size: Size  # with square pixels, before turning
    transpose: bool
    flip_x: bool
    flip_y: bool

    @classmethod
    def of(cls, frame: av.VideoFrame, pixel_aspect: float) -> Self:
        matrix = frame.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5] if matrix else (1, 0, 0, 0, 1)
        stored = frame.width, frame.height
        size = round(frame.width * pixel_aspect), frame.height
        if abs(b) > abs(a):  # shown x = a x + c y, and shown y = b x + d y
            return cls(stored, size, True, c < 0, b < 0)
        return cls(stored, size, False, a < 0, d < 0)

    def adapted_to(self, frame: av.VideoFrame, pixel_aspect: float) -> Self:
        """The display of a later frame, which differs if the picture has changed its shape."""
        if (frame.width, frame.height) == self.stored:
            return self
        size = round(frame.width * pixel_aspect), frame.height
        is_same_shape = abs(size[0] / size[1] * self.size[1] / self.size[0] - 1) < 0.03
        return self if is_same_shape else replace(self, size=size)

    @property
    def shown(self) -> Size:
        return self.turn(self.size)

    def turn(self, size: Size) -> Size:
        return (size[1], size[0]) if self.transpose else size

    def upright(self, image: Image) -> Image:
        if self.transpose:
            image = cv2.transpose(image)
        if self.flip_x or self.flip_y:
            image = cv2.flip(image, -1 if self.flip_x and self.flip_y else int(self.flip_x))
        return image


@dataclass
class Frame:
    """Every frame of a video has the first one's size. One of another shape is set between bars."""

    index: int
    time: float
    stored: av.VideoFrame
    display: Display
    converter: VideoReformatter
    size: Size

    def in_own_shape(self) -> Self:
        return replace(self, size=self.display.shown)

    @cached_property
    def grey(self) -> Image:
        frame = self.stored
        if frame.format.name not in LUMA_FIRST:
            frame = frame.reformat(format="gray", threads=1)
        plane = frame.planes[0]
        rows = np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)
        return self._shown(rows[: frame.height, : frame.width], self.size)

    def colour(self, size: Size | None = None) -> Image:
        width, height = self._inner(size or self.size)
        if self.stored.interlaced_frame:
            height = self.stored.height
        converted = self.converter.reformat(
            self.stored, width, height, "bgr24", _assumed_matrix(self.stored), threads=1
        )
        pixels = np.asarray(converted.to_ndarray(), np.uint8)
        return np.ascontiguousarray(self._shown(pixels, size or self.size))

    def _inner(self, size: Size) -> Size:
        """The size, before turning, of the picture itself in a frame of this size."""
        own = self.display.shown
        return self.display.turn(size if own == self.size else fitted(own, size))

    def _shown(self, image: Image, size: Size) -> Image:
        if self.stored.interlaced_frame:
            image = image[::2]  # one field is one instant
        image = resize(image, self._inner(size))
        if self.stored.color_trc in (hdr.PQ, hdr.HLG):
            image = hdr.tone_map(image, self.stored.color_trc)
        return centred(self.display.upright(image), size)


def _assumed_matrix(frame: av.VideoFrame) -> Colorspace | None:
    """Players take HD that names no colour matrix as BT.709, where FFmpeg takes it as BT.601."""
    short, long = sorted((frame.width, frame.height))
    is_hd = long >= 1280 or short > 576
    return Colorspace.ITU709 if is_hd and frame.colorspace == UNSPECIFIED else None
