"""Decode some frames of a video, and as few others as their codec allows."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np

from smilereel.arrays import Floats, Ints
from smilereel.media.frame import Display, Frame
from smilereel.media.video import Video

SEEK_BACK_SECONDS = (0, 1, 4, 16)  # some containers land after the keyframe that is asked for


class IrregularError(Exception):
    """A video that can only be read in one pass from its start."""


@dataclass(frozen=True)
class Stretch:
    """The other arrays have a row for each frame from the first that is wanted to the last."""

    path: Path
    display: Display  # of the video's first frame
    wanted: Ints  # frame numbers
    stamps: Ints
    times: Floats
    starts: Ints  # the timestamp of the keyframe from which each frame can be decoded

    @property
    def seconds(self) -> float:
        return float(self.times[-1] - self.times[0])

    def frames(self, threads: int | None = None, draft: bool = False) -> Iterator[Frame]:
        """Give the wanted frames in order, with any between them that had to be decoded too."""
        first = int(self.wanted[0])
        row_of = {stamp: row for row, stamp in enumerate(self.stamps.tolist())}
        missing = set((self.wanted - first).tolist())
        reached = -1
        with Video(self.path, threads, draft, probe=False) as video:
            video.display = self.display
            for run in self._runs():
                for stored in _decode(video, int(self.starts[run[0]]), self.stamps[run]):
                    row = row_of.get(stored.pts or 0, -1)
                    if reached < row <= run[-1]:
                        missing.discard(row)
                        reached = row
                        yield video.frame(first + row, float(self.times[row]), stored)
        if missing:
            raise IrregularError

    def _runs(self) -> list[Ints]:
        """Group the wanted rows, with a new group wherever a seek would skip some decoding."""
        rows = self.wanted - self.wanted[0]
        following = self.stamps[rows[:-1] + 1]
        return np.split(rows, np.flatnonzero(self.starts[rows[1:]] > following) + 1)


def _decode(video: Video, start: int, wanted: Ints) -> Iterator[av.VideoFrame]:
    """Decode from a keyframe until the decoder has had every wanted packet."""
    codec = video.stream.codec_context
    pending = set(wanted.tolist())
    try:
        for packet in _packets_from(video, start):
            codec.skip_frame = "DEFAULT" if packet.pts in pending else "NONREF"
            yield from map(_checked, video.stream.decode(packet))
            pending.discard(packet.pts)
            if not pending:
                break
        yield from map(_checked, video.stream.decode(None))
    except av.FFmpegError:
        raise IrregularError from None


def _checked(stored: av.VideoFrame) -> av.VideoFrame:
    if stored.is_corrupt:
        raise IrregularError
    return stored


def _packets_from(video: Video, start: int) -> Iterator[av.Packet[Any]]:
    stream = video.stream
    assert stream.time_base
    for back in SEEK_BACK_SECONDS:
        video.container.seek(start - int(back / stream.time_base), stream=stream)
        packets = (packet for packet in video.container.demux(stream) if packet.size)
        for packet in packets:
            if packet.pts == start:
                return chain([packet], packets)
            if packet.dts is not None and packet.dts > start:
                break
    raise IrregularError
