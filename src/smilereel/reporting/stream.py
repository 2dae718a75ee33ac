"""A few seconds of a video, made small and sent as they are encoded, for the player.

Any footage that can be scored therefore plays, from any point, and none of it is kept on disk.
"""

import io
from collections.abc import Iterator
from fractions import Fraction

import av

from smilereel.errors import MediaError
from smilereel.media.clips import Excerpt, add_h264, as_sound, even, pictures_of, sound_of
from smilereel.media.picture import within
from smilereel.media.sound import SAMPLE_RATE
from smilereel.reporting.playback import playing_rate
from smilereel.results.result import Result

LONGEST_SIDE, MOST_SECONDS = 720, 10
FRAGMENTED = {
    "movflags": "empty_moov+default_base_moof+frag_keyframe",
    "frag_duration": "200000",  # microseconds, so that the first pictures leave at once
    "flush_packets": "1",
}


def stream(result: Result, start: int, seconds: int) -> Iterator[bytes]:
    """Give fragmented MP4 that starts at time 0 and has a keyframe on every whole second."""
    if not result.report.size or start >= result.report.duration:
        raise MediaError("There is no video at that time.")
    rate = playing_rate(result)
    size = even(within(result.report.size, LONGEST_SIDE))
    excerpt = Excerpt(result.source, start, min(seconds, result.report.duration - start))
    count = max(round(excerpt.seconds * rate), 1)
    quick = {"preset": "ultrafast", "tune": "zerolatency", "crf": "26", "g": str(rate)}

    sent = _Pipe()
    with av.open(sent, "w", "mp4", options=FRAGMENTED) as out:
        video = add_h264(out, size, Fraction(rate), quick | {"threads": "1"})
        audio = out.add_stream("aac", SAMPLE_RATE, {"aac_coder": "fast"}, layout="stereo")
        samples = sound_of(excerpt, count * SAMPLE_RATE // rate)
        pictures = pictures_of(excerpt, count, Fraction(rate), size)
        for index, picture in enumerate(pictures):
            first, last = (n * SAMPLE_RATE // rate for n in (index, index + 1))
            sound = as_sound(samples[:, first:last].copy(), first)
            picture.pts, picture.time_base = index, Fraction(1, rate)
            # The encoder's lead-in comes before time 0, and would push the pictures late.
            out.mux([packet for packet in audio.encode(sound) if (packet.pts or 0) >= 0])
            out.mux(video.encode(picture))
            if ready := sent.take():
                yield ready
        out.mux([*video.encode(), *audio.encode()])
    yield sent.take()


class _Pipe(io.RawIOBase):
    """A file that holds what was written until it is taken."""

    def __init__(self) -> None:
        self._held = bytearray()

    def writable(self) -> bool:
        return True

    def write(self, content: bytes) -> int:  # type: ignore[override]
        self._held += content
        return len(content)

    def take(self) -> bytes:
        taken = bytes(self._held)
        self._held.clear()
        return taken
