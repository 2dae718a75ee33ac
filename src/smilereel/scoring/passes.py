"""Choose how to read a video: in one pass, in stretches that workers share, or by skimming."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

from smilereel.media.index import STRETCH_SECONDS, FrameIndex
from smilereel.media.stretch import IrregularError, Stretch
from smilereel.media.transitions import Transitions
from smilereel.media.video import Video
from smilereel.scoring import skim
from smilereel.scoring.aggregate import aggregate
from smilereel.scoring.measurer import MeasuredVideo, Measurer, Piece
from smilereel.scoring.stitch import stitch
from smilereel.workers import Progress, Workers

SHORT_SECONDS = 2.5 * STRETCH_SECONDS  # a video this short is not worth splitting
FIRST_LOOK_SHARE = 0.6  # of a skim's work, roughly


def measure_video(
    path: Path, measurer: Measurer, workers: Workers, progress: Progress
) -> MeasuredVideo:
    """How a video is read depends on it and the settings, and never on the workers."""
    settings = measurer.settings
    with Video(path, probe=False) as video:
        is_short = 0 < video.duration < SHORT_SECONDS
        can_seek = video.can_seek()
    if can_seek and (settings.skim or settings.fps or not is_short):
        with suppress(IrregularError):  # one pass then says what is wrong with it, if anything
            read = _skim if settings.skim else _in_stretches
            return read(FrameIndex.read(path), measurer, workers, progress)
    fps = settings.fps or (skim.CLOSE_FPS if settings.skim else None)
    return workers.run(partial(measurer.video, fps=fps), path, progress)


def _in_stretches(
    index: FrameIndex, measurer: Measurer, workers: Workers, progress: Progress
) -> MeasuredVideo:
    stretches = list(index.stretches(index.sampled(measurer.settings.fps)))
    piece = _joined(_measured(stretches, measurer, workers, progress))
    return MeasuredVideo(piece, index.display.shown, index.end)


def _skim(
    index: FrameIndex, measurer: Measurer, workers: Workers, progress: Progress
) -> MeasuredVideo:
    """Look at a frame a second, and then read closely around those that may be smiles."""
    stretches = list(index.stretches(skim.first_look(index)))
    first_part = _part_of(progress, 0, FIRST_LOOK_SHARE)
    coarse = _joined(_measured(stretches, measurer, workers, first_part)).measured
    samples = coarse.frames.number
    scores = aggregate(coarse, measurer.settings, album=False).frames
    spans = skim.likely_spans(scores["group"], scores["group_std"], scores["shot"])

    fps = measurer.settings.fps
    dense = index.sampled(fps) if fps else index.cheaply_sampled(skim.CLOSE_FPS)
    stretches = [index.stretch(skim.close_look(dense, samples[a], samples[b])) for a, b in spans]
    close = _measured(stretches, measurer, workers, _part_of(progress, FIRST_LOOK_SHARE, 1))
    rest = skim.only_skimmed(len(samples), spans)
    skimmed = (Piece(coarse.between(samples[a], samples[b]), Transitions()) for a, b in rest)
    piece = _joined(filter(None, chain.from_iterable(zip_longest(skimmed, close))))
    times = coarse.frames.time.round(3).tolist()
    seconds = [(times[first], times[last]) for first, last in rest if last > first]
    return MeasuredVideo(piece, index.display.shown, index.end, skimmed=seconds)


def _measured(
    stretches: Sequence[Stretch], measurer: Measurer, workers: Workers, progress: Progress
) -> Iterator[Piece]:
    shares = [len(stretch.wanted) for stretch in stretches]
    with closing(workers.map(measurer.stretch, stretches, shares, progress)) as pieces:
        yield from pieces


def _joined(pieces: Iterable[Piece]) -> Piece:
    transitions = Transitions()
    parts = []
    for piece in pieces:
        transitions.extend(piece.transitions)
        parts.append(piece.measured)
    return Piece(stitch(parts), transitions)


def _part_of(progress: Progress, start: float, end: float) -> Progress:
    return lambda share: progress(start + share * (end - start))
