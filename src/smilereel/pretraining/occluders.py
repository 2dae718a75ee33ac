"""Draw what comes between a camera and a mouth: masks, hands, cups, microphones and other heads.

Each is drawn on a chip. `face` maps the base shape's pixels to the chip's, so it says where the
face lies in it. Outlines are complex numbers, in pixels from the middle of the mouth.
"""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from smilereel.arrays import Complex, Floats, Image, Ints
from smilereel.faces.placement import MOUTH
from smilereel.geometry import CHIP, Similarity, as_points

SIZE = (CHIP.side, CHIP.side)
CIRCLE = np.exp(2j * np.pi * np.arange(16) / 16)
LIPS = np.add.outer(np.linspace(-11, 11, 7), [-2j, 1j, 4j]).ravel()
SUBPIXEL_BITS = 3


class Canvas:
    """An object's grey levels, and how opaque it is at each pixel."""

    def __init__(self, to_chip: Similarity, levels: Floats | Image) -> None:
        self.to_chip = to_chip
        self.levels = np.clip(levels, 0, 255).astype(np.uint8)
        self.opacity = np.zeros(SIZE, np.uint8)

    def fill(self, outline: Complex, edge: float | None = None) -> None:
        """Add a part, with a line of grey level `edge` round it if one is given."""
        cv2.fillPoly(self.opacity, [self._fixed(outline)], (255,), cv2.LINE_AA, SUBPIXEL_BITS)
        if edge is not None:
            self.line(outline, edge)

    def line(self, points: Complex, level: float) -> None:
        path = [self._fixed(points)]
        cv2.polylines(self.levels, path, False, (level,), 1, cv2.LINE_AA, SUBPIXEL_BITS)

    def over(self, chip: Image, rng: Generator) -> Image:
        """The chip with this in front, casting a shadow."""
        softness = rng.uniform(0.4, 1.1)
        opacity = cv2.GaussianBlur(self.opacity.astype(np.float32) / 255, (5, 5), softness)
        shadow = 1 - rng.uniform(0, 0.5) * cv2.blur(opacity, (6, 6))
        levels = cv2.GaussianBlur(self.levels, (5, 5), softness)
        return np.asarray(chip * shadow * (1 - opacity) + levels * opacity, np.uint8)

    def _fixed(self, points: Complex) -> Ints:
        return np.asarray(self.to_chip(as_points(points)) * 2**SUBPIXEL_BITS, np.int32)


class Scene(NamedTuple):
    mouth: Similarity  # from pixels about the mouth to the chip's
    skin: float  # the face's grey level
    texture: Image  # a chip-sized piece of another photo
    rng: Generator

    def astray(self, reach: float, degrees: float) -> Similarity:
        """The mouth's frame, moved and turned at random."""
        turn = np.exp(complex(self.rng.normal(0, 0.12), np.radians(self.rng.normal(0, degrees))))
        shift = complex(*self.rng.normal(0, reach, 2))
        return self.mouth @ Similarity(complex(turn), shift)

    def shaded(self, level: float, unevenness: float) -> Floats:
        cells = int(self.rng.integers(2, 8))
        gains = np.exp(self.rng.normal(0, unevenness, (cells, cells))).astype(np.float32)
        return np.asarray(level * cv2.resize(gains, SIZE, interpolation=cv2.INTER_CUBIC))

    def material(self) -> Floats | Image:
        """Flat, unevenly lit, grainy, or cut from a photo."""
        kind = self.rng.random()
        if kind < 0.45:
            return self.texture
        levels = self.shaded(self.rng.uniform(5, 250), 0 if kind < 0.6 else 0.15)
        if kind > 0.85:
            grain = self.rng.normal(0, self.rng.uniform(5, 60), [self.rng.integers(12, 64)] * 2)
            levels = levels + cv2.resize(grain, SIZE, interpolation=cv2.INTER_NEAREST)
        return levels


def ellipse(centre: complex, width: float, height: float) -> Complex:
    return np.asarray(centre + CIRCLE.real * width / 2 + 1j * CIRCLE.imag * height / 2)


def mask(scene: Scene) -> Canvas:
    rng = scene.rng
    canvas = Canvas(scene.astray(1.5, 4), scene.material())
    half = rng.uniform(19, 32)
    nose = rng.uniform(-23, -7)
    cheek = nose + rng.uniform(0, 8)
    chin = rng.uniform(12, 27)
    jaw = half * rng.uniform(0.55, 1)
    side = np.array([half + 1j * cheek, half + 2j, jaw + 0.85j * chin])
    canvas.fill(np.r_[1j * nose, side, 1j * chin, -side.conj()[::-1]])
    if rng.random() < 0.4:
        level = float(canvas.levels.mean()) * rng.uniform(0.5, 0.9)
        sag = rng.uniform(-2, 5)
        for height in rng.uniform(nose, chin, rng.integers(1, 5)):
            canvas.line(np.array([-half, -8 + 1j * sag, 8 + 1j * sag, half]) + 1j * height, level)
    return canvas


