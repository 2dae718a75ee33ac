"""What the player draws: a video's curve, its faces a stretch at a time, and the marks on it."""

import math
import threading
from functools import lru_cache
from string import ascii_uppercase
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from smilereel.arrays import Column, Floats, Ints
from smilereel.expressions import stage_name
from smilereel.media.photo import photo_size
from smilereel.models.grader import Z90
from smilereel.results.findings import Summary, summary_of
from smilereel.results.result import Moment, Result
from smilereel.results.table import Table, as_arrays
from smilereel.review import journal
from smilereel.review.comments import comments_on
from smilereel.review.journal import Box, Label
from smilereel.review.opinions import Opinions, moment_of
from smilereel.selects import ranking
from smilereel.workspace.layout import Workspace

LONGEST_STRETCH = 30  # seconds, or photos
OVERVIEW_POINTS, MOST_HIGHLIGHTS = 900, 200
SLOWEST, FASTEST = 10, 60  # frames a second
BOX = ["x", "y", "width", "height"]
FACE_COLUMNS = {"frame", "face_id", *BOX, "smile", "smile_std", "weight", "unscored"}
WHY_UNSCORED = {
    "hidden": "covered or turned away",
    "small": "too small",
    "outside": "partly out of the picture",
    "picture": "a picture of a face",
    "unfitted": "not clearly a face",
    "transition": "between two shots",
}
_reading = threading.Lock()


class Mark(BaseModel):
    kind: Literal["highlight", "approved", "rejected", "correction", "comment"]
    time: float
    text: str
    box: Box | None = None  # of a corrected face


def person_name(number: int) -> str:
    """Name a person A, B, ... Z, AA, and so on, as a number would read like a grade."""
    before, last = divmod(number, len(ascii_uppercase))
    return (person_name(before - 1) if before else "") + ascii_uppercase[last]


def length_of(result: Result) -> float:
    """Give a video's seconds. An album plays as one photo a second."""
    is_album = result.report.kind == "album"
    return float(frames_of(result)["time"][-1] + 1) if is_album else result.report.duration


def stretch_seconds(result: Result) -> int:
    length = length_of(result)
    return max(math.ceil(length / max(math.ceil(length / LONGEST_STRETCH), 1)), 1)


@lru_cache(maxsize=8)
def playing_rate(result: Result) -> int:
    """Choose a whole number of frames a second at which every frame of the source is shown."""
    frames = frames_of(result)
    gaps = np.diff(frames["time"]) / np.diff(frames["frame"])
    own = 1 / np.quantile(gaps, 0.1) if len(gaps) else 0  # a phone's rate varies, so its faster one
    return min(max(math.ceil(own - 0.01), SLOWEST), FASTEST)


@lru_cache(maxsize=8)
def overview(result: Result) -> dict[str, Any]:
    """Thin the whole curve to what a screen can show, keeping its peaks."""
    frames = frames_of(result)
    rows = _peaks(frames["group"])
    return {"time": _plain(frames["time"][rows], 3), "group": _plain(frames["group"][rows], 2)}


def stretch(result: Result, start: int) -> dict[str, Any]:
    """Give every scored frame of the stretch from a time on, and every face in them, as columns."""
    frames, seconds = frames_of(result), stretch_seconds(result)
    first, last = frames["time"].searchsorted([start, start + seconds])
    shown = {name: column[first:last] for name, column in frames.items()}
    faces = faces_in(result, shown["frame"])
    rows = shown["frame"].searchsorted(faces["frame"])
    if result.report.kind == "album":  # nobody is followed from one photo to the next
        people = faces.groupby("frame")["x"].rank(method="first").astype(int) - 1
    else:
        people = faces["face_id"]
    reasons = faces.get("unscored", pd.Series(index=faces.index, dtype=object))
    return {
        "frames": {
            "time": _plain(shown["time"], 6),
            "group": _plain(shown["group"], 3),
            "reach": _plain(Z90 * shown["group_std"], 3),
            "maem": _plain(shown["maem"], 2),
            "maem_w": _plain(shown["maem_w"], 2),
            "shot": shown["shot"].tolist(),
            "photo": shown["photo"].tolist() if "photo" in shown else None,
            "width": _photo_widths(result, shown["photo"]) if "photo" in shown else None,
        },
        "faces": {
            "row": rows.tolist(),
            "person": people.map({n: person_name(n) for n in people.unique()}).tolist(),
            "box": faces[BOX].round(1).to_numpy().tolist(),
            "smile": _plain(faces["smile"].to_numpy(float), 3),
            "reach": _plain(Z90 * faces["smile_std"].to_numpy(float), 2),
            "unscored": [WHY_UNSCORED.get(reason, "") for reason in reasons],
        },
    }


