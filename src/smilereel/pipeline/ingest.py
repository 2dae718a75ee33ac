"""The ingest stage: data/labels to data/faces."""

from collections.abc import Sequence
from pathlib import Path

from smilereel.pipeline.stages import pending_inputs
from smilereel.workspace import dvc, release
from smilereel.workspace.labelling import check_taken, describe_labels, gather_labels
from smilereel.workspace.layout import Workspace
from smilereel.workspace.runs import say


def build_faces(workspace: Workspace) -> None:
    """Read the labels, find and align their faces, and write them to data/faces."""
    from smilereel.labels.ingest import ingest  # it is slow to import

    ingest(workspace)
    release.stamp(workspace.faces)


def ingest_labels(workspace: Workspace, sources: Sequence[Path] = (), report: bool = False) -> None:
    """Copy in `sources`, and bring data/faces and dvc.lock up to date, with no server.

    With `report`, say what was taken, and fail if that is nothing.
    """
    names = gather_labels(workspace, sources)
    inputs = pending_inputs(workspace, "ingest")
    if inputs is not None:
        build_faces(workspace)
        dvc.commit_stage(workspace, "ingest", inputs)
    if report:
        describe(workspace, changed=inputs is not None)
        check_taken(workspace, names)


def describe(workspace: Workspace, changed: bool) -> None:
    say(workspace, describe_labels(workspace) if changed else "The labels have not changed.")
