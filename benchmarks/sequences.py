"""Paper 2's future work: does time, or head motion, help with sequences?"""

import numpy as np
import pandas as pd

import smilereel
from benchmarks.common import DATA
from benchmarks.expressions import agreed_units, unit_figures
from smilereel.expressions import ACTION_UNITS, EMOTIONS
from smilereel.moments.smoothing import smooth_tracks
from smilereel.moments.vote import vote

ASKED = {
    "ANG": "anger",
    "DIS": "disgust",
    "FEA": "fear",
    "HAP": "happiness",
    "NEU": "neutral",
    "SAD": "sadness",
    "01-01-08": "surprise",
}


def main_track(path, **settings):
    faces = smilereel.score(path, model="starter", action_units=True, **settings).faces.dropna(
        subset="smile"
    )
    return faces[faces["face_id"] == faces["face_id"].mode()[0]].reset_index(drop=True)


def smoothed(faces, columns):
    track, time = faces["face_id"].to_numpy(), faces["time"].to_numpy()
    return faces.assign(
        **{c: smooth_tracks(track, time, faces[c].to_numpy(), 0.2) for c in columns}
    )


def tables():
    truth = agreed_units(pd.read_csv(DATA / "media/frames.csv"), ["subject", "video", "time"])
    gains, plain, steady = {}, [], []
    for (_, video), rows in truth.groupby(["subject", "video"], sort=False):
        faces = main_track(DATA / "media" / video)
        nearest = [
            (faces["time"] - time).abs().idxmin() for time in rows.index.get_level_values("time")
        ]
        plain.append(faces.loc[nearest].set_axis(rows.index))
        steady.append(smoothed(faces, ACTION_UNITS).loc[nearest].set_axis(rows.index))
    ways = [pd.concat(parts).loc[truth.index] for parts in (plain, steady)]
    for subject, rows in truth.groupby("subject"):
        gains[subject] = np.diff(
            [unit_figures(rows, way.loc[rows.index])["au_f1"] for way in ways]
        )[0]
    over_time = [
        (
            "Video frames, shipped model",
            "Each frame alone",
            "Smoothed over 0.2 s",
            "People better, worse",
        ),
        (
            "Weighted AU F1",
            *(f"{unit_figures(truth, way)['au_f1']:.3f}" for way in ways),
            f"{sum(g > 0 for g in gains.values())}, {sum(g < 0 for g in gains.values())}",
        ),
    ]

    acted = [("Acted emotion", "The paper's vote", "Vote on smoothed scores", "Head motion, °/s")]
    for path in sorted(DATA.glob("media/acted/*/*.mp4")):
        faces = main_track(path, emotions=True)
        steady_faces = smoothed(faces, [*EMOTIONS, "pitch", "yaw", "roll"])
        turned = np.linalg.norm(
            np.diff(steady_faces[["pitch", "yaw", "roll"]], axis=0), axis=1
        ).sum()
        votes = (EMOTIONS[vote(way[list(EMOTIONS)].to_numpy())] for way in (faces, steady_faces))
        asked = next(emotion for code, emotion in ASKED.items() if code in path.name)
        acted.append((asked, *votes, f"{turned / faces['time'].max():.0f}"))
    return over_time, acted
