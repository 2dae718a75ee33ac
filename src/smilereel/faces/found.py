"""The faces of one picture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from smilereel.arrays import Bools, Floats, Image, Ints
from smilereel.faces import boxes
from smilereel.faces.detections import Detections
from smilereel.faces.landmarks import SURE, TRUSTED, Landmarker
from smilereel.faces.pose import head_pose
from smilereel.geometry import MOUTH_CORNERS, N_POINTS
from smilereel.media.picture import Size

MAX_FACES = 300  # per picture; past it the largest are kept
SMALLEST_FACE = 22  # pixels across; below it a mouth is a smudge
PROFILE, TURNED = 55, 40  # degrees of yaw; the fit of a full profile is unsure, and falls short


@dataclass(frozen=True)
class Faces:
    ids: Ints
    boxes: Floats  # (n, 4)
    shapes: Floats  # (n, 68, 2); meaningful where `fitted`
    confidence: Floats

    @classmethod
    def none(cls) -> Self:
        nothing = np.empty((0, N_POINTS, 2), np.float32)
        return cls(np.empty(0, int), nothing.reshape(0, 4), nothing, nothing.ravel())

    @classmethod
    def fit(cls, grey: Image, found: Detections, landmarker: Landmarker) -> Self:
        """Largest first. A face that cannot be fitted keeps the detector's box."""
        if not len(found):
            return cls.none()
        found = largest_first(found)
        shapes, confidence = landmarker.acquire(grey, found)
        outline = np.where((confidence >= TRUSTED)[:, None], boxes.around(shapes), found.boxes)
        faces = cls(np.arange(len(found)), outline, shapes, confidence).without_specks(
            outline[confidence >= TRUSTED]
        )
        kept = np.arange(min(len(faces), MAX_FACES))
        return replace(faces[kept], ids=kept)

    def without_specks(self, fitted: Floats) -> Self:
        """A detection that cannot be fitted and lies within a face is its eye or its teeth."""
        return self[np.flatnonzero(self.fitted | ~boxes.inside_any(self.boxes, fitted))]

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(
            *(np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0]))
        )

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: Ints) -> Self:
        return type(self)(
            self.ids[rows], self.boxes[rows], self.shapes[rows], self.confidence[rows]
        )

    @property
    def fitted(self) -> Bools:
        return self.confidence >= TRUSTED

    def scorable(self, size: Size | Floats) -> Bools:
        """Fitted, large enough, not in full profile, and with the mouth in the picture."""
        mouth = self.shapes[:, MOUTH_CORNERS].mean(1)
        yaw = np.abs(head_pose(self.shapes)[:, 1])
        return np.asarray(
            self.fitted
            & (boxes.sizes(self.boxes) >= SMALLEST_FACE)
            & (yaw < np.where(self.confidence >= SURE, PROFILE, TURNED))
            & ((mouth >= 0) & (mouth < size)).all(1)
        )


def largest_first(found: Detections) -> Detections:
    """With room over the limit for those that turn out not to be faces."""
    return found[np.argsort(-boxes.sizes(found.boxes), kind="stable")[: 2 * MAX_FACES]]
