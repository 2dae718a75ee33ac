"""The train stage: data/faces to a challenger and its metrics."""

import shutil
from pathlib import Path

from smilereel.config.train import TrainSettings
from smilereel.labels.dataset import Dataset
from smilereel.registry.mlflow_store import start_run, tracking
from smilereel.registry.training_files import Fitted, save_training, write_dvc_metrics
from smilereel.registry.training_log import log_training, run_name
from smilereel.registry.versions import MISTAKES, UNTRAINED, versions
from smilereel.storage import files
from smilereel.training.challenger import fit_challenger, why_untrainable
from smilereel.training.comparison import Comparison, compare
from smilereel.wording import plural
from smilereel.workspace import release
from smilereel.workspace.layout import Workspace
from smilereel.workspace.runs import say


def train(workspace: Workspace) -> None:
    """Run the whole stage."""
    if has_enough_labels(workspace, workspace.trained):
        reach_mlflow(workspace)
        record(workspace, fit(workspace, workspace.params.train), workspace.trained)


def has_enough_labels(workspace: Workspace, out: Path) -> bool:
    """Tell whether a model can be trained. If not, the reason goes to `out` in its place."""
    reason = why_untrainable(Dataset.load(workspace.faces), workspace.params.ingest.expressions)
    if reason:
        shutil.rmtree(out, ignore_errors=True)
        files.write(out / UNTRAINED, reason)
        _finish(workspace, out, None)
    return reason is None


def reach_mlflow(workspace: Workspace) -> None:
    """Fail before the long part if MLflow is down."""
    with tracking(workspace):
        pass


def fit(workspace: Workspace, settings: TrainSettings) -> Fitted:
    """Fit a challenger, and compare it with the starter and the baselines."""
    settings = settings.resolved()
    dataset = Dataset.load(workspace.faces)
    challenger = fit_challenger(dataset, settings, workspace.params.ingest.expressions)
    for candidate in challenger.candidates:
        if candidate.chosen:
            say(workspace, f"Cross-validation chose, for {candidate.part}: {candidate.name}.")
    for note in challenger.notes:
        say(workspace, note)
    comparison = compare(challenger.bundle, dataset, settings.rivals)
    return Fitted(settings, dataset, challenger, comparison)


def record(workspace: Workspace, fitted: Fitted, out: Path) -> None:
    """Log the challenger to MLflow, and save it in `out`."""
    with start_run(workspace, run_name(fitted)) as run:
        training = save_training(workspace, out, fitted, run.run_id, run.experiment_id)
        log_training(workspace, training, fitted, out)
    for version in versions(workspace):
        if version.training.digest == training.digest:
            say(workspace, f"Training gave the same model as version {version.version}.")
    (out / UNTRAINED).unlink(missing_ok=True)
    _finish(workspace, out, fitted.comparison)
    if out == workspace.trained and (doubted := len(fitted.challenger.mistakes)):
        listed = (out / MISTAKES).relative_to(workspace.root)
        say(workspace, f"{listed} lists {plural(doubted, 'label')} that may be mistaken.")


def _finish(workspace: Workspace, out: Path, comparison: Comparison | None) -> None:
    if out == workspace.trained:  # a model trained aside leaves the stage's outputs alone
        write_dvc_metrics(workspace, comparison)
        release.stamp(out)
