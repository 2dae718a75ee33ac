"""Check each row's values, and each table's scale."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from smilereel.expressions import ACTION_UNITS, EMOTION, EMOTIONS, SMILE, TOP_GRADE
from smilereel.labels import values
from smilereel.labels.rows import Rejection, Row

SMILING = "smiling"  # GENKI-4K's label: smiling or not, with no grade
ENOUGH_TO_DOUBT = 20


@dataclass(frozen=True)
class Label:
    """A row whose values are all valid."""

    row: Row
    values: Mapping[str, float] = field(hash=False)  # an emotion is its place in EMOTIONS
    box: tuple[float, ...] | None
    split: str | None


@dataclass(frozen=True)
class Validation:
    labels: list[Label]
    rejections: list[Rejection]
    warnings: list[str]


def validate(rows: Sequence[Row], expressions: Sequence[str]) -> Validation:
    """Turn each row into a label or a rejection."""
    graded = (SMILE, *expressions)
    off_scale: dict[Row, str] = {}
    warnings = []
    for column in graded:
        reasons, doubts = _check_scales(rows, column)
        off_scale = reasons | off_scale
        warnings += doubts
    labels = []
    rejections = []
    for row in rows:
        if row in off_scale:
            rejections.append(Rejection(row, off_scale[row]))
            continue
        try:
            labels.append(_parse(row, graded))
        except ValueError as error:
            rejections.append(Rejection(row, str(error)))
    return Validation(labels, rejections, warnings)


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


def _check_scales(rows: Sequence[Row], column: str) -> tuple[dict[Row, str], list[str]]:
    """Grades on another scale look valid one by one, so each rater's are judged together."""
    tables: dict[object, list[tuple[Row, float]]] = defaultdict(list)
    for row in rows:
        if (number := values.as_number(row.cells.get(column, ""))) is not None:
            folder = row.file.parent if row.number else row.file.parents[1]  # above the classes
            tables[folder, row.table].append((row, number))

    reasons: dict[Row, str] = {}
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
                reasons |= {row: problem for row, _ in theirs}
        numbers = [number for row, number in graded if row not in reasons]
        if len(numbers) >= ENOUGH_TO_DOUBT and (min(numbers) == 1) != (max(numbers) == 1):
            other = "1-5 or 1-6" if min(numbers) == 1 else "0-1"
            warnings.append(
                f"{graded[0][0].table or 'Class folders'}: {column} values {_range(numbers)}. "
                f"They were read as 0-5; check that they are not {other}."
            )
    return reasons, warnings


def _is_another_scale(numbers: list[float]) -> bool:
    """One stray 7 is a slip of the hand."""
    over = sum(number > TOP_GRADE for number in numbers)
    one_to_six = min(numbers) >= 1 and max(numbers) == TOP_GRADE + 1
    return one_to_six or over > max(2, len(numbers) / 10) or over > max(1, len(numbers) / 3)


def _range(numbers: list[float]) -> str:
    return f"run from {min(numbers):g} to {max(numbers):g}"
