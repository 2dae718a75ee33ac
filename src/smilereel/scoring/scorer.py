"""Score one video or album."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial

import numpy as np

from smilereel.config.score import ScoreSettings
from smilereel.errors import MediaError, SmilereelError
from smilereel.expressions import ACTION_UNITS, EMOTIONS, SMILE
from smilereel.faces.detectors import load_detector
from smilereel.faces.found import MAX_FACES
from smilereel.faces.landmarks import load_landmarker
from smilereel.media.sources import Source
from smilereel.media.video import Video
from smilereel.models.grader import UNSURE_STD
from smilereel.moments.smoothing import runs
from smilereel.moments.summary import summarise, why_shorter
from smilereel.moments.vote import vote
from smilereel.results.result import Moment, Report, Result, Track
from smilereel.results.table import DECIMALS, Table, concatenate
from smilereel.scoring.aggregate import Tables, weigh
from smilereel.scoring.choice import Model
from smilereel.scoring.measure import Observation, measure
from smilereel.scoring.observe import observe_album, observe_video
from smilereel.threads import library_threads_off, mapped

Progress = Callable[[float], None]  # told the share of a source that is done
FACES_AT_ONCE, FRAMES_AT_ONCE = 48, 96


class Scorer:
    def __init__(self, model: Model, settings: ScoreSettings) -> None:
        self.model, self.settings = model, _for_expression(settings, model)
        self.detector = load_detector(settings.detector)
        self.landmarker = load_landmarker(model.bundle.landmarks)

    def score(self, source: Source, progress: Progress = lambda _: None) -> Result:
        with library_threads_off():
            if source.photos:
                return self._score_album(source, progress)
            return self._score_video(source, progress)

    def score_images(self, images: list[bytes]) -> Tables:
        """Photos that are not files. One that cannot be read is an error."""
        errors: list[MediaError] = []
        with library_threads_off():
            seen = observe_album(images, self.detector, self.landmarker, errors.append)
            frames, faces = self._measure(seen, len(images), lambda _: None)
        if errors or not images:
            raise errors[0] if errors else MediaError("no images were given")
        return weigh(frames, faces, self.settings, album=True)

    def _score_video(self, source: Source, progress: Progress) -> Result:
        with Video(source.path) as video:
            seen = observe_video(video, self.detector, self.landmarker, self.settings)
            frames, faces = self._measure(seen, video.duration, progress)
        tables = weigh(frames, faces, self.settings, album=False)
        return self._result(source, tables, video.size, video.end, video.damage)

    def _score_album(self, source: Source, progress: Progress) -> Result:
        errors: list[MediaError] = []
        seen = observe_album(source.photos, self.detector, self.landmarker, errors.append)
        frames, faces = self._measure(seen, len(source.photos), progress)
        if not frames:
            raise errors[0]
        tables = weigh(frames, faces, self.settings, album=True)
        names = np.array([photo.name for photo in source.photos], object)
        for table in (tables.frames, tables.faces):
            table["photo"] = names[table["frame"]]
        return self._result(source, tables, None, len(names), [f"Skipped {e}" for e in errors])

    def _measure(
        self, seen: Generator[Observation, None, None], length: float, progress: Progress
    ) -> tuple[Table, Table]:
        work = partial(measure, bundle=self.model.bundle, settings=self.settings)
        frames, faces = [], []
        with closing(seen):
            for some_frames, some_faces in mapped(work, _batches(seen), threads=2, ahead=3):
                frames.append(some_frames)
                faces.append(some_faces)
                progress(min(some_frames["time"][-1] / length, 1) if length else 0)
        return (concatenate(frames), concatenate(faces)) if frames else ({}, {})

    def _result(
        self,
        source: Source,
        tables: Tables,
        size: tuple[int, int] | None,
        duration: float,
        damage: list[str],
    ) -> Result:
        frames, faces, merit = tables.frames, tables.faces, tables.merit["merit"]
        scored = int(frames["n_faces"].sum())
        report = Report(
            source=str(source.path.resolve()),
            kind="album" if source.photos else "video",
            size=size,
            duration=round(duration, DECIMALS),
            frames=len(merit),
            frames_with_faces=int(np.count_nonzero(frames["n_faces"])),
            faces=len(faces["frame"]),
            faces_scored=scored,
            faces_unsure=int((faces[f"{SMILE}_std"] > UNSURE_STD).sum()),
            model=self.model.name,
            model_digest=self.model.digest,
            detector=self.detector.name,
            settings=self.settings.model_dump(),
            complete=not damage,
            warnings=[*damage, *self._warnings(tables)],
            expression=self.settings.expression,
            tracks=list(_track_votes(faces)) if self.settings.emotions else [],
            apex=Moment.at(frames, int(np.nanargmax(merit))) if scored else None,
            summary=[
                Moment.at(frames, row)
                for row in summarise(frames["group"], self.settings.summary_frames)
            ],
        )
        return Result(report, None, tables._asdict())

    def _warnings(self, tables: Tables) -> Iterator[str]:
        found = np.bincount(tables.faces["frame"])
        if not found.any():
            yield "No faces were found."
        elif not tables.frames["n_faces"].any():
            yield "Faces were found, but all are in profile, hidden or too small to score."
        elif found.max() >= MAX_FACES:
            yield f"Only {MAX_FACES} faces of a frame are scored, and some frames have more."
        lone_photo = len(tables.frames["frame"]) == 1 and "photo" in tables.frames
        reason = why_shorter(tables.frames["group"], self.settings.summary_frames)
        if reason and not lone_photo:
            yield reason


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


def _track_votes(faces: Table) -> Iterator[Track]:
    for rows in runs(faces["face_id"]):
        if len(rows := rows[~np.isnan(faces[SMILE][rows])]):
            scores = np.stack([faces[name][rows] for name in EMOTIONS], axis=1)
            start, end = faces["time"][rows[[0, -1]]].round(DECIMALS)
            yield Track(
                face_id=faces["face_id"][rows[0]],
                start=start,
                end=end,
                frames=len(rows),
                emotion=EMOTIONS[vote(scores)],
            )


def _batches(observations: Iterable[Observation]) -> Iterator[list[Observation]]:
    batch, faces = [], 0
    for seen in observations:
        batch.append(seen)
        faces += len(seen.faces)
        if faces >= FACES_AT_ONCE or len(batch) >= FRAMES_AT_ONCE:
            yield batch
            batch, faces = [], 0
    if batch:
        yield batch
