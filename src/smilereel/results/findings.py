"""What a result's tables come to: its counts, apex, summary and warnings."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from smilereel.config.score import ScoreSettings
from smilereel.expressions import EMOTIONS, SMILE
from smilereel.faces.found import MAX_FACES
from smilereel.models.grader import UNSURE_STD
from smilereel.moments.smoothing import runs
from smilereel.moments.story import tell_story
from smilereel.moments.summary import summarise
from smilereel.moments.vote import vote
from smilereel.results.result import Moment, Result, Track
from smilereel.results.table import DECIMALS, Table, as_arrays

SHORTER = "The summary has"


class Summary(NamedTuple):
    moments: list[Moment]
    why_shorter: str | None  # than was asked for


def summary_of(result: Result, length: int) -> Summary:
    """Give a result's summary at any length, without scoring again."""
    settings = result.report.settings
    if length == settings["summary_frames"]:
        reasons = (warning for warning in result.warnings if warning.startswith(SHORTER))
        return Summary(result.summary, next(reasons, None))
    frames, merit = as_arrays(result.table("frames")), as_arrays(result.table("merit"))
    return _summary(frames, merit, settings["preset"], length)


def findings(
    tables: Mapping[str, Table], settings: ScoreSettings, damage: list[str]
) -> dict[str, Any]:
    """The fields of result.json that follow from the tables and from what could not be read."""
    frames, faces, merit = tables["frames"], tables["faces"], tables["merit"]["merit"]
    scored = int(frames["n_faces"].sum())
    summary = _summary(frames, tables["merit"], settings.preset, settings.summary_frames)
    return {
        "frames": len(merit),
        "frames_with_faces": int(np.count_nonzero(frames["n_faces"])),
        "faces": len(faces["frame"]),
        "faces_scored": scored,
        "faces_unsure": int((faces[f"{SMILE}_std"] > UNSURE_STD).sum()),
        "complete": not damage,
        "warnings": [*damage, *_warnings(frames, faces, summary)],
        "tracks": list(_track_votes(faces)) if settings.emotions else [],
        "apex": Moment.at(frames, int(np.nanargmax(merit))) if scored else None,
        "summary": summary.moments,
    }


def _summary(frames: Table, merit: Table, preset: str, length: int) -> Summary:
    if preset == "paper":
        rows = summarise(frames["group"], length)
        reason = "the rest score the same"
    else:
        rows = tell_story(frames, merit, length)
        reason = "the rest are too like these, or show nobody clearly"
    if len(rows) == np.count_nonzero(~np.isnan(frames["group"])):
        reason = "no more have a scored face"
    why = f"{SHORTER} {len(rows)} of the {length} frames asked for: {reason}."
    return Summary(
        [Moment.at(frames, row) for row in rows], why if 0 < len(rows) < length else None
    )


def _warnings(frames: Table, faces: Table, summary: Summary) -> Iterator[str]:
    found = np.bincount(faces["frame"])
    if not found.any():
        yield "No faces were found."
    elif not frames["n_faces"].any():
        yield "Faces were found, but none could be scored: see `unscored` in faces.csv."
    elif found.max() >= MAX_FACES:
        yield f"Only {MAX_FACES} faces of a frame are scored, and some frames have more."
    lone_photo = len(frames["frame"]) == 1 and "photo" in frames
    if summary.why_shorter and not lone_photo:
        yield summary.why_shorter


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
