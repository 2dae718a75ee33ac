"""Write H.264 with sound: excerpts one after another, or a video drawn over."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, repeat
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer

from smilereel.arrays import Floats, Image
from smilereel.media.framing import Subject, plan_crops, reframed
from smilereel.media.photo import Photo
from smilereel.media.picture import Picture, Size, letterboxed
from smilereel.media.sound import SAMPLE_RATE, faded, levelled, read_sound
from smilereel.media.video import SAME_TIME, Video
from smilereel.storage import files

FADE_SECONDS = 0.15
CLICK_SECONDS = 0.005  # a fade this short is not heard, but keeps a cut from clicking
BT709 = 1
TICK = Fraction(1, 90_000)
SOUND_BLOCK = 30 * SAMPLE_RATE  # samples read at once


@dataclass(frozen=True)
class Excerpt:
    path: Path
    start: float
    seconds: float
    still: bool = False
    subject: Subject | None = None  # what to crop to; without one the whole picture is shown


def write_clip(
    path: Path, excerpts: Sequence[Excerpt], size: Size, rate: Fraction, draft: bool = False
) -> None:
    """Cut sound at the very times of the pictures. A draft is quick, and its sound as recorded."""
    size = even(size)
    with _mp4(path, size, rate, draft) as (out, video):
        audio = out.add_stream("aac", SAMPLE_RATE, layout="stereo")
        frames = 0
        for excerpt in excerpts:
            count = max(round(excerpt.seconds * rate), 1)
            first, last = (round(n * SAMPLE_RATE / rate) for n in (frames, frames + count))
            samples = sound_of(excerpt, last - first)
            if not draft:
                samples = faded(levelled(samples), FADE_SECONDS)
            out.mux(audio.encode(as_sound(samples, first)))
            for picture in pictures_of(excerpt, count, rate, size):
                picture.pts = frames
                picture.time_base = 1 / rate
                out.mux(video.encode(picture))
                frames += 1
        out.mux([*video.encode(), *audio.encode()])


def write_video(path: Path, pictures: Iterable[tuple[float, Image]], like: Video) -> None:
    """Write pictures at their own times, with the sound of the video that they were made from."""
    rest = iter(pictures)
    first = next(rest)
    width, height = even(like.size)
    with _mp4(path, (width, height), like.rate, draft=False) as (out, video):
        video.codec_context.time_base = TICK
        audio = None
        if like.container.streams.audio:
            audio = out.add_stream("aac", SAMPLE_RATE, layout="stereo")
        written = 0
        for time, image in chain([first], rest):
            picture = _as_frame(np.ascontiguousarray(image[:height, :width]))
            picture.pts = round(time / TICK)
            picture.time_base = TICK
            out.mux(video.encode(picture))
            while audio and time * SAMPLE_RATE - written > SOUND_BLOCK:
                out.mux(audio.encode(_sound_from(like.path, written, SOUND_BLOCK)))
                written += SOUND_BLOCK
        out.mux(video.encode())
        if audio:
            last = max(round(like.end * SAMPLE_RATE) - written, 1)
            out.mux([*audio.encode(_sound_from(like.path, written, last)), *audio.encode()])


@contextmanager
def _mp4(
    path: Path, size: Size, rate: Fraction, draft: bool
) -> Iterator[tuple[OutputContainer, av.VideoStream]]:
    quality = {"preset": "ultrafast", "crf": "28"} if draft else {"preset": "veryfast", "crf": "19"}
    with (
        files.replacing(path) as aside,
        # FFmpeg would take a relative path such as 9:16/reel.mp4 to name a protocol.
        av.open(aside.absolute(), "w", options={"movflags": "faststart"}) as out,
    ):
        yield out, add_h264(out, size, rate, quality)


def add_h264(
    out: OutputContainer, size: Size, rate: Fraction, options: dict[str, str]
) -> av.VideoStream:
    video = out.add_stream("libx264", rate, options)
    codec = video.codec_context
    codec.width, codec.height = size
    codec.pix_fmt = "yuv420p"
    codec.colorspace = codec.color_primaries = codec.color_trc = BT709
    return video


def even(size: Size) -> Size:
    """H.264 keeps colour at half size, so each side must divide by two."""
    return max(size[0] // 2 * 2, 2), max(size[1] // 2 * 2, 2)


def _sound_from(path: Path, first: int, samples: int) -> av.AudioFrame:
    return as_sound(read_sound(path, first / SAMPLE_RATE, samples), first)


def as_sound(samples: Floats, first: int) -> av.AudioFrame:
    sound = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
    sound.sample_rate = SAMPLE_RATE
    sound.pts = first
    return sound


def pictures_of(
    excerpt: Excerpt, count: int, rate: Fraction, size: Size
) -> Iterator[av.VideoFrame]:
    times = excerpt.start + np.arange(count) / float(rate)
    if excerpt.still:
        [image] = _framed(iter([Photo.read(excerpt.path, 2 * max(size))]), excerpt, times[:1], size)
        return repeat(_as_frame(image), count)
    return map(_as_frame, _framed(_nearest(excerpt, times), excerpt, times, size))


def _nearest(excerpt: Excerpt, times: Floats) -> Iterator[Picture]:
    """The source's frame for each time, but none from past the end, where there may be a cut."""
    end = excerpt.start + excerpt.seconds - SAME_TIME
    with Video(excerpt.path) as video:
        next(video.frames())
        frames = video.frames_from(float(times[0]))
        shown = next(frames)
        coming = next(frames, None)
        for time in times:
            while coming and coming.time < end and coming.time - time <= time - shown.time:
                shown, coming = coming, next(frames, None)
            yield shown


def _framed(
    pictures: Iterator[Picture], excerpt: Excerpt, times: Floats, size: Size
) -> Iterator[Image]:
    if excerpt.subject is None:
        return (letterboxed(picture, size) for picture in pictures)
    first = next(pictures)
    regions = plan_crops(first, excerpt.subject, times, size)
    return map(reframed, chain([first], pictures), regions, repeat(size))


def _as_frame(image: Image) -> av.VideoFrame:
    frame = av.VideoFrame.from_ndarray(image, "bgr24")
    return frame.reformat(format="yuv420p", dst_colorspace="ITU709")


def sound_of(excerpt: Excerpt, samples: int) -> Floats:
    """Give (2, samples) of an excerpt's sound, as it was recorded."""
    if excerpt.still:
        return np.zeros((2, samples), np.float32)
    return faded(read_sound(excerpt.path, excerpt.start, samples), CLICK_SECONDS)
