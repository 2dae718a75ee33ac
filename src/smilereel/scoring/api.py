"""`smilereel.score` and `smilereel.load`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from smilereel.config.score import ScoreSettings
from smilereel.errors import InputError, SmilereelError
from smilereel.media.sources import Source, survey
from smilereel.results.result import Result, result_folders
from smilereel.results.store import Store
from smilereel.scoring.batch import score_into
from smilereel.scoring.choice import choose_model
from smilereel.scoring.effort import effort, workers_for
from smilereel.scoring.in_memory import score_in_memory
from smilereel.scoring.scorer import Scorer
from smilereel.storage.forgotten import Forgotten
from smilereel.storage.outputs import REPORT
from smilereel.workers import Progress, unwatched
from smilereel.workspace.layout import Workspace


def score(
    source: Any,
    out: str | Path | None = None,
    *,
    times: Iterable[float] | None = None,
    model: str | Path | None = None,
    annotate: bool = False,
    progress: Progress = unwatched,
    workers: int | None = None,
    **settings: Any,
) -> Result:
    """Grade the smiles in a video or in photos, and find the happiest moment.

    `source` is the path of a video, a photo or a folder of photos; an RGB array of uint8; a PIL
    image; a list of such photos; or a video's frames, as (seconds, frame) pairs or with `times`.

    Nothing is written unless `out` names a results folder, where `annotate` adds annotated.mp4.
    `settings` are the keys under `score` in params.yaml, such as `fps=5` or `skim=True`. Inside a
    workspace, its settings and its champion are the defaults. `progress` is told the share that is
    done, and `workers` is the number of processes. Raises `SmilereelError`, with the cause, on
    input that it cannot use.
    """
    scorer = make_scorer(Workspace.around(Path.cwd()), model, **settings)
    is_path = isinstance(source, str | os.PathLike)
    if not is_path and out is not None:
        raise InputError("Only footage that is in files can be saved to `out`.")
    if is_path and times is not None:
        raise InputError("`times` goes with frames in memory, and a video file has its own.")
    if annotate and out is None:
        raise InputError("`annotate` writes a video, so it needs `out`, a folder for results.")
    if not is_path:
        return score_in_memory(source, times, scorer, progress)

    footage = _only_source(Path(source))
    with workers_for(effort(footage, scorer.settings), workers) as team:
        if out is None:
            return scorer.score(footage, progress, team)
        store, forgotten = Store(Path(out)), forgotten_in(Path(out))
        result, _ = score_into(store, footage, scorer, progress, forgotten, workers=team)
    if annotate:
        from smilereel.results import annotation  # its sound needs SciPy, which is slow to import

        annotation.annotate(result)
    return result


def load(folder: str | Path) -> Result:
    """Open a result that `score` saved, such as results/party."""
    path = Path(folder)
    found = [path.parent] if path.name == REPORT else list(result_folders(path))
    if not found:
        raise SmilereelError(f"{folder}: no finished result here")
    if len(found) > 1 and found[0] != path:
        raise SmilereelError(f"{folder}: holds {len(found)} results. Name one, such as {found[0]}.")
    return Result.load(found[0])


def _only_source(source: Path) -> Source:
    found = survey([source])
    if found.errors:
        raise SmilereelError(found.errors[0])
    if len(found.sources) > 1:
        raise SmilereelError(
            f"{source}: holds {len(found.sources)} videos or albums, and `score` gives one result. "
            "Call it on each, or use the `smilereel score` command."
        )
    return found.sources[0]


def forgotten_in(out: Path) -> Forgotten:
    """What may not be saved in a results folder, because its workspace has erased it."""
    workspace = Workspace.around(out)
    return Forgotten.read(workspace.forgotten) if workspace else Forgotten()


def make_scorer(
    workspace: Workspace | None, model: str | Path | None = None, **changes: Any
) -> Scorer:
    settings = (workspace.params.score if workspace else ScoreSettings()).changed(**changes)
    return Scorer(choose_model(model, settings.preset, workspace), settings)
