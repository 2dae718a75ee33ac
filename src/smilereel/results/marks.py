"""Draw on a frame what was measured in it: each face's box, number, grade and doubt."""

import cv2
import numpy as np

from smilereel.arrays import Image
from smilereel.expressions import SMILE
from smilereel.models.grader import Z90
from smilereel.results.table import Table

# Blue, green, red.
SCORED, UNSCORED, DARK, WHITE = (14, 95, 217), (130, 130, 130), (34, 34, 34), (255, 255, 255)
FONT = cv2.FONT_HERSHEY_DUPLEX
BOX = ("x", "y", "width", "height")


def faces_of_frame(faces: Table, frame: int) -> Table:
    rows = slice(*np.searchsorted(faces["frame"], [frame, frame + 1]))
    return {name: column[rows] for name, column in faces.items()}


def mark_faces(image: Image, faces: Table, zoom: float = 1) -> None:
    """Draw on `image`, which is `zoom` times the size of the picture that was scored."""
    largest = max(max(image.shape) / 2000, 0.4)
    for row in range(len(faces["frame"])):
        x, y, width, height = (round(zoom * faces[name][row]) for name in BOX)
        grade = faces[SMILE][row]
        if np.isnan(grade):
            colour = UNSCORED
            text = faces["unscored"][row] if "unscored" in faces else "unscored"
        else:
            colour = SCORED
            text = f"{grade:.1f} ± {Z90 * faces[f'{SMILE}_std'][row]:.1f}"
        size = float(np.clip(width / 220, 0.3, largest))
        cv2.rectangle(image, (x, y), (x + width, y + height), colour, max(round(4 * size), 1))
        # The number has a tab of its own, so that it does not read as a grade.
        left = _tab(image, f"#{faces['face_id'][row]}", max(x, 0), y + height, size, DARK)
        _tab(image, text, left, y + height, size, colour)


def _tab(image: Image, text: str, left: int, top: int, size: float, fill: tuple[int, ...]) -> int:
    """Write under the chin, where it hides no face, and give the tab's right edge."""
    (across, up), _ = cv2.getTextSize(text, FONT, size, 1)
    margin = round(up / 3)
    top = min(top, len(image) - up - margin)
    right: int = left + across + 2 * margin
    cv2.rectangle(image, (left, top), (right, top + up + margin), fill, -1)
    cv2.putText(image, text, (left + margin, top + up), FONT, size, WHITE, 1, cv2.LINE_AA)
    return right
