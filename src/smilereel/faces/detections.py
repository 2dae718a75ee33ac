"""What a face detector gives."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from smilereel.arrays import Bools, Floats
from smilereel.containers import Arrays
from smilereel.faces.boxes import nms
from smilereel.media.picture import Picture

# Where eyes, nose tip and mouth corners usually are in a frontal face's box.
USUAL_POINTS = np.asarray(
    [[0.31, 0.39], [0.69, 0.39], [0.5, 0.6], [0.35, 0.77], [0.65, 0.77]], np.float32
)


@dataclass(frozen=True)
class Detections(Arrays):
    boxes: Floats  # (n, 4)
    points: Floats  # (n, 5, 2): eyes, nose tip and mouth corners, left before right
    scores: Floats  # (n,)

    @classmethod
    def of_boxes(cls, boxes: Floats) -> Self:
        boxes = np.asarray(boxes, np.float32).reshape(-1, 4)
        points = boxes[:, None, :2] + USUAL_POINTS * boxes[:, None, 2:]
        return cls(boxes, points, np.ones(len(boxes), np.float32))

    @property
    def are_sideways(self) -> Bools:
        """Whether the line from the eyes to the mouth is nearer level than upright."""
        across, down = np.abs(self.points[:, 3:].mean(1) - self.points[:, :2].mean(1)).T
        return np.asarray(across > down)

    def __add__(self, other: Self) -> Self:
        return self.join([self, other])

    def moved(self, matrix: Floats) -> Self:
        """Through an affine matrix (2, 3) that keeps boxes upright."""
        linear, shift = matrix[:, :2].T.astype(np.float32), matrix[:, 2].astype(np.float32)
        corner = self.boxes[:, :2] @ linear + shift
        extent = self.boxes[:, 2:] @ linear
        boxes = np.hstack([np.minimum(corner, corner + extent), np.abs(extent)])
        return type(self)(boxes, self.points @ linear + shift, self.scores)

    def nms(self) -> Self:
        """The best of each group of overlapping boxes, best first."""
        return self[nms(self.boxes, self.scores, 0.3)]


class Detector(Protocol):
    name: str

    def __call__(
        self, picture: Picture, smallest: float | None = None, sideways: bool = True
    ) -> Detections:
        """It is quicker if told the `smallest` face that matters, or that none is `sideways`."""
