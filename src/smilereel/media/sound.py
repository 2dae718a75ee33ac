"""Read a stretch of a video's sound as stereo, and bring it to a common loudness."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
from scipy.ndimage import minimum_filter1d, uniform_filter1d
from scipy.signal import sosfilt

from smilereel.arrays import Floats
from smilereel.media.video import Video, open_container

SAMPLE_RATE = 48_000
SILENCE = 3e-4  # a peak of -70 dB
TARGET_LUFS = -16.0  # as loud as is usual online
ROOM_TONE_LUFS = -55.0  # anything quieter would only become hiss
MOST_GAIN_DB = 26.0
CEILING = 0.8  # -2 dB, which leaves the encoder room to overshoot
# The two filters of ITU-R BS.1770 at 48 kHz, which weigh frequencies as the ear does.
K_WEIGHTING = (
    (1.53512486, -2.69169619, 1.19839281, 1, -1.69065929, 0.73248077),
    (1, -2, 1, 1, -1.99004745, 0.99007225),
)


def read_sound(path: Path, start: float, samples: int) -> Floats:
    """Give (2, samples) from a time of the picture, silent wherever the source has no sound.

    A camera's mono tracks are its microphones, and are mixed. Other tracks are alternatives, of
    which the first with any sound is taken.
    """
    with Video(path) as video:
        next(video.frames())
        joins = video.joins()
        streams = [stream for stream in video.container.streams.audio if stream.codec_context]
        channels = {stream.index: stream.codec_context.channels for stream in streams}
    heard = []
    for index, count in channels.items():
        track = _read_track(path, index, video.origin + start, samples, joins)
        is_live = np.abs(track).max(1) > SILENCE
        if is_live.any():
            heard.append(np.broadcast_to(track[is_live], track.shape))  # a lone side goes to both
            if count > 1:
                break
    return np.mean(heard, 0) if heard else np.zeros((2, samples), np.float32)


def loudness(sound: Floats) -> float:
    """Measure in LUFS, over blocks of 0.4 s and without the pauses, as BS.1770 does."""
    power = np.square(sosfilt(K_WEIGHTING, sound)).sum(0)
    blocks = uniform_filter1d(power, int(0.4 * SAMPLE_RATE))[:: SAMPLE_RATE // 10]
    gated = blocks[blocks >= blocks.mean() / 10]
    return float(10 * np.log10(max(gated.mean(), 1e-12)) - 0.691)


def levelled(sound: Floats) -> Floats:
    """Bring sound to the target loudness, turning it down around any peak that would clip."""
    lufs = loudness(sound)
    if lufs < ROOM_TONE_LUFS:
        return sound
    louder = sound * 10 ** (min(TARGET_LUFS - lufs, MOST_GAIN_DB) / 20)
    allowed = CEILING / np.maximum(np.abs(louder).max(0), CEILING)
    reach = SAMPLE_RATE // 50
    return np.asarray(louder * uniform_filter1d(minimum_filter1d(allowed, 2 * reach), reach))


def faded(sound: Floats, seconds: float) -> Floats:
    samples = np.arange(sound.shape[1])
    from_edge = np.minimum(samples, samples[::-1]) / (seconds * SAMPLE_RATE)
    return np.asarray(sound * np.sin(np.pi / 2 * np.minimum(from_edge, 1)) ** 2, np.float32)


def _read_track(
    path: Path, index: int, start: float, samples: int, joins: Sequence[float]
) -> Floats:
    track = np.zeros((2, samples), np.float32)
    end = None
    for time, block in _decode(path, index, start, joins):
        at = round((time - start) * SAMPLE_RATE)
        if end is not None and abs(at - end) < SAMPLE_RATE / 200:
            at = end  # some containers keep time to the millisecond; following that would crackle
        if at >= samples:
            break
        end = at + block.shape[1]
        if end > 0:
            track[:, max(at, 0) : end] = block[:, max(-at, 0) : samples - at]
    return track


def _decode(
    path: Path, index: int, start: float, joins: Sequence[float]
) -> Iterator[tuple[float, Floats]]:
    """Blocks from a little before `start`, and their times. What cannot be decoded is left out."""
    with open_container(path) as container, suppress(av.FFmpegError):
        if start > 2 and not joins:
            container.seek(int((start - 2) * av.time_base))
        resampler = av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
        shifts = iter(joins)
        shift = 0.0
        last = -np.inf
        for packet in container.demux(container.streams[index]):
            with suppress(av.FFmpegError, ValueError):
                for decoded in packet.decode():
                    if not isinstance(decoded, av.AudioFrame) or decoded.time is None:
                        continue
                    if decoded.time < last:
                        shift = next(shifts, shift)
                    last = decoded.time
                    for block in resampler.resample(decoded):
                        yield shift + (block.time or 0), np.asarray(block.to_ndarray(), np.float32)
