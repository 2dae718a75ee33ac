"""Everything that reviewers enter: a small file each, never changed.

Two people, or two clones, can therefore never overwrite each other. Entries name footage by its
content, time and box, so they outlive renaming and rescoring.
"""

import uuid
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Literal

from pydantic import Field

from smilereel.storage.records import Document
from smilereel.workspace.layout import Workspace

Kind = Literal["label", "skip", "verdict", "thumbnail", "comment", "highlight", "rating", "undo"]
APPROVED, REJECTED = "approved", "rejected"


class Entry(Document):
    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    kind: Kind
    who: str
    content: str = ""  # the SHA-256 of the video or photo, or of an album's listing
    photos: tuple[str, ...] = ()  # of an album: how its photos' hashes began at the time
    photo: str = ""  # the SHA-256 of the one chosen as its thumbnail
    name: str = ""  # its file name at the time
    time: float | None = None
    box: tuple[float, float, float, float] | None = None
    grade: float | None = None
    text: str = ""  # a comment, a verdict, the method rated, or the id of the entry undone
    crop: str = ""  # a label's picture, in reviews/faces
    crop_box: tuple[float, float, float, float] | None = None
    split: str = ""

    def path(self, workspace: Workspace) -> Path:
        return workspace.reviews / f"{self.at:%Y%m%d-%H%M%S-%f}-{self.id[:8]}.json"

    def add(self, workspace: Workspace) -> "Entry":
        self.save(self.path(workspace))
        return self


def entries(workspace: Workspace, *kinds: Kind, content: str | None = None) -> list[Entry]:
    """Those not undone, oldest first."""
    every = all_entries(workspace)
    undone = {entry.text for entry in every if entry.kind == "undo"}
    return [
        entry
        for entry in every
        if entry.kind in kinds and entry.id not in undone and content in (None, entry.content)
    ]


def all_entries(workspace: Workspace) -> list[Entry]:
    names = (path.name for path in workspace.reviews.glob("[0-9]*.json"))
    return [_read(workspace.reviews, name) for name in sorted(names)]


def undo(workspace: Workspace, entry: Entry) -> None:
    Entry(kind="undo", who=entry.who, content=entry.content, text=entry.id).add(workspace)


@lru_cache(maxsize=200_000)
def _read(folder: Path, name: str) -> Entry:
    return Entry.load(folder / name)
