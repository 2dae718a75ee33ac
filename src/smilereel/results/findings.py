"""What a result's tables come to: its counts, apex, summary and warnings."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from smilereel.config.score import ScoreSettings
from smilereel.expressions import EMOTIONS, SMILE
from smilereel.faces.found import MAX_FACES
from smilereel.models.grader import UNSURE_STD
from smilereel.moments.smoothing import runs
from smilereel.moments.summary import summarise, why_shorter
from smilereel.moments.vote import vote
from smilereel.results.result import Moment, Track
from smilereel.results.table import DECIMALS, Table


def findings(
    tables: Mapping[str, Table], settings: ScoreSettings, damage: list[str]
) -> dict[str, Any]:
    """The fields of result.json that follow from the tables and from what could not be read."""
    frames, faces, merit = tables["frames"], tables["faces"], tables["merit"]["merit"]
    scored = int(frames["n_faces"].sum())
    summary = summarise(frames["group"], settings.summary_frames)
    return {
        "frames": len(merit),
        "frames_with_faces": int(np.count_nonzero(frames["n_faces"])),
        "faces": len(faces["frame"]),
        "faces_scored": scored,
        "faces_unsure": int((faces[f"{SMILE}_std"] > UNSURE_STD).sum()),
        "complete": not damage,
        "warnings": [*damage, *_warnings(frames, faces, settings)],
        "tracks": list(_track_votes(faces)) if settings.emotions else [],
        "apex": Moment.at(frames, int(np.nanargmax(merit))) if scored else None,
        "summary": [Moment.at(frames, row) for row in summary],
    }


def _warnings(frames: Table, faces: Table, settings: ScoreSettings) -> Iterator[str]:
    found = np.bincount(faces["frame"])
    if not found.any():
        yield "No faces were found."
    elif not frames["n_faces"].any():
        yield "Faces were found, but none could be scored: see `unscored` in faces.csv."
    elif found.max() >= MAX_FACES:
        yield f"Only {MAX_FACES} faces of a frame are scored, and some frames have more."
    lone_photo = len(frames["frame"]) == 1 and "photo" in frames
    reason = why_shorter(frames["group"], settings.summary_frames)
    if reason and not lone_photo:
        yield reason


def _track_votes(faces: Table) -> Iterator[Track]:
    for track in runs(faces["face_id"]):
        rows = track[~np.isnan(faces[EMOTIONS[0]][track])]
        if not len(rows):
            continue
        scores = np.stack([faces[name][rows] for name in EMOTIONS], axis=1)
        start, end = faces["time"][rows[[0, -1]]].round(DECIMALS)
        yield Track(
            face_id=faces["face_id"][rows[0]],
            start=start,
            end=end,
            frames=len(rows),
            emotion=EMOTIONS[vote(scores)],
        )
