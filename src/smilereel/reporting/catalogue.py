"""The workspace's results as the gallery lists them: found, searched, ordered and checked."""

import os
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any, Literal, Self

from filelock import FileLock

from smilereel.errors import DamagedError, SmilereelError
from smilereel.expressions import SMILE
from smilereel.media.sources import natural_order, real
from smilereel.reporting.places import shown_path
from smilereel.results.result import Result, result_folders
from smilereel.results.store import LOCK
from smilereel.review import journal
from smilereel.review.opinions import Opinions, remark
from smilereel.scoring.choice import choose_model
from smilereel.storage.outputs import REPORT
from smilereel.workspace import backlog
from smilereel.workspace.footage import find_footage
from smilereel.workspace.layout import Workspace

Condition = Literal["current", "out of date", "changed", "missing"]
# Unicode does not count these letters as accented, but people who search do.
PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})  # noqa: RUF001


@dataclass(frozen=True)
class Listing:
    name: str  # of its folder, below results/
    result: Result
    scored: datetime

    def condition(self, model_digest: str) -> Condition:
        """Say whether its footage is still there, and whether the model in use graded it."""
        result = self.result
        with suppress(DamagedError):
            if not result.is_in_place():
                return "changed" if result.source.is_file() else "missing"
        is_older = result.report.expression == SMILE and result.report.model_digest != model_digest
        return "out of date" if is_older else "current"


ORDERS: dict[str, Callable[[Listing], Any]] = {
    "Happiest first": lambda each: -(each.result.apex.group if each.result.apex else -1),
    "Newest first": lambda each: -each.scored.timestamp(),
    "Most faces first": lambda each: -(each.result.apex.n_faces if each.result.apex else 0),
    "By name": lambda each: natural_order(each.name),
}


@dataclass(frozen=True)
class Catalogue:
    workspace: Workspace
    opinions: Opinions
    listings: list[Listing]
    binned: list[Listing]
    problems: list[str]

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        """Each result is read once for all viewers, until its file changes."""
        found = cls(workspace, Opinions.of(workspace), [], [], [])
        root = workspace.results
        for folder in result_folders(root):
            try:
                listing = _listing(os.fspath(root), os.fspath(folder))
            except FileNotFoundError:  # it is being replaced this instant
                continue
            except SmilereelError as error:
                found.problems.append(str(error))
                continue
            is_removed = found.opinions.is_removed(listing.result)
            (found.binned if is_removed else found.listings).append(listing)
        return found

    @property
    def results(self) -> list[Result]:
        return [listing.result for listing in self.listings]

    def search(self, words: str) -> list[Listing]:
        """Find the results that have every word in their path or in their photos' names."""
        wanted = searchable(words.replace("\\", "/")).split()
        if not wanted:
            return self.listings

        def fits(listing: Listing) -> bool:
            text = _search_text(listing, shown_path(self.workspace, listing.result.source))
            return all(word in text for word in wanted)

        return list(filter(fits, self.listings))


def find_listing(workspace: Workspace, name: str) -> Listing | None:
    """Look up a result by a name that came from a browser."""
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts or not (workspace.results / path).is_dir():
        return None
    folder = workspace.results / path
    if not folder.absolute().is_relative_to(workspace.results):  # a drive's letter, on Windows
        return None
    with suppress(FileNotFoundError):
        return _listing(os.fspath(workspace.results), os.fspath(folder))
    with FileLock(workspace.results / LOCK), suppress(FileNotFoundError):  # it was being replaced
        return _listing(os.fspath(workspace.results), os.fspath(folder))
    return None


def by_model(listings: list[Listing], first: str) -> list[list[Listing]]:
    """Group results whose scores can be compared, starting with the model of this digest."""
    groups: dict[tuple[str, str], list[Listing]] = {(first, SMILE): []}
    for listing in listings:
        report = listing.result.report
        groups.setdefault((report.model_digest, report.expression), []).append(listing)
    return [group for group in groups.values() if group]


def champion_digest(workspace: Workspace) -> str:
    return choose_model(None, workspace=workspace).digest


def remove(workspace: Workspace, result: Result, who: str) -> None:
    """Put a result in the bin. No file is moved or deleted."""
    if not Opinions.of(workspace).is_removed(result):
        remark(result, journal.Removal, who).add(workspace)


def restore(workspace: Workspace, result: Result, who: str) -> None:
    for removal in Opinions.of(workspace).on(result, journal.Removal):
        journal.undo(workspace, removal, who)


def restore_upload(workspace: Workspace, content: str, who: str) -> bool:
    """Take footage out of the bin when it is uploaded again, and say whether it was there."""
    if not journal.entries(workspace, journal.Removal):
        return False
    binned = [each for each in Catalogue.of(workspace).binned if content in each.result.contents]
    for listing in binned:
        restore(workspace, listing.result, who)
    return bool(binned)


def unscored_footage(catalogue: Catalogue) -> dict[str, Path]:
    """List the videos and albums in the footage folders that have no result and no ticket."""
    workspace = catalogue.workspace
    known = {listing.result.source for listing in (*catalogue.listings, *catalogue.binned)}
    known |= {real(path) for path in backlog.tickets(workspace)}
    paths = [source.path for source in find_footage(workspace)[0]]
    return {shown_path(workspace, path): path for path in paths if real(path) not in known}


def searchable(text: str) -> str:
    """Fold text so that case and accents make no difference."""
    parts = unicodedata.normalize("NFKD", text.casefold())
    return "".join(c for c in parts if not unicodedata.combining(c)).translate(PLAIN_LETTERS)


@lru_cache(maxsize=20_000)
def _search_text(listing: Listing, path: str) -> str:
    names = [listing.name, path]
    if listing.result.contents and listing.result.report.kind == "album":
        names += [f"{path}/{item.path.name}" for item in listing.result.items.values()]
    return searchable("\n".join(names))


def _listing(root: str, folder: str) -> Listing:
    return _load(root, folder, Path(folder, REPORT).stat().st_mtime_ns)


@lru_cache(maxsize=20_000)
def _load(root: str, folder: str, changed: int) -> Listing:
    name = Path(folder).relative_to(root).as_posix()
    return Listing(name, Result.load(folder), datetime.fromtimestamp(changed / 1e9, UTC))
