"""CSV, TSV, Excel and Parquet tables."""

import csv
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError

from smilereel.errors import SmilereelError
from smilereel.labels.columns import KNOWN, column_names, interpreted
from smilereel.labels.readers import delimited, workbooks
from smilereel.labels.readers.label_studio import find_upload, unpack
from smilereel.labels.rows import Found, Omission, Rejection, Row
from smilereel.storage.files import from_cell

TEXT, WORKBOOKS = {".csv", ".tsv", ".txt"}, {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
SUFFIXES = TEXT | WORKBOOKS | {".parquet"}
MAX_ROWS, MAX_MEGABYTES, MAX_PARQUET_MEGABYTES = 500_000, 200, 4000
HEADER_WITHIN = 30  # rows of title and notes may come first
NO_HEADER = "no header row with an `image` column, or `video` and `time`; add one to use it"
NOT_APPLICABLE = {"n/a", "#n/a", "na", "n.a.", "null", "-", "--", "\N{EN DASH}", "\N{EM DASH}"}


def read_table(path: Path) -> list[Found]:
    suffix = path.suffix.lower()
    try:
        if suffix == ".parquet":
            found = _read_parquet(path)
        elif suffix in WORKBOOKS:
            found = _read_workbook(path)
        else:
            found = _read_text(path)
    except (csv.Error, CalamineError, pa.ArrowException) as error:
        raise SmilereelError(f"not a readable table ({error}); save it again") from None
    if found is None:
        raise SmilereelError(NO_HEADER)
    return found or [Omission(path, "a header with no rows below it")]


def _read_text(path: Path) -> list[Found] | None:
    check_size(size := path.stat().st_size)
    lines = delimited.read_lines(path) if size else []
    _check_rows(len(lines))
    for delimiter in ",;\t|":
        if (found := _below_header(path, delimited.records(lines, delimiter))) is not None:
            return found
    return None


def _read_workbook(path: Path) -> list[Found] | None:
    check_size(path.stat().st_size)
    check_size(workbooks.unpacked_size(path))
    sheets = workbooks.read_sheets(path)
    _check_rows(sum(sheet.total_height for sheet in sheets))
    grids = {sheet.name: workbooks.cells(sheet) for sheet in sheets if sheet.height}
    tables = [name for name, grid in grids.items() if _find_header(grid[:HEADER_WITHIN])]
    if not tables:
        return None
    found: list[Found] = []
    for name, grid in grids.items():
        try:
            if name not in tables:
                raise SmilereelError(NO_HEADER)
            found += _below_header(path, grid, sheet=name if len(tables) > 1 else "") or []
        except SmilereelError as error:
            reason = f"sheet {name!r}: {error}"
            found.append(
                Rejection(Row(path, 0), reason) if name in tables else Omission(path, reason)
            )
    if workbooks.has_unreadable_merges(path):
        reason = "merged cells count only for their first row in ODS; save it as .xlsx"
        found.append(Omission(path, reason))
    return found


def _read_parquet(path: Path) -> list[Found] | None:
    check_size(path.stat().st_size, MAX_PARQUET_MEGABYTES)
    with pq.ParquetFile(path) as table:
        _check_rows(table.metadata.num_rows)
        records = (r.values() for batch in table.iter_batches(1000) for r in batch.to_pylist())
        return _below_header(path, chain([table.schema_arrow.names], map(list, records)), first=0)


def _find_header(lines: Sequence[Sequence[Any]]) -> tuple[int, list[str]] | None:
    """Find the line with most of our column names, as a title may hold one of them too."""
    candidates = []
    for index, line in enumerate(lines):
        names = column_names(cell if isinstance(cell, str) else "" for cell in line)
        if {"image", "video"} & set(names) and sum(map(bool, names)) > 1:
            candidates.append((index, names))
    return max(candidates, key=lambda pair: len(KNOWN.intersection(pair[1])), default=None)


def _below_header(
    path: Path, lines: Iterable[Sequence[Any]], first: int = 1, sheet: str = ""
) -> list[Found] | None:
    """Read the rows of a table, or give None if it has no header."""
    lines = iter(lines)
    top = list(islice(lines, HEADER_WITHIN))
    if not (header := _find_header(top)):
        return None
    index, names = header
    if twice := {name for name in names if name in KNOWN and names.count(name) > 1}:
        raise SmilereelError(f"two columns are called `{min(twice)}`; rename or remove one")
    names = [
        name if name and name not in names[:place] else f"column_{place + 1}"
        for place, name in enumerate(names)
    ]
    found: list[Found] = []
    for number, line in enumerate(chain(top, lines), first):
        if number < first + index:
            if (
                any(delimited.names_a_picture(_text(cell)) for cell in line)
                and sum(map(bool, line)) > 1
            ):
                row = Row(path, number, {"import_sheet": sheet} if sheet else {})
                found.append(Rejection(row, "above the header; move it below"))
        elif line != top[index] and any(map(_text, line)):
            found += _read_line(Row(path, number), sheet, names, line)
    return interpreted(found, names)


def _read_line(place: Row, sheet: str, names: list[str], line: Sequence[Any]) -> Sequence[Found]:
    named = dict(zip(names, line, strict=False))
    picture: Path | bytes | None = None
    image = named.get("image")
    if isinstance(image, dict):  # as Hugging Face datasets embed pictures
        picture = image.get("bytes")
        named["image"] = image.get("path")
    elif isinstance(image, bytes):
        picture = named.pop("image")
    cells = {"import_sheet": sheet} if sheet else {}
    for name, value in named.items():
        text = _text(value)
        if text and (name == "rater" or text.casefold() not in NOT_APPLICABLE):
            cells[name] = text
    if not picture and (reference := cells.get("image") or cells.get("video")):
        picture = find_upload(reference, place.file.parent)
    row = Row(place.file, place.number, cells, picture)
    if any(map(_text, line[len(names) :])):
        reason = "more cells than the header has; is there an unquoted comma, as in 2,5?"
        return [Rejection(row, reason)]
    if isinstance(time := named.get("time"), workbooks.HoursOrMinutes):
        return [Rejection(row, time.explanation)]
    return unpack(row)


def _text(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return from_cell(str(value).strip())


def check_size(size: int, megabytes: int = MAX_MEGABYTES) -> None:
    if size > megabytes * 1e6:
        raise SmilereelError(f"over the limit of {megabytes} MB; split it into several files")


def _check_rows(rows: int) -> None:
    if rows > MAX_ROWS + 1:
        raise SmilereelError(f"over the limit of {MAX_ROWS:,} rows; split it into several files")
