"""Check each row's values, and each table's scale."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from smilereel.expressions import ACTION_UNITS, EMOTION, EMOTIONS, SMILE, TOP_GRADE
from smilereel.labels import values
from smilereel.labels.rows import Row

SMILING = "smiling"  # GENKI-4K's label: smiling or not, with no grade
ENOUGH_TO_DOUBT = 20


@dataclass
class Label:
    row: Row
    values: dict[str, float]  # by target; an emotion is its place in EMOTIONS
    box: tuple[float, ...] | None
    split: str | None


def validate(rows: Sequence[Row], expressions: Sequence[str]) -> tuple[list[Label], list[str]]:
    """The good rows, and warnings. Each other row is given its `problem`."""
    graded = (SMILE, *expressions)
    warnings = [warning for column in graded for warning in _check_scales(rows, column)]
    labels = []
    for row in rows:
        try:
            if not row.problem:
                labels.append(_parse(row, graded))
        except ValueError as error:
            row.problem = str(error)
    return labels, warnings


def _parse(row: Row, graded: Sequence[str]) -> Label:
    cells = row.cells
    if problem := cells.get("import_problem"):
        raise ValueError(problem)
    found = {name: values.grade(name, cells[name]) for name in graded if name in cells}
    found |= {n: values.presence(n, cells[n]) for n in (SMILING, *ACTION_UNITS) if n in cells}
    if EMOTION in cells:
        found[EMOTION] = EMOTIONS.index(values.named(EMOTION, cells[EMOTION], values.EMOTION_NAMES))
    if found.get(SMILING) == 0:
        found.setdefault(SMILE, 0)
    if not found:
        raise ValueError(f"no label: it needs {', '.join(graded)}, {EMOTION} or an action unit")
    split = values.named("split", cells["split"], values.SPLIT_NAMES) if "split" in cells else None
    return Label(row, found, values.box(cells), split)


def _check_scales(rows: Sequence[Row], column: str) -> list[str]:
    """Grades on another scale look valid one by one, so each rater's are judged together."""
    sets: dict[tuple[Path, str], list[tuple[Row, float]]] = defaultdict(list)
    for row in rows:
        if (number := values.as_number(row.cells.get(column, ""))) is not None:
            table = row.file if row.number else row.file.parents[1]  # class folders are one table
            sets[table, row.cells.get("rater", "")].append((row, number))

    lowest = {
        table: min(n for key in sets if key[0] == table for _, n in sets[key]) for table, _ in sets
    }
    warnings = []
    for (table, rater), members in sets.items():
        numbers = [number for _, number in members]
        low, high, over = min(numbers), max(numbers), sum(n > TOP_GRADE for n in numbers)
        whose = f"{column} values{f' by {rater}' if rater else ''} run from {low:g} to {high:g}"
        one_to_six = low >= 1 and high == TOP_GRADE + 1
        if (
            one_to_six
            or (over > 2 and over > 0.1 * len(numbers))
            or over > max(1, len(numbers) / 3)
        ):
            for row, _ in members:
                row.problem = row.problem or f"{whose}, which is not the 0-{TOP_GRADE} scale"
        elif len(numbers) >= ENOUGH_TO_DOUBT and low < high and (lowest[table] == 1 or high <= 1):
            other = "1-5 or 1-6" if low == 1 else "0-1"
            name = members[0][0].cells.get("import_file", table.name)
            warnings.append(
                f"{name}: {whose}. They were read as 0-5; check that they are not {other}."
            )
    return warnings
