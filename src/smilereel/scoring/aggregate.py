"""From measured faces to the three tables of a result."""

from typing import NamedTuple

import numpy as np

from smilereel.arrays import Floats
from smilereel.config.score import ScoreSettings
from smilereel.expressions import EMOTION, EMOTIONS, SMILE, STAGES, TOP_GRADE, stage_of
from smilereel.moments import group, merit
from smilereel.moments.smoothing import smooth_tracks
from smilereel.results.table import DECIMALS, Table, scatter

FACE_COLUMNS = (
    *("frame", "time", "face_id", "x", "y", "width", "height"),
    *("confidence", "smile", "smile_std", "stage", "weight"),
)


class Tables(NamedTuple):
    frames: Table
    faces: Table
    merit: Table


def intensity(faces: Table, expression: str) -> tuple[Floats, Floats]:
    """0-5 and its deviation. An SVM's probability is stretched over the scale."""
    if f"{expression}_std" in faces:
        return faces[expression], faces[f"{expression}_std"]
    chance = faces[expression]
    return TOP_GRADE * chance, TOP_GRADE / 2 * np.sqrt(chance * (1 - chance))


def weigh(frames: Table, faces: Table, settings: ScoreSettings, album: bool) -> Tables:
    times, n = frames["time"], len(frames["time"])
    row = np.searchsorted(frames["frame"], faces["frame"]).astype(np.int32)
    scored = ~np.isnan(faces[SMILE])
    frame, track = row[scored], faces["face_id"][scored]
    grades, stds = (values[scored] for values in intensity(faces, settings.expression))
    size, off_centre, sharpness, eyes_open = (
        faces.pop(name)[scored] for name in ("eye_distance", "off_centre", "sharpness", "eyes_open")
    )
    as_published = settings.preset == "paper"
    seconds = 0 if album or as_published else settings.smoothing_seconds
    smooth = smooth_tracks(track, times[frame], grades, seconds)
    weights = group.face_weights(frame, size, off_centre, settings.alpha, settings.beta)

    # Rounded as saved, so that a saved result gives the same summary again.
    scores = group.maem_w(frame, smooth, weights, n).round(DECIMALS)
    frames |= {
        "n_faces": np.bincount(frame, minlength=n),
        "maem": group.maem(frame, grades, n),
        "maem_w": group.maem_w(frame, grades, weights, n),
        "group": scores,
        "group_std": group.maem_w_std(frame, stds, weights, n),
    }
    faces |= {
        "time": times[row],
        "stage": scatter(np.array(STAGES, object)[stage_of(faces[SMILE][scored])], scored),
        "weight": scatter(weights.astype(np.float32), scored),
    }
    if settings.emotions:
        chosen = np.argmax([faces[name][scored] for name in EMOTIONS], axis=0)
        faces[EMOTION] = scatter(np.array(EMOTIONS, object)[chosen], scored)
    if settings.expression != SMILE:  # closed eyes may be part of another expression
        eyes_open = np.ones_like(eyes_open)
    sightings = merit.Sightings(frame, track, smooth, stds, size, sharpness, eyes_open)
    if as_published:
        merits = scores
    elif album:
        merits = merit.album_merit(scores, sightings)
    else:
        merits = merit.video_merit(times, frames["shot"], scores, sightings)
    ordered = {name: faces[name] for name in FACE_COLUMNS} | faces
    notes = {name: frames.pop(name) for name in ("sha256", "sketch") if album}
    return Tables(
        frames, ordered, {"frame": frames["frame"], "merit": merits.round(DECIMALS)} | notes
    )
