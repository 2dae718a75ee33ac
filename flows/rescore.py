"""The rescore flow: the champion over the workspace's footage, a task for each video or album.

No parameter grows with the footage, since Prefect limits their size. An album goes by its path.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from prefect import flow

from smilereel.errors import IncompleteError, SmilereelError
from smilereel.pipeline import rescore as steps
from smilereel.registry.mlflow_basics import TrackingError
from smilereel.results.overview import write_overview
from smilereel.results.result import Report
from smilereel.review.queue import build_queue
from smilereel.workspace.layout import Workspace
from smilereel.workspace.runs import say

from .common import FLOW, named_task, reported

plan = named_task(steps.plan, "find what to score")
score = named_task(steps.score, "score", run_name="score {name}")
refill_queue = named_task(build_queue, "refill the labelling queue")
list_videos = named_task(write_overview, "list the videos")
log_drift = named_task(steps.log_drift, "log the drift", retried=True)


@flow(name="smilereel-rescore", **FLOW)
def rescore(root: str, everything: bool = False, listed_in: str | None = None) -> None:
    """Score new and changed footage, or only that in a JSON list of paths. Each fails alone."""
    with reported(root, exclusive=False) as workspace:
        todo = plan(workspace, everything, Path(listed_in) if listed_in else None)
        problems = list(todo.problems)
        reports = []
        for path, outcome in _outcomes(workspace, todo, everything):
            try:
                if report := outcome():
                    reports.append(report)
            except SmilereelError as error:
                problems.append(str(error))
            except Exception as error:  # even a crash, or a lost worker, fails one video only
                problems.append(f"{path}: {error!r}")
        refill_queue(workspace)
        if todo.names:
            list_videos(workspace.results)
        if reports:
            try:
                log_drift(workspace, steps.report_drift(workspace, reports), todo.model)
            except TrackingError as error:
                problems.append(f"Drift was not logged. {error}")
        elif not problems:  # footage that has only moved keeps its results
            say(workspace, "No new footage to score.")
        if problems:
            raise IncompleteError(problems)


def _outcomes(
    workspace: Workspace, todo: steps.Plan, everything: bool
) -> Iterator[tuple[Path, Callable[[], Report | None]]]:
    """Give each path, and a function that waits for its task."""
    shared = {"root": workspace.root, "model": todo.model, "everything": everything}
    calls = {path: shared | {"path": path, "name": name} for path, name in todo.names.items()}
    address = workspace.params.rescore.dask_scheduler
    if not (address and calls):  # one at a time on this thread, so that Ctrl-C stops it at once
        for path, parameters in calls.items():
            yield path, partial(score, **parameters, place="here")
        return

    from distributed import Client
    from prefect_dask.task_runners import DaskTaskRunner

    try:
        with Client(address, timeout=15, set_as_default=False) as client:
            threads = sum(client.nthreads().values())
    except OSError, ValueError:
        raise SmilereelError(f"The Dask scheduler at {address} is not answering.") from None
    # With fewer videos than threads, each long one is shared out in stretches.
    place = {"place": "whole cluster" if len(calls) < threads else "one worker"}
    with DaskTaskRunner(address=address) as runner:
        futures = {
            path: runner.submit(score, parameters | place) for path, parameters in calls.items()
        }
        for path, future in futures.items():
            yield path, future.result
