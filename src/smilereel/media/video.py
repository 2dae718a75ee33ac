"""Read a video in one streaming pass, timed by its presentation timestamps."""

import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any, Self

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from smilereel.errors import MediaError
from smilereel.media.frame import Display, Frame
from smilereel.media.integrity import Integrity, is_join
from smilereel.media.picture import Size, check_file, check_pixels
from smilereel.media.rates import measured_rate

MAX_MEGAPIXELS = 40  # 8K is 35
SAME_TIME = 2e-4  # saved times are rounded
FASTEST_BELIEVED = 250  # frames a second; more is usually the unit of the timestamps
CAMERA_BITS = 0.15  # a pixel; 1080p at 30 frames a second reaches it at 9 Mbit/s
LONGEST_FRAME = 3600  # seconds; a longer step is a break in the timestamps

# Playlists and concat scripts are left out: they would have FFmpeg open other files or addresses.
CONTAINERS = (
    "mov,matroska,avi,mpegts,mpeg,mpegvideo,mxf,flv,asf,ogg,dv,gif,ivf,h264,hevc,m4v,yuv4mpegpipe,"
    "mp3,wav,flac,aac,aiff"
)
SELF_DESCRIBING = (".mp4", ".mov")  # their headers give the size, the length and the frames' order
SEEKABLE = ("mov", "matroska", "mpegts", "mxf", "flv")


def open_container(path: Path, probe: bool = True) -> InputContainer:
    """Unless told not to `probe`, FFmpeg decodes a frame to learn what the header leaves out."""
    check_file(path)
    probe = probe or path.suffix.lower() not in SELF_DESCRIBING
    options = {"format_whitelist": CONTAINERS, "protocol_whitelist": "file"}
    try:
        container: InputContainer = av.open(
            path.absolute(),
            options={} if probe else {"skip_frame": "all"},
            container_options=options,
        )
        return container
    except PermissionError:
        raise MediaError(f"{path}: permission denied") from None
    except av.FFmpegError:
        raise MediaError(f"{path}: not a video, or too damaged to open") from None


