"""A folder of results, in which each is filed by its footage's content and named for its path."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from filelock import FileLock

from smilereel.errors import DamagedError, SmilereelError
from smilereel.media.identity import Footage, mostly_within, stamp
from smilereel.media.sources import Source, real
from smilereel.results.pictures import write_pictures
from smilereel.results.result import Report, Result
from smilereel.results.table import write_csv
from smilereel.storage import files
from smilereel.storage.outputs import EVENTS, PICTURES, REPORT, RESULT_FILES, TABLES

LOCK = ".lock"  # it also marks the top of a results folder


class Store:
    """New footage never replaces a result, and footage that moves takes its result along."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.turn = threading.RLock()  # held while results are looked up in order to be moved
        self._results = {result.folder: result for result in saved_results(root)}

    def unchanged(self, source: Source, expression: str) -> Result | None:
        """The whole result of a source that has not been touched since, found with no reading."""
        now = stamp(source.files)
        for result in self._at(real(source.path)):
            report = result.report
            if (report.source_stamp, report.expression) == (now, expression) and is_whole(result):
                return result
        return None

    def may_have(self, video: Path) -> bool:
        """Whether any result could be of this video. If none is, it need not be hashed first."""
        sizes = (None, video.stat().st_size)
        reports = (result.report for result in self._all())
        return any(report.kind == "video" and report.source_bytes in sizes for report in reports)

    def identify(self, source: Source) -> Footage:
        """Hash those of a source's files that have changed since they were scored."""
        items = (item for result in self._at(real(source.path)) for item in result.items.values())
        return Footage.identify(source, {item.stamp: item.sha256 for item in items})

    def earlier(self, footage: Footage, expression: str) -> Result | None:
        """The result to build on: this footage's own, or else one that it had somewhere else."""
        own = self._own(footage, expression)
        others = self._within(footage.contents, footage.kind, expression)
        return own or max(others, key=lambda result: len(result.contents), default=None)

    def twins(self, result: Result) -> list[Result]:
        """Other results of the same footage, from places where it no longer is."""
        return self._stranded(result.contents, result.report, result.source)

    def save(self, result: Result, footage: Footage) -> Result:
        """File a result, fresh or saved elsewhere, as this footage's. Its twins then go."""
        own = self._own(footage, result.report.expression)
        with files.staging(self.root) as aside:
            if result.folder is None:
                write_files(result, aside)
            else:
                _copy_files(result.folder, aside)
            with self.turn, FileLock(self.root / LOCK):
                twins = self._stranded(footage.contents, result.report, footage.path)
                replaced = [own, *twins] if own else twins
                folder = own.folder if own else self._free_folder(footage, result, replaced)
                assert folder
                saved = _placed(_filed(result, footage, replaced), folder)
                install(saved, aside)
                for twin in twins:
                    if self._results.pop(twin.folder).folder != folder:
                        remove(twin)
                self._results[folder] = Result(saved.report, folder)
        return saved

    def _all(self) -> list[Result]:
        return list(self._results.values())  # another thread may be saving

    def _at(self, path: Path) -> list[Result]:
        return [result for result in self._all() if result.source == path]

    def _own(self, footage: Footage, expression: str) -> Result | None:
        """An album stays itself as photos come and go. Another card at its place is not it."""
        same = [r for r in self._at(footage.path) if _continues(r, footage, expression)]
        return max(same, key=lambda result: len(result.contents & footage.contents), default=None)

    def _within(self, contents: frozenset[str], kind: str, expression: str) -> Iterator[Result]:
        """The results whose footage is all among `contents`."""
        for result in self._all():
            alike = (result.report.kind, result.report.expression) == (kind, expression)
            if alike and result.contents and result.contents <= contents:
                yield result

    def _stranded(self, contents: frozenset[str], like: Report, place: Path) -> list[Result]:
        others = self._within(contents, like.kind, like.expression)
        return [other for other in others if other.source != place and not other.is_in_place()]

    def _free_folder(self, footage: Footage, result: Result, replaced: list[Result]) -> Path:
        first, expression = self.root / footage.source.name, result.report.expression
        if (holder := _read(first)) and holder.report.expression != expression:
            first = first.with_name(f"{first.name}-{expression}")
        vacated = {old.folder for old in replaced}
        for number in count(1):
            folder = first.with_name(f"{first.name}-{number}") if number > 1 else first
            holder = _read(folder)
            if holder is None:
                if _is_free(folder):
                    break
            elif folder in vacated:
                break
            elif holder.source == footage.path and _continues(holder, footage, expression):
                break  # another process has just scored the same footage
        return folder


