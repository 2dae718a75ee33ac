"""Cut the best moments into one film."""

import re
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

import numpy as np

from smilereel.errors import SmilereelError
from smilereel.expressions import SMILE
from smilereel.media.clips import Excerpt, write_clip
from smilereel.media.framing import Subject
from smilereel.media.photo import photo_size
from smilereel.media.picture import Size, within
from smilereel.media.rates import standard_rate
from smilereel.results.result import Result
from smilereel.results.table import Table, as_arrays
from smilereel.selects.camera import PHOTO_SECONDS, in_time_order, usual_format
from smilereel.selects.highlight import Highlight

ASPECTS = ("9:16", "1:1", "16:9")
USUAL_SECONDS = 3.5
LONGEST_SIDE, SHORTER_SIDE = 1920, 1080
BYSTANDER = 0.4  # a face smaller than this share of the largest may be cropped out
HEAD = np.array([-0.2, -0.45, 1.2, 1.3])  # a head's sides, in shares of its face's box


def parse_aspect(text: str) -> Fraction:
    """Read a shape such as 9:16 as its width over its height."""
    sides = re.fullmatch(r"([1-9]\d?)[:x]([1-9]\d?)", text.strip())
    if not sides or not 1 / 3 <= int(sides[1]) / int(sides[2]) <= 3:
        raise SmilereelError(
            f"{text}: not a reel's shape. Give its width and height, as in {', '.join(ASPECTS)}."
        )
    return Fraction(int(sides[1]), int(sides[2]))


def plan_reel(highlights: Iterable[Highlight], seconds: float) -> dict[Highlight, float]:
    """The best that fit and the length of each, stretched or trimmed together to fill the time."""

    def length(highlight: Highlight, most: float) -> float:
        return min(PHOTO_SECONDS if highlight.apex.photo else highlight.end - highlight.start, most)

    chosen = []
    total = 0.0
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


def write_reel(lengths: dict[Highlight, float], path: Path, aspect: Fraction | None = None) -> None:
    highlights = in_time_order(list(lengths))
    size, rate = usual_format(highlights)
    size = _in_shape(highlights, aspect) if aspect else within(size, LONGEST_SIDE)
    excerpts = [_excerpt(highlight, lengths[highlight]) for highlight in highlights]
    write_clip(path, excerpts, size, standard_rate(rate))


def _in_shape(highlights: list[Highlight], aspect: Fraction) -> Size:
    """An even size of exactly this shape, with as many lines as the best source, up to 1080."""
    lines = min(max(min(_size(highlight)) for highlight in highlights), SHORTER_SIDE)
    unit = 2 * max(lines // (2 * min(aspect.numerator, aspect.denominator)), 1)
    return unit * aspect.numerator, unit * aspect.denominator


def _size(highlight: Highlight) -> Size:
    return highlight.result.report.size or photo_size(highlight.path)


def _excerpt(highlight: Highlight, seconds: float) -> Excerpt:
    """Put the apex a little past the middle, so that the smile is seen to arrive."""
    apex = highlight.apex
    if apex.photo:
        return Excerpt(highlight.path, 0, seconds, True, _subject(highlight, apex.time, apex.time))
    start = max(min(apex.time - 0.55 * seconds, highlight.end - seconds), highlight.start)
    subject = _subject(highlight, start, start + seconds - 1e-3)
    return Excerpt(highlight.path, start, seconds, False, subject)


def _subject(highlight: Highlight, start: float, end: float) -> Subject | None:
    """Follow the people whose smiles were read, through any frames in which they were not."""
    faces = _faces(highlight.result)
    during = (start <= faces["time"]) & (faces["time"] <= end)
    scored = during & ~np.isnan(faces[SMILE])
    if not scored.any():
        return None
    prominent = scored & (faces["height"] >= BYSTANDER * faces["height"][scored].max())
    times = np.unique(faces["time"][during])
    people, sightings = np.unique(faces["face_id"][prominent], return_counts=True)
    heads = []
    for person in people[sightings >= sightings.max() / 4]:  # not someone who passes by
        rows = during & (faces["face_id"] == person)
        x, y, width, height = (faces[name][rows] for name in ("x", "y", "width", "height"))
        sides = np.c_[x, y, x, y] + HEAD * np.c_[width, height, width, height]
        heads.append(Subject(faces["time"][rows], sides).at(times))
    regions = np.c_[np.min(heads, 0)[:, :2], np.max(heads, 0)[:, 2:]]
    return Subject(times, regions / np.tile(_size(highlight), 2))


@lru_cache(maxsize=1)
def _faces(result: Result) -> Table:
    columns = ["time", "face_id", "x", "y", "width", "height", SMILE]
    return as_arrays(result.table("faces", columns))
