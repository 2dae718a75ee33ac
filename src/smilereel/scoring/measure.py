"""Measure a batch of frames' faces: everything that can wait until they are aligned."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from smilereel.arrays import Bools, Column, Floats, Ints
from smilereel.config.score import ScoreSettings
from smilereel.containers import Arrays
from smilereel.expressions import ACTION_UNITS, EMOTIONS, EYES_SHUT, HIDDEN
from smilereel.faces import boxes, unscored
from smilereel.faces.found import Faces, Landmarks
from smilereel.faces.pose import ANGLES, head_pose
from smilereel.faces.reader import Readings
from smilereel.features import quality
from smilereel.features.chips import Chips
from smilereel.geometry import CHIP, N_POINTS, eye_distance
from smilereel.models.bundle import Bundle
from smilereel.results.table import Table, concatenate, scatter
from smilereel.scoring.observe import Observation


@dataclass(frozen=True)
class MeasuredFrames(Arrays):
    number: Ints
    time: Floats
    shot: Ints
    sketch: Column  # of a photo
    palette: Column


@dataclass(frozen=True)
class MeasuredFaces(Arrays):
    """What is known of each face from its own frame. Lengths are in the source's pixels."""

    frame: Ints  # its frame's number
    track: Ints
    boxes: Floats
    confidence: Floats
    size: Floats  # Eq. 7's distance between the eyes, as it would be from the front
    off_centre: Floats
    problem: Column  # why it has no grades, or None
    moved: Bools  # whether its track has yet moved as only a living face does
    sharpness: Floats
    contrast: Floats
    hidden: Floats
    eyes_shut: Floats


@dataclass(frozen=True)
class Measurements:
    frames: MeasuredFrames
    faces: MeasuredFaces
    # Columns of faces.csv whose names depend on the model and the settings.
    expressions: Table
    geometry: Table

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Join batches. Their columns are used up, so that a long video's are not held twice."""
        return cls(
            MeasuredFrames.join([part.frames for part in parts]),
            MeasuredFaces.join([part.faces for part in parts]),
            concatenate([part.expressions for part in parts]),
            concatenate([part.geometry for part in parts]),
        )

    def between(self, first: int, last: int) -> Self:
        """Select the frames with these numbers and those between them, and their faces."""
        frames = slice(*np.searchsorted(self.frames.number, [first, last + 1]))
        faces = slice(*np.searchsorted(self.faces.frame, [first, last + 1]))
        return type(self)(
            self.frames[frames],
            self.faces[faces],
            {name: values[faces] for name, values in self.expressions.items()},
            {name: values[faces] for name, values in self.geometry.items()},
        )


def measure(batch: list[Observation], bundle: Bundle, settings: ScoreSettings) -> Measurements:
    frames = MeasuredFrames(
        number=np.array([seen.frame for seen in batch], np.int32),
        time=np.array([seen.time for seen in batch]),
        shot=np.array([seen.shot for seen in batch], np.int32),
        sketch=np.array([seen.sketch for seen in batch], object),
        palette=np.array([seen.palette or None for seen in batch], object),
    )
    counts = [len(seen.faces) for seen in batch]
    zoom = np.repeat(np.asarray([seen.zoom for seen in batch], np.float32), counts)
    sizes = np.repeat(np.asarray([seen.size for seen in batch], np.float32), counts, axis=0)
    found = Faces.join([seen.faces for seen in batch])
    chips = Chips.join([seen.chips for seen in batch])

    placed = found.fitted if bundle.has_reader else chips.fitted
    problem = unscored.problems(found, placed, sizes)
    graded = ~problem.astype(bool)
    predicted = _predict(chips[graded], found.readings[graded], bundle, settings)
    columns = {name: scatter(values, graded) for name, values in predicted.items()}
    for name in columns.keys() & {*ACTION_UNITS, *EMOTIONS}:
        columns[name][~chips.fitted] = np.nan  # their models know only faces that landmarks align

    faces = MeasuredFaces(
        frame=np.repeat(frames.number, counts),
        track=found.ids.astype(np.int32),
        boxes=zoom[:, None] * found.boxes,
        confidence=found.confidence,
        size=zoom * eye_distance(found.shapes),
        off_centre=zoom * np.linalg.norm(boxes.centres(found.boxes) - sizes / 2, axis=1),
        problem=problem,
        moved=np.concatenate([seen.moved for seen in batch]),
        sharpness=quality.sharpness(chips),
        contrast=quality.contrast(chips),
        hidden=columns.pop(HIDDEN),
        eyes_shut=columns.pop(EYES_SHUT),
    )
    landmarks = Landmarks.join([seen.landmarks for seen in batch])
    return Measurements(frames, faces, columns, _geometry(landmarks, zoom, settings))


def _predict(chips: Chips, readings: Floats, bundle: Bundle, settings: ScoreSettings) -> Table:
    if not len(chips):  # a blank face tells which columns there are
        blank = Chips.of_crops(np.zeros((1, CHIP.side, CHIP.side), np.uint8))
        columns = _predict(blank, np.zeros((1, readings.shape[1]), np.float32), bundle, settings)
        return {name: values[:0] for name, values in columns.items()}
    columns = bundle.predict(chips, settings.action_units, settings.emotions, Readings(readings))
    return {name: values.astype(np.float32) for name, values in columns.items()}


def _geometry(landmarks: Landmarks, zoom: Floats, settings: ScoreSettings) -> Table:
    """Give the head's pose and the 68 points, if they are asked for."""
    columns: Table = {}
    if settings.action_units:
        for name, degrees in zip(ANGLES, head_pose(landmarks.shapes).T, strict=True):
            columns[name] = np.where(landmarks.fitted, degrees, np.nan)
    if settings.landmarks:
        shapes = zoom[:, None, None] * (landmarks.shapes + 0.5) - 0.5
        shapes[~landmarks.fitted] = np.nan
        for point in range(N_POINTS):
            columns[f"x{point}"], columns[f"y{point}"] = shapes[:, point].T
    return columns
