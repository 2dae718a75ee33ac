"""Where a row in data/labels came from: its source, its table and its rater."""

from functools import lru_cache
from pathlib import Path, PurePosixPath

from smilereel.labels.rows import Row


def source_of(row: Row, labels: Path) -> str:
    """Name the file or folder in data/labels that the row is from."""
    top, _, below = _within(row.file, labels).partition("/")
    return top if below else PurePosixPath(top).stem


def file_of(row: Row, labels: Path) -> str:
    """Name the file, and the sheet, that a person wrote the row in, and not our copy of it."""
    file = row.cells.get("import_file") or _within(row.file, labels)
    return f"{file} [{row.sheet}]" if row.sheet else file


def number_of(row: Row) -> int:
    """Give the row's number in that file; 0 for a photo in a class's folder, or a whole file."""
    return int(row.cells.get("import_row") or row.number)


def table_of(row: Row, labels: Path) -> str:
    """Name the row's table. A source's class folders count as one."""
    return file_of(row, labels) if number_of(row) else source_of(row, labels)


def rater_of(row: Row, labels: Path) -> str:
    """Name the row's rater. With no `rater` column, each table or sheet is one."""
    if rater := row.cells.get("rater"):
        return rater
    source = source_of(row, labels)
    if not number_of(row):
        return source
    below = (row.cells.get("import_file") or _within(row.file, labels)).partition("/")[2]
    table = below.rpartition(".")[0]
    return "/".join(filter(None, (source, table if table != source else "", row.sheet)))


@lru_cache(maxsize=1024)
def _within(file: Path, labels: Path) -> str:
    return file.relative_to(labels).as_posix()
