"""When a stage of dvc.yaml has to run, and when it may."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from smilereel.workspace import dvc, release
from smilereel.workspace.layout import Workspace
from smilereel.workspace.runs import locked


def pending_inputs(workspace: Workspace, stage: dvc.Stage) -> list[str] | None:
    """Give the hashes of the stage's inputs if it has to run, for `dvc.commit_stage` afterwards.

    It has to if DVC says so, or if another release or starter made its output.
    """
    output = workspace.faces if stage == "ingest" else workspace.trained
    if release.made(output) and dvc.is_current(workspace, stage):
        return None
    return dvc.input_hashes(workspace, stage)


@contextmanager
def run_by_dvc(workspace: Workspace) -> Iterator[None]:
    """Keep a retrain out while DVC runs a stage. An experiment's own copy needs no lock."""
    with locked(workspace) if workspace.root == workspace.home else nullcontext():
        yield
