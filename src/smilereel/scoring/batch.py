"""Score many sources as one job, in which a bad one fails alone."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from smilereel.errors import MediaError, SmilereelError
from smilereel.media.sources import Source
from smilereel.media.video import Video
from smilereel.results.result import Result
from smilereel.results.store import score_into
from smilereel.scoring.scorer import Scorer

# Rough costs, in pixels decoded, that make one ETA hold across unlike sources.
FRAME_OVERHEAD, PHOTO_COST = 500_000, 30_000_000


class Outcome(NamedTuple):
    source: Source
    result: Result | SmilereelError
    reused: bool = False


class Batch:
    def __init__(self, sources: list[Source], out: Path, scorer: Scorer) -> None:
        self._sources, self._out, self._scorer = sources, out, scorer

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
            try:
                outcome = Outcome(source, *score_into(self._out, source, self._scorer, step))
            except SmilereelError as error:
                outcome = Outcome(source, error)
            if outcome.reused or isinstance(outcome.result, SmilereelError):
                self._costs[index] = 0
            yield outcome


def _cost(source: Source) -> float:
    if source.photos:
        return PHOTO_COST * len(source.photos)
    with suppress(MediaError), Video(source.path) as video:
        pixels = video.stream.width * video.stream.height
        return video.duration * float(video.rate) * (pixels + FRAME_OVERHEAD)
    return 0
