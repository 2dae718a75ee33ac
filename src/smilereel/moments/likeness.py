"""Tell when two photos are of one moment, from a small sketch saved with each."""

import base64
from dataclasses import dataclass
from datetime import datetime
from typing import Self

import cv2
import numpy as np

from smilereel.arrays import Floats, Image

SCENE, FACE, MOST_FACES = 8, 24, 4  # sides of the thumbnails
SAME_SCENE, SAME_FACES, SAME_PICTURE = 0.85, 0.84, 0.96  # correlations
BURST_SECONDS, BURST_PHOTOS = 30, 15


def sketch(grey: Image, faces: Image) -> str:
    """The scene's layout and its largest aligned faces, as text for a table."""
    scene = cv2.resize(grey[::4, ::4], (SCENE, SCENE), interpolation=cv2.INTER_AREA)
    small = (cv2.resize(f, (FACE, FACE), interpolation=cv2.INTER_AREA) for f in faces[:MOST_FACES])
    return base64.b32encode(b"".join(part.tobytes() for part in (scene, *small))).decode()


@dataclass(frozen=True)
class Likeness:
    scene: Floats
    faces: Floats
    album: object
    place: int
    taken: datetime | None

    @classmethod
    def of(cls, sketched: str, album: object, place: int, taken: datetime | None) -> Self:
        pixels = np.frombuffer(base64.b32decode(sketched), np.uint8).astype(np.float32)
        faces = pixels[SCENE**2 :].reshape(-1, FACE, FACE)
        # All aligned faces share their broad shading; people differ in what is left.
        detail = [_pattern(face - cv2.GaussianBlur(face, (0, 0), 2)) for face in faces]
        return cls(_pattern(pixels[: SCENE**2]), np.array(detail), album, place, taken)

    def repeats(self, other: Self) -> bool:
        """A copy, or the same people in the same scene a moment apart. A backdrop is not enough."""
        if self.scene @ other.scene < SAME_SCENE:
            return False
        if self.taken and other.taken:
            close = abs((self.taken - other.taken).total_seconds()) <= BURST_SECONDS
        else:
            close = self.album is other.album and abs(self.place - other.place) <= BURST_PHOTOS
        matches = np.median((self.faces @ other.faces.T).max(1))
        return bool(matches > (SAME_FACES if close else SAME_PICTURE))


def _pattern(pixels: Floats) -> Floats:
    centred = pixels.ravel() - pixels.mean()
    return np.asarray(centred / max(np.linalg.norm(centred), 1e-9))
