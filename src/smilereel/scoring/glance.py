"""Pick the frames to be scored, and run the detector on as few of them as will find every face."""

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from itertools import islice, repeat, takewhile
from typing import NamedTuple

from smilereel.arrays import Image
from smilereel.config.score import ScoreSettings
from smilereel.faces import boxes
from smilereel.faces.detections import Detections, Detector
from smilereel.media.frame import Frame
from smilereel.media.index import intervals
from smilereel.media.shots import ShotFrame
from smilereel.moments import palette
from smilereel.threads import mapped

SEARCH_SECONDS, CLOSE_UP_SEARCH_SECONDS, SKIM_SEARCH_SECONDS = 1, 2, 5
CLOSE_UP = 0.1  # of the frame's longer side; the quickest look finds a face of this size
SKIM_LOOKS = 1 / 3  # as a share of `detections_per_second`


class Glance(NamedTuple):
    """What can be learnt of a frame without knowing the tracks."""

    frame: Frame
    shot: int
    is_flash: bool = False
    found: Detections | None = None
    colours: Image | None = None


def glances(
    frames: Iterator[ShotFrame],
    sample_of: Callable[[Frame], int],
    detector: Detector,
    settings: ScoreSettings,
) -> Generator[Glance, None, None]:
    """Give the first frame of each sample.

    A search finds faces of any size. A look finds only those as large as were last found, which is
    several times quicker.
    """
    looks_per_second = settings.detections_per_second * (SKIM_LOOKS if settings.skim else 1)
    last_sample = last_look = last_second = searched = None
    smallest = math.inf
    for frame, shot, is_flash in frames:
        if is_flash:
            yield Glance(frame, shot, is_flash)
            continue
        sample = sample_of(frame)
        if sample == last_sample:
            continue
        look = (shot, int(intervals(frame.time, looks_per_second)))
        second = (shot, int(intervals(frame.time, 1)))
        found = None
        if look != last_look:
            wait = _seconds_between_searches(smallest / max(frame.size), settings)
            if searched is None or second >= (searched[0], searched[1] + wait):
                searched = second
                found = detector(frame)
            else:
                found = detector(frame, smallest)
            if len(found):
                smallest = float(boxes.sizes(found.boxes).min())
        colours = palette.small_picture(frame) if second != last_second else None
        yield Glance(frame, shot, is_flash, found, colours)
        last_sample, last_look, last_second = sample, look, second


def ahead(upcoming: Iterator[Glance]) -> Generator[Glance, None, None]:
    """Decode and detect a little in front of the reader, on another thread."""
    with closing(mapped(_some, repeat(upcoming), 1, 3)) as chunks:
        for chunk in takewhile(len, chunks):
            yield from chunk


def _some(upcoming: Iterator[Glance]) -> list[Glance]:
    """Take enough frames to be worth handing to another thread, and few enough to hold."""
    some = list(islice(upcoming, 1))
    pixels = math.prod(some[0].frame.size) if some else 1
    return [*some, *islice(upcoming, min(max(4_000_000 // pixels, 1), 8) - 1)]


def _seconds_between_searches(smallest_share: float, settings: ScoreSettings) -> int:
    """Beside faces that are all large, one that only a search can find has little weight."""
    if settings.skim:
        return SKIM_SEARCH_SECONDS
    return CLOSE_UP_SEARCH_SECONDS if CLOSE_UP <= smallest_share < math.inf else SEARCH_SECONDS
