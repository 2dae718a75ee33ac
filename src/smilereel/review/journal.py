"""Everything that reviewers enter: a small file each, never changed.

Two people, or two clones, can therefore never overwrite each other. Entries name footage by its
content, time and box, so they outlive renaming and rescoring.
"""

import os
import threading
import uuid
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Final, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from smilereel.storage.records import Document
from smilereel.workspace.layout import Workspace

APPROVED: Final = "approved"
REJECTED: Final = "rejected"
type Box = tuple[float, float, float, float]
EntryId = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
Decision = Literal["approved", "rejected", ""]  # the last takes a verdict back
AS_TEXT = Field(alias="text")  # format 1 keeps each kind's one string under this name
_adding = threading.Lock()


class Entry(Document):
    """What every kind of entry says: who entered it, when, and about which footage."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    id: EntryId = Field(default_factory=lambda: uuid.uuid4().hex)
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    who: str
    content: str  # the SHA-256 of the video or photo, or of an album's listing
    name: str = ""  # its file name at the time

    def path(self, workspace: Workspace) -> Path:
        return workspace.reviews / f"{self.at:%Y%m%d-%H%M%S-%f}-{self.id[:8]}.json"

    def add(self, workspace: Workspace) -> Self:
        """Save it, unless an entry with its id is there: an action sent twice acts once."""
        with _adding:
            alike = workspace.reviews.glob(f"[0-9]*-{self.id[:8]}.json")
            if all(_read(str(path.parent), path.name).id != self.id for path in alike):
                self.save(self.path(workspace))
        return self


class Answer(Entry):
    """An entry about one face."""

    time: float
    box: Box
    split: str = ""


class Label(Answer):
    kind: Literal["label"] = "label"
    grade: float | None  # None if the smile cannot be judged
    crop: str  # its picture, in reviews/faces
    crop_box: Box


class Skip(Answer):
    kind: Literal["skip"] = "skip"


class Remark(Entry):
    """An entry about a whole video or album."""

    photos: tuple[str, ...] = ()  # of an album: how its photos' hashes began at the time


class Pick(BaseModel, frozen=True):
    """One frame of a video, by its time, or one photo of an album, by its SHA-256."""

    time: float
    photo: str = ""


class SummaryVerdict(Remark):
    kind: Literal["verdict"] = "verdict"
    decision: Annotated[Decision, AS_TEXT]
    frames: tuple[Pick, ...] = ()  # the summary that was on screen, if that was recorded


class Thumbnail(Remark):
    kind: Literal["thumbnail"] = "thumbnail"
    time: float
    photo: str = ""  # in an album, the SHA-256 of the one chosen


class Comment(Remark):
    kind: Literal["comment"] = "comment"
    text: str
    about: Pick | None = None
    edits: str = ""  # the id of the comment whose text this replaces


class Rating(Remark):
    """A study participant's mark for one method's summary."""

    kind: Literal["rating"] = "rating"
    method: Annotated[str, AS_TEXT]
    grade: float


class Removal(Remark):
    """Puts a video or album in the bin, until it is undone."""

    kind: Literal["removal"] = "removal"


class StudyExit(Entry):
    """A person has seen the study's findings, and so rates no more."""

    kind: Literal["exit"] = "exit"
    content: str = ""


class HighlightVerdict(Entry):
    kind: Literal["highlight"] = "highlight"
    decision: Annotated[Decision, AS_TEXT]
    time: float


class Undo(Entry):
    kind: Literal["undo"] = "undo"
    undoes: Annotated[str, AS_TEXT]  # an entry's id


AnyRemark = SummaryVerdict | Thumbnail | Comment | Rating | Removal
AnyEntry = AnyRemark | Label | Skip | HighlightVerdict | StudyExit | Undo
_ANY_ENTRY: TypeAdapter[Entry] = TypeAdapter(Annotated[AnyEntry, Field(discriminator="kind")])


def entries[E: Entry](workspace: Workspace, *kinds: type[E], content: str | None = None) -> list[E]:
    """List the entries of these kinds that have not been undone, oldest first."""
    every = all_entries(workspace)
    undone = {entry.undoes for entry in every if isinstance(entry, Undo)}
    return [
        entry
        for entry in every
        if isinstance(entry, kinds) and entry.id not in undone and content in (None, entry.content)
    ]


def all_entries(workspace: Workspace) -> list[Entry]:
    folder = os.fspath(workspace.reviews)
    names = os.listdir(folder) if workspace.reviews.is_dir() else []  # noqa: PTH208 (speed)
    return [_read(folder, name) for name in sorted(names) if _is_entry(name)]


def undo(workspace: Workspace, entry: Entry, who: str | None = None) -> None:
    Undo(who=who or entry.who, content=entry.content, undoes=entry.id).add(workspace)


def _is_entry(name: str) -> bool:
    return name[0].isdigit() and name.endswith(".json")


@lru_cache(maxsize=200_000)
def _read(folder: str, name: str) -> Entry:
    return Entry.load_with(_ANY_ENTRY.validate_python, Path(folder, name))
