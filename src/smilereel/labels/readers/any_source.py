"""Read a file or a folder with whichever readers suit it."""

from collections.abc import Iterator
from pathlib import Path

from smilereel.errors import SmilereelError
from smilereel.labels.readers import label_studio, public_sets, tables
from smilereel.labels.readers.class_folders import class_folders, is_class, read_class_folders
from smilereel.labels.rows import Contents, Found, Rejection, Row


def read_source(path: Path) -> Contents:
    """Read a file or folder. A file that cannot be read is rejected whole, as row 0."""
    if path.is_file():
        return Contents.of(_read_file(path))
    found = list(_read_tables_below(path))
    rows = Contents.of(found).all_rows
    # Folders that hold a table or its pictures are not classes, even if they are called 1, 2 and 3.
    used = {
        place.parent for row in rows for place in (row.file, row.picture) if isinstance(place, Path)
    }
    taken = {above for folder in map(Path.resolve, used) for above in (folder, *folder.parents)}
    return Contents.of([*found, *_read_classes_below(path, taken)])


def _read_file(path: Path) -> list[Found]:
    try:
        if public_sets.is_genki(path):
            return list(public_sets.read_genki(path))
        if path.name == public_sets.FER_VOTES:
            return list(public_sets.read_ferplus(path))
        if path.suffix.lower() == ".json":
            tables.check_size(path.stat().st_size)
            return list(label_studio.read_export(path))
        if path.suffix.lower() in tables.SUFFIXES:
            return list(tables.read_table(path))
        raise SmilereelError("not a label file: CSV, TSV, Excel, Parquet or Label Studio's JSON")
    except (SmilereelError, OSError, UnicodeDecodeError) as error:
        return [Rejection(Row(path, 0), str(error))]


def _read_tables_below(folder: Path) -> Iterator[Found]:
    if folder.name == public_sets.CK_IMAGES:
        yield from public_sets.read_ck_plus(folder)
        return
    for entry in _entries(folder):
        suffix = entry.suffix.lower()
        if entry.is_dir():
            yield from _read_tables_below(entry)
        elif suffix in {*tables.SUFFIXES, ".json"} and entry.name != public_sets.FER_PIXELS:
            found = _read_file(entry)
            is_unread = found and isinstance(found[0], Rejection) and not found[0].row.number
            if not (suffix == ".txt" and is_unread):
                yield from found


def _read_classes_below(folder: Path, taken: set[Path]) -> Iterator[Row]:
    children = [entry for entry in _entries(folder) if entry.is_dir()]
    free = [child for child in children if child.resolve() not in taken]
    beside_pictures = any(
        is_class(child) and not (child / ".origin").exists() for child in {*children} - {*free}
    )
    classes = [] if beside_pictures else class_folders(free)
    yield from read_class_folders(folder, classes)
    for child in children:
        if child not in classes and child.name != public_sets.CK_IMAGES:
            yield from _read_classes_below(child, taken)


def _entries(folder: Path) -> list[Path]:
    """Without hidden files, Excel's lock files, or links that lead back up."""
    visible = (
        e for e in sorted(folder.iterdir()) if not e.name.startswith((".", "~$", "__MACOSX"))
    )
    return [
        e for e in visible if not (e.is_symlink() and folder.resolve().is_relative_to(e.resolve()))
    ]
