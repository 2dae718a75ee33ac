"""Similarity transforms between shapes, and the warp that cuts a face out of a picture.

A shape is a float32 array (68, 2) of pixel centres, in iBUG order.
"""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from smilereel.arrays import Complex, Floats, Image

N_POINTS = 68
LEFT_EYE, RIGHT_EYE = slice(36, 42), slice(42, 48)  # left and right as the viewer sees them
OUTER_EYE_CORNERS = (36, 45)
MOUTH_CORNERS = (48, 54)

# The point that each point becomes in a mirror.
MIRRORED = np.r_[
    16:-1:-1, 26:16:-1, 27:31, 35:30:-1, 45:41:-1, 47, 46, 39:35:-1, 41, 40,
    54:47:-1, 59:54:-1, 64:59:-1, 67:64:-1,
]  # fmt: skip

# Paper 2's s0: centred, upright, outer eye corners 1 apart. Every saved model depends on it.
BASE_SHAPE_3D = np.loadtxt(Path(__file__).with_name("base_shape.csv"), np.float32, delimiter=",")
BASE_SHAPE = np.ascontiguousarray(BASE_SHAPE_3D[:, :2])


def as_complex(points: Floats) -> Complex:
    return np.ascontiguousarray(points, np.float32).view(np.complex64)[..., 0]


def as_points(z: Complex) -> Floats:
    return np.ascontiguousarray(z, np.complex64)[..., None].view(np.float32)


@dataclass(frozen=True, slots=True)
class Similarity:
    """z -> a z + b in the complex plane: `a` scales and rotates, `b` translates."""

    a: complex
    b: complex

    @classmethod
    def between(cls, source: Floats, target: Floats) -> Similarity:
        """The least-squares similarity from one set of points to another."""
        z, w = as_complex(source), as_complex(target)
        z_mean, w_mean = complex(z.sum()) / len(z), complex(w.sum()) / len(w)
        z = z - z_mean
        a = complex(np.vdot(z, w - w_mean) / np.vdot(z, z))
        return cls(a, w_mean - a * z_mean)

    def __call__(self, points: Floats) -> Floats:
        return as_points(as_complex(points) * self.a + self.b)

    def __matmul__(self, first: Similarity) -> Similarity:
        return Similarity(self.a * first.a, self.a * first.b + self.b)

    @property
    def inverse(self) -> Similarity:
        return Similarity(1 / self.a, -self.b / self.a)

    @property
    def matrix(self) -> Floats:
        a, b = self.a, self.b
        return np.array([[a.real, -a.imag, b.real], [a.imag, a.real, b.imag]])


class View:
    """A square picture of a face in which the base shape has a fixed place and size."""

    def __init__(self, side: int, eye_span: float, lift: float = 0) -> None:
        self.side, self.eye_span = side, eye_span
        middle = (side - 1) / 2
        self.base = Similarity(eye_span, complex(middle, middle - lift))(BASE_SHAPE)
        self._solver = np.linalg.pinv(np.c_[as_complex(self.base), np.ones(N_POINTS)]).astype(
            np.complex64
        )

    def onto(self, shape: Floats) -> Similarity:
        """From this view to the picture that `shape` lies in."""
        return Similarity(*(self._solver @ as_complex(shape)).tolist())

    def cut(self, grey: Image, to_picture: Similarity) -> Image:
        """The view's pixels. Large faces are halved first, since a bilinear warp would alias."""
        if abs(to_picture.a) > 1.5:
            centre = to_picture.a * complex(self.side, self.side) / 2 + to_picture.b
            reach = 0.75 * self.side * abs(to_picture.a)
            height, width = grey.shape
            left = int(min(max(centre.real - reach, 0), width - 1))
            top = int(min(max(centre.imag - reach, 0), height - 1))
            right, bottom = int(centre.real + reach), int(centre.imag + reach)
            grey = grey[top : max(bottom, top + 1), left : max(right, left + 1)]
            to_picture = Similarity(1, -complex(left, top)) @ to_picture
        while abs(to_picture.a) > 1.5 and min(grey.shape) > 1:
            height, width = grey.shape[0] // 2, grey.shape[1] // 2
            grey = cv2.resize(grey[: 2 * height, : 2 * width], (width, height))
            to_picture = Similarity(0.5, -0.25 - 0.25j) @ to_picture
        pixels: Image = cv2.warpAffine(
            grey,
            to_picture.matrix,
            (self.side, self.side),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return pixels


CHIP = View(side=64, eye_span=36, lift=2)  # what every descriptor is computed from
SEARCH = View(side=80, eye_span=32)  # what the locator sees: the face, and room for it to move


def jitter(
    view: View, rng: np.random.Generator, shift: float, scale: float, roll: float
) -> Similarity:
    """Draw a misalignment about the view's centre, in eye spans, log scale and degrees."""
    centre = complex(1, 1) * (view.side - 1) / 2
    a = complex(np.exp(complex(rng.normal(0, scale), np.radians(rng.normal(0, roll)))))
    return Similarity(a, centre - a * centre + complex(*rng.normal(0, shift * view.eye_span, 2)))


def eye_distance(shapes: Floats) -> Floats:
    """Paper 1's face size, s = |l - r|, between the eyes' centres."""
    between = shapes[..., LEFT_EYE, :].mean(-2) - shapes[..., RIGHT_EYE, :].mean(-2)
    return np.asarray(np.linalg.norm(between, axis=-1))


def landmark_error(shapes: Floats, truth: Floats) -> Floats:
    """Mean point error, as a percentage of the distance between the outer eye corners."""
    left, right = OUTER_EYE_CORNERS
    span = np.linalg.norm(truth[..., left, :] - truth[..., right, :], axis=-1)
    return np.asarray(100 * np.linalg.norm(shapes - truth, axis=-1).mean(-1) / span)


def mirror(shapes: Floats, width: float) -> Floats:
    """The shapes in the mirror image of a picture `width` pixels wide."""
    return np.asarray(shapes[..., MIRRORED, :] * (-1, 1) + (width - 1, 0), np.float32)
