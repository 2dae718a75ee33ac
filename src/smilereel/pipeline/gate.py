"""From a trained model to a version, and to the gate's verdict on it."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from smilereel.labels.dataset import Dataset
from smilereel.labels.values import VALIDATION
from smilereel.registry import versions
from smilereel.registry.promotion import Judging, announce
from smilereel.registry.versions import Decision, Version
from smilereel.scoring.choice import choose_model
from smilereel.workspace import dvc
from smilereel.workspace.git import git
from smilereel.workspace.layout import Workspace
from smilereel.workspace.notify import notify
from smilereel.workspace.runs import say

if TYPE_CHECKING:
    from smilereel.training.gate import Verdict


def why_untrained(trained: Path) -> str | None:
    note = trained / versions.UNTRAINED
    return note.read_text() if note.exists() else None


def register(workspace: Workspace, trained: Path) -> Version:
    """Make the model in `trained` a version, and say so, unless it is one already."""
    version, is_new = _keep(workspace, trained)
    if is_new:
        say(workspace, f"Trained version {version.version}.{_ranking(workspace, version)}")
    return version


def judge(workspace: Workspace, version: Version, may_promote: bool) -> None:
    """Put a version before the gate, if there is anything new to decide, and act on the verdict.

    If only some of its parts win, they are merged with the champion into a further version.
    """
    judging = Judging.now(workspace, may_promote)
    if judging.has_settled(version):  # though the version merged from it may not be
        version = versions.merged_from(workspace, version) or version
    if version.version == judging.champion.version:
        _tell(workspace, version, judging.confirm(version))
        return
    if judging.has_settled(version):
        return

    verdict = _verdict(workspace, version.version, judging.champion.version)
    if not verdict.won:
        _tell(workspace, version, judging.refuse(version, verdict.reason))
        return
    if not verdict.whole:
        merged = _merge(workspace, verdict, version, judging.champion.version)
        partly = f"Only some of its parts won, and version {merged.version} holds those."
        judging.refuse(version, partly)
        say(workspace, f"Version {version.version}: {partly}")
        version = merged
    _tell(workspace, version, judging.accept(version, verdict.reason))


def _keep(workspace: Workspace, trained: Path) -> tuple[Version, bool]:
    """Add a version that DVC and git keep, and tell whether it is new."""
    version, is_new = versions.add_version(workspace, trained)
    folder = workspace.models / version.version
    if is_new or not folder.with_suffix(".dvc").exists():
        # No branch leads to the commit of its inputs. In a clone, that may not have arrived.
        training = version.training
        tag = f"refs/tags/smilereel/{version.version}-{training.digest[:8]}"
        git(workspace.root, "update-ref", tag, training.git_commit, check=False)
        dvc.track(workspace, folder)
    return version, is_new


def _verdict(workspace: Workspace, challenger: str, champion: str) -> Verdict:
    from smilereel.training import gate  # scikit-learn is slow to import
    from smilereel.training.approvals import approved_moments

    return gate.judge(
        choose_model(challenger, workspace=workspace).bundle,
        choose_model(champion, workspace=workspace).bundle,
        Dataset.load(workspace.faces).split(VALIDATION),
        workspace.params.gate,
        workspace.params.ingest.validation_share,
        approved_moments(workspace),
    )


def _merge(workspace: Workspace, verdict: Verdict, challenger: Version, champion: str) -> Version:
    from smilereel.registry.merged import save_merged

    with TemporaryDirectory() as folder:
        save_merged(workspace, Path(folder), verdict.bundle, challenger, champion)
        return _keep(workspace, Path(folder))[0]


def _tell(workspace: Workspace, version: Version, decision: Decision | None) -> None:
    if decision:
        news = announce(version.version, decision)
        say(workspace, news)
        if decision.outcome in ("promoted", "waiting"):
            notify(workspace, "success", f"version {version.version} {decision.outcome}", news)


def _ranking(workspace: Workspace, version: Version) -> str:
    split, methods = version.training.metrics.ranking()
    if not methods:
        return ""
    order = ", ".join(f"{name} {figures.mae:.3f}" for name, figures in methods.items())
    figure = (workspace.models / version.version / versions.FIGURE_4).relative_to(workspace.root)
    return f" Smile error on the {split} faces, best first: {order}. Figure 4 is {figure}."
