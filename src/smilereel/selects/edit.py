"""The selects as an edit, one clip after another, before it is put in any file's format."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from pathlib import Path
from typing import NamedTuple

from smilereel.media.photo import photo_size
from smilereel.media.picture import Size
from smilereel.media.rates import standard_rate
from smilereel.selects.camera import PHOTO_SECONDS, Original, in_time_order, original, usual_format
from smilereel.selects.highlight import Highlight
from smilereel.selects.timecode import Clock

TITLE = "smilereel selects"
REEL_LETTERS = 8  # the most that an EDL holds


class Counts(NamedTuple):
    """A clip in frames of some rate, from the start of its file."""

    first: int
    apex: int
    end: int  # one past its last frame
    media: int  # the whole file's length

    @property
    def length(self) -> int:
        return self.end - self.first


@dataclass(frozen=True)
class Clip:
    highlight: Highlight
    camera: Original
    size: Size
    reel: str
    handle: float

    @property
    def name(self) -> str:
        """The file's name, on one line and without characters that XML forbids."""
        printable = (letter if letter.isprintable() else " " for letter in self.highlight.path.name)
        return " ".join("".join(printable).split())

    @property
    def url(self) -> str:
        return self.highlight.path.absolute().as_uri()

    @property
    def is_still(self) -> bool:
        return bool(self.highlight.apex.photo)

    @property
    def marker(self) -> str:
        return f"apex {self.highlight.apex.group:.1f}"

    @property
    def channels(self) -> int:
        return sum(self.camera.channels)

    @property
    def clock(self) -> Clock:
        return Clock.like(self.camera.timecode, self.camera.rate)

    def origin(self, clock: Clock) -> int:
        """The frame of a clock at which the file starts."""
        return clock.frame_of(self.camera.timecode, self.camera.rate)

    def counted_at(self, rate: Fraction) -> Counts:
        if self.is_still:
            return Counts(0, 0, round(PHOTO_SECONDS * rate), round(PHOTO_SECONDS * rate))
        moment = self.highlight
        times = 0, moment.start, moment.apex.time, moment.end, moment.result.report.duration
        picture, first, apex, end, media = (round((self.camera.lead + t) * rate) for t in times)
        spare = round(self.handle * rate)
        end = min(max(end + spare, apex + 1), max(media, 1))
        first = min(max(first - spare, picture), end - 1)
        return Counts(first, min(apex, end - 1), end, media)


@dataclass(frozen=True)
class Edit:
    size: Size
    clock: Clock
    clips: list[Clip]

    @property
    def channels(self) -> int:
        return max(clip.channels for clip in self.clips)

    def placed(self) -> list[tuple[int, Clip, Counts]]:
        """Each clip with the frame of the sequence at which it starts, at the sequence's rate."""
        placed = []
        start = 0
        for clip in self.clips:
            counts = clip.counted_at(self.clock.rate)
            placed.append((start, clip, counts))
            start += counts.length
        return placed


def assemble(highlights: Sequence[Highlight], handle: float) -> Edit:
    size, usual_rate = usual_format(highlights)
    rate = standard_rate(usual_rate)
    still = Original(rate, None, None, None, channels=(), sample_rate=0, lead=0)
    reels: dict[Path, str] = {}
    clips = []
    for highlight in in_time_order(highlights):
        path = highlight.path
        camera = still if highlight.apex.photo else original(highlight.result)
        if path not in reels:
            reels[path] = _reel_name(camera.reel, path, set(reels.values()))
        own_size = highlight.result.report.size or photo_size(path)
        clips.append(Clip(highlight, camera, own_size, reels[path], handle))
    labels = (clip.camera.timecode for clip in clips if clip.camera.rate == usual_rate)
    return Edit(size, Clock.like(next(filter(None, labels), None), rate), clips)


def _reel_name(tagged: str | None, path: Path, taken: set[str]) -> str:
    """The camera's own, or else one made of the file's name, which no other file has."""
    name = re.sub(r"[^A-Z0-9]+", "_", (tagged or path.stem).upper()).strip("_")[:REEL_LETTERS]
    if name in ("", "BL", "BLACK", "BARS"):  # an EDL's own words
        name = "REEL"
    if tagged or name not in taken:
        return name
    numbered = (f"{name[: REEL_LETTERS - len(str(n)) - 1]}_{n}" for n in count(2))
    return next(other for other in numbered if other not in taken)
