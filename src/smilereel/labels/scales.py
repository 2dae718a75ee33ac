"""Spot raters who graded on another scale than 0-5.

Such grades look valid one by one, so each rater's are judged together: first by their range, and
then against the starter's grades of the same faces. A rater who is merely strict, generous or
noisy is let through, as that is a scale for training to learn.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from smilereel.arrays import Bools, Floats
from smilereel.config.ingest import OUR_SCALE, IngestSettings, Scale
from smilereel.expressions import SMILE, TOP_GRADE
from smilereel.labels.forgotten import ENTRY
from smilereel.labels.origins import rater_of, source_of, table_of
from smilereel.labels.rows import Row
from smilereel.labels.values import as_number

MOST_FACES = 300  # of one rater's, for the starter to grade
FEW_FACES = 10  # raters with fewer are also judged together with the table's other such raters
NEUTRAL, LAUGHING = 0.3, 2.8  # the starter's grades for faces that anyone would call so


@dataclass(frozen=True)
class Batch:
    """The rows of one table that one rater graded with numbers, on a scale that is not declared."""

    table: str
    name: str  # the rater's, or the source's: a key for `ingest.scales`
    rows: list[Row]
    grades: Floats


@dataclass(frozen=True)
class Doubt:
    """A batch that is held back, and why."""

    batch: Batch
    reason: str


def declared_scale(row: Row, labels: Path, settings: IngestSettings) -> str | None:
    """Look up the scale of a row's rater, or else that of its source."""
    return settings.scales.get(rater_of(row, labels)) or settings.scales.get(source_of(row, labels))


def scale_of(row: Row, labels: Path, settings: IngestSettings) -> Scale:
    declared = declared_scale(row, labels, settings)
    return Scale.parse(declared) if declared else OUR_SCALE


def out_of_range(rows: Sequence[Row], labels: Path, settings: IngestSettings) -> Iterator[Doubt]:
    """Find the raters whose grades go past 5 too often for it to be a slip of the hand."""
    for column in (SMILE, *settings.expressions):
        for batches in _batches(rows, column, labels, settings).values():
            for batch in batches:
                low, high = batch.grades.min(), batch.grades.max()
                over = int(np.sum(batch.grades > TOP_GRADE))
                share = over / len(batch.grades)
                one_to_six = low >= 1 and high == TOP_GRADE + 1
                if (share > 0.1 and (one_to_six or over > 2)) or (share > 1 / 3 and over > 1):
                    top = next((end for end in (6, 7, 9, 10, 100) if end >= high), high)
                    yield Doubt(
                        batch,
                        f"{column} values by {batch.name} run from {low:g} to {high:g}, which is "
                        f"not the 0-5 scale. Declare theirs in params.yaml, as in "
                        f"{_setting(batch, f'{int(low >= 1 and top <= 10)}-{top:g}')}.",
                    )


def shifted(
    rows: Sequence[Row],
    labels: Path,
    settings: IngestSettings,
    starter: Callable[[Sequence[Row]], Floats],
) -> Iterator[Doubt]:
    """Find the raters whose smile grades look like the starter's on another scale."""

    def judge(batch: Batch) -> Iterator[Doubt]:
        sample = np.random.default_rng(0).permutation(len(batch.rows))[:MOST_FACES]
        if len(sample) < 4:
            return
        expected = starter([batch.rows[index] for index in sample])
        if found := _likely_scale(batch.grades[sample], expected):
            scale, evidence = found
            yield Doubt(
                batch,
                f"smile values by {batch.name} look like the scale {scale}: {evidence}. In "
                f"params.yaml, {_setting(batch, scale)} declares that scale, and "
                f"{_setting(batch, '0-5')} accepts the grades as they are.",
            )

    for table, batches in _batches(rows, SMILE, labels, settings).items():
        few = [batch for batch in batches if len(batch.rows) < FEW_FACES]
        if len(few) > 1:
            pooled = [row for batch in few for row in batch.rows]
            grades = np.concatenate([batch.grades for batch in few])
            if doubts := list(judge(Batch(table, source_of(pooled[0], labels), pooled, grades))):
                yield from doubts
                batches = [batch for batch in batches if len(batch.rows) >= FEW_FACES]
        for batch in batches:
            yield from judge(batch)


def _likely_scale(given: Floats, expected: Floats) -> tuple[str, str] | None:
    """Name the other scale that explains a rater's grades, with the evidence for it."""
    never_zero = np.mean(given < 1) <= 0.02
    neutral = expected < NEUTRAL
    laughing = expected > LAUGHING
    excess = given - expected
    varied = len(given) >= 20 and min(given.std(), expected.std()) > 0.5
    if varied and np.corrcoef(given, expected)[0, 1] < -0.6:
        thrilled = np.polyval(np.polyfit(expected, given, 1), TOP_GRADE)
        return (
            f"5-{int(never_zero and thrilled > 0.5)}",
            "they fall as the starter's grades of the same faces rise",
        )
    if given.max() <= 1 and _are_enough(laughing) and np.median(given[laughing]) > 0.5:
        return "0-1", (
            f"none is above 1, though the starter sees {laughing.sum()} laughs (a column that "
            "says only who is smiling should be called `smiling`)"
        )
    if not never_zero:
        return None
    # On 1-6, laughs are a whole stage too high; on 1-5, under half a stage.
    smiling = expected > 2
    scale = "1-6" if smiling.any() and np.mean(excess[smiling]) > 0.7 else "1-5"
    if _are_enough(neutral) and np.median(given[neutral]) < 2:
        return scale, f"the starter sees no smile in {neutral.sum()} faces that are mostly graded 1"
    if len(given) >= 8 and np.mean(excess > 0) >= 0.85 and 0.5 <= np.median(excess) <= 1.5:
        return scale, f"they start at 1, and are {np.median(excess):.1f} above the starter's"
    return None


def _are_enough(faces: Bools) -> bool:
    """Tell whether there are more such faces than the starter's own mistakes would explain."""
    return bool(faces.sum() >= 4 and faces.mean() >= 0.1)


def _batches(
    rows: Iterable[Row], column: str, labels: Path, settings: IngestSettings
) -> dict[str, list[Batch]]:
    """Gather each table's batches. Stage names and the dashboard's grades leave no doubt."""
    graded: dict[tuple[str, str], dict[Row, float]] = defaultdict(dict)
    for row in rows:
        number = as_number(row.cells.get(column, ""))
        if number is None or ENTRY in row.cells or declared_scale(row, labels, settings):
            continue
        graded[table_of(row, labels), rater_of(row, labels)][row] = number
    tables = defaultdict(list)
    for (table, rater), grades in graded.items():
        tables[table].append(Batch(table, rater, list(grades), np.array(list(grades.values()))))
    return tables


def _setting(batch: Batch, scale: str) -> str:
    name = batch.name.replace("'", "''")
    return f"`ingest.scales: {{'{name}': {scale}}}`"
