"""The ingest flow: data/labels to data/faces. It is the first stage of dvc.yaml."""

from pathlib import Path

from prefect import flow

from smilereel.labels.aligning import Aligner
from smilereel.labels.ingest import read_labels, write_dataset
from smilereel.workspace.layout import Workspace

from .steps import step


@flow(name="smilereel-ingest")
def ingest(root: str) -> None:
    workspace = Workspace(Path(root))
    reading = step(read_labels)(workspace)
    aligner = Aligner(workspace.state / "cache/faces.sqlite", workspace.params.ingest.detector)
    aligned = step(aligner.align)(reading.labels)
    step(write_dataset)(workspace, reading, aligned)
    print(f"Processed {aligner.processed:,} new or changed pictures.")
