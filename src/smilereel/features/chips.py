"""Aligned faces, the one input of every descriptor."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from smilereel.arrays import Floats, Image, Rows
from smilereel.geometry import CHIP, N_POINTS


@dataclass(frozen=True)
class Chips:
    """Faces with scale, rotation and position removed."""

    pixels: Image  # (n, 64, 64)
    shapes: Floats  # (n, 68, 2), in those pixels

    @classmethod
    def cut(cls, grey: Image, shapes: Floats) -> Self:
        pixels = np.empty((len(shapes), CHIP.side, CHIP.side), np.uint8)
        aligned = np.empty((len(shapes), N_POINTS, 2), np.float32)
        for face, shape in enumerate(shapes):
            to_picture = CHIP.onto(shape)
            pixels[face], aligned[face] = CHIP.cut(grey, to_picture), to_picture.inverse(shape)
        return cls(pixels, aligned)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([part.pixels for part in parts]),
            np.concatenate([part.shapes for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.pixels)

    def __getitem__(self, rows: Rows | slice) -> Self:
        return type(self)(self.pixels[rows], self.shapes[rows])
