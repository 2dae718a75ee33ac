"""The train flow: data/faces to a challenger and its metrics."""

from pathlib import Path

from prefect import flow

from smilereel.config.train import TrainSettings
from smilereel.workspace.layout import Workspace
from smilereel.workspace.runs import say

from .common import FLOW, named_task, reported
from .ingest import check_stage, commit_stage


@flow(name="smilereel-train", **FLOW)
def train(root: str, preset: str | None = None, aside: str | None = None) -> None:
    """Train if anything has changed. With `aside`, always train, and save the model there."""
    with reported(root) as workspace:
        settings = workspace.params.train.changed(preset=preset)
        if aside:
            _train(workspace, settings, Path(aside))
        elif (inputs := check_stage(workspace, "train")) is not None:
            _train(workspace, settings, workspace.trained)
            commit_stage(workspace, "train", inputs)
        else:
            say(workspace, "Nothing has changed, so there is no need to train.")


def _train(workspace: Workspace, settings: TrainSettings, out: Path) -> None:
    # With scikit-learn and MLflow, this import takes as long as a retrain with nothing to do.
    from smilereel.pipeline import train as stage

    has_enough_labels = named_task(stage.has_enough_labels, "count the labels")
    reach_mlflow = named_task(stage.reach_mlflow, "reach MLflow", retried=True)
    fit = named_task(stage.fit, "fit the challenger")
    record = named_task(stage.record, "log and save the challenger", retried=True)
    if has_enough_labels(workspace, out):
        reach_mlflow(workspace)
        record(workspace, fit(workspace, settings), out)
