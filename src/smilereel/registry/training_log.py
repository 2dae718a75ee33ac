"""Log a training run to MLflow, with a nested run for each method that it compared."""

import os
from pathlib import Path

import mlflow
import numpy as np

from smilereel.expressions import SMILE
from smilereel.labels.values import TRAIN, VALIDATION
from smilereel.registry.metrics import GP
from smilereel.registry.mlflow_store import log_origin
from smilereel.registry.training_files import Fitted
from smilereel.registry.versions import CARD, FIGURE_4, Training
from smilereel.training import plots
from smilereel.training.inspection import graded_faces, worst_faces
from smilereel.wording import plural
from smilereel.workspace.layout import Workspace


def run_name(fitted: Fitted) -> str:
    """Name a training run by its DVC experiment, if any, its preset and its size."""
    experiment = os.environ.get("DVC_EXP_NAME")
    preset = "" if fitted.settings.preset == "default" else f" {fitted.settings.preset}"
    name = f"train{preset} on {plural(len(fitted.dataset.split(TRAIN)), 'face')}"
    return f"{experiment}: {name}" if experiment else name


def log_training(workspace: Workspace, training: Training, fitted: Fitted, out: Path) -> None:
    """Log to the active run what `save_training` put in `out`."""
    log_origin(training, GP)
    if experiment := os.environ.get("DVC_EXP_NAME"):
        mlflow.set_tag("dvc_experiment", experiment)
    for path in filter(Path.exists, (out / CARD, out / FIGURE_4)):
        mlflow.log_artifact(str(path))
    _log_methods(training, fitted)
    judged = fitted.dataset.split(VALIDATION).having(SMILE)
    if workspace.params.tracking.log_faces and len(judged):
        worst = worst_faces(graded_faces(fitted.bundle, judged))
        mlflow.log_image(np.hstack(list(worst["pixels"])), "worst_faces.png")


def _log_methods(training: Training, fitted: Fitted) -> None:
    split, methods = training.metrics.ranking()
    if methods:
        mlflow.set_tag("order", " < ".join(methods))
    table = fitted.comparison.predictions
    for name, params in fitted.comparison.params.items():
        with mlflow.start_run(experiment_id=training.mlflow_experiment, run_name=name, nested=True):
            log_origin(training, name)
            mlflow.log_params(params)
            rows = table[(table["model"] == name) & (table["split"] == split)]
            if len(rows):
                mlflow.log_figure(plots.diagnostics(rows, name), "diagnostics.png")
