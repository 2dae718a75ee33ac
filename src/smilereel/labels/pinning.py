"""Keep each label with the picture that was copied for it, whatever is at its path later.

A camera card mounts where the last one did, with the same file names. So a table that is read
again is compared with what it said before, and not with the files that it names.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import cv2

from smilereel.errors import MediaError
from smilereel.labels.pictures import Picture, is_frame, readable_pictures
from smilereel.labels.rows import Row
from smilereel.media.identity import content_of
from smilereel.media.photo import Photo
from smilereel.storage import files

FOOTAGE = "import_footage"  # the column that holds the SHA-256 of a label's video or photo
PLACE = ("image", "video", "time")
FACE = ("rater", "import_sheet", "x", "y", "box")
MOST_CORRECTED = 0.25  # share of rows; past it, new values for new pictures are a new batch
SAME_FRAME = 0.5  # grey levels; another version of a codec rounds differently


@dataclass(frozen=True)
class Signature:
    """What a row says, as hashes: in which table, of which picture and face, and its values."""

    table: str
    place: str
    face: str
    values: Mapping[str, str]

    @classmethod
    def of(cls, table: str, cells: Mapping[str, str]) -> Self:
        def hashed(*names: str) -> str:
            return files.short_hash(ascii([cells.get(name, "") for name in names]))

        said = (n for n in cells if n not in (*PLACE, *FACE) and not n.startswith("import_"))
        values = {name: hashed(name)[:8] for name in said}
        return cls(files.short_hash(table), hashed(*PLACE), hashed(*FACE), values)

    def agrees_with(self, other: Self) -> bool:
        """A column that was added or removed is no disagreement."""
        return all(other.values.get(name, value) == value for name, value in self.values.items())


@dataclass(frozen=True, eq=False)
class Pin:
    """A row as it was when its picture was copied."""

    signature: Signature
    copy: Path
    footage: str = ""  # format 1 did not record it


def pair(rows: Mapping[Row, Signature], pins: Sequence[Pin]) -> dict[Row, Pin]:
    """Find each row's pin: as it was, then with its table renamed, then edited. No file is read."""
    free: dict[str, list[Pin]] = defaultdict(list)
    for pin in pins:
        free[pin.signature.place].append(pin)
    tables = {signature.table for signature in rows.values()}

    def is_unchanged(now: Signature, then: Signature) -> bool:
        return is_edited(now, then) and now.agrees_with(then)

    def is_renamed(now: Signature, then: Signature) -> bool:
        return then.table not in tables and now.face == then.face and now.agrees_with(then)

    def is_edited(now: Signature, then: Signature) -> bool:
        return (now.table, now.face) == (then.table, then.face)

    def has_another_rater_or_box(now: Signature, then: Signature) -> bool:
        return now.table == then.table and now.agrees_with(then)

    pairs: dict[Row, Pin] = {}
    for matches in (is_unchanged, is_renamed, is_edited, has_another_rater_or_box):
        for row, signature in rows.items():
            near = free[signature.place] if row not in pairs else []
            if found := next((pin for pin in near if matches(signature, pin.signature)), None):
                near.remove(found)
                pairs[row] = found
    return pairs


class Comparison(NamedTuple):
    """The pins that still hold, and the rows among them whose original is now another picture."""

    pairs: dict[Row, Pin]
    outlived: list[Row]


def compare(rows: Mapping[Row, Signature], pairs: Mapping[Row, Pin], every: bool) -> Comparison:
    """Look at the originals, to tell corrected labels from a new batch under the old names.

    Without `every`, only tables with edits, and pins that lack their footage's hash, are looked at.
    """
    edited = {row for row, pin in pairs.items() if not rows[row].agrees_with(pin.signature)}
    edited_tables = {rows[row].table for row in edited}
    doubtful = (
        row
        for row, pin in pairs.items()
        if every or not pin.footage or rows[row].table in edited_tables
    )
    held = dict(pairs)
    differing: dict[str, list[Row]] = defaultdict(list)
    for picture in readable_pictures(doubtful):
        row = picture.row
        if not shows_the_same(picture, pairs[row].copy):
            differing[rows[row].table].append(row)
        elif not pairs[row].footage:
            held[row] = replace(pairs[row], footage=footage_of(picture))

    outlived = []
    for table in differing.values():
        if len(edited.intersection(table)) > MOST_CORRECTED * len(table):
            for row in table:
                del held[row]
        else:
            outlived += table
    return Comparison(held, outlived)


def borrow(rows: Mapping[Row, Signature], pins: Iterable[Pin]) -> dict[Row, Pin]:
    """For new rows whose original is away, the one copy that others have of the same place."""
    copies: dict[str, dict[Path, Pin]] = defaultdict(dict)
    for pin in pins:
        copies[pin.signature.place][pin.copy] = pin
    return {
        row: next(iter(copies[signature.place].values()))
        for row, signature in rows.items()
        if len(copies[signature.place]) == 1
    }


def as_written(cells: Mapping[str, str]) -> dict[str, str]:
    """A row's cells as its author wrote them. In an imported table, `image` is our copy."""
    if "import_file" not in cells:
        return dict(cells)
    return {**cells, "image": cells.get("import_image", "")}


def footage_of(picture: Picture) -> str:
    """Hash the video or photo that a picture is from."""
    source = picture.row.picture
    if isinstance(source, Path) and is_frame(picture.row):
        return content_of(source)
    return picture.sha256


def shows_the_same(picture: Picture, copy: Path) -> bool:
    if copy.read_bytes() == picture.content:
        return True
    try:
        now, then = Photo.decode(picture.content, "").grey, Photo.read(copy).grey
    except MediaError:
        return False
    return now.shape == then.shape and bool(cv2.absdiff(now, then).mean() < SAME_FRAME)
