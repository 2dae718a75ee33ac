"""A result: result.json and its tables, fresh from scoring or read back from a folder."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import BaseModel

from smilereel.errors import MediaError, SmilereelError
from smilereel.media.sources import REPORT, Source
from smilereel.results.table import DECIMALS, Table, read_csv
from smilereel.storage import files
from smilereel.storage.records import Document

if TYPE_CHECKING:
    import pandas as pd


class Moment(BaseModel, frozen=True):
    frame: int
    time: float
    group: float
    n_faces: int
    photo: str | None = None

    @classmethod
    def at(cls, frames: Table, row: int) -> Moment:
        """A row of the frames table. With no face, its group score is 0."""
        return cls(
            frame=frames["frame"][row],
            time=round(float(frames["time"][row]), DECIMALS),
            group=np.nan_to_num(frames["group"][row]),
            n_faces=frames["n_faces"][row],
            photo=frames["photo"][row] if "photo" in frames else None,
        )


class Track(BaseModel, frozen=True):
    """One face through one shot, and the emotion that its frames vote for."""

    face_id: int
    start: float
    end: float
    frames: int
    emotion: str


class Report(Document):
    """The content of result.json."""

    REMEDY = "score the video again"

    source: str
    source_from_here: str | None = None  # finds the source again after a workspace has moved
    source_digest: str = ""
    source_stamp: str = ""
    kind: Literal["video", "album"]
    size: tuple[int, int] | None  # of a video, as displayed
    duration: float
    frames: int
    frames_with_faces: int
    faces: int
    faces_scored: int
    faces_unsure: int
    model: str
    model_digest: str
    detector: str
    settings: dict[str, Any]
    complete: bool
    warnings: list[str]
    expression: str
    apex: Moment | None
    summary: list[Moment]
    tracks: list[Track]


class Result:
    """`frames` and `faces` are pandas tables with the columns of the CSV files."""

    def __init__(
        self, report: Report, folder: Path | None, tables: dict[str, Table] | None = None
    ) -> None:
        self.report, self.folder, self.tables = report, folder, tables or {}

    @classmethod
    def load(cls, folder: str | Path) -> Result:
        path = Path(folder) / REPORT
        if not path.exists():
            raise SmilereelError(f"{folder}: no finished result here")
        return cls(Report.load(path), Path(folder))

    def __repr__(self) -> str:
        return f"Result({self.report.source!r}, apex={self.apex!r})"

    @property
    def apex(self) -> Moment | None:
        return self.report.apex

    @property
    def summary(self) -> list[Moment]:
        return self.report.summary

    @property
    def warnings(self) -> list[str]:
        return self.report.warnings

    @cached_property
    def frames(self) -> pd.DataFrame:
        return self.table("frames")

    @cached_property
    def faces(self) -> pd.DataFrame:
        return self.table("faces")

    @cached_property
    def source(self) -> Path:
        """Where the video or album is now."""
        if self.folder and self.report.source_from_here:
            beside = Path(os.path.normpath(self.folder.resolve() / self.report.source_from_here))
            if beside.exists():
                return beside
        return Path(self.report.source)

    def photo_path(self, name: str) -> Path:
        return self.source / name if self.source.is_dir() else self.source

    def moment_at(self, time: float, photo: str = "") -> Moment:
        """The photo of that name, or else the frame nearest that time."""
        return _moment_at(self, time, photo)

    def photo_digest(self, moment: Moment) -> str:
        """The SHA-256 that a photo had when it was scored."""
        return self._photo_digests[moment.frame]

    @cached_property
    def _photo_digests(self) -> dict[int, str]:
        table = self.table("merit", ["frame", "sha256"])
        return dict(zip(table["frame"], table["sha256"], strict=True))

    def check_source(self, moment: Moment | None = None) -> None:
        """Other footage must never be shown, cut or labelled under this result's scores."""
        photo = moment.photo if moment else None
        path = self.photo_path(photo) if photo else self.source
        if not path.exists():
            raise MediaError(f"{path}: moved or deleted since it was scored")
        stamp = Source.of_file(path).stamp()
        expected = self.photo_digest(moment) if moment and photo else self.report.source_digest
        if stamp != self.report.source_stamp and _digest(path, stamp) != expected:
            raise MediaError(f"{path}: changed since it was scored")

    def table(self, name: str, columns: list[str] | None = None) -> pd.DataFrame:
        """One of frames, faces and merit; perhaps only some of its columns."""
        import pandas as pd

        if name in self.tables:
            return pd.DataFrame(self.tables[name], columns=columns)
        assert self.folder
        return read_csv(self.folder / f"{name}.csv", columns)


@lru_cache(maxsize=4096)
def _moment_at(result: Result, time: float, photo: str) -> Moment:
    frames = {name: column.to_numpy() for name, column in result.table("frames").items()}
    named = np.flatnonzero(frames.get("photo", np.empty(0, object)) == photo)
    return Moment.at(
        frames, int(named[0] if len(named) else np.abs(frames["time"] - time).argmin())
    )


@lru_cache(maxsize=4096)
def _digest(path: Path, _stamp: str) -> str:
    return files.sha256(path)


def result_folders(root: Path) -> Iterator[Path]:
    """Every finished result at or below `root`."""
    for folder, children, names in os.walk(root):
        children[:] = sorted(child for child in children if not child.startswith("."))
        if REPORT in names:
            yield Path(folder)
