"""Tables as dicts of arrays, so that scoring need not wait for pandas to import."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from smilereel.arrays import Bools, Column
from smilereel.errors import DamagedError
from smilereel.storage.files import as_cell, from_cell

if TYPE_CHECKING:
    import pandas as pd

type Table = dict[str, Column]
DECIMALS = 6  # unsmiling faces are ranked by very small differences
PIXELS = re.compile(r"[xy]\d*|width|height")
ROWS_AT_ONCE = 2000


def concatenate(parts: Sequence[Table]) -> Table:
    """The parts are emptied column by column, so that no table is ever held twice."""
    return {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}


def scatter(values: Column, rows: Bools) -> Column:
    """`values` where `rows` is true, and empty elsewhere."""
    full = np.full(len(rows), None if values.dtype == object else np.nan, values.dtype)
    full[rows] = values
    return full


def write_csv(table: Table, path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(table)
        for start in range(0, len(next(iter(table.values()))), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            columns = (_cells(name, values[rows]) for name, values in table.items())
            writer.writerows(zip(*columns, strict=True))


def read_csv(path: Path, columns: list[str] | None = None) -> pd.DataFrame:
    import pandas as pd

    try:
        converters = {"photo": from_cell, "sha256": str, "stamp": str}
        return pd.read_csv(path, usecols=columns, converters=converters, dtype={"palette": object})
    except OSError, ValueError:
        raise DamagedError(f"{path}: missing or damaged; score the video again") from None


def read_cells(path: Path, columns: Sequence[str]) -> list[tuple[str, ...]]:
    """Read some columns as text, without pandas. One that the table lacks is empty."""
    try:
        with path.open(encoding="utf-8", newline="") as file:
            rows = csv.DictReader(file, restval="")
            return [tuple(from_cell(row.get(name, "")) for name in columns) for row in rows]
    except OSError, ValueError, csv.Error:
        raise DamagedError(f"{path}: missing or damaged; score the video again") from None


def as_arrays(table: pd.DataFrame) -> Table:
    return {name: column.to_numpy() for name, column in table.items()}


def _cells(name: str, values: Column) -> Any:
    if values.dtype == object:
        return [text and as_cell(text) for text in values]
    if values.dtype.kind != "f":
        return values.tolist()
    cells = values.astype(float).round(2 if PIXELS.fullmatch(name) else DECIMALS).astype(object)
    cells[np.isnan(values)] = None
    return cells.tolist()
