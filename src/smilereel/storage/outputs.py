"""Which files in a folder smilereel wrote. Only those are ever replaced or deleted."""

import csv
from pathlib import Path, PureWindowsPath
from typing import Self

from pydantic import BaseModel

from smilereel.storage import files
from smilereel.storage.records import Document

REPORT = "result.json"
TABLES = ("frames.csv", "faces.csv", "merit.csv")
PICTURES = ("timeline.png", "apex.jpg", "summary.jpg")
EVENTS, ANNOTATED = "events.csv", "annotated.mp4"  # a result may lack these
RESULT_FILES = (*TABLES, *PICTURES, EVENTS, ANNOTATED, REPORT)

MANIFEST, SELECTS, STILLS, REEL = ".selects.json", "selects.csv", "stills", "reel.mp4"


class Exported(BaseModel, frozen=True):
    """A file of an export. Format 1 recorded neither its hash nor its footage's."""

    sha256: str = ""
    contents: tuple[str, ...] = ()  # the hashes of the footage that it shows
    sources: tuple[str, ...] = ()  # and where that was


class Manifest(Document):
    """The files that `smilereel select` has written in a folder, by their paths below it."""

    REMEDY = "delete it, or export to another folder"

    files: dict[str, Exported]

    @classmethod
    def of(cls, folder: Path) -> Self:
        if (folder / MANIFEST).is_file():
            return cls.load(folder / MANIFEST)
        return cls(files=_listed_in_table(folder / SELECTS))

    def unchanged(self, folder: Path) -> dict[str, Exported]:
        """The listed files that are still as we wrote them. One that was edited is the user's."""
        return {
            name: exported
            for name, exported in self.files.items()
            if (folder / name).is_file()
            and (folder / name).resolve().is_relative_to(folder.resolve())
            and exported.sha256 in ("", files.sha256(folder / name))
        }


def written_by_us(folder: Path) -> set[Path]:
    """The files of a result or an export in this folder, which must not be taken for footage."""
    written = {folder / name for name in Manifest.of(folder).files}
    if all((folder / name).is_file() for name in TABLES):
        written |= {folder / name for name in RESULT_FILES}
    return written


def still_name(rank: int, source: str, suffix: str = ".jpg") -> str:
    return f"{STILLS}/{rank:03d}--{PureWindowsPath(source).stem[:60]}{suffix}"


def _listed_in_table(table: Path) -> dict[str, Exported]:
    """An export of format 1 has no manifest, but its table says what its stills are called."""
    if not table.is_file():
        return {}
    with table.open(encoding="utf-8", errors="replace", newline="") as file:
        if file.readline().strip() != "rank,source,start,time,end,group,n_faces":
            return {}
        sources = [files.from_cell(row[1]) for row in csv.reader(file) if len(row) > 1]
    listed = {
        still_name(rank, source): Exported(sources=(source,))
        for rank, source in enumerate(sources, 1)
    }
    return listed | dict.fromkeys((SELECTS, REEL), Exported(sources=tuple(sources)))
