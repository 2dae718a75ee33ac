"""Rows of labels as they were read, before any value is checked, and what was left out."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Self


@dataclass(frozen=True)
class Row:
    """What one row of a table, or one annotation, says about one face."""

    file: Path
    number: int  # as a spreadsheet shows it; 0 for a whole file
    cells: Mapping[str, str] = field(default_factory=dict, hash=False)  # by column; none is empty
    picture: Path | bytes | None = None  # a photo, or the video that `time` is in

    @property
    def sheet(self) -> str:
        """The sheet that the row is on, if its workbook has several with labels."""
        return self.cells.get("import_sheet", "")

    @property
    def video(self) -> str:
        """The video's file name, however the table spells the way to it; or nothing."""
        return PureWindowsPath(self.cells.get("video", "")).name


@dataclass(frozen=True)
class Rejection:
    """A row that cannot be used, and why. Row 0 stands for a whole file."""

    row: Row
    reason: str


@dataclass(frozen=True)
class Omission:
    """A file or sheet that seems to hold no labels, and what to do if it does."""

    file: Path
    reason: str


Found = Row | Rejection | Omission


@dataclass(frozen=True)
class Contents:
    """All that the readers found in a file or folder."""

    rows: Sequence[Row] = ()
    rejections: Sequence[Rejection] = ()
    omissions: Sequence[Omission] = ()

    @classmethod
    def of(cls, found: Iterable[Found]) -> Self:
        items = list(found)
        return cls(
            [item for item in items if isinstance(item, Row)],
            [item for item in items if isinstance(item, Rejection)],
            [item for item in items if isinstance(item, Omission)],
        )

    @property
    def all_rows(self) -> list[Row]:
        """Every row, whether or not it was rejected."""
        return [*self.rows, *(rejection.row for rejection in self.rejections)]

    def where(self, keep: Callable[[Row], bool]) -> Self:
        """Select rows and rejections alike."""
        rejections = [rejection for rejection in self.rejections if keep(rejection.row)]
        return type(self)(list(filter(keep, self.rows)), rejections, self.omissions)


def simplified(text: str) -> str:
    """Lower case, with each run of spaces and punctuation as one underscore."""
    return re.sub(r"[\W_]+", "_", text.casefold()).strip("_")


def locate(reference: str, folder: Path) -> Path:
    """The file that a cell names, as Windows or macOS would have found it."""
    path = folder / reference.replace("\\", "/")
    return path if _exists(path) else _respelt(path)


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError, ValueError:  # a cell too long or strange to be a path
        return False


def _respelt(path: Path) -> Path:
    if _exists(path) or path.parent == path:
        return path
    parent = _respelt(path.parent)
    if not _exists(parent) or not parent.is_dir():
        return path
    return parent / _listing(parent, parent.stat().st_mtime_ns).get(_folded(path.name), path.name)


@cache
def _listing(folder: Path, _changed: int) -> dict[str, str]:
    return {_folded(entry.name): entry.name for entry in sorted(folder.iterdir())}


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
