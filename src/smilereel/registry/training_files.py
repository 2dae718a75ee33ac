"""The files that training leaves: the model with its card and origin, and DVC's metrics."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from smilereel.config.section import flattened
from smilereel.config.train import TrainSettings
from smilereel.expressions import SMILE
from smilereel.labels.dataset import Dataset, LabelReport
from smilereel.labels.values import TRAIN
from smilereel.models.bundle import FILE_NAME
from smilereel.registry.metrics import GP, Metrics
from smilereel.registry.model_card import model_card
from smilereel.registry.versions import CARD, FIGURE_4, MISTAKES, PICTURES, TRAINING, Training
from smilereel.storage import files
from smilereel.training import plots
from smilereel.training.challenger import Challenger
from smilereel.training.comparison import Comparison
from smilereel.workspace import dvc, git, release
from smilereel.workspace.layout import Workspace

# With the release, these decide the model, and say where DVC keeps its labels.
INPUTS = (
    "params.yaml",
    "dvc.yaml",
    ".gitignore",
    ".dvc/config",
    "data/labels.dvc",
    "data/splits.csv",
    "data/forgotten.txt",
)


@dataclass(frozen=True, eq=False)
class Fitted:
    """A challenger that is not saved yet."""

    settings: TrainSettings
    dataset: Dataset
    challenger: Challenger
    comparison: Comparison


def save_training(
    workspace: Workspace, out: Path, fitted: Fitted, mlflow_run: str, mlflow_experiment: str
) -> Training:
    """Save a challenger in `out`, whose training.json is removed first and written last."""
    labels = LabelReport.load(workspace.faces)
    assert labels
    params = {
        "ingest": workspace.params.ingest.model_dump(),
        "train": fitted.settings.model_dump(),
        "release": release.fingerprint(),
    }
    data_hash = dvc.content_hash(workspace, workspace.faces)
    commit = git.snapshot(workspace.home, workspace.root, "Record a model's inputs", INPUTS)

    for name in (TRAINING, FIGURE_4):
        (out / name).unlink(missing_ok=True)
    fitted.challenger.bundle.save(out / FILE_NAME)
    training = Training(
        digest=files.sha256(out / FILE_NAME),
        finished=datetime.now(UTC),
        data_hash=data_hash,
        git_commit=commit or "none",
        mlflow_run=mlflow_run,
        mlflow_experiment=mlflow_experiment,
        params=flattened(params),
        faces=labels.by_split,
        by_source=labels.by_source,
        by_rater=labels.by_rater,
        metrics=Metrics.model_validate(fitted.comparison.metrics),
    )
    files.write(out / CARD, model_card(training, fitted.challenger.bundle))
    files.write(out / PICTURES, "\n".join(fitted.dataset.split(TRAIN).table["picture"].unique()))
    mistakes = fitted.challenger.mistakes.astype(str).assign(
        place=lambda table: table["place"].map(files.as_cell)
    )
    files.write(out / MISTAKES, mistakes.to_csv(index=False, lineterminator="\n"))
    split, methods = training.metrics.ranking()
    if methods:
        errors = {name: figures.model_dump() for name, figures in methods.items()}
        with files.replacing(out / FIGURE_4) as aside:
            plots.figure_4(errors, split).savefig(aside)
    training.save(out / TRAINING)
    return training


def write_dvc_metrics(workspace: Workspace, comparison: Comparison | None) -> None:
    """Write what `dvc metrics` and `dvc plots` show. None of it differs between equal runs."""
    metrics = Metrics.model_validate(comparison.metrics if comparison else {})
    headlines = {
        name: {
            split: figures.model_dump() if name == GP else {"mae": figures.mae}
            for split, figures in by_split.splits().items()
        }
        for name, by_split in metrics.root.items()
    }
    files.write(workspace.metrics / "model.json", json.dumps(headlines, indent=2) + "\n")

    split, methods = metrics.ranking()
    bars = pd.DataFrame({"model": list(methods), "mae": [each.mae for each in methods.values()]})
    points = pd.DataFrame(columns=[SMILE, "predicted"])
    if comparison:
        table = comparison.predictions
        points = table.loc[(table["model"] == GP) & (table["split"] == split), list(points)]
    for name, table in (("figure4.csv", bars), ("predictions.csv", points)):
        files.write(workspace.metrics / name, table.to_csv(index=False, lineterminator="\n"))
