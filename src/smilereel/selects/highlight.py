"""A result's highlights: its smiles that last, or its smiling photos."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from smilereel.arrays import Column, Ints
from smilereel.models.grader import Z90
from smilereel.moments.highlights import LEAST_GRADE, episodes, worth
from smilereel.results.result import Moment, Result
from smilereel.results.table import Table, as_arrays
from smilereel.review.journal import HighlightVerdict


@dataclass(frozen=True)
class Highlight:
    result: Result
    apex: Moment
    start: float
    end: float
    worth: float
    shot: int = 0
    palette: str = ""  # format 1 has none
    verdict: str = ""

    @property
    def path(self) -> Path:
        return self.result.photo_path(self.apex.photo) if self.apex.photo else self.result.source

    @property
    def content(self) -> str:
        """The hash of its video or photo."""
        return self.result.item_at(self.apex).sha256

    def holds(self, entry: HighlightVerdict) -> bool:
        if self.apex.photo:
            return entry.content == self.content
        return self.start <= entry.time < self.end


def highlights_of(
    result: Result, min_faces: int = 1, min_score: float | None = None
) -> list[Highlight]:
    """Find the moments that reach the floor, in time order."""
    return _highlights_of(result, min_faces, LEAST_GRADE if min_score is None else min_score)


@lru_cache(maxsize=20_000)
def _highlights_of(result: Result, min_faces: int, floor: float) -> list[Highlight]:
    if result.apex is None:
        return []
    is_album = result.report.kind == "album"
    columns = ["frame", "time", "shot", "n_faces", "group", "group_std"]
    frames = as_arrays(result.table("frames", [*columns, "photo"] if is_album else columns))
    merit = result.table("merit")
    times, group, n_faces = frames["time"], frames["group"], frames["n_faces"]
    least = min(floor, LEAST_GRADE)
    is_sure = group - Z90 * frames["group_std"] >= least / 2  # its band's foot rounds to a smile
    merits = merit["merit"].to_numpy()
    is_presentable = merits >= least / 2  # and so does what its flaws leave
    is_eligible = is_sure & is_presentable & (group >= floor) & (n_faces >= min_faces)
    value = worth(merits, n_faces) * is_eligible

    if is_album:
        first = apexes = last = np.flatnonzero(value > 0)
        starts = ends = np.zeros(len(apexes))
    else:
        frame_ends = np.r_[times[1:], result.report.duration]
        found = episodes(times, frame_ends, frames["shot"], group, value, least)
        first, apexes, last = np.array(list(found), int).reshape(-1, 3).T
        starts, ends = times[first], frame_ends[last]
    palettes = np.full(len(apexes), "", object)
    if "palette" in merit:
        noted = merit["palette"].dropna()
        palettes = _nearest_in_shot(frames, apexes, noted.index.to_numpy(), noted.to_numpy())
    return [
        Highlight(
            result=result,
            apex=Moment.at(frames, row),
            start=float(start),
            end=float(end),
            worth=float(value[row]),
            shot=int(frames["shot"][row]),
            palette=palette,
        )
        for row, start, end, palette in zip(apexes.tolist(), starts, ends, palettes, strict=True)
    ]


def _nearest_in_shot(frames: Table, rows: Ints, noted_rows: Ints, notes: Column) -> Column:
    """For each of `rows`, the note of the nearest row of its shot that has one, or else ""."""
    if not len(noted_rows):
        return np.full(len(rows), "", object)
    after = np.searchsorted(noted_rows, rows)
    near = np.c_[after - 1, after].clip(0, len(noted_rows) - 1)
    same_shot = frames["shot"][noted_rows[near]] == frames["shot"][rows, None]
    distance = np.where(same_shot, np.abs(noted_rows[near] - rows[:, None]), np.inf)
    nearest = near[np.arange(len(rows)), distance.argmin(1)]
    return np.where(same_shot.any(1), notes[nearest], "")
