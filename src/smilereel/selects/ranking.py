"""Rank the highlights of saved results, with the reviewers' say."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from smilereel.moments.highlights import LEAST_GRADE
from smilereel.results.result import Moment, Result
from smilereel.review.journal import APPROVED, REJECTED, Entry, HighlightVerdict, SummaryVerdict
from smilereel.review.opinions import Opinions
from smilereel.selects.bursts import Bursts
from smilereel.selects.highlight import Highlight, highlights_of
from smilereel.selects.variety import varied

__all__ = ["Highlight", "highlights_of", "ranked", "top", "why_fewer"]


def ranked(
    results: Iterable[Result],
    reviews: Sequence[Entry] = (),
    min_faces: int = 1,
    rejected: bool = False,
    min_score: float | None = None,
) -> Iterator[Highlight]:
    """Give approved moments, then the best of the rest. With `rejected`, those keep their places.

    An approval lifts a moment over the usual floor, but not over a `min_score`.
    """
    opinions = Opinions(reviews)
    highlights: list[Highlight] = []
    for result in _distinct(results):
        if not opinions.is_removed(result):
            found = highlights_of(result, min_faces, min_score)
            highlights += _reviewed(result, found, opinions, min_faces)
    highlights = [h for h in highlights if h.apex.group >= (min_score or 0)]
    highlights.sort(key=lambda h: (h.verdict != APPROVED, -h.worth))
    in_order = varied(highlights, Bursts(highlights).admit)
    return (h for h in in_order if rejected or h.verdict != REJECTED)


def _distinct(results: Iterable[Result]) -> Iterator[Result]:
    """One result for each piece of footage: of copies, one that is still in its place."""
    copies = defaultdict(list)
    for result in results:
        copies[result.report.source_digest].append(result)
    for same in copies.values():
        yield same[0] if len(same) == 1 else max(reversed(same), key=Result.is_in_place)


def why_fewer(
    found: int, asked: int, min_faces: int, reviews: Sequence[Entry], min_score: float | None = None
) -> str:
    crowd = f" with {min_faces} or more faces" if min_faces > 1 else ""
    decisions = {e.decision for e in reviews if isinstance(e, HighlightVerdict | SummaryVerdict)}
    rejections = ", and rejected ones not at all" if REJECTED in decisions else ""
    floor = LEAST_GRADE if min_score is None else min_score
    return (
        f"Only {found} of the {asked} moments asked for: no other sure and lasting smile reaches a "
        f"group score of {floor:g}{crowd}. A held smile or a burst of photos counts "
        f"once{rejections}."
    )


def _reviewed(
    result: Result, highlights: list[Highlight], opinions: Opinions, min_faces: int
) -> Iterator[Highlight]:
    """A verdict on a moment outranks one on its video, whose approval covers its chosen frame."""
    chosen = opinions.cover(result)
    cover = chosen or result.apex
    if result.report.kind == "video":
        said = opinions.on(result, HighlightVerdict)
        approved_elsewhere = _outside(result, highlights, said, min_faces)
    else:
        approved_elsewhere = _other_photos(result, highlights, opinions, min_faces)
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
        elif own and verdict == APPROVED and not highlight.apex.photo:
            highlight = replace(highlight, apex=result.moment_at(own[-1].time))  # as it was seen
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
    for entry in last_word.values():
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


def _other_photos(
    album: Result, highlights: list[Highlight], opinions: Opinions, min_faces: int
) -> list[Highlight]:
    """Approved photos that their present scores do not make a highlight."""
    extra = []
    for frame in sorted(album.items.keys() - {highlight.apex.frame for highlight in highlights}):
        said = opinions.on_content(album.items[frame].sha256, HighlightVerdict)
        if said and said[-1].decision == APPROVED:
            moment = album.moment_at(frame)
            if moment.n_faces >= min_faces or min_faces == 1:
                extra.append(Highlight(album, moment, 0, 0, moment.group, shot=frame))
    return extra


def top(highlights: Iterable[Highlight], count: int) -> list[Highlight]:
    return list(islice(highlights, count))
