"""Score one video or album."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

import numpy as np

from smilereel.config.score import ScoreSettings
from smilereel.errors import MediaError, SmilereelError
from smilereel.expressions import ACTION_UNITS, EMOTIONS
from smilereel.media.identity import Footage, Item
from smilereel.media.sources import Source, real
from smilereel.results import albums
from smilereel.results.findings import findings
from smilereel.results.result import Report, Result
from smilereel.results.table import DECIMALS, Table
from smilereel.scoring.aggregate import Tables, aggregate
from smilereel.scoring.choice import Model
from smilereel.scoring.measure import Measurements
from smilereel.scoring.measurer import MeasuredVideo, Measurer
from smilereel.scoring.parting import parted_at
from smilereel.scoring.passes import measure_video
from smilereel.workers import Progress, Workers, unwatched

PHOTOS_A_TASK = 64


class Scorer:
    def __init__(self, model: Model, settings: ScoreSettings) -> None:
        self.model = model
        self.settings = _for_expression(settings, model)
        self.measurer = Measurer(model.bundle, self.settings)

    def score(
        self, source: Source, progress: Progress = unwatched, workers: Workers | None = None
    ) -> Result:
        if source.photos:
            return self.score_album(Footage.identify(source), progress, workers)
        workers = workers or Workers()
        video = measure_video(source.path, self._measurer_for(workers), workers, progress)
        return self.video_result(str(real(source.path)), video)

    def video_result(self, source: str, video: MeasuredVideo) -> Result:
        measured = parted_at(video.piece.measured, video.piece.transitions.spans)
        tables = aggregate(measured, self.settings, album=False)._asdict()
        about = {"kind": "video", "size": video.size, "skimmed": video.skimmed}
        return self._result(source, tables, video.end, video.damage, about)

    def score_album(
        self,
        album: Footage,
        progress: Progress,
        workers: Workers | None = None,
        earlier: Result | None = None,
    ) -> Result:
        """Score an album's photos, except those that this scorer put in an `earlier` result."""
        workers = workers or Workers()
        parts = []
        known: frozenset[str] = frozenset()
        if earlier and self.made(earlier) and albums.can_be_extended(earlier):
            parts.append(earlier.read_tables())
            known = earlier.contents
        new = [photo for photo in album.items if photo.sha256 not in known]
        tasks = [new[first : first + PHOTOS_A_TASK] for first in range(0, len(new), PHOTOS_A_TASK)]
        paths = [[photo.path for photo in task] for task in tasks]
        work = self._measurer_for(workers).photos
        errors = []
        with closing(workers.map(work, paths, list(map(len, tasks)), progress)) as outcomes:
            for photos, (measured, unreadable) in zip(tasks, outcomes, strict=True):
                errors += unreadable
                if measured:
                    parts.append(self.photo_tables(measured, photos))
        if len(errors) == len(album.items):
            raise errors[0]
        damage = [f"Skipped {error}" for error in errors]
        return self.album_result(str(album.path), parts, album.items, damage)

    def photo_tables(self, measured: Measurements, photos: Sequence[Item]) -> dict[str, Table]:
        tables = aggregate(measured, self.settings, album=True)
        hashes = np.array([photos[place].sha256 for place in tables.merit["frame"]], object)
        return tables._replace(merit=tables.merit | {"sha256": hashes})._asdict()

    def album_result(
        self, source: str, parts: list[dict[str, Table]], photos: Sequence[Item], damage: list[str]
    ) -> Result:
        tables = albums.arrange(parts, photos)
        return self._result(source, tables, len(photos), damage, {"kind": "album", "size": None})

    def made(self, result: Result) -> bool:
        """Whether a result is by this model, with this detector and these settings."""
        report = result.report
        return (
            (report.model, report.model_digest) == (self.model.name, self.model.digest)
            and report.detector == self.measurer.detector.name
            and ScoreSettings().model_dump() | report.settings == self.settings.model_dump()
        )

    def score_images(self, images: list[bytes]) -> Tables:
        """Score photos that are not files. One that cannot be read is an error."""
        measured, errors = self.measurer.photos(images, unwatched)
        if errors or not measured:
            raise errors[0] if errors else MediaError("no images were given")
        return aggregate(measured, self.settings, album=True)

    def _measurer_for(self, workers: Workers) -> Measurer:
        if workers.count == 1:
            return self.measurer
        return Measurer(self.model.bundle, self.settings, alone=False)

    def _result(
        self,
        source: str,
        tables: dict[str, Table],
        duration: float,
        damage: list[str],
        about: dict[str, Any],
    ) -> Result:
        report = Report(
            source=source,
            duration=round(duration, DECIMALS),
            model=self.model.name,
            model_digest=self.model.digest,
            detector=self.measurer.detector.name,
            settings=self.settings.model_dump(),
            expression=self.settings.expression,
            **about,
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
