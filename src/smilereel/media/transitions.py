"""Notice dissolves, fades and wipes: stretches whose frames are made of the two at their ends."""

from collections import deque
from typing import NamedTuple, Self

import cv2
import numpy as np

from smilereel.arrays import Floats, Image
from smilereel.media.bars import inside_bars

LOOK_SIZE = (48, 36)
STEP_SECONDS = 0.08  # between the frames that are looked at
LONGEST_STEP = 0.45  # frames further apart say nothing of what was between them
WINDOWS = (6, 12, 18, 26, 40)  # in steps
MOST_ALIKE = 0.45  # the correlation of the two ends' detail
LEAST_DIFFERENCE = 12  # grey levels between the ends, as a root mean square
MOST_UNEXPLAINED = 0.2  # what no blend accounts for, as a share of the ends' squared difference
MOST_DETAIL = 0.68  # half of each of two pictures has half their detail; a pan keeps it all
MOST_UNWIPED = 0.08  # the same for a wipe, in which each pixel is one end's or the other's
LEAST_WIPED = 0.6  # of the picture; someone who walks by changes less
MOST_BENT = 0.1  # what a straight edge leaves unexplained of the times at which pixels turn


class Span(NamedTuple):
    start: float
    end: float


class Look(NamedTuple):
    time: float
    pixels: Floats
    detail: Floats
    energy: float  # of the detail


class Transitions:
    def __init__(self) -> None:
        self.spans: list[Span] = []
        self._first: list[Look] = []
        self._looks: deque[Look] = deque(maxlen=max(WINDOWS) + 1)

    def watch(self, time: float, grey: Image) -> None:
        """Take the next frame, which may be small."""
        if self._is_due(time):
            self._take(_look(time, grey))

    def extend(self, following: Self) -> None:
        """Take in what was seen in the next stretch, and any transition across the seam."""
        for look in following._first:
            if self._is_due(look.time):
                self._take(look)
        for span in following.spans:
            self._add(span)
        if len(following._first) > max(WINDOWS):
            self._looks = following._looks

    def _is_due(self, time: float) -> bool:
        return not self._looks or time - self._looks[-1].time >= STEP_SECONDS - 1e-3

    def _take(self, look: Look) -> None:
        if self._looks and look.time - self._looks[-1].time > LONGEST_STEP:
            self._looks.clear()
        self._looks.append(look)
        if len(self._first) <= max(WINDOWS):
            self._first.append(look)
        for steps in WINDOWS:
            if steps < len(self._looks) and (span := self._transition_over(steps)):
                self._add(span)

    def _add(self, span: Span) -> None:
        touching = [old for old in self.spans if old.end >= span.start and old.start <= span.end]
        starts, ends = zip(span, *touching, strict=True)
        self.spans = sorted({*self.spans} - {*touching} | {Span(min(starts), max(ends))})

    def _transition_over(self, steps: int) -> Span | None:
        first, middle, last = (self._looks[-1 - back] for back in (steps, steps // 2, 0))
        # The added level keeps a black frame, which has no detail, from being like anything.
        level = len(first.detail)
        alike = first.detail @ last.detail / np.sqrt((first.energy + level) * (last.energy + level))
        if alike > MOST_ALIKE:
            return None
        difference = last.pixels - first.pixels
        distance = difference @ difference
        if distance < LEAST_DIFFERENCE**2 * len(difference):
            return None
        if not 0.3 < (middle.pixels - first.pixels) @ difference / distance < 0.7:
            return None
        has_lost_detail = middle.energy <= MOST_DETAIL * (first.energy + last.energy) / 2
        if not (has_lost_detail or _is_either_end(middle.pixels - first.pixels, difference)):
            return None

        window = list(self._looks)[-1 - steps :]
        moved = np.array([look.pixels for look in window]) - first.pixels
        share = moved @ difference / distance  # how far each frame is on the way
        is_dissolve = has_lost_detail and _is_blended(moved, difference, share)
        if np.diff(share).max() >= 0.45 or not (is_dissolve or _is_wiped(moved, difference)):
            return None
        times = [look.time for look in window]
        quarter, three_quarters = np.interp([0.25, 0.75], np.maximum.accumulate(share), times)
        rest = 0.55 * (three_quarters - quarter)
        return Span(float(quarter - rest), float(three_quarters + rest))


def _is_blended(moved: Floats, difference: Floats, share: Floats) -> bool:
    """`moved` is each frame less the first, and `difference` the last less the first."""
    unexplained = np.square(moved - share[:, None] * difference).sum(1)
    return bool(unexplained.max() <= MOST_UNEXPLAINED * (difference @ difference))


def _is_either_end(moved: Floats, difference: Floats) -> bool:
    """Whether each pixel of one frame, or of several, is either the first's or the last's."""
    unexplained = np.minimum(np.square(moved), np.square(moved - difference)).sum(-1)
    return bool(unexplained.max() <= MOST_UNWIPED * (difference @ difference))


def _is_wiped(moved: Floats, difference: Floats) -> bool:
    """Whether a straight edge crosses the picture, and turns each pixel from first to last."""
    changed = np.flatnonzero(np.abs(difference) > LEAST_DIFFERENCE)
    if len(changed) < LEAST_WIPED * len(difference) or not _is_either_end(moved, difference):
        return False
    turned_at = (np.abs(moved) < np.abs(moved - difference)).sum(0)[changed]
    places = np.c_[*np.divmod(changed, LOOK_SIZE[0]), np.ones(len(changed))]
    off_straight = turned_at - places @ np.linalg.lstsq(places, turned_at)[0]
    return bool(off_straight.var() < MOST_BENT * turned_at.var())


def _look(time: float, grey: Image) -> Look:
    pixels = cv2.resize(grey, LOOK_SIZE, interpolation=cv2.INTER_AREA).astype(np.float32)
    detail = np.zeros_like(pixels)
    picture = inside_bars(pixels)  # the edges of bars are detail that never fades
    detail[picture] = pixels[picture] - cv2.blur(pixels[picture], (5, 5))
    return Look(time, pixels.ravel(), detail.ravel(), float(np.vdot(detail, detail)))
