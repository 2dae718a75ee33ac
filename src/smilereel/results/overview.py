"""videos.csv: one table of all the videos in a results folder."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from smilereel.errors import DamagedError
from smilereel.results.events import seconds_smiling
from smilereel.results.result import Result
from smilereel.results.store import saved_results
from smilereel.results.table import write_csv
from smilereel.storage import files

OVERVIEW = "videos.csv"
TEXTS = ("source", "result", "expression")
NUMBERS = ("duration", "seconds_smiling", "smiles", "peak", "peak_time", "share_scored")


def write_overview(root: Path) -> Path | None:
    """Bring the table up to date, if there are several videos. A user's file is left alone."""
    path = root / OVERVIEW
    header = ",".join((*TEXTS, *NUMBERS)).encode()
    if path.exists() and not path.read_bytes().startswith(header):
        return None
    rows = []
    for result in saved_results(root):
        with suppress(DamagedError):
            rows += [_row(result, root)] if result.report.kind == "video" else []
    if len(rows) < 2:
        path.unlink(missing_ok=True)
        return None
    columns = zip((*TEXTS, *NUMBERS), zip(*rows, strict=True), strict=True)
    table = {name: np.array(cells, object if name in TEXTS else None) for name, cells in columns}
    with files.replacing(path) as aside:
        write_csv(table, aside)
    return path


def _row(result: Result, root: Path) -> tuple[object, ...]:
    assert result.folder
    report, apex, events = result.report, result.apex, result.event_table()
    return (
        str(result.source),
        result.folder.relative_to(root).as_posix(),
        report.expression,
        report.duration,
        seconds_smiling(events),
        len(events["onset"]),
        apex.group if apex else np.nan,
        apex.time if apex else np.nan,
        report.faces_scored / report.faces if report.faces else np.nan,
    )
