"""A decoded video frame, converted only as far as someone asks."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from smilereel.arrays import Image
from smilereel.media import hdr
from smilereel.media.picture import Size, resize

# Formats whose first plane is already a grey picture.
LUMA_FIRST = frozenset(
    {"yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p", "yuv411p", "nv12", "gray"}
)


@dataclass(frozen=True)
class Display:
    """How stored pixels become the picture that a player shows."""

    size: Size  # with square pixels, before turning
    transpose: bool
    flip_x: bool
    flip_y: bool

    @classmethod
    def of(cls, frame: av.VideoFrame, pixel_aspect: float) -> Self:
        matrix = frame.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5] if matrix else (1, 0, 0, 0, 1)
        size = round(frame.width * pixel_aspect), frame.height
        if abs(b) > abs(a):  # shown x = a x + c y, and shown y = b x + d y
            return cls(size, True, c < 0, b < 0)
        return cls(size, False, a < 0, d < 0)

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
    """Every frame of a video has the first one's size, even if the stream's changes."""

    index: int
    time: float
    stored: av.VideoFrame
    display: Display
    converter: VideoReformatter

    @property
    def size(self) -> Size:
        return self.display.turn(self.display.size)

    @cached_property
    def grey(self) -> Image:
        frame = self.stored
        if frame.format.name not in LUMA_FIRST:
            frame = frame.reformat(format="gray", threads=1)
        plane = frame.planes[0]
        rows = np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)
        return self._shown(rows[: frame.height, : frame.width], self.display.size)

    def colour(self, size: Size | None = None) -> Image:
        size = self.display.turn(size or self.size)
        height = self.stored.height if self.stored.interlaced_frame else size[1]
        converted = self.converter.reformat(self.stored, size[0], height, "bgr24", threads=1)
        return np.ascontiguousarray(self._shown(np.asarray(converted.to_ndarray()), size))

    def _shown(self, image: Image, size: Size) -> Image:
        if self.stored.interlaced_frame:
            image = image[::2]  # one field is one instant
        image = resize(image, size)
        if self.stored.color_trc in (hdr.PQ, hdr.HLG):
            image = hdr.tone_map(image, self.stored.color_trc)
        return self.display.upright(image)
