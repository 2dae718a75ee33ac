"""Estimate the work in some footage, for an ETA and to decide how many processes pay."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from smilereel.config.score import ScoreSettings
from smilereel.errors import MediaError
from smilereel.media.sources import Source
from smilereel.media.video import Video
from smilereel.workers import Workers, cores, processes

# Rough costs, in seconds of one core.
FRAME_SECONDS, MEGAPIXEL_SECONDS, PHOTO_SECONDS = 0.002, 0.005, 0.05
SKIM_SHARE = 0.25
WORTH_A_PROCESS = 2.5  # starting one takes about a second
WORTH_SKIMMING = 300


def effort(source: Source, settings: ScoreSettings) -> float:
    if source.photos:
        return PHOTO_SECONDS * len(source.photos)
    with suppress(MediaError), Video(source.path) as video:
        megapixels = video.pixels / 1e6
        frames = video.duration * float(video.rate) * (SKIM_SHARE if settings.skim else 1)
        return frames * (FRAME_SECONDS + MEGAPIXEL_SECONDS * megapixels)
    return 0


@contextmanager
def workers_for(seconds: float, asked: int | None = None) -> Iterator[Workers]:
    """Start the workers that were asked for, or else one a core if there is enough to do."""
    useful = int(seconds / WORTH_A_PROCESS)
    count = asked or (min(useful, cores()) if useful > 1 else 1)
    with processes(count, preload="smilereel.scoring.measurer") as workers:
        yield workers
