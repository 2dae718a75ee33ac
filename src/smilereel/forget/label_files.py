"""Which rows and files an erasure takes from data/labels.

Our own tables are rewritten. A table that someone dropped in is never edited: its rows are barred.
"""

import hashlib
import os
from collections.abc import Set
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from smilereel.errors import MediaError
from smilereel.faces.still import PHOTO_SIDE
from smilereel.forget.inventory import Inventory
from smilereel.labels.aligned import picture_hash
from smilereel.labels.forgotten import is_forgotten, is_forgotten_picture
from smilereel.labels.importing import ORIGIN, REVIEW_SOURCE, TABLE
from smilereel.labels.pictures import is_frame
from smilereel.labels.rows import Row
from smilereel.media.kinds import is_photo
from smilereel.media.photo import Photo
from smilereel.storage.forgotten import Forgotten
from smilereel.threads import mapped


@dataclass(frozen=True)
class LabelErasure:
    rows: list[Row]
    files: list[Path]  # pictures, and the tables of a source that was named
    rewritten: dict[Path, list[Row]]  # our own tables, each with the rows that it keeps
    untouched: dict[Path, list[Row]]  # other people's tables, each with its barred rows
    pictures: frozenset[str]  # the file and pixel hashes of the rows' pictures


def plan_labels(
    inventory: Inventory, forgotten: Forgotten, named: Set[Row], whole: Path | None
) -> LabelErasure:
    """Find what is barred, with the `named` rows of a source, which may go `whole`."""
    labels, every = inventory.workspace.labels, inventory.labels.all_rows
    photos = sorted(path for path in labels.rglob("*") if _is_own_photo(path, labels))
    hashes = dict(zip(photos, mapped(hashes_of, photos, os.cpu_count() or 1, 32), strict=True))

    def hashes_for(row: Row) -> tuple[str, ...]:
        if isinstance(row.picture, bytes):
            return hashes_of(row.picture)
        return hashes.get(_path_of(row) or labels, ())

    hashes_by_row = {row: hashes_for(row) for row in every}

    def goes(row: Row) -> bool:
        barred = (is_forgotten_picture(row, h, labels, forgotten) for h in hashes_by_row[row])
        return row in named or is_forgotten(row, labels, forgotten) or any(barred)

    going = set(filter(goes, every))
    in_use = {_path_of(row) for row in every if row not in going}
    let_go = {_path_of(row) for row in going}
    files = [
        photo
        for photo in photos
        if not forgotten.hashes.isdisjoint(hashes[photo])
        or (photo not in in_use and (photo in let_go or (whole and photo.is_relative_to(whole))))
    ]

    rewritten, untouched = {}, {}
    with_other_sheets = {omission.file for omission in inventory.labels.omissions}
    for table, rows in _by_table(every).items():
        lost = [row for row in rows if row in going]
        if not lost or is_photo(table):
            continue
        if whole and table.is_relative_to(whole) and table not in with_other_sheets:
            files += filter(Path.is_file, (table, table.with_name(ORIGIN)))
        elif _is_own_table(table, labels):
            rewritten[table] = [row for row in rows if row not in going]
        else:
            untouched[table] = lost
    pictures = {h for row in going for h in hashes_by_row[row]}
    pictures |= {h for photo in files for h in hashes.get(photo, ())}
    rows = [row for row in every if row in going]
    return LabelErasure(rows, files, rewritten, untouched, frozenset(pictures))


def hashes_of(picture: Path | bytes) -> tuple[str, ...]:
    """Hash a picture's file, and its pixels, which are the same in any lossless format."""
    if isinstance(picture, Path) and not picture.is_file():
        return ()
    content = picture if isinstance(picture, bytes) else picture.read_bytes()
    found = [hashlib.sha256(content).hexdigest()]
    with suppress(MediaError):
        found.append(picture_hash(Photo.decode(content, "", PHOTO_SIDE)))
    return tuple(found)


def _path_of(row: Row) -> Path | None:
    if isinstance(row.picture, Path) and not is_frame(row):
        return Path(os.path.normpath(row.picture))
    return None


def _is_own_photo(path: Path, labels: Path) -> bool:
    """A link leads to someone's original, which is never touched."""
    return is_photo(path) and path.is_file() and path.parent.resolve().is_relative_to(labels)


def _is_own_table(table: Path, labels: Path) -> bool:
    is_ours = table.with_name(ORIGIN).exists() or table.parent == labels / REVIEW_SOURCE
    return table.name == TABLE and is_ours


def _by_table(rows: list[Row]) -> dict[Path, list[Row]]:
    tables: dict[Path, list[Row]] = {}
    for row in rows:
        tables.setdefault(row.file, []).append(row)
    return tables
