"""What an editor needs to know of an original file."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from statistics import mode

from smilereel.media.photo import photo_date
from smilereel.media.picture import Size
from smilereel.media.sources import natural_order
from smilereel.media.video import Video
from smilereel.results.result import Result
from smilereel.selects.ranking import Highlight

PHOTO_SECONDS = 2.0


@dataclass(frozen=True)
class Original:
    rate: Fraction
    timecode: str | None
    recorded: str | None
    has_sound: bool


@lru_cache(maxsize=1024)
def original(result: Result) -> Original:
    with Video(result.source) as video:
        tags = dict(video.container.metadata)
        for stream in video.container.streams:  # a timecode may be on a track of its own
            tags |= stream.metadata
        tags = {key.lower(): value for key, value in tags.items()}
        sound = bool(video.container.streams.audio)
        return Original(
            Fraction(video.rate), tags.get("timecode"), tags.get("creation_time"), sound
        )


def in_time_order(highlights: list[Highlight]) -> list[Highlight]:
    """By when they were shot if every file says, and otherwise by name, as cameras number files."""
    dates = {h.path: _recorded(h) for h in highlights}
    dated = all(dates.values())
    return sorted(
        highlights,
        key=lambda h: (dated and dates[h.path], [*map(natural_order, h.path.parts)], h.start),
    )


def _recorded(highlight: Highlight) -> str | None:
    if not highlight.apex.photo:
        return original(highlight.result).recorded
    taken = photo_date(highlight.path)
    return taken.isoformat() if taken else None


def usual_format(highlights: list[Highlight]) -> tuple[Size, Fraction]:
    """The commonest size and frame rate among the videos."""
    videos = [h.result for h in highlights if h.result.report.size]
    if not videos:
        return (1920, 1080), Fraction(25)
    return mode(v.report.size for v in videos if v.report.size), mode(
        original(v).rate for v in videos
    )
