"""Copies of the pictures that dropped-in tables name outside data/labels, so DVC has them too."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from smilereel.labels import pinning
from smilereel.labels.forgotten import is_forgotten, is_forgotten_picture
from smilereel.labels.pictures import is_frame, readable_pictures
from smilereel.labels.pinning import FOOTAGE, PLACE, Pin, Signature
from smilereel.labels.rows import Row
from smilereel.media.identity import content_of
from smilereel.storage import files
from smilereel.storage.forgotten import Forgotten
from smilereel.storage.records import Document

LINKED, INDEX = ".linked", "index.json"


class Link(BaseModel):
    signature: Signature
    picture: str  # the copy's file name
    footage: str


class Links(Document):
    """.linked/index.json: which copy belongs to which row."""

    REMEDY = "restore it with `dvc checkout --force data/labels.dvc`"

    links: list[Link]


def refresh_copies(rows: Sequence[Row], labels: Path, forgotten: Forgotten) -> None:
    """Copy the pictures of new rows. A copy never changes, and goes when its last row does."""
    linked = zip(rows, with_copies(rows, labels), strict=True)
    allowed = [row for row, known in linked if not is_forgotten(known, labels, forgotten)]
    signatures = _signatures(allowed, labels)
    pins = _read_pins(signatures, labels)
    pairs = pinning.compare(signatures, pinning.pair(signatures, pins), every=False).pairs

    new = {row: signature for row, signature in signatures.items() if row not in pairs}
    for picture in readable_pictures(list(new)):
        row, footage = picture.row, pinning.footage_of(picture)
        signature = new.pop(row)
        barred = is_forgotten_picture(row, picture.sha256, labels, forgotten)
        if not (barred or forgotten.bars("frames", footage)):
            copy = labels / LINKED / f"{picture.sha256[:32]}.jpg"
            files.write(copy, picture.content)
            pairs[row] = Pin(signature, copy, footage)
    pairs |= pinning.borrow(new, pins)

    links = [
        Link(signature=signature, picture=pairs[row].copy.name, footage=pairs[row].footage)
        for row, signature in signatures.items()
        if row in pairs
    ]
    index = labels / LINKED / INDEX
    if links or index.exists():
        Links(links=links).save(index)
    for copy in set(labels.glob(f"{LINKED}/*.jpg")) - {pin.copy for pin in pairs.values()}:
        copy.unlink()


def with_copies(rows: Sequence[Row], labels: Path) -> list[Row]:
    """Point each row at the copy of its picture, if there is one, and give it its footage."""
    signatures = _signatures(rows, labels)
    pairs = pinning.pair(signatures, _read_pins(signatures, labels))

    def with_copy(row: Row) -> Row:
        pin = pairs.get(row)
        footage = pin.footage if pin else _video_now(row)
        cells = {**row.cells, FOOTAGE: footage} if footage else row.cells
        return replace(row, picture=pin.copy if pin else row.picture, cells=cells)

    return [with_copy(row) if row in signatures else row for row in rows]


def _video_now(row: Row) -> str:
    """Hash the video that a row with no copy will be read from."""
    with suppress(OSError, ValueError):
        return content_of(row.picture) if isinstance(row.picture, Path) and is_frame(row) else ""
    return ""


def _signatures(rows: Sequence[Row], labels: Path) -> dict[Row, Signature]:
    """Of the rows whose picture DVC would not otherwise have."""
    signatures = {}
    for row in rows:
        if not isinstance(row.picture, Path):
            continue
        if is_frame(row) or not Path(os.path.normpath(row.picture)).is_relative_to(labels):
            signature = Signature.of(row.file.relative_to(labels).as_posix(), row.cells)
            signatures[row] = replace(signature, place=_place(row, labels))
    return signatures


def _place(row: Row, labels: Path) -> str:
    """A path means another file in another folder's table."""
    folder = row.file.parent.relative_to(labels).as_posix()
    return files.short_hash(ascii([folder, *(row.cells.get(name) for name in PLACE)]))


def _read_pins(signatures: dict[Row, Signature], labels: Path) -> list[Pin]:
    folder = labels / LINKED
    if (folder / INDEX).exists():
        links = Links.load(folder / INDEX).links
        pins = [Pin(link.signature, folder / link.picture, link.footage) for link in links]
    else:  # format 1 had no index, and named each copy for its place
        pins = [Pin(each, folder / f"{each.place}.jpg") for each in signatures.values()]
    return [pin for pin in pins if pin.copy.exists()]