def is_whole(result: Result) -> bool:
    assert result.folder
    needed = (*TABLES, *PICTURES) if result.apex else (*TABLES, PICTURES[0])
    return all((result.folder / name).exists() for name in needed)


def write_files(result: Result, folder: Path) -> None:
    write_tables(result, folder)
    write_pictures(result, folder)


def write_tables(result: Result, folder: Path) -> None:
    for name, table in result.tables.items():
        write_csv(table, folder / f"{name}.csv")
    write_csv(result.event_table(), folder / EVENTS)


def install(result: Result, aside: Path) -> None:
    """Move a result's files into its folder. result.json goes first and comes back last."""
    assert result.folder
    result.report.save(aside / REPORT)
    result.folder.mkdir(parents=True, exist_ok=True)
    (result.folder / REPORT).unlink(missing_ok=True)
    for name in RESULT_FILES:
        if (aside / name).exists():
            (aside / name).replace(result.folder / name)
        else:
            (result.folder / name).unlink(missing_ok=True)


def remove(result: Result) -> None:
    """Delete a result's own files. Its folder stays if it holds anything else."""
    assert result.folder
    for name in reversed(RESULT_FILES):
        (result.folder / name).unlink(missing_ok=True)
    with suppress(OSError):
        result.folder.rmdir()


def _continues(result: Result, footage: Footage, expression: str) -> bool:
    smaller, larger = sorted((result.contents, footage.contents), key=len)
    return result.report.expression == expression and mostly_within(smaller, larger)


def _filed(result: Result, footage: Footage, replaced: list[Result]) -> Result:
    """The result under this footage's identity, with the digests that its album had before."""
    digests = [digest for old in (*replaced, result) for digest in old.digests]
    earlier = [digest for digest in dict.fromkeys(digests) if digest not in ("", footage.digest)]
    identity = {
        "source": str(footage.path),
        "source_from_here": None,
        "source_digest": footage.digest,
        "source_stamp": footage.stamp,
        "source_bytes": None if footage.source.photos else footage.path.stat().st_size,
        "earlier_digests": tuple(earlier),
    }
    return Result(result.report.model_copy(update=identity), result.folder, result.tables)


def _placed(result: Result, folder: Path) -> Result:
    relative = None
    with suppress(ValueError):  # on Windows there is no path from one drive to another
        relative = Path(os.path.relpath(result.report.source, folder.resolve())).as_posix()
    report = result.report.model_copy(update={"source_from_here": relative})
    return Result(report, folder, result.tables)


def _copy_files(folder: Path, aside: Path) -> None:
    for name in set(RESULT_FILES) - {REPORT}:
        if (folder / name).exists():
            shutil.copy2(folder / name, aside / name)


def _is_free(folder: Path) -> bool:
    """Whether a folder holds only results, as the footage's own folder does not."""
    if not folder.is_dir():
        return not os.path.lexists(folder)
    for _, _, names in os.walk(folder):
        visible = {name for name in names if not name.startswith(".")}
        if visible and not (visible & {*TABLES} and visible <= {*RESULT_FILES}):
            return False
    return True


def _read(folder: Path) -> Result | None:
    with suppress(DamagedError):
        return Result.load(folder) if (folder / REPORT).is_file() else None
    return None


def saved_results(root: Path) -> Iterator[Result]:
    """The results that can be read, without those of another results folder inside this one."""
    for folder, children, names in os.walk(root):
        children[:] = sorted(child for child in children if not child.startswith("."))
        if LOCK in names and Path(folder) != root:
            children.clear()
        elif REPORT in names:
            with suppress(SmilereelError, OSError):
                yield Result.load(folder)
