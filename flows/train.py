"""The train flow: data/faces to a model and its metrics. It is the second stage of dvc.yaml."""

import shutil
from pathlib import Path

from prefect import flow

from smilereel.labels.dataset import Dataset
from smilereel.registry.mlflow_store import tracking
from smilereel.registry.training_log import save_four_ways, save_training, write_metrics
from smilereel.registry.versions import UNTRAINED
from smilereel.storage import files
from smilereel.training.challenger import compare, fit_challenger, why_untrainable
from smilereel.training.four_ways import four_ways
from smilereel.training.paper_tables import FourWays
from smilereel.workspace.layout import Workspace

from .steps import step


@flow(name="smilereel-train")
def train(root: str, preset: str | None = None, aside: str | None = None) -> None:
    """With `aside`, the model goes there, and the pipeline's outputs are left alone."""
    workspace = Workspace(Path(root))
    out = Path(aside) if aside else workspace.trained
    settings = workspace.params.train.changed(preset=preset).resolved()
    dataset, expressions = Dataset.load(workspace.faces), workspace.params.ingest.expressions

    comparison = None
    if reason := why_untrainable(dataset, expressions):
        shutil.rmtree(out, ignore_errors=True)
        files.write(out / UNTRAINED, reason)
    else:
        with tracking(workspace):  # if MLflow is down, say so before the long part
            bundle = step(fit_challenger)(dataset, settings, expressions)
        comparison = step(compare)(bundle, dataset, settings.rivals)
        step(save_training)(workspace, out, settings, dataset, bundle, comparison)
        (out / UNTRAINED).unlink(missing_ok=True)
    if not aside:
        write_metrics(workspace, comparison)


@flow(name="smilereel-compare")
def compare_features(root: str) -> FourWays:
    """Paper 2's Tables I and II, on the workspace's labels."""
    workspace = Workspace(Path(root))
    tables = step(four_ways)(Dataset.load(workspace.faces), workspace.params.train.svm.c)
    step(save_four_ways)(workspace, tables)
    return tables
