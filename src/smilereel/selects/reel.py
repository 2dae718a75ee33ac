"""Cut the best moments into one film."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

from smilereel.media.clips import Excerpt, write_clip
from smilereel.media.picture import within
from smilereel.selects.camera import PHOTO_SECONDS, in_time_order, usual_format
from smilereel.selects.ranking import Highlight

USUAL_SECONDS = 3.5
LONGEST_SIDE, FASTEST = 1920, Fraction(60)


def plan_reel(highlights: Iterable[Highlight], seconds: float) -> dict[Highlight, float]:
    """The best that fit and the length of each, stretched or trimmed together to fill the time."""

    def length(highlight: Highlight, most: float) -> float:
        return min(PHOTO_SECONDS if highlight.apex.photo else highlight.end - highlight.start, most)

    chosen, total = [], 0.0
    for highlight in highlights:
        chosen.append(highlight)
        total += length(highlight, USUAL_SECONDS)
        if total >= seconds:
            break
    low, high = 0.0, seconds
    for _ in range(40):
        most = (low + high) / 2
        low, high = (most, high) if sum(length(h, most) for h in chosen) < seconds else (low, most)
    return {highlight: length(highlight, high) for highlight in chosen}


def write_reel(lengths: dict[Highlight, float], path: Path) -> None:
    size, rate = usual_format(list(lengths))
    excerpts = [
        _excerpt(highlight, lengths[highlight]) for highlight in in_time_order(list(lengths))
    ]
    write_clip(
        path, excerpts, within(size, LONGEST_SIDE), min(rate, FASTEST).limit_denominator(1001)
    )


def _excerpt(highlight: Highlight, seconds: float) -> Excerpt:
    """With the apex a little past the middle, so that the smile is seen to arrive."""
    if highlight.apex.photo:
        return Excerpt(highlight.path, 0, seconds, still=True)
    start = min(max(highlight.apex.time - 0.55 * seconds, highlight.start), highlight.end - seconds)
    return Excerpt(highlight.path, max(start, highlight.start), seconds)
