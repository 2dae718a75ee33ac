"""A workbook's cells as its author saw them: merged cells filled in, and clock times as seconds."""

import re
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, MergedCellsNotSupported


@dataclass(frozen=True)
class HoursOrMinutes:
    """A cell typed as 0:13, which a spreadsheet stores just as it stores 0:13:00."""

    minutes: int

    def __str__(self) -> str:
        return f"{self.minutes // 60}:{self.minutes % 60:02d}"

    @property
    def explanation(self) -> str:
        return (
            f"time {self} is ambiguous: the spreadsheet stored it as hours and minutes, so it may "
            f"mean {self.minutes} or {60 * self.minutes} seconds. Type the seconds, or save the "
            "sheet as CSV, where it is read as it is shown"
        )


def unpacked_size(path: Path) -> int:
    if not zipfile.is_zipfile(path):
        return 0
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())


def read_sheets(path: Path) -> list[CalamineSheet]:
    with CalamineWorkbook.from_path(path) as book:
        merges = path.suffix.lower() != ".ods"
        return [book.get_sheet_by_name(name, load_merged_cells=merges) for name in book.sheet_names]


def has_unreadable_merges(path: Path) -> bool:
    """Tell whether this is an ODS file with cells merged downwards, which calamine cannot see."""
    if path.suffix.lower() != ".ods":
        return False
    with zipfile.ZipFile(path) as archive:
        return bool(re.search(rb'number-rows-spanned="(?!1")', archive.read("content.xml")))


def cells(sheet: CalamineSheet) -> list[list[Any]]:
    """Give the sheet's rows, starting from A1."""
    grid: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    with suppress(MergedCellsNotSupported):
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            for row in grid[top + 1 : bottom + 1]:
                if left < len(row):
                    row[left] = grid[top][left]
    columns = [_as_meant(column) for column in zip(*grid, strict=True)]
    return [list(row) for row in zip(*columns, strict=True)]


def _as_meant(column: tuple[Any, ...]) -> list[Any]:
    seconds = [_seconds(cell) for cell in column]
    # Only a time typed with all three parts has whole seconds, and then the others were too.
    typed_in_full = any(value % 60 and value.is_integer() for value in seconds if value)
    meant: list[Any] = []
    for cell, value in zip(column, seconds, strict=True):
        if value is None:
            meant.append(cell.value if isinstance(cell, CellError) else cell)
        elif value and not value % 60 and not typed_in_full:
            meant.append(HoursOrMinutes(int(value // 60)))
        else:
            meant.append(value)
    return meant


def _seconds(cell: Any) -> float | None:
    if isinstance(cell, time):
        cell = datetime.combine(date.min, cell) - datetime.min
    return round(cell.total_seconds(), 3) if isinstance(cell, timedelta) else None
