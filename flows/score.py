"""The score flow: the champion over the workspace's footage, a task for each video."""

from pathlib import Path
from typing import Any

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.task_runners import ThreadPoolTaskRunner

from smilereel.errors import SmilereelError
from smilereel.media.sources import Source
from smilereel.review.queue import build_queue
from smilereel.scoring.api import make_scorer
from smilereel.workspace import footage
from smilereel.workspace.layout import Workspace
from smilereel.workspace.runs import operation, say

from .steps import step


@task(cache_policy=NO_CACHE, persist_result=False, task_run_name="score {name}")
def score_video(
    name: str, root: str, source: Source, model: str, everything: bool
) -> footage.Scored:
    return footage.score_source(Workspace(Path(root)), source, model, everything)


@flow(name="smilereel-score-videos", validate_parameters=False)
def score_videos(
    root: str, sources: list[Source], model: str, everything: bool
) -> list[footage.Scored]:
    names = [source.name.as_posix() for source in sources]
    futures = [
        score_video.submit(name, root, source, model, everything)
        for name, source in zip(names, sources, strict=True)
    ]
    outcomes = []
    for name, future in zip(names, futures, strict=True):
        try:
            outcomes.append(future.result())
        except Exception as error:  # even a crash, or a lost worker, fails one video only
            outcomes.append(footage.Scored(name, problem=f"{name}: {error!r}"))
    return outcomes


@flow(name="smilereel-rescore")
def rescore(root: str, everything: bool = False, only: list[str] | None = None) -> list[str]:
    """Returns what went wrong, a line for each video."""
    workspace = Workspace(Path(root))
    with operation(workspace, "rescore", exclusive=False) as run:
        sources, problems = footage.find_footage(workspace)
        if only:
            sources, problems = _chosen(sources, only), []
        scorer = make_scorer(workspace)
        if todo := step(footage.to_do)(workspace, sources, scorer, everything):
            on_runner = score_videos.with_options(task_runner=_task_runner(workspace))
            outcomes = on_runner(root, todo, scorer.model.name, everything)
            problems += [outcome.problem for outcome in outcomes if outcome.problem]
            if reports := [outcome.report for outcome in outcomes if outcome.report]:
                run.drift = footage.drift(reports)
                say(workspace, _summary(run.drift, scorer.model.name))
                problems += step(_log_drift)(workspace, run.drift, scorer.model.name)
        else:
            say(workspace, "No new footage to score.")
        step(build_queue)(workspace)
        run.problems += problems
        return problems


def _chosen(sources: list[Source], only: list[str]) -> list[Source]:
    by_path = {source.path.resolve(): source for source in sources}
    if strays := [path for path in only if Path(path).resolve() not in by_path]:
        raise SmilereelError(
            f"{strays[0]}: not among the workspace's footage; try `smilereel score`"
        )
    return [by_path[Path(path).resolve()] for path in only]


def _task_runner(workspace: Workspace) -> Any:
    address = workspace.params.rescore.dask_scheduler
    if not address:
        return ThreadPoolTaskRunner(max_workers=1)  # one video already keeps several cores busy
    from distributed import Client
    from prefect_dask.task_runners import DaskTaskRunner

    try:
        Client(address, timeout=15, set_as_default=False).close()
    except (OSError, ValueError):
        raise SmilereelError(f"The Dask scheduler at {address} is not answering.") from None
    return DaskTaskRunner(address=address)


def _summary(drift: dict[str, float], model: str) -> str:
    summary = f"Scored {drift['videos']:.0f} videos or albums with model {model}."
    if "coverage" not in drift:
        return summary
    return (
        f"{summary} It graded {drift['coverage']:.0%} of the faces, and was unsure of "
        f"{drift['unsure_share']:.0%}."
    )


def _log_drift(workspace: Workspace, drift: dict[str, float], model: str) -> list[str]:
    """The results are saved already, so MLflow being down costs only this record."""
    import mlflow

    from smilereel.registry.mlflow_store import TrackingError, tracking

    try:
        with (
            tracking(workspace) as experiment,
            mlflow.start_run(experiment_id=experiment, run_name="rescore"),
        ):
            mlflow.log_param("model", model)
            mlflow.log_metrics(drift)
    except TrackingError as error:
        return [f"Drift was not logged. {error}"]
    return []
