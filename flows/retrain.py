"""The retrain flow: ingest, train, gate and rescore. Each step is safe to repeat after a crash."""

from contextlib import nullcontext
from pathlib import Path

from prefect import flow, get_run_logger
from prefect.runtime import deployment

from smilereel.errors import SmilereelError
from smilereel.registry import challenge
from smilereel.workspace import sync
from smilereel.workspace.layout import Workspace
from smilereel.workspace.runs import BusyError, operation, say

from .score import rescore
from .steps import step


@flow(name="smilereel-retrain")
def retrain(
    root: str | None = None, repository: str | None = None, branch: str = "main"
) -> list[str]:
    """In the workspace at `root`, or in a clone of `repository`. Returns what failed alone."""
    place = sync.borrowed(repository, branch) if repository else nullcontext(_existing(root))
    try:
        with place as workspace, operation(workspace, "retrain") as run:
            try:
                _learn(workspace)
            finally:  # new footage gets the champion's scores even if training failed
                problems = rescore(str(workspace.root), workspace.params.rescore.all)
                get_run_logger().info("\n".join([*run.notes, *problems]))
            return problems
    except BusyError as error:
        if not deployment.id:
            raise
        get_run_logger().warning(error)  # on a schedule, the run in progress does this one's work
        return []


def _learn(workspace: Workspace) -> None:
    step(challenge.ingest_labels)(workspace)
    step(challenge.train_model)(workspace)
    if reason := challenge.why_untrained(workspace.trained):
        say(workspace, reason)
    else:
        step(challenge.register_and_gate)(workspace, workspace.trained, may_promote=True)
    step(challenge.mirror_registry)(workspace)


def _existing(root: str | None) -> Workspace:
    if workspace := Workspace.around(Path(root or ".")):
        return workspace
    raise SmilereelError(
        f"{root} is not a workspace on this machine. See schedule.sync in params.yaml."
    )
