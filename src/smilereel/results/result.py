"""A result: result.json and its tables, fresh from scoring or read back from a folder."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import BaseModel

from smilereel.errors import DamagedError, MediaError, SmilereelError
from smilereel.media.identity import Item
from smilereel.media.kinds import is_photo
from smilereel.media.picture import Picture
from smilereel.results import events
from smilereel.results.table import DECIMALS, Table, as_arrays, read_cells, read_csv
from smilereel.storage.outputs import EVENTS, REPORT
from smilereel.storage.records import Document

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class Moment(BaseModel, frozen=True):
    """A frame or a photo, with its group score from 0 to 5 and its number of scored faces."""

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
    source_bytes: int | None = None  # of a video; a file of another size cannot be the same one
    earlier_digests: tuple[str, ...] = ()  # an album's, before photos were added or taken away
    kind: Literal["video", "album"]
    size: tuple[int, int] | None  # of a video, as displayed
    duration: float
    skimmed: tuple[tuple[float, float], ...] = ()  # seconds in which few frames were looked at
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
    """What `smilereel.score` found in a video or some photos.

    `apex` and `summary` are the chosen moments, and `frames`, `faces` and `events` are pandas
    tables with the columns of the CSV files. `report` is the content of result.json, and `folder`
    is where it is saved, if it is.
    """

    def __init__(
        self, report: Report, folder: Path | None, tables: dict[str, Table] | None = None
    ) -> None:
        self.report = report
        self.folder = folder
        self.tables = tables or {}
        self.apex_picture: Picture | None = None  # kept if there is no file to read it from

    @classmethod
    def load(cls, folder: str | Path) -> Result:
        """Read the result that is saved in a folder."""
        path = Path(folder) / REPORT
        if not path.exists():
            raise SmilereelError(f"{folder}: no finished result here")
        return cls(Report.load(path), Path(folder))

    def __repr__(self) -> str:
        return f"Result({self.report.source!r}, apex={self.apex!r})"

    def _repr_html_(self) -> str:
        from smilereel.results.notebook import as_html  # Matplotlib is slow to import

        return as_html(self)

    def plot(self, axes: Axes | None = None) -> Axes:
        """Plot the group's score and a curve for each person, on new or given Matplotlib axes."""
        from smilereel.results.notebook import plot

        return plot(self, axes)

    @property
    def apex(self) -> Moment | None:
        """The happiest moment, or None if no face was scored."""
        return self.report.apex

    @property
    def summary(self) -> list[Moment]:
        """A few moments, in time order, that tell the story."""
        return self.report.summary

    @property
    def warnings(self) -> list[str]:
        """What could not be read or scored, in sentences."""
        return self.report.warnings

    @cached_property
    def frames(self) -> pd.DataFrame:
        """A row for each frame or photo that was scored, with its group score."""
        return self.table("frames")

    @cached_property
    def faces(self) -> pd.DataFrame:
        """A row for each face in each frame, with its box, grade and standard deviation."""
        return self.table("faces")

    @cached_property
    def events(self) -> pd.DataFrame:
        """A row for each smile of each track: its onset, apex and offset in seconds, and peak."""
        import pandas as pd

        return pd.DataFrame(self.event_table()).round(DECIMALS)

    def event_table(self) -> Table:
        """The events as arrays. A result of format 1 has not saved them, so they are found now."""
        if self.folder and not self.tables and (self.folder / EVENTS).exists():
            cells = np.array(read_cells(self.folder / EVENTS, events.COLUMNS), float)
            return events.as_table(cells)
        tables = self.tables or self.read_tables()
        seconds = self.report.settings["smoothing_seconds"]
        return events.smile_events(tables["frames"], tables["faces"], self.report.duration, seconds)

    @cached_property
    def source(self) -> Path:
        """Where the video or album is now."""
        if self.folder and self.report.source_from_here:
            beside = Path(os.path.normpath(self.folder.resolve() / self.report.source_from_here))
            if beside.exists():
                return beside
        return Path(self.report.source)

    @property
    def digests(self) -> tuple[str, ...]:
        """Every hash that it has been filed under, oldest first. An album's changes with it."""
        return (*self.report.earlier_digests, self.report.source_digest)

    @cached_property
    def items(self) -> dict[int, Item]:
        """The files that were scored: the video, or each photo by its frame number."""
        report = self.report
        if report.kind == "video":
            return {0: Item(self.source, report.source_stamp, report.source_digest)}
        frames = self._cells("frames", "frame", "photo")
        merit = self._cells("merit", "stamp", "sha256")
        return {
            int(frame): Item(self.photo_path(name), photo_stamp, sha256)
            for (frame, name), (photo_stamp, sha256) in zip(frames, merit, strict=False)
        }

    @cached_property
    def contents(self) -> frozenset[str]:
        """The hash of the video, or of each photo. A damaged result has none."""
        with suppress(DamagedError):
            return frozenset(item.sha256 for item in self.items.values())
        return frozenset()

    def item_at(self, moment: Moment | None) -> Item:
        """The photo or the video that a moment is in."""
        return self.items[moment.frame if moment and moment.photo else 0]

    def photo_path(self, name: str) -> Path:
        """Where the photo of that name was when it was scored."""
        return self._album_folder / name

    @cached_property
    def _album_folder(self) -> Path:
        lone_photo = is_photo(self.source) and not self.source.is_dir()
        return self.source.parent if lone_photo else self.source

    def moment_at(self, time: float) -> Moment:
        """The frame nearest a time. A photo's time is its frame number."""
        return _moment_at(self, time)

    def is_in_place(self) -> bool:
        """Whether the video, or any of the photos, is still where it was scored."""
        return any(item.is_in_place() for item in self.items.values())

    def check_source(self, moment: Moment | None = None) -> None:
        """Other footage must never be shown, cut or labelled under this result's scores."""
        item = self.item_at(moment)
        if not item.path.exists():
            raise MediaError(f"{item.path}: moved, deleted or unplugged since it was scored")
        if not item.is_in_place():
            raise MediaError(f"{item.path}: changed since it was scored")

    def read_tables(self) -> dict[str, Table]:
        """The three tables as arrays."""
        return {name: as_arrays(self.table(name)) for name in ("frames", "faces", "merit")}

    def _cells(self, table: str, *columns: str) -> list[tuple[str, ...]]:
        if table in self.tables:
            return list(zip(*(self.tables[table][name] for name in columns), strict=True))
        assert self.folder
        return read_cells(self.folder / f"{table}.csv", columns)

    def table(self, name: str, columns: list[str] | None = None) -> pd.DataFrame:
        """One of frames, faces and merit; perhaps only some of its columns."""
        import pandas as pd

        if name in self.tables:
            return pd.DataFrame(self.tables[name], columns=columns)
        assert self.folder
        return read_csv(self.folder / f"{name}.csv", columns)


@lru_cache(maxsize=4096)
def _moment_at(result: Result, time: float) -> Moment:
    frames = as_arrays(result.table("frames"))
    return Moment.at(frames, int(np.abs(frames["time"] - time).argmin()))


def result_folders(root: Path) -> Iterator[Path]:
    """Every finished result at or below `root`."""
    for folder, children, names in os.walk(root):
        children[:] = sorted(child for child in children if not child.startswith("."))
        if REPORT in names:
            yield Path(folder)
