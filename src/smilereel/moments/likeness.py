"""Tell when two photos are of one moment, from a small sketch saved with each."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Self

import cv2
import numpy as np

from smilereel.arrays import Floats, Image
from smilereel.moments.palette import read_palette, resemblance

SCENE, FACE, MOST_FACES = 8, 24, 4  # sides of the thumbnails
SAME_SCENE, SAME_FACES, SAME_PICTURE = 0.85, 0.88, 0.96  # correlations
MOVING_SCENE = 0.4  # the correlation that is left while people or the camera move
NEAR_COLOURS, SAME_COLOURS = 0.97, 0.99  # a date that says so is worth some colour
SHUTTER_HELD = timedelta(seconds=2)  # many cameras note only whole seconds
SAME_MOMENT = timedelta(seconds=30)
BURST_PHOTOS = 15  # how far apart undated photos of one moment may be


def sketch(grey: Image, faces: Image) -> str:
    """The scene's layout and its largest aligned faces, as text for a table."""
    scene = cv2.resize(grey[::4, ::4], (SCENE, SCENE), interpolation=cv2.INTER_AREA)
    small = (cv2.resize(f, (FACE, FACE), interpolation=cv2.INTER_AREA) for f in faces[:MOST_FACES])
    return base64.b32encode(b"".join(part.tobytes() for part in (scene, *small))).decode()


@dataclass(frozen=True)
class Likeness:
    scene: Floats
    faces: Floats
    palette: Floats | None
    album: object
    place: int
    taken: datetime | None

    @classmethod
    def of(
        cls, merit: Mapping[str, Any], row: int, album: object = None, taken: datetime | None = None
    ) -> Self:
        """Read a photo's row of its album's merit table."""
        pixels = np.frombuffer(base64.b32decode(merit["sketch"][row]), np.uint8).astype(np.float32)
        faces = pixels[SCENE**2 :].reshape(-1, FACE, FACE)
        # All aligned faces share their broad shading; people differ in what is left.
        detail = [_pattern(face - cv2.GaussianBlur(face, (0, 0), 2)) for face in faces]
        colours = merit["palette"][row] if "palette" in merit else None
        palette = read_palette(colours) if colours and isinstance(colours, str) else None
        return cls(_pattern(pixels[: SCENE**2]), np.array(detail), palette, album, row, taken)

    def repeats(self, other: Self) -> bool:
        """A copy, or the same people in the same scene a moment apart. A backdrop is not enough."""
        if self.taken and other.taken:
            if abs(self.taken - other.taken) > SAME_MOMENT:
                return False
            close = True
        else:
            close = self.album is other.album and abs(self.place - other.place) <= BURST_PHOTOS
        if self.scene @ other.scene < SAME_SCENE or not (len(self.faces) and len(other.faces)):
            return False
        matches = np.median((self.faces @ other.faces.T).max(1))
        return bool(matches > (SAME_FACES if close else SAME_PICTURE))

    def continues(self, before: Self) -> bool:
        """Whether this is the next photo of a burst, in which heads and the camera may move."""
        if self.repeats(before):
            return True
        colours = 1.0  # format 1 has none, and nor has a photo with no face
        if self.palette is not None and before.palette is not None:
            colours = float(resemblance(self.palette, before.palette))
        elif not (self.taken and before.taken):
            return False
        layouts = float(self.scene @ before.scene)
        if self.taken and before.taken:
            is_quick = abs(self.taken - before.taken) <= SHUTTER_HELD
            return is_quick and layouts > MOVING_SCENE and colours > NEAR_COLOURS
        is_same_group = len(self.faces) == len(before.faces) > 1 and colours > SAME_COLOURS
        return is_same_group and layouts > SAME_SCENE


def _pattern(pixels: Floats) -> Floats:
    centred = pixels.ravel() - pixels.mean()
    return np.asarray(centred / max(np.linalg.norm(centred), 1e-9))
