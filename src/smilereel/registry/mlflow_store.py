"""Connect to MLflow: the team's server, or a SQLite file in the workspace."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

import mlflow
from filelock import FileLock
from mlflow.exceptions import MlflowException

from smilereel.errors import SmilereelError
from smilereel.storage import files
from smilereel.workspace.layout import Workspace

# Read once, as MLflow writes its current address into the same variable.
TEAM_URI = os.environ.get("MLFLOW_TRACKING_URI")
# Every column in which MLflow's database holds an absolute path.
PATH_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


class TrackingError(SmilereelError):
    """MLflow could not be reached, or refused."""


def tracking_uri(workspace: Workspace) -> str:
    return TEAM_URI or f"sqlite:///{(workspace.home / 'mlflow.db').as_posix()}"


@contextmanager
def tracking(workspace: Workspace) -> Iterator[str]:
    """MLflow's calls go to the workspace's experiment, whose id this yields."""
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


def _experiment(workspace: Workspace) -> str:
    name, artifacts = (
        workspace.params.tracking.experiment,
        (workspace.home / "mlartifacts").as_uri(),
    )
    if not TEAM_URI:
        _create_database(workspace)
        _follow_a_move(workspace, artifacts)
    found = mlflow.get_experiment_by_name(name)
    if found is None:
        return str(mlflow.create_experiment(name, None if TEAM_URI else artifacts))
    if found.lifecycle_stage == "deleted":
        mlflow.MlflowClient().restore_experiment(found.experiment_id)
    return str(found.experiment_id)


def _create_database(workspace: Workspace) -> None:
    """Aside, since one killed halfway through its migrations can never be opened."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    database = workspace.home / "mlflow.db"
    if not database.exists():
        with files.replacing(database) as aside:
            artifacts = (workspace.home / "mlartifacts").as_uri()
            SqlAlchemyStore(f"sqlite:///{aside.as_posix()}", artifacts).engine.dispose()


def _follow_a_move(workspace: Workspace, here: str) -> None:
    with closing(sqlite3.connect(workspace.home / "mlflow.db", timeout=60)) as database, database:
        for (location,) in database.execute("SELECT artifact_location FROM experiments").fetchall():
            old = "".join(location.rpartition("/mlartifacts")[:2])
            for table, column in PATH_COLUMNS if old.startswith("file:") and old != here else ():
                database.execute(
                    f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (old, here)
                )
