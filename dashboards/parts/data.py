"""Reading the workspace, once for all viewers until a file changes."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from smilereel.errors import SmilereelError
from smilereel.labels.dataset import FACES, Dataset
from smilereel.labels.values import TRAIN
from smilereel.results.result import Moment, Result, result_folders
from smilereel.results.table import Table
from smilereel.scoring.aggregate import FACE_COLUMNS
from smilereel.storage.outputs import REPORT
from smilereel.workspace.layout import Workspace


def workspace() -> Workspace:
    return Workspace.current()


class Shelf(NamedTuple):
    results: dict[str, Result]  # by folder, below results/
    problems: list[str]


def shelf() -> Shelf:
    root, found = workspace().results, Shelf({}, [])
    for folder in result_folders(root):
        try:
            with suppress(FileNotFoundError):  # it is being replaced this instant
                found.results[folder.relative_to(root).as_posix()] = _result(
                    folder, _stamp(folder / REPORT)
                )
        except SmilereelError as error:
            found.problems.append(str(error))
    return found


class Curves(NamedTuple):
    frames: Table
    faces: pd.DataFrame

    def moment(self, row: int) -> Moment:
        return Moment.at(self.frames, row)

    def row_at(self, time: float) -> int:
        return int(np.abs(self.frames["time"] - time).argmin())

    def faces_between(self, first: int, last: int) -> pd.DataFrame:
        """Of the frames in these rows and between them."""
        low, high = self.faces["frame"].searchsorted(self.frames["frame"][[first, last]] + (0, 1))
        return self.faces.iloc[low:high]


@lru_cache(maxsize=3)
def curves(result: Result) -> Curves:
    frames = {name: column.to_numpy() for name, column in result.table("frames").items()}
    return Curves(frames, result.table("faces", list(FACE_COLUMNS)))


def unseen_faces() -> Dataset | None:
    """The validation and test faces, on which no version was trained."""
    path = workspace().faces / FACES
    return _unseen(path, _stamp(path)) if path.exists() else None


@lru_cache(maxsize=20_000)
def _result(folder: Path, _: int) -> Result:
    return Result.load(folder)


@lru_cache(maxsize=1)
def _unseen(path: Path, _: int) -> Dataset:
    dataset = Dataset.load(path.parent)
    return dataset[dataset.table["split"] != TRAIN]


def _stamp(path: Path) -> int:
    return path.stat().st_mtime_ns
