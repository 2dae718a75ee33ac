"""From labels to a verdict on a challenger: the steps that `train` and `retrain` share."""

from collections.abc import Sequence
from pathlib import Path

from smilereel.registry import versions
from smilereel.registry.promotion import announce, decide
from smilereel.workspace.labelling import describe_labels, gather_labels
from smilereel.workspace.layout import Workspace
from smilereel.workspace.runs import say
from smilereel.workspace.version_control import dvc, track


def ingest_labels(workspace: Workspace, sources: Sequence[Path] = (), quiet: bool = False) -> None:
    gather_labels(workspace, sources)
    ran = _reproduce(workspace, "ingest")
    if not quiet:
        say(workspace, describe_labels(workspace) if ran else "The labels have not changed.")


def train_model(workspace: Workspace) -> None:
    if not _reproduce(workspace, "train"):
        say(workspace, "Nothing has changed, so there is no need to train.")


def why_untrained(trained: Path) -> str | None:
    note = trained / versions.UNTRAINED
    return note.read_text() if note.exists() else None


def register_and_gate(workspace: Workspace, trained: Path, may_promote: bool) -> None:
    version, new = versions.add_version(workspace, trained)
    if new or not (workspace.models / f"{version.version}.dvc").exists():
        track(workspace, workspace.models / version.version)
    if new:
        say(workspace, f"Trained version {version.version}.{_ranking(version.training)}")
    if decision := decide(workspace, version, may_promote):
        say(workspace, announce(version.version, decision))


def mirror_registry(workspace: Workspace) -> None:
    from smilereel.registry.mirror import mirror  # MLflow is slow to import

    mirror(workspace)


def _reproduce(workspace: Workspace, stage: str) -> bool:
    """Whether the stage had to run. Its inputs are already up to date."""
    return "Running stage" in dvc(workspace.root, "repro", "--single-item", stage)


def _ranking(training: versions.Training) -> str:
    side, methods = versions.ranking(training.metrics)
    order = ", ".join(f"{name} {figures['mae']:.3f}" for name, figures in methods.items())
    return f" Smile error on the {side} faces, best first: {order}." if order else ""
