"""selects.csv, and a full-size picture for each of its rows."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from smilereel.media.picture import jpeg
from smilereel.results.pictures import pictures_at
from smilereel.results.result import Moment, Result
from smilereel.results.table import write_csv
from smilereel.selects.export import Export
from smilereel.selects.ranking import Highlight
from smilereel.storage.outputs import SELECTS, still_name


def write_stills(highlights: Sequence[Highlight], export: Export) -> None:
    wanted: dict[Result, dict[Moment, Path]] = defaultdict(dict)
    for rank, highlight in enumerate(highlights, 1):
        name = still_name(rank, str(highlight.path))
        wanted[highlight.result][highlight.apex] = export.path_for(name, [highlight])
    for result, paths in wanted.items():
        for moment, picture in pictures_at(result, list(paths)):
            paths[moment].write_bytes(jpeg(picture.colour(), 95))

    table = {
        "rank": np.arange(1, len(highlights) + 1),
        "source": np.array([str(h.path) for h in highlights], object),
        "start": np.array([h.start for h in highlights], float),
        "time": np.array([0 if h.apex.photo else h.apex.time for h in highlights], float),
        "end": np.array([h.end for h in highlights], float),
        "group": np.array([h.apex.group for h in highlights]),
        "n_faces": np.array([h.apex.n_faces for h in highlights]),
    }
    write_csv(table, export.path_for(SELECTS, highlights))
