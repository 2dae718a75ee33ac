"""Measure a batch of frames' faces: everything that can wait until they are aligned."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from smilereel.config.score import ScoreSettings
from smilereel.faces import boxes
from smilereel.faces.found import Faces
from smilereel.faces.pose import ANGLES, head_pose
from smilereel.features import quality
from smilereel.features.chips import Chips
from smilereel.geometry import CHIP, eye_distance
from smilereel.media.picture import Picture, Size
from smilereel.models.bundle import Bundle
from smilereel.results.table import Table, scatter


@dataclass(frozen=True)
class Observation:
    """What is kept of a frame once its pixels are let go."""

    frame: int
    time: float
    shot: int
    size: Size
    zoom: float
    faces: Faces
    chips: Chips  # of the fitted faces
    notes: dict[str, str] = field(default_factory=dict)  # more columns, for a photo

    @classmethod
    def of(
        cls, picture: Picture, faces: Faces, frame: int, time: float, shot: int, zoom: float = 1
    ) -> Self:
        chips = Chips.cut(picture.grey, faces.shapes[faces.fitted])
        return cls(frame, time, shot, picture.size, zoom, faces, chips)


def measure(
    batch: list[Observation], bundle: Bundle, settings: ScoreSettings
) -> tuple[Table, Table]:
    """The batch's rows of the frames table and of the faces table."""
    frames = {
        "frame": np.array([seen.frame for seen in batch], np.int32),
        "time": np.array([seen.time for seen in batch]),
        "shot": np.array([seen.shot for seen in batch], np.int32),
    }
    frames |= {
        name: np.array([seen.notes[name] for seen in batch], object) for name in batch[0].notes
    }
    counts = [len(seen.faces) for seen in batch]
    found = Faces.join([seen.faces for seen in batch])
    zoom = np.repeat(np.asarray([seen.zoom for seen in batch], np.float32), counts)[:, None]
    sizes = np.repeat(np.asarray([seen.size for seen in batch], np.float32), counts, axis=0)
    outlines, shapes = zoom * found.boxes, zoom[..., None] * (found.shapes + 0.5) - 0.5
    scorable = found.scorable(sizes)

    faces = {
        "frame": np.repeat(frames["frame"], counts),
        "face_id": found.ids.astype(np.int32),
        **dict(zip(("x", "y", "width", "height"), outlines.T, strict=True)),
        "confidence": found.confidence,
        "eye_distance": eye_distance(shapes),
        "off_centre": np.linalg.norm(boxes.centres(outlines) - zoom * sizes / 2, axis=1),
    }
    chips = Chips.join([seen.chips for seen in batch])[scorable[found.fitted]]
    faces |= {
        name: scatter(v, scorable) for name, v in measure_chips(chips, bundle, settings).items()
    }
    if settings.action_units:
        angles = zip(ANGLES, head_pose(shapes).T, strict=True)
        faces |= {name: np.where(found.fitted, degrees, np.nan) for name, degrees in angles}
    if settings.landmarks:
        shapes[~found.fitted] = np.nan
        faces |= {f"{axis}{i}": shapes[:, i, n] for i in range(68) for n, axis in enumerate("xy")}
    return frames, faces


def measure_chips(chips: Chips, bundle: Bundle, settings: ScoreSettings) -> Table:
    if not len(chips):  # a blank face tells which columns there are
        blank = Chips.cut(np.zeros((CHIP.side, CHIP.side), np.uint8), CHIP.base[None])
        return {name: v[:0] for name, v in measure_chips(blank, bundle, settings).items()}
    columns = {"sharpness": quality.sharpness(chips), "eyes_open": quality.eyes_open(chips)}
    columns |= bundle.predict(chips, settings.action_units, settings.emotions)
    return {name: values.astype(np.float32) for name, values in columns.items()}
