"""What an editor needs to know of an original file."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from fractions import Fraction
from functools import lru_cache
from statistics import mode

from smilereel.media import capture
from smilereel.media.capture import Capture
from smilereel.media.picture import Size
from smilereel.media.sources import natural_order
from smilereel.media.video import Video
from smilereel.results.result import Result
from smilereel.selects.highlight import Highlight

PHOTO_SECONDS = 2.0
ENCODER_DELAY = 0.05  # seconds by which compressed sound may seem to start before the picture


@dataclass(frozen=True)
class Original:
    rate: Fraction
    timecode: str | None
    reel: str | None
    captured: Capture | None
    channels: tuple[int, ...]  # of each sound track
    sample_rate: int
    lead: float  # seconds of sound before the first frame, which an editor counts and we do not


@lru_cache(maxsize=1024)
def original(result: Result) -> Original:
    with Video(result.source) as video:
        tags = dict(video.container.metadata)
        for stream in video.container.streams:  # a timecode may be on a track of its own
            tags |= stream.metadata
        tags = {key.lower(): value for key, value in tags.items()}
        tracks = [track for track in video.container.streams.audio if track.codec_context]
        starts = [float((track.start_time or 0) * (track.time_base or 0)) for track in tracks]
        lead = 0.0
        if starts:
            next(video.frames())
            lead = video.origin - min(starts)
        return Original(
            rate=video.rate,
            timecode=tags.get("timecode"),
            reel=tags.get("reel_name"),
            captured=capture.of_video(tags),
            channels=tuple(track.codec_context.channels for track in tracks),
            sample_rate=tracks[0].codec_context.sample_rate if tracks else 0,
            lead=lead if lead > ENCODER_DELAY else 0.0,
        )


def capture_times(highlights: Sequence[Highlight]) -> dict[Highlight, datetime]:
    """When each apex was, in local time, for those whose files say."""
    captures = {
        h: capture.of_photo(h.path) if h.apex.photo else original(h.result).captured
        for h in highlights
    }
    zone = capture.usual_zone(captures.values())
    return {
        h: captured.in_zone(zone) + timedelta(seconds=0 if h.apex.photo else h.apex.time)
        for h, captured in captures.items()
        if captured
    }


def in_time_order(highlights: Sequence[Highlight]) -> list[Highlight]:
    """By when they were shot if every file says, and otherwise by name, as cameras number files."""
    by_name = sorted(highlights, key=lambda h: ([*map(natural_order, h.path.parts)], h.start))
    times = capture_times(highlights)
    return sorted(by_name, key=times.__getitem__) if len(times) == len(by_name) else by_name


def usual_format(highlights: Sequence[Highlight]) -> tuple[Size, Fraction]:
    """The commonest size and frame rate among the videos."""
    videos = [h.result for h in highlights if h.result.report.size]
    if not videos:
        return (1920, 1080), Fraction(25)
    size = mode(video.report.size for video in videos if video.report.size)
    return size, mode(original(video).rate for video in videos)
