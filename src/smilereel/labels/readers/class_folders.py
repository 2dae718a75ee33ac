"""A folder of photos for each class: 0 to 5, the stage names, or the emotions."""

from collections.abc import Iterator
from pathlib import Path

from smilereel.labels.rows import Row, simplified
from smilereel.labels.values import EMOTION_NAMES, SPLIT_NAMES, stage_number
from smilereel.media.kinds import is_photo


def is_class(folder: Path) -> bool:
    name = simplified(folder.name)
    return (
        name in EMOTION_NAMES
        or stage_number(name) is not None
        or (name.isdigit() and len(name) < 4)
    )


def class_folders(folders: list[Path]) -> list[Path]:
    """If most folders of photos here are classes, all are: a misspelt one is then reported."""
    with_photos = [f for f in folders if is_class(f) or any(map(is_photo, f.iterdir()))]
    return with_photos if 2 * sum(map(is_class, with_photos)) >= len(with_photos) else []


def read_class_folders(parent: Path, folders: list[Path]) -> list[Row]:
    """`parent` may be named for a split. "Neutral" is a stage unless its siblings are emotions."""
    names = [simplified(folder.name) for folder in folders]
    emotions = sum(name in EMOTION_NAMES and name != "neutral" for name in names)
    column = "emotion" if emotions > len(names) / 3 else "smile"
    split = {"split": parent.name} if simplified(parent.name) in SPLIT_NAMES else {}
    return [
        Row(photo, 0, {"image": f"{folder.name}/{photo.name}", column: folder.name} | split, photo)
        for folder in folders
        for photo in _photos(folder)
    ]


def _photos(folder: Path) -> Iterator[Path]:
    return (p for p in sorted(folder.rglob("*")) if is_photo(p) and not p.name.startswith("."))
