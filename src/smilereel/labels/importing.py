"""Copy a source of labels, and the pictures that it names, into the workspace."""

import csv
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from smilereel.errors import SmilereelError
from smilereel.labels import pinning
from smilereel.labels.forgotten import is_forgotten, is_forgotten_picture
from smilereel.labels.notices import omitted
from smilereel.labels.pictures import Picture, is_frame, load_pictures
from smilereel.labels.pinning import FOOTAGE, Pin, Signature
from smilereel.labels.readers.any_source import read_source
from smilereel.labels.rows import Omission, Rejection, Row
from smilereel.storage import files
from smilereel.storage.forgotten import Forgotten
from smilereel.wording import plural

TABLE, PICTURES, ORIGIN = "labels.csv", "pictures", ".origin"
REVIEW_SOURCE = "review"  # the dashboard's labels


class Imported(NamedTuple):
    name: str
    rows: int
    notes: list[str]  # on the rows that were not simply copied
    omissions: Sequence[Omission]


def import_source(source: Path, labels: Path, forgotten: Forgotten) -> Imported:
    """Copy a source, or update its rows. No row is lost, and none changes its picture."""
    if not source.exists():
        cause = "a link that leads to no file" if source.is_symlink() else "no such file or folder"
        raise SmilereelError(f"{source}: {cause}")
    source = source.resolve()
    if labels.resolve().is_relative_to(source):
        raise SmilereelError(f"{source} holds this workspace; name the labels' own file or folder")
    contents = read_source(source)
    if not contents.all_rows:
        missing = f"{source}: no labels found; see docs/labels.md for the layouts."
        raise SmilereelError(" ".join([missing, *omitted(contents.omissions, source.parent)]))
    if not contents.rows and not any(row.number for row in contents.all_rows):
        first = contents.rejections[0]
        raise SmilereelError(f"{first.row.file}: {first.reason}")

    folder = _folder_for(source, labels)
    files.write(folder / ORIGIN, os.fsencode(source))
    offered = {row: _as_stored(row, folder, source.parent) for row in contents.all_rows}
    stored = {
        row: ours for row, ours in offered.items() if not is_forgotten(ours, labels, forgotten)
    }
    rows = {row: _signature(stored[row]) for row in contents.rows if row in stored}
    earlier = _earlier_rows(folder)
    pairs, outlived = pinning.compare(rows, pinning.pair(rows, list(earlier)), every=True)

    reasons = {each.row: each.reason for each in contents.rejections if each.row in stored}
    for loaded in load_pictures([row for row in rows if row not in pairs]):
        row = loaded.row
        if isinstance(loaded, Rejection):
            reasons[row] = loaded.reason
            continue
        footage = pinning.footage_of(loaded)
        barred = is_forgotten_picture(stored[row], loaded.sha256, labels, forgotten)
        if not (barred or forgotten.bars("frames", footage)):
            pairs[row] = Pin(rows[row], _store(loaded, folder), footage)
    borrowed = pinning.borrow({row: rows[row] for row in reasons if row in rows}, earlier)

    new = []
    for row, ours in stored.items():
        if pin := pairs.get(row) or borrowed.get(row):
            copy = {"image": pin.copy.relative_to(folder).as_posix(), FOOTAGE: pin.footage}
            new.append({**ours.cells, **copy})
        elif row in reasons:
            new.append({**ours.cells, "import_problem": reasons[row]})
    kept = _carried_over(earlier, pairs.values())
    write_source(folder, kept + new)
    notes = _notes(len(kept), len(outlived), len(offered) - len(new))
    return Imported(folder.name, len(new), notes, contents.omissions)


def _as_stored(row: Row, folder: Path, base: Path) -> Row:
    """The row as our table will hold it, before its picture is copied."""
    cells = {
        "import_file": Path(os.path.relpath(row.file, base)).as_posix(),
        "import_row": str(row.number),
        "import_image": row.cells.get("image", ""),
    }
    if is_frame(row):
        cells |= {"video": row.cells.get("video") or row.cells["image"], "import_image": ""}
    elif isinstance(row.picture, bytes) and "image" not in row.cells:
        cells["import_image"] = _name_of(Picture(row, row.picture))
    return Row(folder / TABLE, row.number, {**cells, **row.cells, "image": ""})


def _signature(stored: Row) -> Signature:
    return Signature.of(stored.cells.get("import_file", ""), pinning.as_written(stored.cells))


def _earlier_rows(folder: Path) -> dict[Pin, Row]:
    """The rows of the last import that have a copy of their picture."""
    rows = read_source(folder / TABLE).rows if (folder / TABLE).exists() else []
    return {
        Pin(_signature(row), row.picture, row.cells.get(FOOTAGE, "")): row
        for row in rows
        if isinstance(row.picture, Path) and "image" in row.cells and row.picture.exists()
    }


def _carried_over(earlier: dict[Pin, Row], current: Iterable[Pin]) -> list[dict[str, str]]:
    """The earlier rows that no new one replaces, under this or another name for its picture."""

    def label(pin: Pin) -> tuple[Path, str, str]:
        return pin.copy, pin.signature.table, pin.signature.face

    replaced = set(map(label, current))
    return [dict(row.cells) for pin, row in earlier.items() if label(pin) not in replaced]


def _notes(kept: int, outlived: int, forgotten: int) -> list[str]:
    notes = {
        f"Kept {plural(kept, 'earlier row')} that the source no longer has.": kept,
        f"The pictures named by {plural(outlived, 'row')} have changed since they were copied, and "
        "the copies are still used. If the labels are of the new pictures, save the table under "
        "another name and ingest that.": outlived,
        f"Left out {plural(forgotten, 'row')} that `smilereel forget` erased.": forgotten,
    }
    return [note for note, rows in notes.items() if rows]


def _store(picture: Picture, folder: Path) -> Path:
    """Save a picture under its hash."""
    path = folder / _name_of(picture)
    if not path.exists():
        files.write(path, picture.content)
    return path


def _name_of(picture: Picture) -> str:
    if isinstance(picture.row.picture, Path) and not is_frame(picture.row):
        suffix = picture.row.picture.suffix.lower()
    else:
        suffix = ".png" if b"PNG" in picture.content[:4] else ".jpg"
    return f"{PICTURES}/{picture.sha256[:32]}{suffix}"


def write_source(folder: Path, rows: Iterable[Mapping[str, str]]) -> None:
    """Write the table, and then drop the pictures that it no longer names."""
    rows = list(rows)
    names = {"image": None, "smile": None} | {name: None for row in rows for name in row}
    with (
        files.replacing(folder / TABLE) as aside,
        aside.open("w", encoding="utf-8", newline="") as file,
    ):
        writer = csv.DictWriter(file, sorted(names, key=lambda name: name.startswith("import_")))
        writer.writeheader()
        writer.writerows({name: files.as_cell(cell) for name, cell in row.items()} for row in rows)
    named = {folder / row.get("image", "") for row in rows}
    for picture in set(folder.glob(f"{PICTURES}/*")) - named:
        if re.fullmatch("[0-9a-f]{32}", picture.stem):  # else someone put it there
            picture.unlink()


def _folder_for(source: Path, labels: Path) -> Path:
    name = (source.name if source.is_dir() else source.stem).lstrip(".")
    taken = {REVIEW_SOURCE} | {entry.stem for entry in labels.iterdir() if entry.is_file()}
    for number in count(1):
        folder = labels / (name if number == 1 else f"{name}-{number}")
        origin = folder / ORIGIN
        if origin.exists() and origin.read_bytes() == os.fsencode(source):
            break
        if not folder.exists() and folder.name not in taken:
            break
    return folder
