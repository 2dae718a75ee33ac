"""Find the videos and albums in a list of files and folders."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from smilereel.media import clutter, kinds
from smilereel.storage.outputs import written_by_us
from smilereel.wording import plural


@dataclass(frozen=True)
class Source:
    """Where some footage is: a video, one photo, or the photos of a folder."""

    path: Path
    name: Path  # where its result goes, below the results folder
    photos: tuple[Path, ...] = ()

    @classmethod
    def of_file(cls, path: Path, below: Path = Path()) -> Source:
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
    passed_over: dict[Path, str] = field(default_factory=dict)  # with what each file or folder is

    @property
    def notes(self) -> list[str]:
        """What was passed over and why, in a line for each reason."""
        by_reason = defaultdict(list)
        for path, reason in self.passed_over.items():
            by_reason[reason].append(path)
        lines = []
        for reason, (first, *others) in by_reason.items():
            more = f" and {plural(len(others), 'other')}" if others else ""
            remedy = "" if reason == clutter.RAW_TWINS else " (name one to score it)"
            lines.append(f"passed over {first}{more}: {reason}{remedy}")
        return lines

    @property
    def errors(self) -> list[str]:
        """What went wrong, for someone who named each input and so expects footage in it."""
        empty = [f"{folder}: no videos or photos in this folder" for folder in self.empty]
        return self.problems + empty


def survey(inputs: Iterable[Path]) -> Survey:
    """List the footage in files and folders. Clutter is passed over, unless it is an input."""
    inputs = list(inputs)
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
    _pass_over_raw_twins(found)
    for path in inputs:
        found.passed_over.pop(path, None)
    return found


def _pass_over_raw_twins(found: Survey) -> None:
    """A raw file's photo may be in its own folder, or in one above, below or beside it."""
    places: dict[str, set[Path]] = defaultdict(set)
    for source in found.sources:
        for photo in source.photos:
            places[photo.stem.lower()].update(photo.parents[:2])
    twins = {raw for raw in found.unreadable if places[raw.stem.lower()] & {*raw.parents[:2]}}
    found.passed_over |= dict.fromkeys(sorted(twins), clutter.RAW_TWINS)
    found.unreadable = [raw for raw in found.unreadable if raw not in twins]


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
    copies = clutter.copies_among(plain)
    found.passed_over |= copies
    plain = [entry for entry in plain if entry not in copies]
    found.unreadable += filter(kinds.is_camera_raw, plain)
    if photos := tuple(filter(kinds.is_photo, plain)):
        yield Source(folder, name, photos)
    yield from (Source.of_file(entry, name) for entry in plain if kinds.is_video(entry))
    for child in folders:
        if reason := clutter.why_not_folder(child):
            found.passed_over[child] = reason
        else:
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
