"""Tell when two photos are of one moment, from a few hundred bytes saved with each."""

import base64

import cv2
import numpy as np

from smilereel.arrays import Floats, Image

SCENE, FACE = 8, 16  # sides of the two thumbnails
SAME_SCENE, SAME_FACES = 0.85, 0.85  # correlations


def sketch(grey: Image, faces: Image) -> str:
    """The scene's layout and the mean of its aligned faces, as text for a table."""
    scene = cv2.resize(grey[::4, ::4], (SCENE, SCENE), interpolation=cv2.INTER_AREA)
    face = faces.mean(0) if len(faces) else np.zeros((FACE, FACE))
    face = cv2.resize(face, (FACE, FACE), interpolation=cv2.INTER_AREA).astype(np.uint8)
    return base64.b32encode(scene.tobytes() + face.tobytes()).decode()


class Likenesses:
    """The photos seen so far. Different people before one backdrop are not alike."""

    def __init__(self) -> None:
        self._scenes, self._faces = np.empty((0, SCENE**2)), np.empty((0, FACE**2))

    def is_new(self, sketched: str) -> bool:
        """A new photo is remembered."""
        pixels = np.frombuffer(base64.b32decode(sketched), np.uint8)
        scene, face = _pattern(pixels[: SCENE**2]), _pattern(pixels[SCENE**2 :])
        if ((self._scenes @ scene > SAME_SCENE) & (self._faces @ face > SAME_FACES)).any():
            return False
        self._scenes, self._faces = np.vstack([self._scenes, scene]), np.vstack([self._faces, face])
        return True


def _pattern(pixels: Image) -> Floats:
    centred = pixels - pixels.mean()
    return np.asarray(centred / max(np.linalg.norm(centred), 1e-9))
