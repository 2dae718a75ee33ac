"""Whether a video was read whole, and where recordings were joined end to end."""

from collections import defaultdict, deque
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from smilereel.media.endings import stops_early


class Integrity:
    """Watches every packet of one pass."""

    def __init__(
        self, path: Path, container: InputContainer, stream: av.VideoStream, step: float
    ) -> None:
        self._path, self._container, self._stream, self._step = path, container, stream, step
        self._recent: deque[av.Packet[Any]] = deque(maxlen=2)
        self._ends: defaultdict[int, int] = defaultdict(int)  # of each stream, in its own units
        self.failures = 0

    def saw(self, packet: av.Packet[Any]) -> None:
        if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
            index = packet.stream_index
            self._ends[index] = max(self._ends[index], stamp + (packet.duration or 0))
        if packet.stream is not self._stream:
            return
        self.failures += packet.is_corrupt
        # A join skips a count, which flags the sound packets just before it.
        if self._recent and is_join(self._recent[-1], packet):
            self.failures -= sum(earlier.is_corrupt for earlier in self._recent)
            self._recent.clear()
        self._recent.append(packet)

    def is_cut_short(self, origin: float, length: float) -> bool:
        """Given the first frame's timestamp, and the seconds of picture that were decoded."""
        kind, stream, slack = self._container.format.name, self._stream, max(0.25, 3 * self._step)
        unit, whole = stream.time_base or 0, (self._container.duration or 0) / av.time_base
        if stops_early(self._path, kind):
            return True
        if kind == "mpegts":  # it declares no length
            return False
        if kind == "avi":  # FFmpeg scales its duration to the bytes there are
            return length < stream.frames * unit - slack
        if kind != "asf" and stream.duration:
            return origin + length < ((stream.start_time or 0) + stream.duration) * unit - slack
        streams = self._container.streams  # the file's length may be that of its sound
        ends = (end * (streams[index].time_base or 0) for index, end in self._ends.items())
        return max(ends, default=0) < whole - slack


def is_join(packet: av.Packet[Any], following: av.Packet[Any]) -> bool:
    """Whether timestamps start again between two packets of a stream."""
    if packet.dts is None or following.dts is None:
        return False
    return following.is_keyframe and following.dts <= packet.dts
