"""Score sources into a results folder: only what is new, and each failing alone."""

import threading
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from smilereel.errors import SmilereelError
from smilereel.media.picture import check_file
from smilereel.media.sources import Source
from smilereel.results import albums
from smilereel.results.result import Result
from smilereel.results.store import Store, is_whole
from smilereel.scoring.effort import WORTH_SKIMMING, effort
from smilereel.scoring.scorer import Scorer
from smilereel.storage.forgotten import Forgotten
from smilereel.workers import Progress, Tally, Workers, unwatched


class ForgottenError(SmilereelError):
    """Footage that `smilereel forget` has erased from this workspace."""


class Outcome(NamedTuple):
    source: Source
    result: Result | SmilereelError
    reused: bool = False


def saved_already(store: Store, source: Source, scorer: Scorer, any_model: bool) -> Result | None:
    """The result of a source for which there is nothing to do."""
    result = store.unchanged(source, scorer.settings.expression)
    if result and (any_model or scorer.made(result)) and not store.twins(result):
        return result
    return None


def score_into(
    store: Store,
    source: Source,
    scorer: Scorer,
    progress: Progress = unwatched,
    forgotten: Forgotten | None = None,
    any_model: bool = False,
    workers: Workers | None = None,
) -> tuple[Result, bool]:
    """Give a source's saved result, and whether its scores were all there already.

    With `any_model`, scores by another model or with other settings will do.
    """
    if not source.path.is_dir():
        check_file(source.path)
    if result := saved_already(store, source, scorer, any_model):
        return result, True
    if not (source.photos or forgotten or store.may_have(source.path)):
        with ThreadPoolExecutor(1) as aside:  # side by side, the two read the disk once
            hashing = aside.submit(store.identify, source)
            result = scorer.score(source, progress, workers)
        return store.save(result, hashing.result()), False

    footage = store.identify(source).without(forgotten or ())
    if not footage.items:
        raise ForgottenError(f"{source.path}: erased by `smilereel forget`, so it is not scored")
    with store.turn:
        earlier = store.earlier(footage, scorer.settings.expression)
        same_footage = earlier and is_whole(earlier) and earlier.contents == footage.contents
        if earlier and same_footage and (any_model or scorer.made(earlier)):
            moved = albums.view(earlier, footage.path, footage.items) if source.photos else earlier
            return store.save(moved, footage), True
    if source.photos:
        return store.save(scorer.score_album(footage, progress, workers, earlier), footage), False
    return store.save(scorer.score(source, progress, workers), footage), False


class Batch:
    """Sources are scored side by side, and their outcomes given in order."""

    def __init__(
        self, sources: list[Source], out: Path, scorer: Scorer, forgotten: Forgotten
    ) -> None:
        self._sources = sources
        self._store = Store(out)
        self._scorer = scorer
        self._forgotten = forgotten
        self._efforts = list(map(self._effort, sources))

    @property
    def total(self) -> float:
        """The work in the job, in rough seconds of one core."""
        return sum(self._efforts)

    @property
    def is_worth_skimming(self) -> bool:
        pairs = zip(self._sources, self._efforts, strict=True)
        of_videos = sum(seconds for source, seconds in pairs if not source.photos)
        return of_videos > WORTH_SKIMMING and not self._scorer.settings.skim

    def run(self, progress: Callable[[str, float], None], workers: Workers) -> Generator[Outcome]:
        count = len(self._sources)
        label = ""
        tally = Tally(self._efforts, lambda done: progress(label, done))
        # Sources of one name take turns, so that the first always gets the plain name.
        finished = [threading.Event() for _ in self._sources]
        last_of_name: dict[Path, threading.Event] = {}
        waits_for = []
        for source, event in zip(self._sources, finished, strict=True):
            waits_for.append(last_of_name.get(source.name))
            last_of_name[source.name] = event

        def score(number: int) -> Outcome:
            nonlocal label
            source = self._sources[number]
            label = f"{source.path.name} ({number + 1} of {count})"
            try:
                if namesake := waits_for[number]:
                    namesake.wait()
                return self._score(source, tally.part(number), workers)
            finally:
                finished[number].set()

        # One more than the workers, so that they are busy while a result is being saved.
        threads = workers.count + 1 if workers.count > 1 and count > 1 else 1
        return tally.map(score, range(count), threads)

    def _effort(self, source: Source) -> float:
        with suppress(SmilereelError, OSError):  # scoring it will say why
            if not saved_already(self._store, source, self._scorer, any_model=False):
                return effort(source, self._scorer.settings)
        return 0

    def _score(self, source: Source, progress: Progress, workers: Workers) -> Outcome:
        progress(0)
        try:
            saved = score_into(
                self._store, source, self._scorer, progress, self._forgotten, workers=workers
            )
        except SmilereelError as error:
            return Outcome(source, error)
        finally:
            progress(1)
        return Outcome(source, *saved)
