"""What a training run leaves behind: MLflow runs, DVC's metrics, and the model with its card."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import mlflow
import numpy as np
import pandas as pd
from mlflow.data.http_dataset_source import HTTPDatasetSource
from mlflow.data.meta_dataset import MetaDataset

from smilereel.config.section import flattened
from smilereel.config.train import TrainSettings
from smilereel.expressions import SMILE
from smilereel.labels.dataset import Dataset, LabelReport
from smilereel.labels.rows import simplified
from smilereel.labels.values import TRAIN, VALIDATION
from smilereel.models.bundle import FILE_NAME, Bundle
from smilereel.registry import versions
from smilereel.registry.mlflow_store import tracking
from smilereel.registry.model_card import model_card
from smilereel.storage import files
from smilereel.training import paper_tables, plots
from smilereel.training.challenger import Comparison
from smilereel.training.inspection import graded_faces, worst_faces
from smilereel.workspace.layout import Workspace
from smilereel.workspace.version_control import content_hash, git_commit


def save_training(
    workspace: Workspace,
    out: Path,
    settings: TrainSettings,
    dataset: Dataset,
    bundle: Bundle,
    comparison: Comparison,
) -> versions.Training:
    """Into `out`, whose training.json is removed first and written last."""
    labels = LabelReport.load(workspace.faces)
    assert labels
    params = flattened(
        {"ingest": workspace.params.ingest.model_dump(), "train": settings.model_dump()}
    )
    origin = {
        "data_hash": content_hash(workspace, workspace.faces),
        "git_commit": git_commit(workspace),
    }
    with (
        tracking(workspace) as experiment,
        mlflow.start_run(experiment_id=experiment, run_name="train") as run,
    ):
        _log_run(params, origin, comparison.metrics["gp"])
        _log_methods(experiment, params, origin, comparison)
        if workspace.params.tracking.log_faces and len(
            judged := dataset.split(VALIDATION).having(SMILE)
        ):
            mlflow.log_image(
                np.hstack(list(worst_faces(graded_faces(bundle, judged))["pixels"])),
                "worst_faces.png",
            )

        (out / versions.TRAINING).unlink(missing_ok=True)
        bundle.save(out / FILE_NAME)
        training = versions.Training(
            digest=files.sha256(out / FILE_NAME),
            finished=datetime.now(UTC),
            mlflow_run=run.info.run_id,
            mlflow_experiment=experiment,
            params=params,
            faces=labels.by_split,
            by_source=labels.by_source,
            by_rater=labels.by_rater,
            metrics=comparison.metrics,
            data_hash=origin["data_hash"],
            git_commit=origin["git_commit"],
        )
        files.write(out / versions.CARD, model_card(training, bundle))
        mlflow.log_artifact(str(out / versions.CARD))
    files.write(out / versions.PICTURES, "\n".join(dataset.split(TRAIN).table["picture"].unique()))
    training.save(out / versions.TRAINING)
    return training


def write_metrics(workspace: Workspace, comparison: Comparison | None) -> None:
    """For `dvc metrics` and `dvc plots`. They hold nothing that differs between equal runs."""
    metrics = comparison.metrics if comparison else {}
    headline = {
        name: {
            side: figures if name == "gp" else {"mae": figures.get("mae")}
            for side, figures in sides.items()
        }
        for name, sides in metrics.items()
    }
    files.write(workspace.metrics / "model.json", json.dumps(headline, indent=2) + "\n")
    side, errors = versions.ranking(metrics)
    bars = pd.DataFrame([(name, m["mae"]) for name, m in errors.items()], columns=["model", "mae"])
    points = pd.DataFrame(columns=[SMILE, "predicted"])
    if comparison:
        table = comparison.predictions
        points = table.loc[(table["model"] == "gp") & (table["split"] == side), list(points)]
    for name, table in (("figure4", bars), ("predictions", points)):
        files.write(
            workspace.metrics / f"{name}.csv", table.to_csv(index=False, lineterminator="\n")
        )


def save_four_ways(workspace: Workspace, tables: paper_tables.FourWays) -> None:
    files.write(workspace.metrics / paper_tables.FILE_NAME, tables.model_dump_json(indent=2))
    with (
        tracking(workspace) as experiment,
        mlflow.start_run(experiment_id=experiment, run_name="compare"),
    ):
        mlflow.set_tag("data_hash", content_hash(workspace, workspace.faces))
        mlflow.log_param("c", workspace.params.train.svm.c)
        mlflow.log_metrics(flattened(tables.headlines(), "_"))
        for title, table in tables.titled().items():
            mlflow.log_text(table.to_csv(), f"{simplified(title.split(':')[0])}.csv")


def _log_methods(
    experiment: str, params: dict[str, Any], origin: dict[str, str], comparison: Comparison
) -> None:
    side, errors = versions.ranking(comparison.metrics)
    if errors:
        mlflow.log_figure(plots.figure_4(errors, side), "figure4.png")
        mlflow.set_tag("order", " < ".join(errors))
    table = comparison.predictions
    for name, fitted in comparison.params.items():
        with mlflow.start_run(experiment_id=experiment, run_name=name, nested=True):
            _log_run(params | fitted, origin, comparison.metrics[name])
            if len(rows := table[(table["model"] == name) & (table["split"] == side)]):
                mlflow.log_figure(plots.diagnostics(rows, name), "diagnostics.png")


def _log_run(
    params: dict[str, Any], origin: dict[str, str], metrics: dict[str, dict[str, float]]
) -> None:
    mlflow.log_params(params)
    mlflow.set_tags(origin | {"mlflow.source.git.commit": origin["git_commit"]})
    source = HTTPDatasetSource("dvc://data/faces")
    mlflow.log_input(MetaDataset(source, "faces", origin["data_hash"]), "training")  # type: ignore[abstract]
    mlflow.log_metrics(flattened(metrics, "_"))
