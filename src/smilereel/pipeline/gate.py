"""From a trained model to a version, and to the gate's verdict on it."""

from pathlib import Path

from smilereel.registry import versions
from smilereel.registry.promotion import announce, decide
from smilereel.registry.versions import Version
from smilereel.workspace import dvc
from smilereel.workspace.git import git
from smilereel.workspace.layout import Workspace
from smilereel.workspace.notify import notify
from smilereel.workspace.runs import say


def why_untrained(trained: Path) -> str | None:
    note = trained / versions.UNTRAINED
    return note.read_text() if note.exists() else None


def register(workspace: Workspace, trained: Path) -> Version:
    """Make the model in `trained` a version that DVC and git keep, unless it is one already."""
    version, is_new = versions.add_version(workspace, trained)
    folder = workspace.models / version.version
    if is_new or not folder.with_suffix(".dvc").exists():
        # No branch leads to the commit of its inputs. In a clone, that may not have arrived.
        training = version.training
        tag = f"refs/tags/smilereel/{version.version}-{training.digest[:8]}"
        git(workspace.root, "update-ref", tag, training.git_commit, check=False)
        dvc.track(workspace, folder)
    if is_new:
        say(workspace, f"Trained version {version.version}.{_ranking(workspace, version)}")
    return version


def judge(workspace: Workspace, version: Version, may_promote: bool) -> None:
    """Put a version before the gate, if there is anything new to decide, and tell the verdict."""
    if decision := decide(workspace, version, may_promote):
        verdict = announce(version.version, decision)
        say(workspace, verdict)
        if decision.outcome in ("promoted", "waiting"):
            notify(workspace, "success", f"version {version.version} {decision.outcome}", verdict)


def _ranking(workspace: Workspace, version: Version) -> str:
    split, methods = version.training.metrics.ranking()
    if not methods:
        return ""
    order = ", ".join(f"{name} {figures.mae:.3f}" for name, figures in methods.items())
    figure = (workspace.models / version.version / versions.FIGURE_4).relative_to(workspace.root)
    return f" Smile error on the {split} faces, best first: {order}. Figure 4 is {figure}."
