"""The retrain flow: ingest, train, gate and rescore. Each step is safe to repeat after a crash."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from prefect import flow, get_run_logger
from prefect.runtime import deployment

from smilereel.errors import IncompleteError, SmilereelError, problems_of
from smilereel.registry.recovery import recover_versions
from smilereel.workspace import sync
from smilereel.workspace.layout import Workspace
from smilereel.workspace.runs import BusyError
from smilereel.workspace.upgrade import upgrade

from .common import FLOW, named_task, reported
from .gate import gate, mirror
from .ingest import ingest
from .rescore import rescore
from .train import train

clone = named_task(sync.clone, "clone the workspace", retried=True)
pull = named_task(sync.pull, "pull from DVC", retried=True)
recover = named_task(recover_versions, "recover unpushed versions", retried=True)
push = named_task(sync.push, "commit and push", retried=True)


@flow(name="smilereel-retrain", **FLOW)
def retrain(root: str | None = None, repository: str | None = None, branch: str = "main") -> None:
    """Retrain in the workspace at `root`, or in a clone of `repository` that is pushed back."""
    if repository:
        _in_a_clone(repository, branch)
        return
    workspace = Workspace.around(Path(root or "."))
    if workspace is None:
        raise SmilereelError(
            f"{root} is not a workspace on this machine. See schedule.sync in params.yaml."
        )
    try:
        with reported(str(workspace.root)):
            upgrade(workspace)
            if problems := _learn_and_score(workspace):
                raise IncompleteError(problems)
    except BusyError as error:
        if not deployment.id:
            raise
        get_run_logger().warning(error)  # on a schedule, the run in progress does this one's work


def _in_a_clone(repository: str, branch: str) -> None:
    with TemporaryDirectory(prefix="smilereel-", ignore_cleanup_errors=True) as scratch:
        workspace = Workspace(Path(scratch).resolve() / "workspace")
        clone(repository, branch, workspace)
        with reported(str(workspace.root)):
            pull(workspace)
            recover(workspace)
            problems = _learn_and_score(workspace)
            with _noting(problems):  # what was finished is pushed even if a later step failed
                push(workspace, branch)
            if problems:
                raise IncompleteError(problems)


def _learn_and_score(workspace: Workspace) -> list[str]:
    """Run the subflows, and return what failed. Footage is scored even if training fails."""
    root = str(workspace.root)
    problems: list[str] = []
    with _noting(problems):
        ingest(root)
        train(root)
        gate(root, str(workspace.trained), may_promote=True)
    with _noting(problems):
        rescore(root, workspace.params.rescore.all)
    if not problems:
        with _noting(problems):  # rescoring wrote to MLflow: spare the next run from checking it
            mirror(workspace)
    return list(dict.fromkeys(problems))


@contextmanager
def _noting(problems: list[str]) -> Iterator[None]:
    """Note a failure and carry on. Ctrl-C and cancellation are not failures, and stop the run."""
    try:
        yield
    except Exception as error:
        problems += problems_of(error)