def hand(scene: Scene) -> Canvas:
    """An open hand or a fist, coming from below or from a side."""
    rng = scene.rng
    level = scene.skin * rng.uniform(0.75, 1.3)
    canvas = Canvas(scene.astray(8, 55), scene.shaded(level, 0.13))
    finger = rng.uniform(5.5, 8.5)
    length = rng.uniform(12, 44)
    knuckles = length * rng.uniform(0.2, 0.6)
    canvas.fill(ellipse(1j * (knuckles + 18), 4.6 * finger, 56))
    crease = level * rng.uniform(0.3, 0.85)
    fan = rng.uniform(0, 0.12)
    for place in (-1.5, -0.5, 0.5, 1.5):
        reach = length * (1 - 0.1 * abs(place)) * rng.uniform(0.9, 1.1)
        tip = finger / 2 * np.exp(-1j * np.linspace(0, np.pi, 5)) - 1j * reach
        outline = np.r_[finger / 2, tip, -finger / 2] * np.exp(1j * fan * place)
        canvas.fill(outline + place * finger + 1j * knuckles, crease)
    return canvas


def cup(scene: Scene) -> Canvas:
    rng = scene.rng
    canvas = Canvas(scene.astray(7, 50), scene.material())
    half = rng.uniform(13, 22)
    rim = rng.uniform(-16, -4)
    base = half * rng.uniform(0.65, 1) + 1j * (rim + rng.uniform(30, 55))
    canvas.fill(np.array([-half + 1j * rim, half + 1j * rim, base, -base.conjugate()]))
    canvas.fill(ellipse(1j * rim, 2 * half, rng.uniform(3, 16)), rng.uniform(0, 255))
    return canvas


def microphone(scene: Scene) -> Canvas:
    rng = scene.rng
    levels = scene.shaded(rng.uniform(10, 80), 0.3) if rng.random() < 0.6 else scene.material()
    canvas = Canvas(scene.astray(7, 50), levels)
    width = rng.uniform(16, 32)
    canvas.fill(ellipse(2j, width, width * rng.uniform(1, 1.4)))
    canvas.fill(np.array([-0.3, 0.3, 0.22 + 3j, -0.22 + 3j]) * width)
    return canvas


def head(scene: Scene) -> Canvas:
    """Something large and round in front, such as a head or a shoulder."""
    rng = scene.rng
    levels = scene.texture if rng.random() < 0.6 else scene.material()
    canvas = Canvas(scene.astray(5, 65), levels * rng.uniform(0.3, 1.1))
    size = rng.uniform(45, 110)
    centre = 1j * (size / 2 + rng.uniform(-22, 12))
    canvas.fill(centre + ellipse(0, size, size) * rng.normal(1, 0.03, len(CIRCLE)))
    return canvas


def eye_cover(scene: Scene) -> Canvas:
    """Dark glasses, a brim or hair, which hide much of a face and none of its smile."""
    rng = scene.rng
    canvas = Canvas(scene.astray(2, 8), scene.material() * rng.uniform(0.1, 1))
    if rng.random() < 0.5:
        canvas.fill(ellipse(-27j - 13, 23, 17))
        canvas.fill(ellipse(-27j + 13, 23, 17))
    else:
        canvas.fill(ellipse(-50j, 110, rng.uniform(40, 66)))
    return canvas


KINDS: dict[Callable[[Scene], Canvas], float] = {
    mask: 0.17,
    hand: 0.3,
    cup: 0.11,
    microphone: 0.1,
    head: 0.2,
    eye_cover: 0.12,
}


def occlude(chip: Image, face: Similarity, texture: Image, rng: Generator) -> tuple[Image, float]:
    """Draw one object in front of the face. Also gives the share of the mouth that it covers."""
    mouth = face @ Similarity(1, MOUTH)
    draw = list(KINDS)[rng.choice(len(KINDS), p=list(KINDS.values()))]
    canvas = draw(Scene(mouth, _skin(chip), texture, rng))
    x, y = np.clip(mouth(as_points(LIPS)), 0, CHIP.side - 1).astype(int).T
    return canvas.over(chip, rng), float(canvas.opacity[y, x].mean()) / 255


def stick_out_tongue(chip: Image, shape: Floats, rng: Generator) -> Image:
    """Draw a tongue from between the lips to below them. `shape` is in the chip's pixels."""
    left, right, upper, lower = (complex(*shape[point]) for point in (48, 54, 62, 57))
    across = (right - left) / abs(right - left)
    scene = Scene(Similarity(across, upper), _skin(chip), chip, rng)
    level = scene.skin * rng.uniform(0.65, 1.15)
    canvas = Canvas(scene.astray(0.7, 9), scene.shaded(level, 0.1))
    half = abs(right - left) * rng.uniform(0.24, 0.36)
    top = abs(lower - upper) * rng.uniform(0.05, 0.4)
    tip = abs(lower - upper) + rng.uniform(0, 8)
    arc = np.linspace(0, np.pi, 9)
    outline = half * np.cos(arc) + 1j * (top + (tip - top) * np.abs(np.sin(arc)) ** 0.6)
    canvas.fill(np.r_[outline, 1j * (top - 1), outline[0]], level * rng.uniform(0.45, 0.85))
    canvas.line(np.array([1j * top, 0.4j * top + 0.5j * tip]), level * rng.uniform(0.7, 1))
    return canvas.over(chip, rng)


def _skin(chip: Image) -> float:
    return float(chip[20:36, 20:44].mean())
