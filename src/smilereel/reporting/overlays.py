"""A frame with its faces marked, and paper 1's heat map (Figure 3)."""

import cv2
import numpy as np
import pandas as pd

from smilereel.arrays import Floats, Image
from smilereel.expressions import TOP_GRADE
from smilereel.media.photo import Photo
from smilereel.media.picture import jpeg

SCORED, UNSCORED, WHITE = (14, 95, 217), (150, 150, 150), (255, 255, 255)
NAMED = 8  # in a larger group the names would cover each other
BOX = ["x", "y", "width", "height"]


def marked(frame: Image, faces: pd.DataFrame, zoom: float) -> Image:
    """Each face's box, with its person's number and stage. `zoom` is from table to frame."""
    frame, size, font = frame.copy(), max(frame.shape) / 1800, cv2.FONT_HERSHEY_DUPLEX
    boxes = (faces[BOX].to_numpy() * zoom).astype(int).tolist()
    for (x, y, width, height), number, stage in zip(
        boxes, faces["person"], faces["stage"], strict=True
    ):
        colour = SCORED if isinstance(stage, str) else UNSCORED
        cv2.rectangle(frame, (x, y), (x + width, y + height), colour, max(round(3 * size), 1))
        text = f"{number} {stage}" if colour == SCORED and len(faces) <= NAMED else str(number)
        (across, up), drop = cv2.getTextSize(text, font, size, 1)
        top = min(y + height, len(frame) - up - 2 * drop)  # under the chin, where it hides no face
        cv2.rectangle(frame, (x, top), (x + across + 6, top + up + 2 * drop), colour, -1)
        cv2.putText(frame, text, (x + 3, top + up + drop), font, size, WHITE, 1, cv2.LINE_AA)
    return frame


def framed(crop: bytes, box: tuple[float, float, float, float]) -> bytes:
    """A crop with a thin frame around the face that is meant, as others may be in it."""
    picture = Photo.decode(crop, "a face").colour()
    x, y, width, height = map(round, box)
    return jpeg(cv2.rectangle(picture, (x, y), (x + width, y + height), WHITE, 1))


def heat_map(frame: Image, boxes: Floats, intensities: Floats) -> Image:
    """A glow on each face as hot as its share of the group score."""
    y, x = np.ogrid[: frame.shape[0] : 4, : frame.shape[1] : 4]
    heat = np.zeros((y.size, x.size))
    for (left, top, width, height), intensity in zip(boxes, intensities, strict=True):
        distance = ((x - left) / width - 0.5) ** 2 + ((y - top) / height - 0.5) ** 2
        heat = np.maximum(heat, intensity / TOP_GRADE * np.exp(-2 * distance))
    return tinted(frame, heat)


def tinted(picture: Image, heat: Floats) -> Image:
    levels = cv2.resize((255 * heat.clip(0, 1)).astype(np.uint8), picture.shape[1::-1])
    grey = picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    colours = cv2.applyColorMap(levels, cv2.COLORMAP_TURBO)
    return np.asarray(cv2.addWeighted(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR), 0.5, colours, 0.5, 0))
