"""Write excerpts of videos and photos, one after another, as H.264 with sound."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import repeat
from pathlib import Path

import av
import numpy as np

from smilereel.arrays import Floats
from smilereel.media.photo import Photo
from smilereel.media.picture import Picture, Size, letterboxed
from smilereel.media.video import Video, open_container
from smilereel.storage import files

SAMPLE_RATE = 48_000
FADE_SAMPLES = 240  # 5 ms, so that a cut does not click
BT709 = 1


@dataclass(frozen=True)
class Excerpt:
    path: Path
    start: float
    seconds: float
    still: bool = False


def write_clip(
    path: Path, excerpts: Sequence[Excerpt], size: Size, rate: Fraction, draft: bool = False
) -> None:
    """Each excerpt is fitted inside `size`. Sound is cut at the very times of the pictures."""
    size = max(size[0] // 2 * 2, 2), max(size[1] // 2 * 2, 2)
    quality = {"preset": "ultrafast", "crf": "28"} if draft else {"preset": "veryfast", "crf": "19"}
    with (
        files.replacing(path) as aside,
        av.open(aside, "w", options={"movflags": "faststart"}) as out,
    ):
        video = out.add_stream("libx264", rate, quality)
        video.width, video.height, video.pix_fmt = *size, "yuv420p"
        codec = video.codec_context
        codec.colorspace = codec.color_primaries = codec.color_trc = BT709
        audio = out.add_stream("aac", SAMPLE_RATE, layout="stereo")
        frames = 0
        for excerpt in excerpts:
            count = max(round(excerpt.seconds * rate), 1)
            first, last = (round(n * SAMPLE_RATE / rate) for n in (frames, frames + count))
            sound = av.AudioFrame.from_ndarray(sound_of(excerpt, last - first), "fltp", "stereo")
            sound.sample_rate, sound.pts = SAMPLE_RATE, first
            out.mux(audio.encode(sound))
            for picture in pictures_of(excerpt, count, rate, size):
                picture.pts, picture.time_base = frames, 1 / rate
                out.mux(video.encode(picture))
                frames += 1
        out.mux([*video.encode(), *audio.encode()])


def pictures_of(
    excerpt: Excerpt, count: int, rate: Fraction, size: Size
) -> Iterator[av.VideoFrame]:
    """For each frame to write, the source's nearest."""
    if excerpt.still:
        yield from repeat(_as_frame(Photo.read(excerpt.path, max(size)), size), count)
        return
    with Video(excerpt.path) as video:
        next(video.frames())
        frames = video.frames_from(excerpt.start)
        shown, coming = next(frames), next(frames, None)
        for index in range(count):
            time = excerpt.start + index / rate
            while coming and coming.time - time <= time - shown.time:
                shown, coming = coming, next(frames, None)
            yield _as_frame(shown, size)


def _as_frame(picture: Picture, size: Size) -> av.VideoFrame:
    frame = av.VideoFrame.from_ndarray(letterboxed(picture, size), "bgr24")
    return frame.reformat(format="yuv420p", dst_colorspace="ITU709")


def sound_of(excerpt: Excerpt, samples: int) -> Floats:
    """(2, samples), silent wherever the source has no sound."""
    track = np.zeros((2, samples), np.float32)
    if excerpt.still:
        return track
    with Video(excerpt.path) as video:
        next(video.frames())
        start, joins = video.origin + excerpt.start, video.joins()
    end = None
    for time, block in _decode_sound(excerpt.path, start, joins):
        at = round((time - start) * SAMPLE_RATE)
        # Some containers keep time to the millisecond; following that would crackle.
        at = end if end is not None and abs(at - end) < SAMPLE_RATE / 200 else at
        if at >= samples:
            break
        end = at + block.shape[1]
        if end > 0:
            track[:, max(at, 0) : end] = block[:, max(-at, 0) : samples - at]
    edge = np.minimum(np.arange(samples), np.arange(samples)[::-1])
    return np.asarray(track * np.minimum(edge / FADE_SAMPLES, 1), np.float32)


def _decode_sound(
    path: Path, start: float, joins: Sequence[float]
) -> Iterator[tuple[float, Floats]]:
    """Blocks from a little before `start`, and their times. What cannot be decoded is left out."""
    with open_container(path) as container, suppress(av.FFmpegError):
        stream = next((stream for stream in container.streams.audio if stream.codec_context), None)
        if stream is None:
            return
        if start > 2 and not joins:
            container.seek(int((start - 2) * av.time_base))
        resampler = av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
        shifts, shift, last = iter(joins), 0.0, -np.inf
        for packet in container.demux(stream):
            with suppress(av.FFmpegError, ValueError):
                for decoded in packet.decode():
                    if decoded.time is None:
                        continue
                    shift, last = (
                        next(shifts, shift) if decoded.time < last else shift,
                        decoded.time,
                    )
                    for block in resampler.resample(decoded):
                        yield shift + (block.time or 0), np.asarray(block.to_ndarray(), np.float32)