def moment_near(result: Result, time: float) -> Moment:
    if result.apex and time == result.apex.time:  # a gallery then needs no tables
        return result.apex
    frames = frames_of(result)
    return Moment.at(frames, int(np.abs(frames["time"] - time).argmin()))


def source_size(result: Result, time: float) -> tuple[int, int]:
    """Give the size of the picture in whose pixels the faces' boxes are."""
    return result.report.size or photo_size(result.item_at(moment_near(result, time)).path)


@lru_cache(maxsize=64)
def summary(result: Result, length: int) -> Summary:
    return summary_of(result, length)


def marks(workspace: Workspace, result: Result, opinions: Opinions) -> list[Mark]:
    found = []
    highlights = ranking.ranked([result], opinions.entries, rejected=True)
    for highlight in ranking.top(highlights, MOST_HIGHLIGHTS):
        text = f"{(highlight.verdict or 'highlight').capitalize()}: {highlight.apex.group:.1f} of 5"
        kind = highlight.verdict or "highlight"
        found.append(Mark.model_validate({"kind": kind, "time": highlight.apex.time, "text": text}))
    for time, label in corrections(workspace, result):
        text = f"{label.who}: {describe_grade(label.grade)}"
        found.append(Mark(kind="correction", time=time, text=text, box=label.box))
    for comment in comments_on(result, opinions):
        if moment := comment.about and moment_of(result, comment.about):
            found.append(
                Mark(kind="comment", time=moment.time, text=f"{comment.who}: {comment.text}")
            )
    return sorted(found, key=lambda mark: mark.time)


def corrections(workspace: Workspace, result: Result) -> list[tuple[float, Label]]:
    """List people's own grades of a result's faces, each with its time in the result."""
    frame_of = {item.sha256: frame for frame, item in result.items.items()}
    labels = [label for label in journal.entries(workspace, Label) if label.content in frame_of]
    last = {(label.crop, label.who): label for label in labels}.values()
    is_album = result.report.kind == "album"
    return [(frame_of[label.content] if is_album else label.time, label) for label in last]


def describe_grade(grade: float | None) -> str:
    return "cannot be judged" if grade is None else stage_name(grade)


@lru_cache(maxsize=8)
def frames_of(result: Result) -> Table:
    return as_arrays(result.table("frames"))


def faces_in(result: Result, frames: Column) -> pd.DataFrame:
    """Select the faces of a run of frames, given by their numbers in order."""
    with _reading:  # or each of several requests would read a long video's table
        faces = _faces_of(result)
    if not len(frames):
        return faces[:0]
    first, last = faces["frame"].searchsorted([frames[0], frames[-1] + 1])
    return faces[first:last]


@lru_cache(maxsize=4)
def _faces_of(result: Result) -> pd.DataFrame:
    assert result.folder
    present = pd.read_csv(result.folder / "faces.csv", nrows=0).columns
    return result.table("faces", [name for name in present if name in FACE_COLUMNS])


def _photo_widths(result: Result, names: Column) -> list[int | None]:
    paths = [result.photo_path(name) for name in names]
    return [photo_size(path)[0] if path.is_file() else None for path in paths]


def _peaks(scores: Floats) -> Ints:
    step = math.ceil(len(scores) / OVERVIEW_POINTS)
    padded = np.pad(np.nan_to_num(scores, nan=-1), (0, -len(scores) % step), constant_values=-2)
    blocks = padded.reshape(-1, step)
    return np.asarray(step * np.arange(len(blocks)) + blocks.argmax(1))


def _plain(values: Floats, decimals: int) -> list[float | None]:
    """Round numbers for JSON, which has no NaN."""
    return [None if math.isnan(value) else value for value in values.round(decimals).tolist()]