class Video:
    """After `frames` has run to its end, `damage` says what could not be read, if anything."""

    def __init__(
        self, path: Path, threads: int | None = None, draft: bool = False, probe: bool = True
    ) -> None:
        """A `draft` is decoded with less deblocking: good enough to measure, but not to show."""
        self.path = path
        self.container = open_container(path, probe)
        try:
            self.stream = self._main_stream()
        except MediaError:
            self.container.close()
            raise
        self.stream.codec_context.thread_type = "AUTO"
        self.stream.codec_context.thread_count = threads or min((os.cpu_count() or 1) + 2, 16)
        self.rate = self._usual_rate()
        if draft and self.stream.codec_context.name in ("h264", "hevc"):
            self.stream.codec_context.options["skip_loop_filter"] = self._safe_to_leave_blocky()
        self.damage: list[str] = []
        self.end = 0.0
        self._converter = VideoReformatter()
        self._integrity = Integrity(path, self.container, self.stream, 1 / float(self.rate))
        self._only: tuple[list[float], float] | None = None  # the spans of time that are asked for
        self._is_avi = self.container.format.name == "avi"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.container.close()

    def _main_stream(self) -> av.VideoStream:
        videos = self.container.streams.video
        moving = [stream for stream in videos if not stream.disposition & Disposition.attached_pic]
        if not moving:
            what = "sound only" if self.container.streams.audio else "no pictures"
            raise MediaError(f"{self.path}: no video in this file ({what})")
        decodable = [stream for stream in moving if stream.codec_context]
        if not decodable:
            raise MediaError(f"{self.path}: its video codec is not supported")
        # A phone's motion photo has a second, larger track that holds a few stills.
        most = max(stream.frames for stream in decodable)
        films = [stream for stream in decodable if not 0 < stream.frames < most / 5]
        stream = max(films, key=lambda s: (Disposition.default in s.disposition, _pixels(s)))
        check_pixels(
            self.path, (stream.codec_context.width, stream.codec_context.height), MAX_MEGAPIXELS
        )
        stream.codec_context.options = {"max_pixels": str(MAX_MEGAPIXELS * 10**6)}
        return stream

    def _usual_rate(self) -> Fraction:
        """The declared rate, unless the frames are uneven: a browser's recording declares 1000."""
        average = self.stream.average_rate
        guessed = self.stream.guessed_rate or average or 25
        declared = Fraction(guessed.numerator, guessed.denominator)
        if average and abs(declared / average - 1) < 0.2 and declared < FASTEST_BELIEVED:
            return declared
        times = []
        with open_container(self.path) as container, suppress(av.FFmpegError):
            for packet in islice(container.demux(container.streams[self.stream.index]), 240):
                if packet.pts is not None:
                    times.append(float(packet.pts * packet.time_base))
        rate = measured_rate(times, declared)
        is_in_fields = self.container.format.name == "mpegts" and rate == 2 * declared
        return declared if is_in_fields else rate

    def _safe_to_leave_blocky(self) -> str:
        """At a camera's bit rate, any frame. Below it, only those whose errors go no further."""
        bits = (self.container.bit_rate or 0) / float(self.rate)
        if bits > CAMERA_BITS * self.pixels:
            return "all"
        # In HEVC, a whole chain of frames can be B-frames.
        return "bidir" if self.stream.codec_context.name == "h264" else "noref"

    @property
    def duration(self) -> float:
        """The length in seconds that the file declares, or 0."""
        if self.stream.duration and self.stream.time_base:
            return float(self.stream.duration * self.stream.time_base)
        return (self.container.duration or 0) / av.time_base

    @property
    def pixels(self) -> int:
        """How many a frame has, as stored."""
        return _pixels(self.stream)

    @property
    def size(self) -> Size:
        """As displayed. Known once `frames` has given its first frame."""
        return self.display.shown

    def frames(self) -> Iterator[Frame]:
        """Every frame that can be decoded, from the start."""
        frame, first_failure = None, None
        step, origin = 1 / float(self.rate), 0.0
        for index, stored in enumerate(self._decode()):
            stamp = self._stamp(stored)
            if frame is None:
                self.origin = origin = stamp or 0.0
                self.display = Display.of(stored, float(self.stream.sample_aspect_ratio or 1))
                time = 0.0
            elif stamp is not None and 0 < stamp - origin - frame.time < LONGEST_FRAME:
                time = stamp - origin
            else:  # timestamps are missing, or start again as in joined recordings
                time = frame.time + step
                origin = origin if stamp is None else stamp - time
            if first_failure is None and self._integrity.failures:
                first_failure = time
            frame = self.frame(index, time, stored)
            yield frame
        if frame is None:
            raise MediaError(f"{self.path}: no frame could be decoded")
        shown_for = (frame.stored.duration or 0) * (self.stream.time_base or 0)
        self.end = frame.time + max(float(shown_for), step)
        if self._integrity.is_cut_short(self.origin, self.end):
            self.damage.append(
                f"The video is cut short: reading stopped at {frame.time:.1f} s, before its end."
            )
        elif self._integrity.failures:
            where = frame.time if first_failure is None else first_failure
            self.damage.append(f"The video is damaged near {where:.1f} s; some frames are lost.")

    def frames_at(self, times: Iterable[float], within: float = SAME_TIME) -> Iterator[Frame]:
        """A frame for each time, in time order: the last one, past the end. `index` is unknown."""
        wanted = sorted(times)
        upcoming = self.frames()
        frame = next(upcoming)
        if not (self._is_avi or self.joins()):
            self._only = [self.origin + time - within for time in wanted], 2 * within
        for position, time in enumerate(wanted):
            if frame.time < time - within:
                if self._keyframe_between(frame.time, time) and not self.joins():
                    upcoming = self.frames_from(time)
                frame = next((f for f in upcoming if f.time >= time - within), frame)
            if abs(frame.time - time) > within:  # timestamps that seeking cannot follow
                yield from self._scan_for([time - within for time in wanted[position:]])
                return
            yield frame

    def frames_from(self, time: float) -> Iterator[Frame]:
        """Frames from one at or before `time`. `frames` must have given its first frame."""
        assert self.stream.time_base
        # Some containers land after the keyframe asked for. In a joined one, a time is ambiguous.
        for back in () if self.joins() else (0, 1, 4, 16, 64):
            target = (self.origin + time + SAME_TIME - back) / self.stream.time_base
            try:
                self.container.seek(int(target), stream=self.stream)
            except av.FFmpegError:
                break
            frames = (
                self.frame(-1, stamp - self.origin, stored)
                for stored in self._decode()
                if (stamp := self._stamp(stored)) is not None
            )
            landed = next(frames, None)
            if landed and landed.time < time + SAME_TIME:
                return chain([landed], frames)
        return self._from_the_start()

    def can_seek(self) -> bool:
        """Whether its container keeps the presentation timestamps that seeking goes by."""
        return self.container.format.name.split(",")[0] in SEEKABLE

    def packets(self) -> Iterator[av.Packet[Any]]:
        """Give the picture's packets, undecoded. `was_whole` then says if any were lost."""
        try:
            for packet in self.container.demux(self.stream, *self.container.streams.audio):
                self._integrity.saw(packet)
                if packet.stream is self.stream:
                    yield packet
        except av.FFmpegError:
            self._integrity.failures += 1

    def was_whole(self, origin: float, end: float) -> bool:
        return not (self._integrity.failures or self._integrity.is_cut_short(origin, end))

    def joins(self) -> tuple[float, ...]:
        """For each restart of a camcorder's timestamps, the seconds to add from there on."""
        if self.container.format.name not in ("mpegts", "mpeg"):
            return ()
        return _joins(
            self.path, self.stream.index, 1 / float(self.rate), self.path.stat().st_ctime_ns
        )

    def frame(self, index: int, time: float, stored: av.VideoFrame) -> Frame:
        pixel_aspect = float(self.stream.codec_context.sample_aspect_ratio or 1)
        display = self.display.adapted_to(stored, pixel_aspect)
        return Frame(index, time, stored, display, self._converter, self.size)

    def _keyframe_between(self, start: float, end: float) -> bool:
        """Whether seeking would skip any decoding."""
        entries, unit = self.stream.index_entries, self.stream.time_base or 1
        found = entries.search_timestamp(int((self.origin + end) / unit))
        if found < 0:
            return end - start > 5
        return bool(entries[found].timestamp * unit > self.origin + start)

    def _from_the_start(self) -> Iterator[Frame]:
        with Video(self.path) as again:
            yield from again.frames()

    def _scan_for(self, times: list[float]) -> Iterator[Frame]:
        frames = self._from_the_start()
        frame = next(frames)
        for time in times:
            while frame.time < time and (later := next(frames, None)):
                frame = later
            yield frame

    def _decode(self) -> Iterator[av.VideoFrame]:
        for packet in self.packets():
            if self._only:
                skipped: Any = "DEFAULT" if self._is_wanted(packet) else "NONREF"
                self.stream.codec_context.skip_frame = skipped
            try:
                for stored in self.stream.decode(packet):
                    self._integrity.failures += stored.is_corrupt
                    yield stored
            except av.FFmpegError:
                self._integrity.failures += 1

    def _is_wanted(self, packet: av.Packet[Any]) -> bool:
        """If not, and no other frame is built on it, it need not be decoded at all."""
        if packet.pts is None or not self._only:
            return True
        (starts, span), time = self._only, float(packet.pts * packet.time_base)
        earlier = bisect_right(starts, time)
        return earlier > 0 and time - starts[earlier - 1] <= span

    def _stamp(self, stored: av.VideoFrame) -> float | None:
        # AVI stores no presentation times, and FFmpeg guesses them wrongly around B-frames.
        ticks = stored.dts if self._is_avi else stored.best_effort_timestamp
        unit = self.stream.time_base
        return None if ticks is None or not unit else float(ticks * unit)


def _pixels(stream: av.VideoStream) -> int:
    return stream.codec_context.width * stream.codec_context.height


@lru_cache(maxsize=256)
def _joins(path: Path, index: int, step: float, _changed: int) -> tuple[float, ...]:
    shifts = [0.0]
    with open_container(path) as container, suppress(av.FFmpegError):
        for packet, following in pairwise(container.demux(container.streams[index])):
            if is_join(packet, following):
                lost = ((packet.dts or 0) - (following.dts or 0)) * packet.time_base
                shifts.append(shifts[-1] + float(lost) + step)
    return tuple(shifts[1:])
