"""Each track's smiles, found as a video's moments are: from onset through apex to offset."""

import numpy as np

from smilereel.arrays import Floats
from smilereel.expressions import SMILE
from smilereel.moments.highlights import episodes
from smilereel.moments.smoothing import runs, smooth_tracks
from smilereel.results.table import Table

COLUMNS = ("face_id", "onset", "apex", "offset", "peak")


def smile_events(frames: Table, faces: Table, duration: float, smoothing_seconds: float) -> Table:
    """List the smiles by onset. A photo has none, as nobody is followed through time."""
    found = []
    if "photo" not in frames and len(faces["frame"]):
        ends = np.r_[frames["time"][1:], duration][np.searchsorted(frames["frame"], faces["frame"])]
        times = faces["time"]
        scored = ~np.isnan(faces[SMILE])
        grades = np.full(len(scored), np.nan)
        grades[scored] = smooth_tracks(
            faces["face_id"][scored], times[scored], faces[SMILE][scored], smoothing_seconds
        )
        for rows in runs(faces["face_id"]):
            one_shot = np.zeros(len(rows), int)
            curve = grades[rows]
            for episode in episodes(times[rows], ends[rows], one_shot, curve, np.nan_to_num(curve)):
                first, apex, last = rows[list(episode)]
                track = faces["face_id"][apex]
                found.append((track, times[first], times[apex], ends[last], grades[apex]))
    return as_table(np.array(sorted(found, key=lambda event: event[1]), float))


def as_table(rows: Floats) -> Table:
    columns = dict(zip(COLUMNS, rows.reshape(-1, len(COLUMNS)).T, strict=True))
    return columns | {"face_id": columns["face_id"].astype(int)}


def seconds_smiling(events: Table) -> float:
    """Add up the time in which anyone is smiling."""
    reached = np.maximum.accumulate(np.r_[0, events["offset"]])
    return float((reached[1:] - np.maximum(reached[:-1], events["onset"])).sum())
