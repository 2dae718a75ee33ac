"""A folder of photos for each class: 0 to 5, the stage names, or the emotions."""

from collections.abc import Iterator
from pathlib import Path

from smilereel.labels.rows import Row, simplified
from smilereel.labels.values import EMOTION_NAMES, SPLIT_NAMES, stage_number
from smilereel.media.kinds import is_photo


def read_class_folders(parent: Path, folders: list[Path]) -> list[Row]:
    """`parent` may be named for a split. With no class among `folders`, there are no rows."""
    names = {folder: simplified(folder.name) for folder in folders}
    emotions = [folder for folder, name in names.items() if name in EMOTION_NAMES]
    grades = [f for f, name in names.items() if stage_number(name) is not None or name.isdigit()]
    column, classes = ("emotion", emotions) if len(emotions) > len(grades) else ("smile", grades)
    if 2 * len(classes) < len(folders):
        return []
    split = {"split": parent.name} if simplified(parent.name) in SPLIT_NAMES else {}
    return [
        Row(photo, 0, {"image": f"{folder.name}/{photo.name}", column: folder.name} | split, photo)
        for folder in folders
        for photo in _photos(folder)
    ]


def _photos(folder: Path) -> Iterator[Path]:
    return (p for p in sorted(folder.rglob("*")) if is_photo(p) and not p.name.startswith("."))
