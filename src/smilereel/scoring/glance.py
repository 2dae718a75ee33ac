"""Pick the frames to be scored, and learn what can be learnt of them without the tracks."""

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from itertools import islice, repeat, takewhile
from typing import NamedTuple

from smilereel.arrays import Image
from smilereel.faces.detections import Detections
from smilereel.media.frame import Frame
from smilereel.media.index import intervals
from smilereel.media.shots import ShotFrame
from smilereel.moments import palette
from smilereel.scoring.lookout import Lookout
from smilereel.threads import mapped


class Glance(NamedTuple):
    frame: Frame
    shot: int
    is_flash: bool = False
    found: Detections | None = None
    colours: Image | None = None


def glances(
    frames: Iterator[ShotFrame], sample_of: Callable[[Frame], int], lookout: Lookout
) -> Generator[Glance]:
    """Give the first frame of each sample."""
    last_sample = last_shot = last_second = None
    for frame, shot, is_flash in frames:
        if is_flash:
            yield Glance(frame, shot, is_flash)
            continue
        sample = sample_of(frame)
        if sample == last_sample:
            continue
        if shot != last_shot:
            lookout.start_shot()
        second = (shot, int(intervals(frame.time, 1)))
        colours = palette.small_picture(frame) if second != last_second else None
        yield Glance(frame, shot, is_flash, lookout.detect(frame), colours)
        last_sample, last_shot, last_second = sample, shot, second


def ahead(upcoming: Iterator[Glance]) -> Generator[Glance]:
    """Decode and detect a little in front of the reader, on another thread."""
    with closing(mapped(_some, repeat(upcoming), 1, 3)) as chunks:
        for chunk in takewhile(len, chunks):
            yield from chunk


def _some(upcoming: Iterator[Glance]) -> list[Glance]:
    """Take enough frames to be worth handing to another thread, and few enough to hold."""
    some = list(islice(upcoming, 1))
    pixels = math.prod(some[0].frame.size) if some else 1
    return [*some, *islice(upcoming, min(max(4_000_000 // pixels, 1), 8) - 1)]
