"""The workspace's footage: what needs scoring, and scoring one video of it."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from smilereel.errors import SmilereelError
from smilereel.media.sources import Source, photos_in, survey
from smilereel.results.result import Report
from smilereel.results.store import Store
from smilereel.review import candidates
from smilereel.scoring.api import make_scorer
from smilereel.scoring.batch import ForgottenError, saved_already, score_into
from smilereel.scoring.effort import effort, workers_for
from smilereel.scoring.scorer import Scorer
from smilereel.storage import files
from smilereel.storage.forgotten import Forgotten
from smilereel.workers import WORTH_A_PROCESS, Workers, dask_cluster
from smilereel.workspace.layout import Workspace

# Where a source is scored: on this machine's cores, or in a task on a Dask cluster.
Place = Literal["here", "one worker", "whole cluster"]


@dataclass(frozen=True)
class Scored:
    report: Report | None = None  # None if it failed, or was scored already
    problem: str | None = None


def find_footage(
    workspace: Workspace, say: Callable[[str], None] = lambda _: None
) -> tuple[list[Source], list[str]]:
    """List every video and album, and what could not be looked at. `say` what is passed over."""
    own, *others = workspace.footage
    problems = [
        f"{folder}: no such folder (rescore.folders)" for folder in others if not folder.is_dir()
    ]
    found = survey(folder for folder in workspace.footage if folder.is_dir())
    for note in found.notes:
        say(note)
    problems += found.problems
    problems += [f"{path}: camera raw files cannot be read" for path in found.unreadable]
    sources = [
        # data/videos/a.mp4 goes to results/a, where `smilereel score` would put it too.
        replace(source, name=Path(*source.name.parts[1:])) if own in source.path.parents else source
        for source in found.sources
    ]
    return sources, problems


def source_at(path: Path, name: Path) -> Source:
    """The video, or the photos of the folder, at a path. A flow passes paths, which stay small."""
    if not path.is_dir():
        return replace(Source.of_file(path), name=name)
    if not (photos := photos_in(path)):
        raise SmilereelError(f"{path}: its photos have gone")
    return Source(path, name, photos)


def to_do(
    workspace: Workspace, sources: Sequence[Source], scorer: Scorer, everything: bool
) -> list[Source]:
    """New and changed footage; with `everything`, also what another model or setting scored."""

    store = Store(workspace.results)

    def is_done(source: Source) -> bool:
        try:
            result = saved_already(store, source, scorer, any_model=not everything)
        except SmilereelError, OSError:
            return False  # its task will say why
        return result is not None and candidates.has_candidates(workspace, result)

    return [source for source in sources if not is_done(source)]


def score_source(
    workspace: Workspace, source: Source, model: str, everything: bool, place: Place = "here"
) -> Scored:
    """Score one video or album. A bad one fails alone, so its error is returned and not raised."""
    progress, last = progress_file(workspace, source), 0.0

    def note(share: float) -> None:
        nonlocal last
        if time.monotonic() - last > 0.5:
            last = time.monotonic()
            files.write(progress, f"{share:.3f}")

    try:
        scorer = make_scorer(workspace, model)
        forgotten = Forgotten.read(workspace.forgotten)
        store = Store(workspace.results)
        with _workers(place, effort(source, scorer.settings)) as workers:
            result, reused = score_into(
                store, source, scorer, note, forgotten, not everything, workers
            )
        if not (reused and candidates.has_candidates(workspace, result)):
            candidates.save_candidates(workspace, result, scorer.model.bundle)
    except ForgottenError:
        return Scored()
    except (SmilereelError, OSError) as error:
        return Scored(problem=str(error))
    finally:
        progress.unlink(missing_ok=True)
    damage = None if result.report.complete else f"{source.path}: {result.warnings[0]}"
    return Scored(None if reused else result.report, damage)


def _workers(place: Place, seconds: float) -> AbstractContextManager[Workers]:
    if place == "whole cluster" and seconds > WORTH_A_PROCESS:
        return dask_cluster()
    return workers_for(seconds, None if place == "here" else 1)


def progress_file(workspace: Workspace, source: Source) -> Path:
    """Holds the share done, while the source is being scored."""
    return workspace.state / "progress" / files.short_hash(str(source.path))
