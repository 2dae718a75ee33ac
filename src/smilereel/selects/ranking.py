"""Rank the highlights of saved results, with the reviewers' say."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np

from smilereel.media.photo import photo_date
from smilereel.moments.highlights import LEAST_GRADE, episodes, worth
from smilereel.moments.likeness import Likeness
from smilereel.results.result import Moment, Result
from smilereel.review.journal import APPROVED, REJECTED, Entry, HighlightVerdict, SummaryVerdict
from smilereel.review.opinions import Opinions


@dataclass(frozen=True)
class Highlight:
    result: Result
    apex: Moment
    start: float
    end: float
    worth: float
    sketch: str = ""  # of a photo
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


def ranked(
    results: Iterable[Result],
    reviews: Sequence[Entry] = (),
    min_faces: int = 1,
    rejected: bool = False,
) -> Iterator[Highlight]:
    """Best first, and approved before all others. With `rejected`, those keep their places."""
    opinions = Opinions(reviews)
    highlights = [
        highlight
        for result in _distinct(results)
        for highlight in _reviewed(result, highlights_of(result, min_faces), opinions, min_faces)
    ]
    highlights.sort(key=lambda h: (h.verdict != APPROVED, -h.worth))
    return (h for h in _without_repeats(highlights) if rejected or h.verdict != REJECTED)


def _distinct(results: Iterable[Result]) -> Iterator[Result]:
    """One result for each piece of footage: of copies, one that is still in its place."""
    copies = defaultdict(list)
    for result in results:
        copies[result.report.source_digest].append(result)
    for same in copies.values():
        yield same[0] if len(same) == 1 else max(reversed(same), key=Result.is_in_place)


def _without_repeats(highlights: list[Highlight]) -> Iterator[Highlight]:
    """The best photo of a burst stands for it, even when it has been rejected."""
    seen: list[Likeness] = []
    for highlight in highlights:
        if highlight.sketch and highlight.path.exists():
            taken = photo_date(highlight.path)
            likeness = Likeness.of(highlight.sketch, highlight.result, highlight.apex.frame, taken)
            if highlight.verdict != APPROVED and any(map(likeness.repeats, seen)):
                continue
            seen.append(likeness)
        yield highlight


def why_fewer(found: int, asked: int, min_faces: int, reviews: Sequence[Entry]) -> str:
    crowd = f" with {min_faces} or more faces" if min_faces > 1 else ""
    decisions = {e.decision for e in reviews if isinstance(e, HighlightVerdict | SummaryVerdict)}
    rejections = ", and rejected ones not at all" if REJECTED in decisions else ""
    return (
        f"Only {found} of the {asked} moments asked for: no others reach a group score of "
        f"{LEAST_GRADE:g}{crowd}. A held smile or a burst of photos counts once{rejections}."
    )


@lru_cache(maxsize=20_000)
def highlights_of(result: Result, min_faces: int = 1) -> list[Highlight]:
    if result.apex is None:
        return []
    frames, merit = result.table("frames"), result.table("merit")
    times, group, n_faces = (frames[name].to_numpy() for name in ("time", "group", "n_faces"))
    value = (
        worth(merit["merit"].to_numpy(), n_faces) * (n_faces >= min_faces) * (group >= LEAST_GRADE)
    )
    columns = {name: frames[name].to_numpy() for name in frames}
    if result.report.kind == "album":
        return [
            Highlight(result, Moment.at(columns, row), 0, 0, value[row], merit["sketch"][row])
            for row in np.flatnonzero(value).tolist()
        ]
    ends = np.r_[times[1:], result.report.duration]
    return [
        Highlight(
            result, Moment.at(columns, apex), float(times[first]), float(ends[last]), value[apex]
        )
        for first, apex, last in episodes(times, columns["shot"], group, value)
    ]


def _reviewed(
    result: Result, highlights: list[Highlight], opinions: Opinions, min_faces: int
) -> Iterator[Highlight]:
    """A verdict on a moment outranks one on its video, whose approval covers its chosen frame."""
    chosen = opinions.cover(result)
    cover = chosen or result.apex
    approved_elsewhere = _outside(
        result, highlights, opinions.on(result, HighlightVerdict), min_faces
    )
    for highlight in [*highlights, *approved_elsewhere]:
        own = list(
            filter(highlight.holds, opinions.on_content(highlight.content, HighlightVerdict))
        )
        is_cover = cover is not None and _covers(highlight, cover)
        overall = opinions.verdict(result, highlight.apex)
        inherited = overall if overall == REJECTED or is_cover else ""
        verdict = own[-1].decision if own else inherited
        if chosen and is_cover and chosen.n_faces >= min_faces:
            highlight = replace(highlight, apex=chosen)
        yield replace(highlight, verdict=verdict) if verdict else highlight


def _covers(highlight: Highlight, moment: Moment) -> bool:
    if moment.photo:
        return moment.photo == highlight.apex.photo
    return highlight.start <= moment.time < highlight.end


def _outside(
    result: Result, highlights: list[Highlight], said: list[HighlightVerdict], min_faces: int
) -> list[Highlight]:
    """Approved moments of a video that its present scores do not make a highlight."""
    extra: list[Highlight] = []
    last_word = {entry.time: entry for entry in said}
    for entry in last_word.values() if result.report.kind == "video" else ():
        others = [*highlights, *extra]
        if entry.decision != APPROVED or any(h.holds(entry) for h in others):
            continue
        moment = result.moment_at(entry.time)
        frames = result.table("frames", ["frame", "time", "shot"]).set_index("frame")
        shot = frames.loc[frames["shot"] == frames["shot"][moment.frame], "time"]
        start = max(moment.time - 1, shot.min(), *(h.end for h in others if h.end <= moment.time))
        end = min(
            moment.time + 1, shot.max() + 1e-3, *(h.start for h in others if h.start > moment.time)
        )
        if moment.n_faces >= min_faces or min_faces == 1:
            extra.append(Highlight(result, moment, start, end, moment.group))
    return extra


def top(highlights: Iterable[Highlight], count: int) -> list[Highlight]:
    return list(islice(highlights, count))
