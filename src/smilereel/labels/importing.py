"""Copy a source of labels, and the pictures that it names, into the workspace."""

import csv
import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from smilereel.errors import SmilereelError
from smilereel.labels.forgotten import Forgotten
from smilereel.labels.pictures import Picture, is_frame, load_pictures
from smilereel.labels.readers.any_source import read_source
from smilereel.labels.rows import Contents, Omission, Rejection, Row
from smilereel.storage import files

TABLE, PICTURES, ORIGIN = "labels.csv", "pictures", ".origin"
REVIEW_SOURCE = "review"  # the dashboard's labels
IDENTITY = ("import_image", "import_file", "video", "time", "rater", "x", "y", "box")


class Imported(NamedTuple):
    name: str
    rows: int
    kept: int  # earlier rows that the source no longer has
    omissions: Sequence[Omission]


def import_source(source: Path, labels: Path, forgotten: Forgotten) -> Imported:
    """A source imported again updates its rows. Those it has dropped stay, so none is lost."""
    if not source.exists():
        raise SmilereelError(f"{source}: no such file or folder")
    source = source.resolve()
    if labels.resolve().is_relative_to(source):
        raise SmilereelError(f"{source} holds this workspace; name the labels' own file or folder")
    contents = read_source(source)
    if not contents.all_rows:
        raise SmilereelError(f"{source}: no labels found; see docs/labels.md for the layouts")
    if not contents.rows and not any(row.number for row in contents.all_rows):
        first = contents.rejections[0]
        raise SmilereelError(f"{first.row.file}: {first.reason}")

    folder = _folder_for(source, labels)
    files.write(folder / ORIGIN, os.fsencode(source))
    stored = read_source(folder / TABLE) if (folder / TABLE).exists() else Contents()
    earlier = [dict(row.cells) for row in stored.all_rows]
    new = store_pictures(contents, folder, source.parent, forgotten)

    kept = _carry_over(earlier, new)
    write_source(folder, kept + new)
    return Imported(folder.name, len(new), len(kept), contents.omissions)


def _carry_over(earlier: list[dict[str, str]], new: list[dict[str, str]]) -> list[dict[str, str]]:
    """The earlier rows that no new one replaces. A new row whose picture has gone gets our copy."""
    copies = {_picture_named(cells): cells["image"] for cells in earlier if "image" in cells}
    for cells in new:
        if not cells["image"] and (copy := copies.get(_picture_named(cells))):
            cells |= {"image": copy, "import_problem": ""}
    changed = [copies[name] != c["image"] for c in new if (name := _picture_named(c)) in copies]
    # A few changed pictures are retouches. Mostly changed is another batch under the same names.
    names = (
        {_identity(cells) for cells in new} if sum(changed) <= max(1, len(changed) / 2) else set()
    )
    contents = {_identity(cells, by="image") for cells in new}
    return [
        cells
        for cells in earlier
        if "image" in cells and _identity(cells) not in names
        if _identity(cells, by="image") not in contents
    ]


def _picture_named(cells: dict[str, str]) -> tuple[str, ...]:
    return tuple(cells.get(name, "") for name in ("import_file", "import_image", "video", "time"))


def store_pictures(
    contents: Contents, folder: Path, base: Path, forgotten: Forgotten
) -> list[dict[str, str]]:
    """Copy the rows' pictures into `folder`, and return cells that point at the copies."""
    contents = contents.where(lambda row: not forgotten.has_row(row))
    reasons = {rejection.row: rejection.reason for rejection in contents.rejections}
    copies: dict[Row, str] = {}
    for loaded in load_pictures(contents.rows):
        if isinstance(loaded, Rejection):
            reasons[loaded.row] = loaded.reason
        elif not forgotten.has_picture(loaded.sha256):
            copies[loaded.row] = _store(loaded, folder)

    def cells(row: Row) -> dict[str, str]:
        origin = {
            "import_file": Path(os.path.relpath(row.file, base)).as_posix(),
            "import_row": str(row.number),
            "import_image": row.cells.get("image", copies.get(row, "")),
            "import_problem": reasons.get(row, ""),
        }
        if is_frame(row):
            origin |= {"video": row.cells.get("video") or row.cells["image"], "import_image": ""}
        return {**origin, **row.cells, "image": copies.get(row, "")}

    return [cells(row) for row in contents.all_rows if row in copies or row in reasons]


def _store(picture: Picture, folder: Path) -> str:
    """Save a picture under its hash, and return its path within `folder`."""
    if isinstance(picture.row.picture, Path) and not is_frame(picture.row):
        suffix = picture.row.picture.suffix.lower()
    else:
        suffix = ".png" if b"PNG" in picture.content[:4] else ".jpg"
    name = f"{PICTURES}/{picture.sha256[:32]}{suffix}"
    if not (folder / name).exists():
        files.write(folder / name, picture.content)
    return name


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
        picture.unlink()


def _identity(cells: dict[str, str], by: str = IDENTITY[0]) -> tuple[str, ...]:
    return tuple(cells.get(name, "") for name in (by, *IDENTITY[1:]))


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
