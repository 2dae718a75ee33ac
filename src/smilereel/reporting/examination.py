"""A model's behaviour on the team's labelled faces, worked out once for all viewers."""

from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from smilereel.arrays import Image
from smilereel.config.train import TrainSettings
from smilereel.expressions import SMILE
from smilereel.labels.dataset import FACES, Dataset
from smilereel.media.picture import jpeg
from smilereel.pipeline.evaluate import held_out
from smilereel.reporting.overlays import tinted
from smilereel.scoring.choice import Model, choose_model
from smilereel.training import inspection
from smilereel.training.learning_curve import LearningCurve, learning_curve
from smilereel.workspace.layout import Workspace

MOST_FACES = 3000


def graded(workspace: Workspace, version: str) -> pd.DataFrame | None:
    """Grade the faces on which no version was trained, if there are any."""
    dataset = _dataset(workspace)
    if dataset is None or not len(_unseen(dataset)):
        return None
    return _graded(choose_model(version, workspace=workspace), dataset)


def relevance_picture(workspace: Workspace, version: str) -> bytes:
    return _relevance(choose_model(version, workspace=workspace), _dataset(workspace))


def curve(workspace: Workspace) -> LearningCurve | None:
    dataset = _dataset(workspace)
    return None if dataset is None else _curve(dataset, workspace.params.train.resolved())


def enlarged(pixels: Image, times: int) -> Image:
    return np.asarray(cv2.resize(pixels, None, fx=times, fy=times, interpolation=cv2.INTER_CUBIC))


def _dataset(workspace: Workspace) -> Dataset | None:
    path = workspace.faces / FACES
    return _load(path, path.stat().st_mtime_ns) if path.exists() else None


@lru_cache(maxsize=1)
def _load(path: Path, _changed: int) -> Dataset:
    return Dataset.load(path.parent)


@lru_cache(maxsize=1)
def _unseen(dataset: Dataset) -> Dataset:
    return held_out(dataset).faces.having(SMILE).head(MOST_FACES)


@lru_cache(maxsize=6)
def _graded(model: Model, dataset: Dataset) -> pd.DataFrame:
    return inspection.graded_faces(model.bundle, _unseen(dataset))


@lru_cache(maxsize=6)
def _relevance(model: Model, dataset: Dataset) -> bytes:
    chips = _unseen(dataset).chips(model.bundle.landmarks)
    faces = inspection.as_seen(model.bundle, chips)
    average = cv2.normalize(faces.mean(0), np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    return jpeg(tinted(enlarged(average, 4), inspection.relevance(model.bundle, chips)))


@lru_cache(maxsize=1)
def _curve(dataset: Dataset, settings: TrainSettings) -> LearningCurve:
    return learning_curve(dataset, settings)
