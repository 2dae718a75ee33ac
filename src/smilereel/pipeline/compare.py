"""Paper 2's Tables I and II: pixels against LBP, of the SAPP and the CAPP."""

import io
import shutil
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import mlflow

from smilereel.config.section import flattened
from smilereel.labels.dataset import Dataset
from smilereel.labels.rows import simplified
from smilereel.pipeline.ingest import ingest_labels
from smilereel.registry.mlflow_store import start_run
from smilereel.storage import files
from smilereel.training import paper_tables
from smilereel.training.four_ways import four_ways
from smilereel.workspace import dvc
from smilereel.workspace.init import init_workspace
from smilereel.workspace.labelling import describe_labels
from smilereel.workspace.layout import Workspace
from smilereel.workspace.runs import say


class Faces(NamedTuple):
    dataset: Dataset
    data_hash: str


def faces_of(workspace: Workspace, sources: Sequence[Path]) -> Faces:
    """Give the faces of `sources`, which stay out of the training labels, or else of those."""
    if not sources:
        ingest_labels(workspace)
        return _faces(workspace)
    with TemporaryDirectory(prefix="smilereel-") as folder:
        scratch = init_workspace(Path(folder), workspace.params)
        if workspace.forgotten.exists():
            shutil.copyfile(workspace.forgotten, scratch.forgotten)
        with redirect_stdout(io.StringIO()):  # it would speak of copying to data/labels
            ingest_labels(scratch, sources)
        say(workspace, describe_labels(scratch))
        return _faces(scratch)


def compare_features(workspace: Workspace, faces: Faces) -> paper_tables.FourWays:
    """Make the tables, and save them for the dashboard."""
    tables = four_ways(faces.dataset, workspace.params.train.svm.c)
    files.write(workspace.metrics / paper_tables.FILE_NAME, tables.model_dump_json(indent=2))
    return tables


def log_tables(workspace: Workspace, faces: Faces, tables: paper_tables.FourWays) -> None:
    with start_run(workspace, f"compare features on {len(faces.dataset):,} faces"):
        mlflow.set_tag("data_hash", faces.data_hash)
        mlflow.log_param("c", workspace.params.train.svm.c)
        mlflow.log_metrics(flattened(tables.headlines(), "_"))
        for title, table in tables.titled().items():
            mlflow.log_text(table.to_csv(), f"{simplified(title.split(':')[0])}.csv")


def _faces(workspace: Workspace) -> Faces:
    return Faces(Dataset.load(workspace.faces), dvc.content_hash(workspace, workspace.faces))
