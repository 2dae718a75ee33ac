"""The faces of one picture."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from smilereel.arrays import Bools, Floats, Image, Ints
from smilereel.containers import Arrays
from smilereel.faces import boxes
from smilereel.faces.detections import Detections
from smilereel.faces.landmarks import SURE, TRUSTED
from smilereel.faces.pose import head_pose
from smilereel.faces.reader import Readings

MAX_FACES = 300  # per picture; past it the largest are kept
TOO_HIDDEN = 0.2  # the chance that a person could not judge a smile, from which it is unscored
SPECK = 0.25  # of the size of the face that it lies in
ENCLOSED = 0.9  # of its own area; two people are never so far one in front of the other
PROFILE, TURNED = 55, 40  # degrees of yaw; the fit of a full profile is unsure, and falls short


@dataclass(frozen=True)
class Faces(Arrays):
    ids: Ints
    boxes: Floats  # (n, 4)
    shapes: Floats  # (n, 68, 2): the fitted landmarks, or the base shape where the reader puts it
    confidence: Floats  # that the shape is on a face
    crops: Image  # (n, 64, 64)
    readings: Floats  # the reader's, or no columns if it was not used

    @property
    def fitted(self) -> Bools:
        return self.confidence >= TRUSTED

    @property
    def hidden(self) -> Floats:
        """The probability that a person could not judge the smile. Only the reader can tell."""
        if not self.readings.shape[1]:
            return np.zeros(len(self), np.float32)
        return Readings(self.readings).hidden

    @property
    def legible(self) -> Bools:
        return self.fitted & (self.hidden < TOO_HIDDEN)

    def without_specks(self, fitted: Floats) -> Self:
        """Drop detections of part of a face: those enclosed by one, or in one and tiny or unfit."""
        sizes, theirs = boxes.sizes(self.boxes)[:, None], boxes.sizes(fitted)
        is_doubtful = (sizes < SPECK * theirs) | ~self.fitted[:, None]
        specks = boxes.inside(self.boxes, fitted) & is_doubtful
        specks |= (boxes.intersection(self.boxes, fitted) > ENCLOSED * sizes**2) & (sizes < theirs)
        return self[np.flatnonzero(~specks.any(1))]


@dataclass(frozen=True)
class Landmarks(Arrays):
    shapes: Floats  # (n, 68, 2); meaningful where `fitted`
    confidence: Floats

    @property
    def fitted(self) -> Bools:
        return self.confidence >= TRUSTED

    @property
    def alignable(self) -> Bools:
        """Fitted and not in full profile, so that the points can align the face."""
        alignable = self.fitted
        if alignable.any():
            yaw = np.abs(head_pose(self.shapes)[:, 1])
            alignable &= yaw < np.where(self.confidence >= SURE, PROFILE, TURNED)
        return alignable


def largest_first(found: Detections) -> Detections:
    """Sort detections by size, with room over the limit for those that are not faces."""
    return found[np.argsort(-boxes.sizes(found.boxes), kind="stable")[: 2 * MAX_FACES]]
