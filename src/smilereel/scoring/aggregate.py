"""From measured faces to the three tables of a result."""

from typing import NamedTuple

import numpy as np

from smilereel.arrays import Column, Floats
from smilereel.config.score import ScoreSettings
from smilereel.expressions import (
    EMOTION,
    EMOTIONS,
    EYES_SHUT,
    SMILE,
    STAGES,
    intensity,
    stage_of,
)
from smilereel.faces import unscored
from smilereel.faces.found import TOO_HIDDEN
from smilereel.faces.liveness import pictures
from smilereel.moments import group, looks, merit, presence
from smilereel.moments.smoothing import smooth_tracks
from smilereel.results.table import DECIMALS, Table, scatter
from smilereel.scoring.measure import MeasuredFaces, Measurements

FACE_COLUMNS = (
    *("frame", "time", "face_id", "x", "y", "width", "height"),
    *("confidence", "smile", "smile_std", "stage", "weight"),
)  # those of faces.csv that every result has


class Tables(NamedTuple):
    frames: Table
    faces: Table
    merit: Table


def aggregate(measured: Measurements, settings: ScoreSettings, album: bool) -> Tables:
    """Decide which faces count, then score and rate each frame. `measured` is left as it is."""
    frames, faces = measured.frames, measured.faces
    row = np.searchsorted(frames.number, faces.frame).astype(np.int32)
    times = frames.time[row]
    as_published = settings.preset == "paper"
    frames_stand_alone = album or as_published
    seconds = 0 if frames_stand_alone else settings.smoothing_seconds

    reasons = _why_unscored(faces, times, seconds, watched=not frames_stand_alone)
    expressions = {
        name: np.where(reasons.astype(bool), np.nan, values)
        for name, values in measured.expressions.items()
    }
    grades, stds = intensity(expressions, settings.expression)
    scored = ~np.isnan(grades)
    sightings = presence.Sightings(
        frame=row,
        track=faces.track,
        grade=scatter(
            smooth_tracks(faces.track[scored], times[scored], grades[scored], seconds), scored
        ),
        std=stds,
        size=faces.size,
        off_centre=faces.off_centre,
        sharpness=faces.sharpness * looks.steadiness(faces.track, times, faces.boxes),
        eyes_shut=faces.eyes_shut * (settings.expression == SMILE),  # another may call for them
        clarity=looks.clarity(faces.contrast, faces.hidden),
    )[scored if as_published else ~np.isin(reasons, unscored.NOT_PEOPLE)]

    if frames_stand_alone:
        members = presence.as_seen(sightings)
    else:
        members = presence.through_gaps(frames.time, frames.shot, sightings)
    scores = presence.group_scores(members, sightings, len(frames), settings.alpha, settings.beta)
    del members  # a long video's memory peaks in the next step
    frame_looks = looks.looks_of(scores, sightings, None if album else frames.time)
    if as_published:
        merits = scores.score
    elif album:
        merits = merit.album_merit(scores, sightings, frame_looks)
    else:
        merits = merit.video_merit(frames.time, frames.shot, scores, sightings, frame_looks)

    weights = group.face_weights(
        row[scored], faces.size[scored], faces.off_centre[scored], settings.alpha, settings.beta
    )
    frame_table: Table = {
        "frame": frames.number,
        "time": frames.time,
        "shot": frames.shot,
        "n_faces": np.bincount(row[scored], minlength=len(frames)),
        "maem": group.maem(row[scored], grades[scored], len(frames)),
        "maem_w": group.maem_w(row[scored], grades[scored], weights, len(frames)),
        # Rounded as saved, so that a saved result gives the same summary again.
        "group": scores.score.round(DECIMALS),
        "group_std": scores.std,
    }
    weight = scatter(weights.astype(np.float32), scored)
    face_table = _face_table(faces, times, expressions, weight, reasons) | measured.geometry
    if settings.emotions:
        face_table[EMOTION] = _likeliest_emotions(expressions)
    merit_table: Table = {
        "frame": frames.number,
        "merit": merits.round(DECIMALS),
        "looks": frame_looks.overall.round(3),
        "palette": frames.palette,
    }
    if album:
        merit_table["sketch"] = frames.sketch
    return Tables(frame_table, face_table, merit_table)


def _why_unscored(faces: MeasuredFaces, times: Floats, seconds: float, watched: bool) -> Column:
    """Add the reasons that a face's whole track helps to judge."""
    reasons = faces.problem.copy()
    graded = np.flatnonzero(~reasons.astype(bool))
    hidden = smooth_tracks(faces.track[graded], times[graded], faces.hidden[graded], seconds)
    reasons[graded[hidden >= TOO_HIDDEN]] = unscored.HIDDEN
    if watched:
        reasons[pictures(faces.track, times, faces.moved, ~reasons.astype(bool))] = unscored.PICTURE
    return reasons


def _face_table(
    faces: MeasuredFaces, times: Floats, expressions: Table, weight: Floats, reasons: Column
) -> Table:
    scored = ~reasons.astype(bool)
    stages = np.array(STAGES, object)[stage_of(expressions[SMILE][scored])]
    return {
        "frame": faces.frame,
        "time": times,
        "face_id": faces.track,
        **dict(zip(("x", "y", "width", "height"), faces.boxes.T, strict=True)),
        "confidence": faces.confidence,
        SMILE: expressions[SMILE],
        f"{SMILE}_std": expressions[f"{SMILE}_std"],
        "stage": scatter(stages, scored),
        "weight": weight,
        "unscored": reasons,
        EYES_SHUT: faces.eyes_shut,
    } | expressions


def _likeliest_emotions(expressions: Table) -> Column:
    chances = np.array([expressions[name] for name in EMOTIONS])
    known = ~np.isnan(chances[0])
    return scatter(np.array(EMOTIONS, object)[chances[:, known].argmax(0)], known)
