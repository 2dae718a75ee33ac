"""selects.csv, and a full-size picture for each of its rows."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from smilereel.media.picture import jpeg
from smilereel.results.pictures import pictures_at
from smilereel.results.result import Moment, Result
from smilereel.results.table import write_csv
from smilereel.selects.ranking import Highlight
from smilereel.storage import files

STILLS = "stills"
OURS = "[0-9][0-9][0-9]*--*.jpg"


def write_stills(highlights: Sequence[Highlight], out: Path) -> None:
    """An earlier run's stills go, so that the folder always matches the table."""
    wanted: dict[Result, dict[Moment, Path]] = defaultdict(dict)
    for rank, highlight in enumerate(highlights, 1):
        name = f"{rank:03d}--{highlight.path.stem[:60]}.jpg"
        wanted[highlight.result][highlight.apex] = out / STILLS / name
    for result, paths in wanted.items():
        for moment, picture in pictures_at(result, list(paths)):
            files.write(paths[moment], jpeg(picture.colour(), 95))
    written = {path for paths in wanted.values() for path in paths.values()}
    for stale in set((out / STILLS).glob(OURS)) - written:
        stale.unlink()

    table = {
        "rank": np.arange(1, len(highlights) + 1),
        "source": np.array([str(h.path) for h in highlights], object),
        "start": np.array([h.start for h in highlights], float),
        "time": np.array([0 if h.apex.photo else h.apex.time for h in highlights], float),
        "end": np.array([h.end for h in highlights], float),
        "group": np.array([h.apex.group for h in highlights]),
        "n_faces": np.array([h.apex.n_faces for h in highlights]),
    }
    with files.replacing(out / "selects.csv") as aside:
        write_csv(table, aside)
