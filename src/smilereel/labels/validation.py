"""Check each row's values, and each table's scale."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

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
    tables: dict[object, list[tuple[Row, float]]] = defaultdict(list)
    for row in rows:
        if (number := values.as_number(row.cells.get(column, ""))) is not None:
            folder = row.file.parent if row.number else row.file.parents[1]  # above the classes
            tables[folder, row.table].append((row, number))

    warnings = []
    for graded in tables.values():
        raters = defaultdict(list)
        for row, number in graded:
            raters[row.cells.get("rater")].append((row, number))
        for rater, theirs in raters.items():
            numbers = [number for _, number in theirs]
            if _is_another_scale(numbers):
                whose = f"{column} values by {rater}" if rater else f"{column} values"
                problem = f"{whose} {_range(numbers)}, which is not the 0-{TOP_GRADE} scale"
                for row, _ in theirs:
                    row.problem = row.problem or problem
        numbers = [number for row, number in graded if not row.problem]
        if len(numbers) >= ENOUGH_TO_DOUBT and (min(numbers) == 1) != (max(numbers) == 1):
            other = "1-5 or 1-6" if min(numbers) == 1 else "0-1"
            warnings.append(
                f"{graded[0][0].table or 'Class folders'}: {column} values {_range(numbers)}. "
                f"They were read as 0-5; check that they are not {other}."
            )
    return warnings


def _is_another_scale(numbers: list[float]) -> bool:
    """One stray 7 is a slip of the hand."""
    over = sum(number > TOP_GRADE for number in numbers)
    one_to_six = min(numbers) >= 1 and max(numbers) == TOP_GRADE + 1
    return one_to_six or over > max(2, len(numbers) / 10) or over > max(1, len(numbers) / 3)


def _range(numbers: list[float]) -> str:
    return f"run from {min(numbers):g} to {max(numbers):g}"
