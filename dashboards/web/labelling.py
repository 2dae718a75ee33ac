"""The routes of the labelling queue. Each answer names the face that it is about."""

import base64
from contextlib import suppress

from pydantic import BaseModel

from smilereel.reporting.mistakes import doubted_labels
from smilereel.review import labelling
from smilereel.review.journal import EntryId
from smilereel.review.labelling import Choice, Task

from .calls import Call, route

AT_ONCE = 12  # faces


class Wanted(BaseModel):
    have: set[str]  # the keys of the faces that the page holds or has answered


class Answered(BaseModel):
    id: EntryId
    task: Task
    choice: Choice


class TakenBack(BaseModel):
    id: EntryId


def faces(call: Call) -> object:
    who, have = call.who(editor=True), call.json(Wanted).have
    offers = labelling.offers(call.workspace, who, doubted_labels(call.workspace))
    others = [offer for offer in offers if offer.task.key not in have]
    chosen = labelling.hand_out(others, who, AT_ONCE)
    sent = []
    for offer in chosen:
        with suppress(FileNotFoundError):  # its video is being scored again
            picture = base64.b64encode(offer.picture.read_bytes()).decode()
            sent.append({
                "key": offer.task.key,
                "task": offer.task.model_dump(),
                "picture": f"data:image/jpeg;base64,{picture}",
                "box": offer.box,
            })  # fmt: skip
    return {"faces": sent, "more": len(others) - len(chosen)}


def answer(call: Call) -> None:
    who, said = call.who(editor=True), call.json(Answered)
    labelling.save_answer(call.workspace, said.task, said.choice, who, said.id)


def undo(call: Call) -> None:
    labelling.take_back(call.workspace, call.json(TakenBack).id, call.who(editor=True))


ROUTES = [
    route("/api/labelling/faces", faces, "POST"),
    route("/api/labelling/answer", answer, "POST"),
    route("/api/labelling/undo", undo, "POST"),
]
