"""What the flows share: their options, their retries, and the report that each run leaves."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from textwrap import indent
from typing import Any

from prefect import State, Task, get_run_logger
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.runtime import flow_run

from smilereel.errors import problems_of
from smilereel.registry.mlflow_basics import TrackingError
from smilereel.workspace.dvc import DvcError
from smilereel.workspace.git import GitError
from smilereel.workspace.layout import Workspace
from smilereel.workspace.runs import operation

RETRY_SECONDS = [1.0, 3.0]
REPORTED_LINES = 200


def _may_pass(_task: object, _run: object, state: State[Any]) -> bool:
    return isinstance(state.data, TrackingError | GitError | DvcError)


def _run_name() -> str:
    return f"{_kind()} {datetime.now():%Y-%m-%d %H:%M}"


def _kind() -> str:
    return str(flow_run.flow_name).removeprefix("smilereel-")


# DVC decides what needs doing, and the workspace holds the results, so Prefect keeps neither.
FLOW: dict[str, Any] = {"flow_run_name": _run_name, "persist_result": False}


def named_task[**Parameters, Result](
    function: Callable[Parameters, Result],
    name: str,
    run_name: str | None = None,
    retried: bool = False,
) -> Task[Parameters, Result]:
    """Make a function a task. One that calls MLflow, git or a remote is `retried` if they fail."""
    return Task(
        function,
        name=name,
        task_run_name=run_name or name,
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=len(RETRY_SECONDS) if retried else 0,
        retry_delay_seconds=RETRY_SECONDS,
        retry_condition_fn=_may_pass,
    )


@contextmanager
def reported(root: str, exclusive: bool = True) -> Iterator[Workspace]:
    """Run a flow's body in a workspace, and leave what it said as the run's log and artifact."""
    workspace = Workspace(Path(root))
    with operation(workspace, _kind(), exclusive) as run:
        said_before = len(run.notes)
        problems: list[str] = []
        try:
            yield workspace
        except BaseException as error:
            problems = problems_of(error)
            raise
        finally:
            with suppress(Exception):  # losing the report must not change the run's outcome
                _report(run.notes[said_before:], problems)


def _report(notes: list[str], problems: list[str]) -> None:
    sections = [f"# {_kind().capitalize()}"]
    for title, lines in (("What failed", problems), ("What was done", notes or ["Nothing."])):
        if lines:
            text = "\n".join(lines[:REPORTED_LINES])
            get_run_logger().info("%s:\n%s", title, text)
            sections += [f"## {title}", indent(text, "    ")]  # so that a name is never markup
    create_markdown_artifact("\n\n".join(sections), key=f"smilereel-{_kind()}")
