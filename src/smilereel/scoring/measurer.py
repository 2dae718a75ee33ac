"""The tasks of scoring, each of which any process can do: measure some frames, or some photos."""

from bisect import bisect_right
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from smilereel.config.score import ScoreSettings
from smilereel.errors import MediaError
from smilereel.faces.detectors import load_detector
from smilereel.media.frame import Frame
from smilereel.media.index import intervals
from smilereel.media.photo import Photo
from smilereel.media.picture import Size
from smilereel.media.shots import Shots
from smilereel.media.stretch import Stretch
from smilereel.media.transitions import Transitions
from smilereel.media.video import Video
from smilereel.models.bundle import Bundle
from smilereel.scoring.glance import ahead, glances
from smilereel.scoring.lookout import Lookout
from smilereel.scoring.measure import Measurements, measure
from smilereel.scoring.observe import Observation, observe_album, observe_video
from smilereel.threads import library_threads_off, mapped
from smilereel.workers import Progress

FACES_AT_ONCE, FRAMES_AT_ONCE = 48, 96


class Piece(NamedTuple):
    """What was measured in some consecutive frames."""

    measured: Measurements
    transitions: Transitions


@dataclass(frozen=True)
class MeasuredVideo:
    piece: Piece
    size: Size
    end: float
    damage: list[str] = field(default_factory=list)
    skimmed: list[tuple[float, float]] = field(default_factory=list)  # from and to, in seconds


class MeasuredPhotos(NamedTuple):
    measured: Measurements | None  # None if no photo could be read
    errors: list[MediaError]


class Measurer:
    """A task that is `alone` may use every core. Otherwise it keeps to one thread."""

    def __init__(self, bundle: Bundle, settings: ScoreSettings, alone: bool = True) -> None:
        self.bundle = bundle
        self.settings = settings
        self._alone = alone
        self._draft = bundle.has_reader  # which was trained on blocky pictures
        self._may_rest = bundle.has_reader and settings.smoothing_seconds > 0
        self.detector = load_detector(settings.detector)
        self._fitter = bundle.fitter(
            landmarks=settings.landmarks or settings.action_units or settings.emotions
        )

    def __reduce__(self) -> tuple[type[Self], tuple[Bundle, ScoreSettings, bool]]:
        return type(self), (self.bundle, self.settings, self._alone)  # networks are not sent

    @property
    def _threads(self) -> int | None:
        return None if self._alone else 1

    def video(self, path: Path, progress: Progress, fps: float | None = None) -> MeasuredVideo:
        """Measure a video in one pass from its start, which works for any file."""
        with Video(path, self._threads, self._draft) as video:
            piece = self.frames(video.frames(), video.duration, progress, fps)
        return MeasuredVideo(piece, video.size, video.end, video.damage)

    def frames(
        self, frames: Iterable[Frame], seconds: float, progress: Progress, fps: float | None
    ) -> Piece:
        """Measure every frame, or the first of each 1/fps of a second."""

        def sample_of(frame: Frame) -> int:
            return int(intervals(frame.time, fps)) if fps else frame.index

        return self._follow(frames, sample_of, not fps, _share_of(0, seconds, progress))

    def stretch(self, stretch: Stretch, progress: Progress) -> Piece:
        wanted = stretch.wanted.tolist()
        every_frame = len(wanted) == len(stretch.times)
        # A decoder's own threads would be stopped and started again at every seek.
        frames = stretch.frames(self._threads if every_frame else 1, self._draft)
        reached = _share_of(float(stretch.times[0]), stretch.seconds, progress)
        return self._follow(frames, lambda f: bisect_right(wanted, f.index), every_frame, reached)

    def photos(self, photos: Sequence[Path | bytes | Photo], progress: Progress) -> MeasuredPhotos:
        errors: list[MediaError] = []
        seen = observe_album(photos, self.detector, self._fitter, errors.append, self._threads)
        batches = self._measure(seen, _share_of(0, len(photos), progress))
        return MeasuredPhotos(Measurements.join(batches) if batches else None, errors)

    def _follow(
        self,
        frames: Iterable[Frame],
        sample_of: Callable[[Frame], int],
        every_frame: bool,
        reached: Callable[[float], None],
    ) -> Piece:
        shots = Shots()
        followed = shots.follow(frames)
        if not every_frame:  # the frame after a flash is scored in its place
            followed = (each for each in followed if not each.is_flash)
        upcoming = glances(followed, sample_of, Lookout(self.detector, self.settings))
        with closing(ahead(upcoming) if self._alone else upcoming) as glanced:
            batches = self._measure(observe_video(glanced, self._fitter, self._may_rest), reached)
        return Piece(Measurements.join(batches), shots.transitions)

    def _measure(
        self, seen: Generator[Observation], reached: Callable[[float], None]
    ) -> list[Measurements]:
        work = partial(measure, bundle=self.bundle, settings=self.settings)
        batches = []
        with library_threads_off(), closing(seen):
            for batch in mapped(work, _batches(seen), threads=2 if self._alone else 0, ahead=3):
                batches.append(batch)
                reached(float(batch.frames.time[-1]))
        return batches


def _share_of(start: float, length: float, progress: Progress) -> Callable[[float], None]:
    """Turn a time that has been reached into the share that is done."""
    return lambda time: progress(float(np.clip((time - start) / length, 0, 1)) if length else 0)


def _batches(observations: Iterable[Observation]) -> Iterator[list[Observation]]:
    batch = []
    faces = 0
    for seen in observations:
        batch.append(seen)
        faces += len(seen.faces)
        if faces >= FACES_AT_ONCE or len(batch) >= FRAMES_AT_ONCE:
            yield batch
            batch = []
            faces = 0
    if batch:
        yield batch
