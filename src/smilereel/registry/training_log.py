"""Log a training run to MLflow, with a nested run for each candidate and each baseline."""

import os
from collections.abc import Sequence
from pathlib import Path

import mlflow
import numpy as np

from smilereel.expressions import SMILE
from smilereel.labels.rows import simplified
from smilereel.labels.values import TRAIN, VALIDATION
from smilereel.registry.metrics import GP
from smilereel.registry.mlflow_store import log_origin
from smilereel.registry.training_files import Fitted
from smilereel.registry.versions import CARD, FIGURE_4, Training
from smilereel.training import plots
from smilereel.training.candidates import Candidate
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
    _log_candidates(training, fitted.challenger.candidates)
    _log_methods(training, fitted)
    judged = fitted.dataset.split(VALIDATION).having(SMILE)
    if workspace.params.tracking.log_faces and len(judged):
        worst = worst_faces(graded_faces(fitted.challenger.bundle, judged))
        mlflow.log_image(np.hstack(list(worst["pixels"])), "worst_faces.png")


def _log_candidates(training: Training, candidates: Sequence[Candidate]) -> None:
    for candidate in candidates:
        name = f"{candidate.part}: {candidate.name}"
        if candidate.chosen:
            mlflow.set_tag(f"chosen.{simplified(candidate.part)}", candidate.name)
        tags = {"candidate_for": candidate.part, "chosen": str(candidate.chosen).lower()}
        with mlflow.start_run(None, training.mlflow_experiment, name, nested=True, tags=tags):
            mlflow.log_params(candidate.params)
            mlflow.log_metrics(candidate.metrics)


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
