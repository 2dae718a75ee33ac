"""`smilereel.score`."""

from pathlib import Path
from typing import Any

from smilereel.config.score import ScoreSettings
from smilereel.errors import SmilereelError
from smilereel.media.sources import survey
from smilereel.results.result import Result
from smilereel.results.store import Store
from smilereel.scoring.batch import score_into
from smilereel.scoring.choice import choose_model
from smilereel.scoring.effort import effort, workers_for
from smilereel.scoring.scorer import Scorer
from smilereel.storage.forgotten import Forgotten
from smilereel.workers import Progress, unwatched
from smilereel.workspace.layout import Workspace


def score(
    source: str | Path,
    out: str | Path | None = None,
    *,
    model: str | Path | None = None,
    progress: Progress = unwatched,
    workers: int | None = None,
    **settings: Any,
) -> Result:
    """Score a video, a photo or a folder of photos.

    Nothing is written unless `out` names a results folder. `settings` are the keys under `score`
    in params.yaml, such as `fps=5` or `preset="paper"`. Inside a workspace, its settings and its
    champion are the defaults. Raises `SmilereelError`, with the cause, on input it cannot use.
    """
    found = survey([Path(source)])
    if found.errors:
        raise SmilereelError(found.errors[0])
    if len(found.sources) > 1:
        raise SmilereelError(
            f"{source}: holds {len(found.sources)} videos or albums, and `score` gives one result. "
            "Call it on each, or use the `smilereel score` command."
        )
    scorer = make_scorer(Workspace.around(Path.cwd()), model, **settings)
    [footage] = found.sources
    with workers_for(effort(footage, scorer.settings), workers) as team:
        if out is None:
            return scorer.score(footage, progress, team)
        store, forgotten = Store(Path(out)), forgotten_in(Path(out))
        return score_into(store, footage, scorer, progress, forgotten, workers=team)[0]


def forgotten_in(out: Path) -> Forgotten:
    """What may not be saved in a results folder, because its workspace has erased it."""
    workspace = Workspace.around(out)
    return Forgotten.read(workspace.forgotten) if workspace else Forgotten()


def make_scorer(
    workspace: Workspace | None, model: str | Path | None = None, **changes: Any
) -> Scorer:
    settings = (workspace.params.score if workspace else ScoreSettings()).changed(**changes)
    return Scorer(choose_model(model, settings.preset, workspace), settings)
