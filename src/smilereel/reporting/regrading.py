"""What would change in a team's own footage if another model were put in use."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from smilereel.errors import SmilereelError
from smilereel.expressions import SMILE
from smilereel.features.chips import Chips
from smilereel.media.picture import Picture
from smilereel.reporting import playback
from smilereel.reporting.catalogue import ORDERS, Listing
from smilereel.results.pictures import pictures_at
from smilereel.results.result import Moment, Result
from smilereel.scoring.choice import Model
from smilereel.selects import ranking

MOST_RESULTS, MOMENTS_EACH = 12, 3


class Best(NamedTuple):
    moment: Moment
    grade: float  # the mean of its faces'


class Change(NamedTuple):
    listing: Listing
    before: Best
    after: Best


def changes(listings: Iterable[Listing], old: Model, new: Model) -> Iterator[Change]:
    """Grade the best few moments of the newest footage by both models, without scoring it again."""
    usable = [each for each in listings if each.result.report.expression == SMILE]
    usable = [each for each in usable if each.result.apex and each.result.is_in_place()]
    for listing in sorted(usable, key=ORDERS["Newest first"])[:MOST_RESULTS]:
        with suppress(SmilereelError):
            yield Change(listing, *_bests(listing.result, old, new))


@lru_cache(maxsize=256)
def _bests(result: Result, old: Model, new: Model) -> tuple[Best, Best]:
    assert result.apex
    highlights = ranking.top(ranking.ranked([result]), MOMENTS_EACH)
    moments = [highlight.apex for highlight in highlights] or [result.apex]
    for moment in moments:
        result.check_source(moment)
    graded: tuple[list[Best], list[Best]] = ([], [])
    for moment, picture in pictures_at(result, moments):
        for own, model in zip(graded, (old, new), strict=True):
            own.append(Best(moment, _mean_grade(result, moment, picture, model)))
    before, after = (max(own, key=lambda best: best.grade) for own in graded)
    return before, after


def _mean_grade(result: Result, moment: Moment, picture: Picture, model: Model) -> float:
    faces = playback.faces_in(result, np.array([moment.frame])).dropna(subset=SMILE)
    chips = Chips.in_boxes(picture.grey, faces[playback.BOX].to_numpy(), model.bundle.fitter())
    return float(model.bundle.predict(chips, action_units=False, emotions=False)[SMILE].mean())
