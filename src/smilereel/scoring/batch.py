"""Score sources into a results folder: only what is new, and each failing alone."""

from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from smilereel.errors import MediaError, SmilereelError
from smilereel.media.picture import check_file
from smilereel.media.sources import Source
from smilereel.media.video import Video
from smilereel.results import albums
from smilereel.results.result import Result
from smilereel.results.store import Store, is_whole
from smilereel.scoring.scorer import Progress, Scorer

# Rough costs, in pixels decoded, that make one ETA hold across unlike sources.
FRAME_OVERHEAD, PHOTO_COST = 500_000, 30_000_000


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
    progress: Progress = lambda _: None,
    forgotten: Container[str] = (),
    any_model: bool = False,
) -> tuple[Result, bool]:
    """Give a source's saved result, and whether its scores were all there already.

    With `any_model`, scores by another model or with other settings will do.
    """
    if not source.path.is_dir():
        check_file(source.path)
    if result := saved_already(store, source, scorer, any_model):
        return result, True
    footage = store.identify(source).without(forgotten)
    if not footage.items:
        raise ForgottenError(f"{source.path}: erased by `smilereel forget`, so it is not scored")

    earlier = store.earlier(footage, scorer.settings.expression)
    same_footage = earlier and is_whole(earlier) and earlier.contents == footage.contents
    if earlier and same_footage and (any_model or scorer.made(earlier)):
        moved = albums.view(earlier, footage.path, footage.items) if source.photos else earlier
        return store.save(moved, footage), True
    if source.photos:
        return store.save(scorer.score_album(footage, progress, earlier), footage), False
    return store.save(scorer.score(source, progress), footage), False


class Batch:
    def __init__(
        self, sources: list[Source], out: Path, scorer: Scorer, forgotten: Container[str] = ()
    ) -> None:
        self._sources = sources
        self._store = Store(out)
        self._scorer = scorer
        self._forgotten = forgotten

    @cached_property
    def _costs(self) -> list[float]:
        return [_cost(source) for source in self._sources] if len(self._sources) > 1 else [1]

    def total(self) -> float:
        """The work in the job. It shrinks when a source turns out to be done already."""
        return sum(self._costs)

    def run(self, progress: Callable[[str, float], None]) -> Iterator[Outcome]:
        def report(label: str, before: float, cost: float, share: float) -> None:
            progress(label, before + share * cost)

        for index, source in enumerate(self._sources):
            label = f"{source.path.name} ({index + 1} of {len(self._sources)})"
            step = partial(report, label, sum(self._costs[:index]), self._costs[index])
            step(0)
            outcome = self._score(source, step)
            if outcome.reused or isinstance(outcome.result, SmilereelError):
                self._costs[index] = 0
            yield outcome

    def _score(self, source: Source, progress: Progress) -> Outcome:
        try:
            saved = score_into(self._store, source, self._scorer, progress, self._forgotten)
        except SmilereelError as error:
            return Outcome(source, error)
        return Outcome(source, *saved)


def _cost(source: Source) -> float:
    if source.photos:
        return PHOTO_COST * len(source.photos)
    with suppress(MediaError), Video(source.path) as video:
        pixels = video.stream.width * video.stream.height
        return video.duration * float(video.rate) * (pixels + FRAME_OVERHEAD)
    return 0
