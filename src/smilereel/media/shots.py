"""Notice where one shot ends and the next begins, and which frames a flash has spoilt."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from smilereel.arrays import Floats, Image
from smilereel.media.bars import inside_bars
from smilereel.media.frame import Frame
from smilereel.media.transitions import Transitions

SMALLEST_CUT = 0.12
OVER_MOTION = 5  # times the recent change from frame to frame
SURE_CUT = 0.55
SMALLEST_FLASH = 12  # grey levels, as a mean over the frame
FLASH_SECONDS, FLASH_FRAMES = 0.2, 8  # the longest flash; that many frames are held in memory


class ShotFrame(NamedTuple):
    frame: Frame
    shot: int
    is_flash: bool


class Sample:
    """A frame, with the few of its pixels that are compared."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.pixels = cv2.resize(frame.grey, (96, 72), interpolation=cv2.INTER_NEAREST)
        self.brightness: float = cv2.mean(self.pixels)[0]
        self.picture = inside_bars(self.pixels)
        self.layout = _layout(self.pixels[self.picture])


class Shots:
    """Numbers shots at their cuts as frames go by. A transition is known only at its end."""

    def __init__(self) -> None:
        self.transitions = Transitions()
        self._recent: deque[float] = deque(maxlen=5)

    def follow(self, frames: Iterable[Frame]) -> Iterator[ShotFrame]:
        samples = map(Sample, frames)
        ahead: deque[Sample] = deque()
        previous = None
        shot = 0
        while sample := ahead.popleft() if ahead else next(samples, None):
            if previous:
                change = _change(previous, sample)
                is_cut = self._is_sudden(change)
                if is_cut or sample.brightness - previous.brightness > SMALLEST_FLASH:
                    ahead.extend(islice(samples, FLASH_FRAMES - len(ahead)))
                    if length := _flash_length(previous, [sample, *ahead]):
                        for flash in (sample, *(ahead.popleft() for _ in range(length - 1))):
                            yield ShotFrame(flash.frame, shot, is_flash=True)
                        continue
                shot += is_cut
                self._recent.append(change)
            self.transitions.watch(sample.frame.time, sample.pixels)
            previous = sample
            yield ShotFrame(sample.frame, shot, is_flash=False)

    def _is_sudden(self, change: float) -> bool:
        recent = self._recent or [0]
        stands_out = change > max(SMALLEST_CUT, OVER_MOTION * max(recent))
        return stands_out or change > SURE_CUT + median(recent)


def _change(before: Sample, after: Sample) -> float:
    """1 less the correlation of two layouts. Brightness does not count, and nor do bars."""
    first, second = before.layout, after.layout
    if before.picture != after.picture:
        both = np.stack([before.pixels, after.pixels])
        first, second = map(_layout, both[:, *inside_bars(both)])
    return float(cv2.norm(first, second, cv2.NORM_L2SQR)) / 2


def _layout(pixels: Image) -> Floats:
    layout = cv2.resize(pixels, (16, 12), interpolation=cv2.INTER_AREA).astype(np.float32)
    layout -= cv2.mean(layout)[0]
    return np.asarray(layout / np.sqrt(np.vdot(layout, layout) + 4 * layout.size))


def _flash_length(before: Sample, following: Sequence[Sample]) -> int:
    """Count the frames until the picture is back as it was, or give 0 if it is not soon."""
    jump = abs(following[0].brightness - before.brightness)
    if jump < SMALLEST_FLASH / 2:
        return 0
    for length, sample in enumerate(following[1:], 1):
        if sample.frame.time - following[0].frame.time > FLASH_SECONDS + 1e-3:
            break
        is_as_bright = abs(sample.brightness - before.brightness) < min(
            jump / 3, SMALLEST_FLASH / 2
        )
        if is_as_bright and _change(before, sample) < SURE_CUT:
            return length
    return 0
