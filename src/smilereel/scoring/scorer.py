"""Score one video or album."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial

import numpy as np

from smilereel.config.score import ScoreSettings
from smilereel.errors import MediaError, SmilereelError
from smilereel.expressions import ACTION_UNITS, EMOTIONS
from smilereel.faces.detectors import load_detector
from smilereel.media.identity import Footage
from smilereel.media.shots import Shots
from smilereel.media.sources import Source
from smilereel.media.video import Video
from smilereel.results import albums
from smilereel.results.findings import findings
from smilereel.results.result import Report, Result
from smilereel.results.table import DECIMALS, Table
from smilereel.scoring.aggregate import Tables, aggregate
from smilereel.scoring.choice import Model
from smilereel.scoring.measure import Measurements, measure
from smilereel.scoring.observe import Observation, observe_album, observe_video
from smilereel.scoring.transitions import parted_at
from smilereel.threads import library_threads_off, mapped

Progress = Callable[[float], None]  # told the share of a source that is done
FACES_AT_ONCE, FRAMES_AT_ONCE = 48, 96


class Scorer:
    def __init__(self, model: Model, settings: ScoreSettings) -> None:
        self.model = model
        self.settings = settings = _for_expression(settings, model)
        self.detector = load_detector(settings.detector)
        self.fitter = model.bundle.fitter(
            landmarks=settings.landmarks or settings.action_units or settings.emotions
        )

    def score(self, source: Source, progress: Progress = lambda _: None) -> Result:
        if source.photos:
            return self.score_album(Footage.identify(source), progress)
        with library_threads_off(), Video(source.path) as video:
            shots = Shots()
            seen = observe_video(video, shots, self.detector, self.fitter, self.settings)
            batches = self._measure(seen, video.duration, progress)
        measured = parted_at(Measurements.join(batches), shots.dissolves.spans)
        tables = aggregate(measured, self.settings, album=False)._asdict()
        return self._result(source, tables, video.size, video.end, video.damage)

    def score_album(
        self, album: Footage, progress: Progress, earlier: Result | None = None
    ) -> Result:
        """Score an album's photos, except those that this scorer put in an `earlier` result."""
        parts, known = [], frozenset[str]()
        if earlier and self.made(earlier) and albums.can_be_extended(earlier):
            parts, known = [earlier.read_tables()], earlier.contents
        new = [photo for photo in album.items if photo.sha256 not in known]
        errors: list[MediaError] = []
        with library_threads_off():
            paths = [photo.path for photo in new]
            seen = observe_album(paths, self.detector, self.fitter, errors.append)
            batches = self._measure(seen, len(new), progress)
        if batches:
            fresh = aggregate(Measurements.join(batches), self.settings, album=True)
            hashes = np.array([new[place].sha256 for place in fresh.merit["frame"]], object)
            parts.append(fresh._replace(merit=fresh.merit | {"sha256": hashes})._asdict())
        elif not known & album.contents:
            raise errors[0]
        tables = albums.arrange(parts, album.items)
        damage = [f"Skipped {error}" for error in errors]
        return self._result(album.source, tables, None, len(album.items), damage)

    def made(self, result: Result) -> bool:
        """Whether a result is by this model, with this detector and these settings."""
        report = result.report
        return (
            (report.model, report.model_digest) == (self.model.name, self.model.digest)
            and report.detector == self.detector.name
            and report.settings == self.settings.model_dump()
        )

    def score_images(self, images: list[bytes]) -> Tables:
        """Photos that are not files. One that cannot be read is an error."""
        errors: list[MediaError] = []
        with library_threads_off():
            seen = observe_album(images, self.detector, self.fitter, errors.append)
            batches = self._measure(seen, len(images), lambda _: None)
        if errors or not images:
            raise errors[0] if errors else MediaError("no images were given")
        return aggregate(Measurements.join(batches), self.settings, album=True)

    def _measure(
        self, seen: Generator[Observation, None, None], length: float, progress: Progress
    ) -> list[Measurements]:
        work = partial(measure, bundle=self.model.bundle, settings=self.settings)
        batches = []
        with closing(seen):
            for batch in mapped(work, _batches(seen), threads=2, ahead=3):
                batches.append(batch)
                progress(min(batch.frames.time[-1] / length, 1) if length else 0)
        return batches

    def _result(
        self,
        source: Source,
        tables: dict[str, Table],
        size: tuple[int, int] | None,
        duration: float,
        damage: list[str],
    ) -> Result:
        report = Report(
            source=str(source.path.resolve()),
            kind="album" if source.photos else "video",
            size=size,
            duration=round(duration, DECIMALS),
            model=self.model.name,
            model_digest=self.model.digest,
            detector=self.detector.name,
            settings=self.settings.model_dump(),
            expression=self.settings.expression,
            **findings(tables, self.settings, damage),
        )
        return Result(report, None, tables)


def _for_expression(settings: ScoreSettings, model: Model) -> ScoreSettings:
    """With the expression spelt as its column is, and what measures it switched on."""
    known = [*model.bundle.graders, *EMOTIONS, *ACTION_UNITS]
    spellings = {name.lower(): name for name in known}
    spellings |= {unit.lower().replace("u0", "u"): unit for unit in ACTION_UNITS}
    name = spellings.get(settings.expression.lower())
    if name is None:
        raise SmilereelError(
            f"{settings.expression}: not an expression of this model, which has {', '.join(known)}"
        )
    return settings.changed(
        expression=name,
        action_units=settings.action_units or name in ACTION_UNITS,
        emotions=settings.emotions or name in EMOTIONS,
    )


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
