"""Find the videos and albums in a list of files and folders."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from smilereel.media import kinds
from smilereel.storage.outputs import written_by_us


@dataclass(frozen=True)
class Source:
    """Where some footage is: a video, one photo, or the photos of a folder."""

    path: Path
    name: Path  # where its result goes, below the results folder
    photos: tuple[Path, ...] = ()

    @classmethod
    def of_file(cls, path: Path, below: Path = Path()) -> "Source":
        return cls(path, below / path.stem, (path,) if kinds.is_photo(path) else ())

    @property
    def files(self) -> tuple[Path, ...]:
        return self.photos or (self.path,)


@dataclass
class Survey:
    sources: list[Source] = field(default_factory=list)
    unreadable: list[Path] = field(default_factory=list)  # camera raw files
    empty: list[Path] = field(default_factory=list)  # inputs that hold no footage
    problems: list[str] = field(default_factory=list)

    @property
    def errors(self) -> list[str]:
        """What went wrong, for someone who named each input and so expects footage in it."""
        empty = [f"{folder}: no videos or photos in this folder" for folder in self.empty]
        return self.problems + empty


def survey(inputs: Iterable[Path]) -> Survey:
    """List the footage in files and folders, without the pictures and reels that we wrote."""
    found = Survey()
    for path in inputs:
        if path.is_dir():
            sources = list(_walk(path, Path(real(path).name), found, frozenset(), frozenset()))
            found.sources += sources
            if not sources:
                found.empty.append(path)
        elif _is_broken_link(path):
            found.problems.append(_broken_link(path))
        elif kinds.is_camera_raw(path):
            found.problems.append(f"{path}: camera raw files cannot be read; export it first")
        else:
            found.sources.append(Source.of_file(path))
    found.sources = list({real(source.path): source for source in found.sources}.values())
    return found


def _walk(
    folder: Path, name: Path, found: Survey, above: frozenset[Path], ours: frozenset[Path]
) -> Iterator[Source]:
    if real(folder) in above:  # a link back up the tree
        return
    try:
        visible = [entry for entry in folder.iterdir() if not entry.name.startswith(".")]
    except OSError as error:
        found.problems.append(f"{folder}: {error.strerror}")
        return
    ours |= written_by_us(folder)
    plain, folders = [], []
    for entry in sorted(set(visible) - ours, key=lambda entry: natural_order(entry.name)):
        if entry.is_file():
            plain.append(entry)
        elif entry.is_dir():
            folders.append(entry)
        elif _is_broken_link(entry):
            found.problems.append(_broken_link(entry))
    found.unreadable += filter(kinds.is_camera_raw, plain)
    if photos := tuple(filter(kinds.is_photo, plain)):
        yield Source(folder, name, photos)
    yield from (Source.of_file(entry, name) for entry in plain if kinds.is_video(entry))
    for child in folders:
        yield from _walk(child, name / child.name, found, above | {real(folder)}, ours)


def photos_in(folder: Path) -> tuple[Path, ...]:
    """The photos of a folder's own album, without looking below it."""
    first = next(_walk(folder, Path(), Survey(), frozenset(), frozenset()), None)
    return first.photos if first and first.path == folder else ()


def real(path: Path) -> Path:
    """Follow links as `Path.resolve` does, but without raising on a link to itself."""
    return Path(os.path.realpath(path))


def _is_broken_link(path: Path) -> bool:
    return path.is_symlink() and not path.exists()


def _broken_link(path: Path) -> str:
    return f"{path}: a link to {path.readlink()}, which leads to no file"


def natural_order(name: str) -> tuple[str, str]:
    """A sort key by which IMG_9 comes before IMG_10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name
