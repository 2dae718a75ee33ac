"""The apex, the summary and the stills of each labelled clip, by the plain method and ours."""

from typing import NamedTuple

import numpy as np
import pandas as pd

import smilereel
from benchmarks.common import DATA
from smilereel.moments.summary import summarise
from smilereel.selects.highlight import highlights_of

SMILE = 1  # a clip has a smile if its best labelled group grade reaches this
MOMENT_SECONDS = 1.0
LABELS_APART = 0.5  # seconds


class Picks(NamedTuple):
    """Times in one clip."""

    apex: float
    summary: list[float]
    stills: list[float]


def default_picks(result):
    stills = [highlight.apex.time for highlight in highlights_of(result)]
    return Picks(result.apex.time, [moment.time for moment in result.summary], stills)


def plain_picks(result):
    """Paper 1's rules on the same scores: the maximum, and the frames nearest the centroids."""
    group = result.frames.set_index("time")["group"]
    stills = [group.loc[h.start : h.end - 1e-3].idxmax() for h in highlights_of(result)]
    return Picks(group.idxmax(), list(group.index[summarise(group.to_numpy(), 5)]), stills)


def labelled_frames(faces):
    """By time: the mean grade, and whether most of the faces are hidden or have their eyes shut."""
    flaw = faces[["hidden", "eyes_shut"]].max(axis=1)
    faces = faces.assign(flawed=flaw.where(flaw != 0.5))  # the two passes disagree
    frames = faces.groupby("time")[["smile", "flawed"]].mean()
    return frames.assign(flawed=frames["flawed"] > 0.5, clear=frames["flawed"] <= 0.5)


def nearest(frames, time):
    return frames.iloc[np.abs(frames.index - time).argmin()]


def could_be_better(frames, time):
    label = nearest(frames, time)
    around = frames.loc[time - MOMENT_SECONDS : time + MOMENT_SECONDS]
    return abs(label.name - time) < LABELS_APART and label["flawed"] and around["clear"].any()


def column(clips):
    """`clips` pairs each clip's labelled frames with what a method picked."""

    def share(outcomes):
        return f"{sum(outcomes)} of {len(outcomes)}"

    shortfalls = [
        frames["smile"].max() - np.nan_to_num(nearest(frames, picks.apex)["smile"])
        for frames, picks in clips
        if frames["smile"].max() >= SMILE
    ]
    return {
        "Clips with a smile whose apex is within 0.5 of the best grade": share(
            [shortfall <= 0.5 + 1e-9 for shortfall in shortfalls]
        ),
        "Mean grade by which the apex falls short": f"{np.mean(shortfalls):.2f}",
        "Summary frames that are flawed, when their moment offers better": share(
            [could_be_better(frames, time) for frames, picks in clips for time in picks.summary]
        ),
        "Stills that are flawed, when their moment offers better": share(
            [could_be_better(frames, time) for frames, picks in clips for time in picks.stills]
        ),
        "Summaries with two frames under 0.5 s apart": share(
            [bool((np.diff(picks.summary) < 0.5).any()) for _, picks in clips]
        ),
        "Summaries with no frame within a second of the apex": share(
            [np.abs(np.subtract(p.summary, p.apex)).min() > MOMENT_SECONDS for _, p in clips]
        ),
    }


def tables():
    labels = pd.read_csv(DATA / "media/faces.csv")
    scored = [
        (labelled_frames(faces), smilereel.score(DATA / "media" / video, model="starter"))
        for video, faces in labels.groupby("video")
    ]
    plain, default = (
        column([(frames, method(result)) for frames, result in scored])
        for method in (plain_picks, default_picks)
    )
    return [[("", "Plain", "Default"), *((name, plain[name], default[name]) for name in plain)]]
