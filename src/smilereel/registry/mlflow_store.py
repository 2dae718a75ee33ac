"""Connect to MLflow: the team's server, or a SQLite file in the workspace."""

import logging
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import mlflow
from filelock import FileLock
from mlflow.data.http_dataset_source import HTTPDatasetSource
from mlflow.data.meta_dataset import MetaDataset
from mlflow.entities import RunInfo, ViewType
from mlflow.exceptions import MlflowException

from smilereel.config.section import flattened
from smilereel.registry.mlflow_basics import TEAM_URI, TrackingError
from smilereel.registry.versions import Training
from smilereel.storage import files
from smilereel.workspace.layout import Workspace


def tracking_uri(workspace: Workspace) -> str:
    return TEAM_URI or f"sqlite:///{workspace.mlflow_database.as_posix()}"


@contextmanager
def tracking(workspace: Workspace) -> Iterator[str]:
    """Connect MLflow to the workspace's store, and yield the id of its experiment."""
    for noisy in ("alembic", "mlflow"):
        logging.getLogger(noisy).setLevel(logging.ERROR)
    try:
        mlflow.set_tracking_uri(tracking_uri(workspace))
        mlflow.set_registry_uri(tracking_uri(workspace))
        if TEAM_URI:
            os.environ["MLFLOW_TRACKING_URI"] = TEAM_URI
        else:
            os.environ.pop("MLFLOW_TRACKING_URI", None)  # a child must not take it for a team's
        with FileLock(workspace.state / "mlflow.lock"):  # two creating the database crash one
            experiment = _experiment(workspace)
        yield experiment
    except MlflowException as error:
        cause = (
            "it is not answering"
            if "API request" in error.message
            else error.message.splitlines()[0]
        )
        raise TrackingError(f"MLflow failed: {cause}") from error


@contextmanager
def start_run(workspace: Workspace, name: str) -> Iterator[RunInfo]:
    """Start a run in the workspace's experiment, to which MLflow's calls then go."""
    with (
        tracking(workspace) as experiment,
        mlflow.start_run(experiment_id=experiment, run_name=name) as run,
    ):
        yield run.info


def log_origin(training: Training, method: str) -> None:
    """Log to the active run where a model came from, and one method's figures."""
    mlflow.log_params(training.params)
    mlflow.set_tags({
        "data_hash": training.data_hash,
        "git_commit": training.git_commit,
        "mlflow.source.git.commit": training.git_commit,
    })  # fmt: skip
    faces = MetaDataset(HTTPDatasetSource("dvc://data/faces"), "faces", training.data_hash)  # type: ignore[abstract]
    mlflow.log_input(faces, "training")
    mlflow.log_metrics(flattened(training.metrics.of(method).model_dump(), "_"))


def _experiment(workspace: Workspace) -> str:
    name = workspace.params.tracking.experiment
    artifacts = None if TEAM_URI else (workspace.home / "mlartifacts").as_uri()
    if artifacts:
        _create_database(workspace.mlflow_database, artifacts)
        _follow_a_move(workspace.mlflow_database, artifacts)
    found = mlflow.get_experiment_by_name(name)
    if found is None:
        return str(mlflow.create_experiment(name, artifacts))
    if found.lifecycle_stage == "deleted":
        mlflow.MlflowClient().restore_experiment(found.experiment_id)
    return str(found.experiment_id)


def _create_database(database: Path, artifacts: str) -> None:
    """Create it aside, since one killed halfway through its migrations can never be opened."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    if not database.exists():
        with files.replacing(database) as aside:
            SqlAlchemyStore(f"sqlite:///{aside.as_posix()}", artifacts).engine.dispose()


def _follow_a_move(database: Path, artifacts: str) -> None:
    """Point the database at this workspace's artifacts, after the workspace has moved.

    MLflow stores absolute paths and has no call to change them. Replacing them in SQLite's dump
    of the whole file needs no knowledge of its tables.
    """
    locations = (each.artifact_location for each in mlflow.search_experiments(ViewType.ALL))
    folders = {found[0] for each in locations if (found := re.match("file:.*/mlartifacts", each))}
    for old in folders - {artifacts}:
        with (
            closing(sqlite3.connect(database, timeout=60)) as stored,
            closing(sqlite3.connect(":memory:")) as moved,
        ):
            moved.executescript("\n".join(stored.iterdump()).replace(old, artifacts))
            moved.backup(stored)
