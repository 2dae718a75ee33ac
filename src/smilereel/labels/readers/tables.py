"""CSV, TSV, Excel and Parquet tables."""

import csv
import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from smilereel.errors import SmilereelError
from smilereel.labels.readers.label_studio import find_upload, unpack
from smilereel.labels.rows import Found, Rejection, Row, column_names
from smilereel.storage.files import from_cell

TEXT, WORKBOOKS = {".csv", ".tsv", ".txt"}, {".xlsx", ".xlsm", ".xls", ".ods"}
SUFFIXES = TEXT | WORKBOOKS | {".parquet"}
MAX_ROWS, MAX_MEGABYTES, MAX_PARQUET_MEGABYTES = 500_000, 200, 4000
HEADER_WITHIN = 30  # rows of title and notes may come first
NO_HEADER = "no header row with an `image` column, or `video` and `time`"


def read_table(path: Path) -> Iterator[Found]:
    suffix = path.suffix.lower()
    try:
        if suffix == ".parquet":
            yield from _read_parquet(path)
        elif suffix in WORKBOOKS:
            yield from _read_workbook(path)
        else:
            yield from _read_text(path)
    except UnicodeDecodeError:
        raise SmilereelError("not UTF-8 text; save it as `CSV UTF-8` or as .xlsx") from None
    except (csv.Error, CalamineError, pa.ArrowException) as error:
        raise SmilereelError(f"not a readable table ({error})") from None


def _read_text(path: Path) -> Iterator[Found]:
    check_size(path.stat().st_size)
    text = path.read_text("utf-8-sig")
    _check_rows(text.count("\n"))
    for delimiter in ",;\t|":
        lines = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        if rows := _below_header(path, lines):
            return rows
    raise SmilereelError(NO_HEADER)


def _read_workbook(path: Path) -> Iterator[Found]:
    check_size(path.stat().st_size)
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
    with CalamineWorkbook.from_path(path) as book:
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
        ]
    _check_rows(sum(sheet.total_height for sheet in sheets))
    tables = [_below_header(path, sheet.to_python(skip_empty_area=False)) for sheet in sheets]
    if not any(tables):
        raise SmilereelError(NO_HEADER)
    return chain.from_iterable(filter(None, tables))


def _read_parquet(path: Path) -> Iterator[Found]:
    check_size(path.stat().st_size, MAX_PARQUET_MEGABYTES)
    with pq.ParquetFile(path) as table:
        _check_rows(table.metadata.num_rows)
        records = (r.values() for batch in table.iter_batches(1000) for r in batch.to_pylist())
        rows = _below_header(path, chain([table.schema_arrow.names], map(list, records)), first=0)
        if not rows:
            raise SmilereelError(NO_HEADER)
        yield from rows


def _below_header(
    path: Path, lines: Iterable[Sequence[Any]], first: int = 1
) -> Iterator[Found] | None:
    numbered = enumerate(lines, first)
    for _, line in islice(numbered, HEADER_WITHIN):
        names = column_names([_text(cell) for cell in line])
        if {"image", "video"} & set(names) and sum(map(bool, names)) > 1:
            if twice := {name for name in names if name and names.count(name) > 1}:
                raise SmilereelError(f"two columns are called `{min(twice)}`")
            body = ((number, cells) for number, cells in numbered if any(map(_text, cells)))
            return chain.from_iterable(
                _rows(path, n, names, cells) for n, cells in body if cells != line
            )
    return None


def _rows(path: Path, number: int, names: list[str], values: Sequence[Any]) -> Sequence[Found]:
    named = dict(zip(names, values, strict=False))
    picture: Path | bytes | None = None
    image = named.get("image")
    if isinstance(image, dict):  # as Hugging Face datasets embed pictures
        picture = image.get("bytes")
        named["image"] = image.get("path")
    elif isinstance(image, bytes):
        picture = named.pop("image")
    cells = {name: text for name, value in named.items() if name and (text := _text(value))}
    if not picture and (reference := cells.get("image") or cells.get("video")):
        picture = find_upload(reference, path.parent)
    row = Row(path, number, cells, picture)
    if any(map(_text, values[len(names) :])):
        reason = "more cells than the header has; is there an unquoted comma, as in 2,5?"
        return [Rejection(row, reason)]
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
