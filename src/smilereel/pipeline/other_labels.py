"""Ingest labels for one use, without adding them to those that a workspace trains on."""

import io
import shutil
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, Self

from smilereel.errors import SmilereelError
from smilereel.labels.dataset import Dataset
from smilereel.pipeline.ingest import ingest_labels
from smilereel.workspace import dvc
from smilereel.workspace.init import init_workspace
from smilereel.workspace.labelling import describe_labels
from smilereel.workspace.layout import Workspace


class Ingested(NamedTuple):
    dataset: Dataset
    data_hash: str
    summary: str

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        data_hash = dvc.content_hash(workspace, workspace.faces)
        return cls(Dataset.load(workspace.faces), data_hash, describe_labels(workspace))


def ingest_aside(workspace: Workspace, sources: Sequence[Path]) -> Ingested:
    """Ingest `sources` in a scratch workspace, with this one's settings and forgotten faces."""
    with TemporaryDirectory(prefix="smilereel-") as folder:
        scratch = init_workspace(Path(folder), workspace.params)
        if workspace.forgotten.exists():
            shutil.copyfile(workspace.forgotten, scratch.forgotten)
        with redirect_stdout(io.StringIO()):  # it would speak of copying to data/labels
            ingest_labels(scratch, sources)
        ingested = Ingested.of(scratch)
    if not len(ingested.dataset):
        raise SmilereelError(f"{sources[0]}: no label could be used. {ingested.summary}")
    return ingested
