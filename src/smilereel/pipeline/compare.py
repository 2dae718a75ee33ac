"""Paper 2's Tables I and II: pixels against LBP, of the SAPP and the CAPP."""

from collections.abc import Sequence
from pathlib import Path

import mlflow

from smilereel.config.section import flattened
from smilereel.labels.rows import simplified
from smilereel.pipeline.ingest import ingest_labels
from smilereel.pipeline.other_labels import Ingested, ingest_aside
from smilereel.registry.mlflow_store import start_run
from smilereel.storage import files
from smilereel.training import paper_tables
from smilereel.training.four_ways import four_ways
from smilereel.workspace.layout import Workspace
from smilereel.workspace.runs import say


def faces_of(workspace: Workspace, sources: Sequence[Path]) -> Ingested:
    """Ingest `sources`, which stay out of the training labels, or else the training labels."""
    if sources:
        faces = ingest_aside(workspace, sources)
    else:
        ingest_labels(workspace)
        faces = Ingested.of(workspace)
    say(workspace, faces.summary)
    return faces


def compare_features(workspace: Workspace, faces: Ingested) -> paper_tables.FourWays:
    """Make the tables, and save them for the dashboard."""
    tables = four_ways(faces.dataset, workspace.params.train.svm.c)
    files.write(workspace.metrics / paper_tables.FILE_NAME, tables.model_dump_json(indent=2))
    return tables


def log_tables(workspace: Workspace, faces: Ingested, tables: paper_tables.FourWays) -> None:
    with start_run(workspace, f"compare features on {len(faces.dataset):,} faces"):
        mlflow.set_tag("data_hash", faces.data_hash)
        mlflow.log_param("c", workspace.params.train.svm.c)
        mlflow.log_metrics(flattened(tables.headlines(), "_"))
        for title, table in tables.titled().items():
            mlflow.log_text(table.to_csv(), f"{simplified(title.split(':')[0])}.csv")
