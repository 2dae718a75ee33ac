"""Copies of the pictures that dropped-in tables name outside data/labels, so DVC has them too."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from smilereel.labels.forgotten import Forgotten
from smilereel.labels.pictures import is_frame, readable_pictures
from smilereel.labels.rows import Row
from smilereel.storage import files

LINKED = ".linked"


def refresh_copies(rows: Iterable[Row], labels: Path, forgotten: Forgotten) -> None:
    """A copy outlives its original, and goes when no row names it any more."""
    wanted = _copies((row for row in rows if not forgotten.has_row(row)), labels)
    stale = {same[0]: copy for copy, same in wanted.items() if _is_stale(copy, same[0])}
    for picture in readable_pictures(stale):
        if not forgotten.has_picture(picture.sha256):
            files.write(stale[picture.row], picture.content)
    for copy in set(labels.glob(f"{LINKED}/*")) - set(wanted):
        copy.unlink()


def with_copies(rows: Sequence[Row], labels: Path) -> list[Row]:
    """Point each row at the copy of its picture, if there is one."""
    copy_of: dict[Row, Path] = {}
    for copy, same in _copies(rows, labels).items():
        if copy.exists():
            copy_of |= dict.fromkeys(same, copy)
    return [replace(row, picture=copy_of[row]) if row in copy_of else row for row in rows]


def _copies(rows: Iterable[Row], labels: Path) -> dict[Path, list[Row]]:
    copies = defaultdict(list)
    for row in rows:
        if not isinstance(row.picture, Path):
            continue
        if is_frame(row) or not Path(os.path.normpath(row.picture)).is_relative_to(labels):
            where = [row.cells.get(name) for name in ("image", "video", "time")]
            key = ascii([row.file.parent.relative_to(labels).as_posix(), *where])
            copies[labels / LINKED / f"{files.short_hash(key)}.jpg"].append(row)
    return copies


def _is_stale(copy: Path, row: Row) -> bool:
    assert isinstance(row.picture, Path)
    if not os.path.isfile(row.picture):  # noqa: PTH113 (Path.is_file raises on overlong names)
        return False
    return not copy.exists() or row.picture.stat().st_ctime > copy.stat().st_mtime
