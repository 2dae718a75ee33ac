"""Make the most of the few laughing profiles, by way of the 30 points that CFP gives each."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from smilereel.arrays import Complex, Floats, Image
from smilereel.geometry import Similarity, as_complex, as_points
from smilereel.pretraining import cfp
from smilereel.pretraining.turns import STAGE, TO_STAGE

MOUTH_SPANS = [
    (cfp.MOUTH_CORNER, cfp.NOSTRIL),
    (cfp.MOUTH_CORNER, cfp.TOP_OF_MOUTH),
    (cfp.MOUTH_CORNER, cfp.BOTTOM_OF_MOUTH),
    (cfp.BOTTOM_OF_MOUTH, cfp.TOP_OF_MOUTH),
    (cfp.LOWER_LIP, cfp.UPPER_LIP),
    (cfp.UPPER_LIP, cfp.UNDER_NOSE),
]

CELL = 4  # warps and tones are smooth, so they are worked out on cells of this many pixels
CELLS = STAGE.side // CELL
CELL_CENTRES = as_complex(CELL * (np.indices((CELLS, CELLS)).T + 0.5) - 0.5)
RIM = STAGE.side * (0.5 + 0.5j + 0.6 * np.exp(2j * np.pi * np.arange(8) / 8))  # stays in place


class Profile(NamedTuple):
    """A head that faces right, on the STAGE."""

    picture: Image
    points: Complex

    @classmethod
    def of(cls, grey: Image, placement: Similarity, points: Floats) -> Profile:
        to_picture = placement @ TO_STAGE.inverse
        picture = STAGE.cut(grey, to_picture)
        on_stage = as_complex(to_picture.inverse(points.reshape(-1, 2)))
        if on_stage[cfp.NOSE_TIP].real > on_stage[cfp.EAR].real:
            return cls(picture, on_stage)
        return cls(cv2.flip(picture, 1), STAGE.side - 1 - on_stage.conj())

    @property
    def mouth(self) -> Floats:
        """How far the corner is drawn back and the lips are parted, across and down."""
        return as_points(np.subtract(*self.points[np.transpose(MOUTH_SPANS)])).ravel()

    def warped(self, points: Complex) -> Floats:
        """Bend the picture by radial basis functions, so that its points land on those given."""
        knots = np.r_[points, RIM]
        stiffened = np.abs(knots[:, None] - knots) - np.eye(len(knots))  # shut lips share a point
        weights = np.linalg.solve(stiffened, np.r_[self.points, RIM] - knots)
        sources = CELL_CENTRES + np.abs(CELL_CENTRES[..., None] - knots) @ weights
        x, y = cv2.split(_in_pixels(as_points(sources)))
        bent = cv2.remap(self.picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(bent, np.float32)


def graft(donor: Profile, host: Profile, rng: Generator) -> Image:
    """Give the host the donor's expression, in the host's own skin and light."""
    moves = (host.points - donor.points) * rng.uniform(0.3, 1)
    # The mouth and the chin move as one, and so keep the donor's shape.
    moves[cfp.MOUTH + cfp.CHIN] = moves[cfp.UNDER_NOSE : cfp.NOSTRIL + 1].mean()
    points = donor.points + moves
    expression, head = donor.warped(points), host.warped(points)
    expression *= _in_pixels((_tone(head) / _tone(expression)) ** rng.uniform(0.6, 1))
    opacity = _in_pixels(_patch(points, with_eye=rng.random() < 0.5))
    return np.asarray(np.clip(head + opacity * (expression - head), 0, 255), np.uint8)


def _patch(points: Complex, with_eye: bool) -> Floats:
    """Mark the cells of the mouth and the cheek, with a soft edge."""
    lips = points[[cfp.UNDER_NOSE, cfp.UPPER_LIP, cfp.BOTTOM_OF_MOUTH, cfp.LOWER_LIP]] + 3
    nostril, corner, lower_lip = points[[cfp.NOSTRIL, cfp.MOUTH_CORNER, cfp.LOWER_LIP]]
    cheek = [nostril - 12 - 6j, corner - 13, corner - 9 + 10j, lower_lip + 5j]
    outline = as_points(np.r_[lips, cheek, points[cfp.BROW + cfp.NOSE] if with_eye else []])
    patch = np.zeros((CELLS, CELLS), np.float32)
    cv2.fillConvexPoly(patch, cv2.convexHull((outline // CELL).astype(np.int32)), (1,))
    return np.asarray(cv2.GaussianBlur(patch, (0, 0), 0.9))


def _tone(picture: Floats) -> Floats:
    """Give each cell's brightness without the features. It is never 0, so that it can divide."""
    cells = cv2.resize(picture, (CELLS, CELLS), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.GaussianBlur(cells, (0, 0), 1.8) + 8)


def _in_pixels(cells: Floats) -> Floats:
    return np.asarray(cv2.resize(cells, (STAGE.side, STAGE.side)))
