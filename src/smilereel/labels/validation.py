"""Turn each row's text into a label, or say why it is not one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from smilereel.config.ingest import OUR_SCALE, Scale
from smilereel.expressions import ACTION_UNITS, EMOTION, EMOTIONS, HIDDEN, SMILE, SMILING
from smilereel.labels import values
from smilereel.labels.rows import Rejection, Row


@dataclass(frozen=True)
class Label:
    """A row whose values are all valid, with its grades on our scale."""

    row: Row
    values: Mapping[str, float] = field(hash=False)  # an emotion is its place in EMOTIONS
    box: tuple[float, ...] | None
    split: str | None


def validate(row: Row, expressions: Sequence[str], scale: Scale = OUR_SCALE) -> Label | Rejection:
    """Read a row whose grades are on `scale`."""
    cells = row.cells
    if reason := cells.get("import_problem"):
        return Rejection(row, reason)
    try:
        split = cells.get("split") and values.named("split", cells["split"], values.SPLIT_NAMES)
        return Label(row, _values(cells, expressions, scale), values.box(cells), split)
    except ValueError as error:
        return Rejection(row, str(error))


def _values(cells: Mapping[str, str], expressions: Sequence[str], scale: Scale) -> dict[str, float]:
    graded = (SMILE, *expressions)
    found = {}
    for name, text in cells.items():
        if name == SMILE and values.is_unjudgeable(text):
            found[HIDDEN] = 1.0
        elif name in graded:
            found[name] = values.grade(name, text, scale)
        elif name == HIDDEN:
            found.setdefault(HIDDEN, values.share(name, text))
        elif name == SMILING or name in ACTION_UNITS:
            found[name] = values.presence(name, text)
        elif name == EMOTION:
            found[name] = EMOTIONS.index(values.named(name, text, values.EMOTION_NAMES))
    if found.get(SMILING) == 0:
        found.setdefault(SMILE, 0)
    if not found:
        raise ValueError(f"no label: it needs {', '.join(graded)}, {EMOTION} or an action unit")
    return found
