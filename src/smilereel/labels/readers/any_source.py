"""Read a file or a folder with whichever readers suit it."""

import os
from collections.abc import Iterator
from pathlib import Path

from smilereel.errors import SmilereelError
from smilereel.labels.readers import label_studio, public_sets, tables
from smilereel.labels.readers.class_folders import class_folders, is_class, read_class_folders
from smilereel.labels.rows import Contents, Found, Omission, Rejection, Row
from smilereel.media.kinds import is_photo, is_video

NOT_LABELS = "not a label file; save it as CSV, Excel, Parquet or Label Studio's JSON"
UNLABELLED = "named by no row and in no class's folder; add a row to use it"
DEAD_LINK = "a link that leads nowhere; mend it or remove it"
CLUTTER = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini", "@eaDir")


def read_source(path: Path) -> Contents:
    """Read a file or folder. A file that cannot be read is rejected whole, as row 0."""
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on overlong names)
        return Contents.of(_read_file(path))
    found: list[Found] = []
    others: list[Path] = []
    for entry in _files_below(path):
        if entry.name == public_sets.CK_IMAGES:
            found += public_sets.read_ck_plus(entry)
        elif entry.suffix.lower() in {*tables.SUFFIXES, ".json"} or not entry.is_file():
            found += _read_file_in_folder(entry)
        else:
            others.append(entry)
    # Folders that hold a table or its pictures are not classes, even if they are called 1, 2 and 3.
    folders = {Path(os.path.realpath(folder)) for folder in {f.parent for f in _used(found)}}
    taken = {above for folder in folders for above in (folder, *folder.parents)}
    found += _read_classes_below(path, taken)

    used = {os.path.normpath(file) for file in _used(found)}
    for file in others:
        if os.path.normpath(file) not in used:
            found.append(Omission(file, UNLABELLED if _is_picture(file) else NOT_LABELS))
    return Contents.of(found)


def _read_file(path: Path) -> list[Found]:
    try:
        if path.is_symlink() and not path.exists():
            raise SmilereelError(DEAD_LINK)
        if path.is_dir():
            raise SmilereelError("a folder that cannot be opened; check its permissions")
        if not path.is_file():
            raise SmilereelError(NOT_LABELS)
        if public_sets.is_genki(path):
            return list(public_sets.read_genki(path))
        if path.name == public_sets.FER_VOTES:
            return list(public_sets.read_ferplus(path))
        if path.suffix.lower() == ".json":
            tables.check_size(path.stat().st_size)
            return label_studio.read_export(path)
        if path.suffix.lower() in tables.SUFFIXES:
            return tables.read_table(path)
        raise SmilereelError(NOT_LABELS)
    except (SmilereelError, OSError, UnicodeDecodeError) as error:
        return [Rejection(Row(path, 0), str(error))]


def _read_file_in_folder(path: Path) -> list[Found]:
    """Read a file that nobody named, so that a text file which is no table is only a note."""
    if public_sets.is_read_with_another(path):
        return []
    match found := _read_file(path):
        case [Rejection(row, reason)] if path.suffix.lower() == ".txt" and not row.number:
            return [Omission(path, reason)]
    return found


def _files_below(folder: Path) -> Iterator[Path]:
    """Walk a folder. CK+'s images, and any folder that cannot be opened, come as one entry."""
    if folder.name == public_sets.CK_IMAGES or not _is_open(folder):
        yield folder
        return
    for entry in _entries(folder):
        yield from _files_below(entry)


def _read_classes_below(folder: Path, taken: set[Path]) -> Iterator[Row]:
    children = list(filter(_is_open, _entries(folder))) if _is_open(folder) else []
    free = [child for child in children if child.resolve() not in taken]
    beside_pictures = any(
        is_class(child) and not (child / ".origin").exists() for child in {*children} - {*free}
    )
    classes = [] if beside_pictures else class_folders(free)
    yield from read_class_folders(folder, classes)
    for child in children:
        if child not in classes and child.name != public_sets.CK_IMAGES:
            yield from _read_classes_below(child, taken)


def _used(found: list[Found]) -> set[Path]:
    rows = Contents.of(found).all_rows
    return {file for row in rows for file in (row.file, row.picture) if isinstance(file, Path)}


def _entries(folder: Path) -> list[Path]:
    """List a folder without hidden files, what systems leave behind, or links that lead back up."""
    here = folder.resolve()
    return [
        entry
        for entry in sorted(folder.iterdir())
        if not entry.name.startswith(CLUTTER)
        and not (entry.is_symlink() and here.is_relative_to(os.path.realpath(entry)))
    ]


def _is_open(path: Path) -> bool:
    return path.is_dir() and os.access(path, os.R_OK | os.X_OK)


def _is_picture(path: Path) -> bool:
    return is_photo(path) or is_video(path)
