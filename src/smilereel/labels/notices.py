"""Sentences that tell a person what ingest left out or doubts, and what to do about it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from smilereel.config.ingest import IngestSettings
from smilereel.labels import columns
from smilereel.labels.origins import rater_of, source_of, table_of
from smilereel.labels.raters import tied
from smilereel.labels.rows import Omission, Row
from smilereel.labels.scales import Doubt
from smilereel.labels.values import SET_ASIDE, TEST
from smilereel.wording import plural

EXAMPLES = 10


def omitted(omissions: Iterable[Omission], base: Path) -> list[str]:
    by_reason = defaultdict(list)
    for omission in omissions:
        by_reason[omission.reason].append(omission.file.relative_to(base).as_posix())
    return [f"Not used: {_some(names)}: {reason}." for reason, names in by_reason.items()]


def unused_columns(rows: Iterable[Row], labels: Path, expressions: Sequence[str]) -> list[str]:
    tables = defaultdict(list)
    for row in rows:
        tables[table_of(row, labels)].append(row)
    return [
        f"{table}: {sentence}"
        for table, its_rows in tables.items()
        for sentence in columns.describe_unused(columns.values_by_column(its_rows), expressions)
    ]


def unknown_names(rows: Sequence[Row], labels: Path, settings: IngestSettings) -> list[str]:
    """Point out the settings that name a source or rater who is not there."""
    named = {
        "excludes": (*settings.exclude_sources, *settings.exclude_raters),
        "gives a scale for": tuple(settings.scales),
    }
    if not any(named.values()):
        return []
    known = {source_of(row, labels) for row in rows} | {rater_of(row, labels) for row in rows}
    return [
        f"params.yaml {verb} {name!r}, but no source or rater has that name. "
        f"There are {_some(sorted(known))}."
        for verb, names in named.items()
        for name in names
        if name not in known
    ]


def held_back(doubts: Iterable[Doubt]) -> list[str]:
    return [
        f"Held back {plural(len(doubt.batch.rows), 'row')} of {doubt.batch.table}: {doubt.reason}"
        for doubt in doubts
    ]


def about_splits(rows: pd.DataFrame) -> list[str]:
    warnings = []
    aside = rows["split"] == SET_ASIDE
    if aside.any():
        warnings.append(
            f"Set aside: {plural(rows.loc[aside, 'face'].nunique(), 'corrected face')} in footage "
            "that is kept for judging models. Corrections to other footage are trained on."
        )
    rows = rows[~aside]
    if late := rows.loc[(rows["stated"] == TEST) & (rows["split"] != TEST), "face"].nunique():
        warnings.append(f"{late} faces marked `test` were already on another side, and stay there.")
    if straddling := int((rows.groupby("group")["split"].nunique() > 1).sum()):
        warnings.append(
            f"{straddling} subjects, events or videos have faces on two sides, because a `split` "
            "column or an earlier ingest put them there. Errors may look smaller than they are."
        )
    return warnings


def about_disagreements(ratings: pd.DataFrame) -> list[str]:
    """Name the rows whose labels were overruled by a later row, or cancelled by a tied vote."""
    warnings = []
    last = ratings.groupby(["face", "rater", "target"])["value"].transform("last")
    if len(overruled := ratings[ratings["value"] != last]):
        warnings.append(
            f"{plural(overruled['face'].nunique(), 'face')} had two different labels by one rater, "
            f"and the later was used in place of {_some(overruled['place'].unique())}. Rows about "
            "different people in one picture each need a box, and those by different people a "
            "`rater`."
        )
    if len(ties := tied(ratings)):
        warnings.append(
            f"Raters were evenly split on {_some(ties['target'].unique())} for "
            f"{plural(ties['face'].nunique(), 'face')}, so those labels were not used: "
            f"{_some(ties['place'].unique())}. Another rater's label would settle each."
        )
    return warnings


def _some(names: Iterable[str]) -> str:
    every = list(names)
    more = f" and {len(every) - EXAMPLES:,} more" if len(every) > EXAMPLES else ""
    return ", ".join(every[:EXAMPLES]) + more
