"""Estimate the work in some footage, for an ETA and to decide how many processes pay."""

from contextlib import AbstractContextManager, suppress

from smilereel.config.score import ScoreSettings
from smilereel.errors import MediaError
from smilereel.media.sources import Source
from smilereel.media.video import Video
from smilereel.workers import Workers, processes_for

# Rough costs, in seconds of one core.
FRAME_SECONDS, MEGAPIXEL_SECONDS, PHOTO_SECONDS = 0.002, 0.005, 0.05
SKIM_SHARE = 0.25
WORTH_SKIMMING = 300


def effort(source: Source, settings: ScoreSettings) -> float:
    if source.photos:
        return PHOTO_SECONDS * len(source.photos)
    with suppress(MediaError), Video(source.path, probe=False) as video:
        megapixels = video.pixels / 1e6
        frames = video.duration * float(video.rate) * (SKIM_SHARE if settings.skim else 1)
        return frames * (FRAME_SECONDS + MEGAPIXEL_SECONDS * megapixels)
    return 0


def workers_for(seconds: float, asked: int | None = None) -> AbstractContextManager[Workers]:
    return processes_for(seconds, "smilereel.scoring.measurer", asked)
