"""Labelling as a team: which faces each person is shown, and saving their answers."""

import threading
import time
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Literal

import pandas as pd

from smilereel.errors import SmilereelError
from smilereel.expressions import SMILE
from smilereel.labels import raters
from smilereel.results.pictures import pictures_at
from smilereel.results.result import Result
from smilereel.results.store import saved_results
from smilereel.review import journal, queue
from smilereel.review.candidates import queue_folder
from smilereel.review.faces import CROPS, Sighting, add_label, cut_out
from smilereel.review.journal import Answer, Box, Label, Removal, Skip
from smilereel.review.opinions import PREFIX
from smilereel.storage import files
from smilereel.storage.forgotten import Forgotten
from smilereel.workspace.layout import Workspace

HELD_SECONDS = 600  # for which a face shown to one person is kept from the others
SECOND_RATER_SHARE = 0.2
DISPUTE = 2  # stages between two raters' grades
Choice = Literal[0, 1, 2, 3, 4, 5, "cannot be judged", "skip"]


class Task(Sighting):
    """A face to be labelled. Nothing in it says what the model or another rater thought."""

    split: str = ""

    @property
    def key(self) -> str:
        return files.short_hash(f"{self.content} {self.time} {self.box}")


@dataclass(frozen=True)
class Offer:
    task: Task
    picture: Path
    box: Box  # within the picture


_holders: dict[str, tuple[str, float]] = {}  # who has each task, and since when
_holding = threading.Lock()


def offers(workspace: Workspace, who: str, doubted: Container[str] = ()) -> list[Offer]:
    """List the faces that wait for a person: new ones, in turn with those to be seen again.

    `doubted` holds the ids of the labels that look like mistakes to the model.
    """
    folder = queue_folder(workspace)
    new = [Offer(_task(f, f.split), folder / f.crop, f.crop_box) for f in queue.waiting(workspace)]
    turns = zip_longest(new, _again(workspace, who, doubted))
    removals = journal.entries(workspace, Removal)
    binned = {p for entry in removals for p in (entry.content[:PREFIX], *entry.photos)}
    waiting = (offer for turn in turns for offer in turn if offer)
    distinct = {o.task.key: o for o in waiting if o.task.content[:PREFIX] not in binned}
    return list(distinct.values())


def hand_out(waiting: Iterable[Offer], who: str, count: int) -> list[Offer]:
    """Choose a person's next faces. They get those that others hold only when none else is left."""
    now = time.monotonic()

    def is_free(offer: Offer) -> bool:
        holder, since = _holders.get(offer.task.key, (who, now))
        return holder == who or now - since > HELD_SECONDS

    waiting = list(waiting)
    with _holding:
        free = list(filter(is_free, waiting))[:count]
        _holders.update({offer.task.key: (who, now) for offer in free})
    return free or waiting[::-1][:count]


def save_answer(workspace: Workspace, task: Task, choice: Choice, who: str, entry_id: str) -> None:
    if task.content in Forgotten.read(workspace.forgotten):
        raise SmilereelError("That footage has been erased, so the answer was not saved.")
    if choice == "skip":
        task.answer(Skip, who=who, split=task.split, id=entry_id).add(workspace)
    else:
        grade = None if choice == "cannot be judged" else choice
        add_label(workspace, task, _picture(workspace, task), grade, who, task.split, entry_id)


def take_back(workspace: Workspace, entry_id: str, who: str) -> None:
    for answer in journal.entries(workspace, Answer):
        if (answer.id, answer.who) == (entry_id, who):
            journal.undo(workspace, answer)


def cut_from_footage(result: Result, face: Sighting) -> tuple[bytes, Box]:
    frames = [frame for frame, item in result.items.items() if item.sha256 == face.content]
    moment = result.moment_at(face.time if result.report.kind == "video" else frames[0])
    result.check_source(moment)
    [(_, picture)] = pictures_at(result, [moment])
    return cut_out(picture.colour(), face.box)


def agreement(workspace: Workspace) -> list[raters.Agreement]:
    """Compare each pair of raters on the faces that both have graded in the dashboard."""
    graded = [label for label in journal.entries(workspace, Label) if label.grade is not None]
    rows = [(label.crop, SMILE, label.who, label.grade) for label in graded]
    return raters.agreement(pd.DataFrame(rows, columns=["face", "target", "rater", "value"]))


def _again(workspace: Workspace, who: str, doubted: Container[str]) -> Iterator[Offer]:
    """Find the labelled faces on which this person's opinion is wanted."""
    by_face = defaultdict(list)
    for label in journal.entries(workspace, Label):
        by_face[label.crop].append(label)
    skips = [skip for skip in journal.entries(workspace, Skip) if skip.who == who]
    for crop, labels in by_face.items():
        first = labels[0]
        if len(labels) == 1:
            is_drawn = int(files.short_hash(crop), 16) % 1000 < 1000 * SECOND_RATER_SHARE
            is_wanted = first.id in doubted or (is_drawn and first.who != who)
        else:
            is_wanted = len(labels) == 2 and _is_dispute(*labels)
        picture = workspace.reviews / CROPS / crop
        if is_wanted and picture.exists() and not _task(first, "").among(skips):
            yield Offer(_task(first, first.split), picture, first.crop_box)


def _is_dispute(first: Label, second: Label) -> bool:
    if first.who == second.who:
        return False
    if first.grade is None or second.grade is None:
        return first.grade != second.grade
    return abs(first.grade - second.grade) >= DISPUTE


def _task(face: Sighting | Label, split: str) -> Task:
    return Task(content=face.content, name=face.name, time=face.time, box=face.box, split=split)


def _picture(workspace: Workspace, task: Task) -> tuple[bytes, Box]:
    """Find a face's picture, though the queue may have been rebuilt since it was shown."""
    for label in task.among(journal.entries(workspace, Label, content=task.content)):
        if (path := workspace.reviews / CROPS / label.crop).exists():
            return path.read_bytes(), label.crop_box
    for face in queue.waiting(workspace):
        if (face.content, face.time, face.box) == (task.content, task.time, task.box):
            return face.picture(workspace), face.crop_box
    for result in saved_results(workspace.results):
        if task.content in result.contents:
            return cut_from_footage(result, task)
    raise SmilereelError(f"{task.name} is no longer in the library, so that grade was not saved.")
