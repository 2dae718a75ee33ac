"""Where a video's frames and keyframes are, found without decoding any."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np

from smilereel.arrays import Bools, Floats, Ints
from smilereel.media.frame import Display
from smilereel.media.stretch import IrregularError, Stretch
from smilereel.media.video import LONGEST_FRAME, Video

STRETCH_SECONDS = 10
LEAST_SECONDS, LEAST_FRAMES = 2, 10  # anything less is not worth a task of its own
SNAP_FPS = 2  # at this rate or less, a keyframe stands for its interval


@dataclass(frozen=True)
class FrameIndex:
    """Arrays have a row for each frame, in the order in which they are shown."""

    path: Path
    display: Display
    end: float
    stamps: Ints  # presentation timestamps
    times: Floats
    starts: Ints  # the timestamp of the keyframe from which each can be decoded
    is_anchor: Bools  # not a B-frame, so the frames after it cannot be decoded without it

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read every packet. A file that is damaged, joined or without timestamps is irregular."""
        with Video(path, threads=1) as video:
            next(video.frames())
            display, origin = video.display, video.origin
        with Video(path) as video:
            packets = [
                (packet.pts, packet.is_keyframe, packet.is_discard, packet.duration or 0)
                for packet in video.packets()
                if packet.size
            ]
            if not packets or any(stamp is None for stamp, *_ in packets):
                raise IrregularError
            unit = float(video.stream.time_base or 0)
            as_stored = np.array(packets, np.int64)
            anchors = np.maximum.accumulate(as_stored[:, 0])
            stamps, keys, discarded, durations = as_stored[as_stored[:, 0].argsort()].T
            times = stamps * unit - origin
            shown = (discarded == 0) & (times > -1e-6)
            keyframes = stamps[keys == 1]
            steps = np.diff(times[shown])
            if not (
                shown.any() and len(keyframes) and np.all((steps > 0) & (steps < LONGEST_FRAME))
            ):
                raise IrregularError
            end = times[-1] + max(durations[-1] * unit, 1 / float(video.rate))
            if abs(times[shown][0]) > 1e-6 or not video.was_whole(origin, end):
                raise IrregularError
        stamps = stamps[shown]
        starts = keyframes[(np.searchsorted(keyframes, stamps, "right") - 1).clip(0)]
        is_anchor = np.isin(stamps, anchors)
        return cls(path, display, float(end), stamps, times[shown], starts, is_anchor)

    @property
    def keyframes(self) -> Ints:
        return np.flatnonzero(self.stamps == self.starts)

    def sampled(self, fps: float | None) -> Ints:
        """Choose a frame from each 1/fps of a second: the first, or at low rates a keyframe."""
        if not fps:
            return np.arange(len(self.times))
        return self._one_each(fps, self.keyframes if fps <= SNAP_FPS else np.array([], int))

    def cheaply_sampled(self, fps: float) -> Ints:
        """Choose from each 1/fps of a second a frame that has to be decoded anyway, if any."""
        return self._one_each(fps, np.flatnonzero(self.is_anchor))

    def _one_each(self, fps: float, preferred: Ints) -> Ints:
        interval = intervals(self.times, fps)
        numbers, chosen = np.unique(interval, return_index=True)
        with_preferred, first = np.unique(interval[preferred], return_index=True)
        chosen[np.searchsorted(numbers, with_preferred)] = preferred[first]
        return chosen

    def stretches(self, wanted: Ints) -> Iterator[Stretch]:
        """Split some frames at keyframes into parts, each ending on the next one's first frame.

        The parts depend on the video alone, so results do not depend on who reads them. They get
        shorter towards the end, so that the workers finish together.
        """
        times = self.times[wanted]
        cuts = [0]
        for row in np.flatnonzero(np.diff(self.starts[wanted])) + 1:
            seconds = times[row] - times[cuts[-1]]
            left = times[-1] - times[row]
            is_due = seconds >= min(STRETCH_SECONDS, left / 3)
            if is_due and min(seconds, left) >= LEAST_SECONDS and row - cuts[-1] >= LEAST_FRAMES:
                cuts.append(int(row))
        for first, last in pairwise([*cuts, len(wanted) - 1]):
            yield self.stretch(wanted[first : last + 1])

    def stretch(self, wanted: Ints) -> Stretch:
        span = slice(wanted[0], wanted[-1] + 1)
        return Stretch(
            self.path, self.display, wanted, self.stamps[span], self.times[span], self.starts[span]
        )


def intervals(times: Floats | float, fps: float) -> Ints:
    """Number the 1/fps of a second that each time is in, allowing for rounding."""
    return np.asarray(np.add(times, 1e-3) * fps, int)
