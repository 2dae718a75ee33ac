"""The labels that the last training took for mistakes, traced back to where they were given."""

from functools import lru_cache
from pathlib import Path

import pandas as pd

from smilereel.labels.forgotten import ENTRY
from smilereel.labels.importing import REVIEW_SOURCE, TABLE
from smilereel.labels.origins import file_of, number_of
from smilereel.labels.readers.any_source import read_source
from smilereel.registry.versions import MISTAKES
from smilereel.storage.files import from_cell
from smilereel.workspace.layout import Workspace


def probable_mistakes(workspace: Workspace) -> pd.DataFrame:
    """List each one's `place` in the label files, its `label` and the model's `grade`."""
    path = workspace.trained / MISTAKES
    if not path.exists():
        return pd.DataFrame(columns=["place", "label", "grade"])
    return pd.read_csv(path, converters={"place": from_cell})[["place", "label", "grade"]]


def doubted_labels(workspace: Workspace) -> set[str]:
    """Give the journal's ids of those that were given in the dashboard."""
    table = workspace.labels / REVIEW_SOURCE / TABLE
    places = set(probable_mistakes(workspace)["place"])
    if not (places and table.exists()):
        return set()
    entry_at = _entries_by_place(table, workspace.labels, table.stat().st_mtime_ns)
    return {entry_at[place] for place in places & entry_at.keys()}


@lru_cache(maxsize=1)
def _entries_by_place(table: Path, labels: Path, _changed: int) -> dict[str, str]:
    rows = read_source(table).all_rows
    return {f"{file_of(r, labels)} row {number_of(r)}": r.cells.get(ENTRY, "") for r in rows}
