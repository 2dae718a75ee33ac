"""What to score: the videos and albums in a list of files and folders."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from smilereel.media import kinds
from smilereel.storage import files

REPORT = "result.json"


@dataclass(frozen=True)
class Source:
    """A video, one photo, or the photos of a folder."""

    path: Path
    name: Path  # where its result goes, below the results folder
    photos: tuple[Path, ...] = ()

    @classmethod
    def of_file(cls, path: Path, below: Path = Path()) -> "Source":
        return cls(path, below / path.stem, (path,) if kinds.is_photo(path) else ())

    @property
    def files(self) -> tuple[Path, ...]:
        return self.photos or (self.path,)

    def stamp(self) -> str:
        """Changes whenever the content might have, and costs no reading."""
        stats = ((path.name, path.stat()) for path in self.files)
        return _digest((name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats)

    def digest(self) -> str:
        """Of the content; an album's also depends on its photos' names."""
        if not self.photos:
            return files.sha256(self.path)
        readable = (photo for photo in self.photos if os.access(photo, os.R_OK))
        return _digest((photo.name, files.sha256(photo)) for photo in readable)


@dataclass
class Survey:
    sources: list[Source] = field(default_factory=list)
    unreadable: list[Path] = field(default_factory=list)  # camera raw files
    problems: list[str] = field(default_factory=list)


def survey(inputs: Iterable[Path], out: Path | None = None) -> Survey:
    """Results are never taken for photos, even when `out` is inside an input."""
    found = Survey()
    for path in inputs:
        if path.is_dir():
            skipped = frozenset({out.resolve()} - {path.resolve()} if out else ())
            sources = list(_walk(path, Path(path.resolve().name), found, skipped))
            if not sources:
                found.problems.append(f"{path}: no videos or photos in this folder")
        elif kinds.is_camera_raw(path):
            found.problems.append(f"{path}: camera raw files cannot be read; export it first")
            sources = []
        else:
            sources = [Source.of_file(path)]
        found.sources += sources
    found.sources = list({source.path.resolve(): source for source in found.sources}.values())
    return found


def _walk(folder: Path, name: Path, found: Survey, skipped: frozenset[Path]) -> Iterator[Source]:
    if folder.resolve() in skipped:  # the results, or a link back up the tree
        return
    try:
        entries = sorted(
            (e for e in folder.iterdir() if not e.name.startswith(".")),
            key=lambda e: natural_order(e.name),
        )
    except OSError as error:
        found.problems.append(f"{folder}: {error.strerror}")
        return
    if (folder / REPORT).exists() and (folder / "frames.csv").exists():  # our own pictures
        return
    plain = [entry for entry in entries if entry.is_file()]
    found.unreadable += filter(kinds.is_camera_raw, plain)
    if photos := tuple(filter(kinds.is_photo, plain)):
        yield Source(folder, name, photos)
    yield from (Source.of_file(entry, name) for entry in plain if kinds.is_video(entry))
    for entry in entries:
        if entry.is_dir():
            yield from _walk(entry, name / entry.name, found, skipped | {folder.resolve()})


def natural_order(name: str) -> tuple[str, str]:
    """IMG_9 comes before IMG_10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name


def _digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(ascii(list(parts)).encode()).hexdigest()
