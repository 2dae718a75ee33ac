"""A face in a result, cut out to be shown and labelled."""

import hashlib
from collections.abc import Iterable
from typing import Self

import numpy as np
from pydantic import BaseModel

from smilereel.arrays import Image
from smilereel.faces import boxes
from smilereel.media.picture import jpeg, resize, scaled
from smilereel.results.result import Moment, Result
from smilereel.review.journal import Answer, Box, Label, entries
from smilereel.storage import files
from smilereel.workspace.layout import Workspace

CONTEXT, LARGEST_FACE = 0.6, 200  # face sizes kept around the box; pixels
CROPS = "faces"


class Sighting(BaseModel):
    """Which face: by the content of its video or photo, its time and its box."""

    content: str
    name: str
    time: float
    box: Box

    @classmethod
    def in_result(cls, result: Result, moment: Moment, box: Box) -> Self:
        item = result.item_at(moment)
        time = 0 if moment.photo else moment.time
        return cls(content=item.sha256, name=item.path.name, time=time, box=box)

    def among[A: Answer](self, said: Iterable[A]) -> list[A]:
        """The entries about this face, though another model may have drawn its box differently."""
        return [
            entry
            for entry in said
            if entry.content == self.content and abs(entry.time - self.time) < 1e-3
            if boxes.iou(np.array([entry.box]), np.array([self.box])) > 0.4
        ]

    def answer[A: Answer](self, kind: type[A], **fields: object) -> A:
        return kind.model_validate(
            {name: getattr(self, name) for name in Sighting.model_fields} | fields
        )


def cut_out(frame: Image, box: Box) -> tuple[bytes, Box]:
    """A JPEG of the face and its surroundings, and the box within it."""
    x, y, width, height = box
    margin = CONTEXT * max(width, height)
    left, top = max(int(x - margin), 0), max(int(y - margin), 0)
    crop = frame[top : int(y + height + margin), left : int(x + width + margin)]
    zoom = min(LARGEST_FACE / max(width, height), 1)
    crop = resize(crop, scaled((crop.shape[1], crop.shape[0]), zoom))
    return jpeg(crop, 95), (zoom * (x - left), zoom * (y - top), zoom * width, zoom * height)


def add_label(
    workspace: Workspace,
    face: Sighting,
    crop: tuple[bytes, Box],
    grade: int | None,
    who: str,
    split: str = "",
    entry_id: str | None = None,
) -> Label:
    """Save a grade, or None for a smile that cannot be judged.

    A second opinion reuses the first one's picture, so that ingest sees one face.
    """
    picture, box = crop
    name = f"{hashlib.sha256(picture).hexdigest()[:32]}.jpg"
    if earlier := face.among(entries(workspace, Label, content=face.content)):
        name, box = earlier[0].crop, earlier[0].crop_box
    else:
        files.write(workspace.reviews / CROPS / name, picture)
    identity = {"id": entry_id} if entry_id else {}
    label = face.answer(
        Label, who=who, grade=grade, crop=name, crop_box=box, split=split, **identity
    )
    return label.add(workspace)
