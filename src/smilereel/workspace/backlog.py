"""Footage that waits to be scored: a small file for each, so the queue outlives a restart."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from pydantic import Field

from smilereel.errors import DamagedError
from smilereel.media.identity import content_of
from smilereel.media.kinds import is_photo
from smilereel.media.sources import Source
from smilereel.storage import files
from smilereel.storage.records import Document
from smilereel.workspace.footage import progress_file
from smilereel.workspace.layout import Workspace


class Ticket(Document):
    """A request to score one video, or the album that holds one photo."""

    content: str  # the file's SHA-256 or its result's digest; empty if it has never been read
    place: str  # relative to the workspace, if it is inside
    uploaded: bool = False
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    tries: int = 0
    problem: str = ""

    def source_path(self, workspace: Workspace) -> Path:
        path = workspace.root / self.place
        return path.parent if self.uploaded and is_photo(path) else path

    def progress(self, workspace: Workspace) -> float | None:
        """Give the share that is done, if it is being scored now."""
        with suppress(FileNotFoundError):
            source = Source.of_file(self.source_path(workspace))
            return float(progress_file(workspace, source).read_text())
        return None

    def path(self, workspace: Workspace) -> Path:
        name = f"{self.content[:32]}-{files.short_hash(self.place)[:8]}.json"
        return backlog_folder(workspace) / name

    def change(self, workspace: Workspace, **changes: object) -> None:
        """Save changes, unless it has been dismissed or erased in the meantime."""
        if self.path(workspace).exists():
            self.model_copy(update=changes).save(self.path(workspace))

    def close(self, workspace: Workspace) -> None:
        self.path(workspace).unlink(missing_ok=True)


def backlog_folder(workspace: Workspace) -> Path:
    return workspace.state / "backlog"


def enqueue(workspace: Workspace, path: Path, content: str, uploaded: bool = False) -> None:
    place = path.relative_to(workspace.root) if path.is_relative_to(workspace.root) else path
    ticket = Ticket(content=content, place=str(place), uploaded=uploaded)
    ticket.save(ticket.path(workspace))


def tickets(workspace: Workspace) -> dict[Path, list[Ticket]]:
    """List the tickets by the video or album that they ask for, oldest first."""
    found = []
    for path in backlog_folder(workspace).glob("[!.]*.json"):
        with suppress(FileNotFoundError, DamagedError):
            found.append(Ticket.load(path))
    by_source: dict[Path, list[Ticket]] = {}
    for ticket in sorted(found, key=lambda ticket: ticket.at):
        by_source.setdefault(ticket.source_path(workspace), []).append(ticket)
    return by_source


def waiting(workspace: Workspace) -> dict[Path, list[Ticket]]:
    """Leave out the footage that has failed, which waits for a person instead."""
    every = tickets(workspace).items()
    return {path: own for path, own in every if not all(ticket.problem for ticket in own)}


def discard(workspace: Workspace, ticket: Ticket) -> None:
    """Drop a ticket and the copy that its upload made, which would fail every later run too."""
    path = workspace.root / ticket.place
    is_our_copy = ticket.uploaded and path.is_file() and content_of(path) == ticket.content
    if is_our_copy and ticket.path(workspace).exists():
        path.unlink()
    ticket.close(workspace)
