"""What a face detector gives."""

from dataclasses import dataclass
from typing import Protocol, Self

import cv2
import numpy as np

from smilereel.arrays import Floats, Rows
from smilereel.media.picture import Picture

# Where eyes, nose tip and mouth corners usually are in a frontal face's box.
USUAL_POINTS = np.asarray(
    [[0.31, 0.39], [0.69, 0.39], [0.5, 0.6], [0.35, 0.77], [0.65, 0.77]], np.float32
)


@dataclass(frozen=True)
class Detections:
    boxes: Floats  # (n, 4)
    points: Floats  # (n, 5, 2): eyes, nose tip and mouth corners, left before right
    scores: Floats  # (n,)

    @classmethod
    def of_boxes(cls, boxes: Floats) -> Self:
        boxes = np.asarray(boxes, np.float32).reshape(-1, 4)
        points = boxes[:, None, :2] + USUAL_POINTS * boxes[:, None, 2:]
        return cls(boxes, points, np.ones(len(boxes), np.float32))

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, rows: Rows | list[int] | slice) -> Self:
        return type(self)(self.boxes[rows], self.points[rows], self.scores[rows])

    def __add__(self, other: Self) -> Self:
        return type(self)(
            np.concatenate([self.boxes, other.boxes]),
            np.concatenate([self.points, other.points]),
            np.concatenate([self.scores, other.scores]),
        )

    def moved(self, matrix: Floats) -> Self:
        """Through an affine matrix (2, 3) that keeps boxes upright."""
        linear, shift = matrix[:, :2].T.astype(np.float32), matrix[:, 2].astype(np.float32)
        corner = self.boxes[:, :2] @ linear + shift
        extent = self.boxes[:, 2:] @ linear
        boxes = np.hstack([np.minimum(corner, corner + extent), np.abs(extent)])
        return type(self)(boxes, self.points @ linear + shift, self.scores)

    def nms(self) -> Self:
        """The best of each group of overlapping boxes, best first."""
        kept = cv2.dnn.NMSBoxes(self.boxes.tolist(), self.scores.tolist(), 0, 0.3)
        return self[np.asarray(kept, int)]


class Detector(Protocol):
    name: str

    def __call__(self, picture: Picture, smallest: float | None = None) -> Detections:
        """Given the `smallest` face that matters, it may take a quicker look, for upright ones."""
