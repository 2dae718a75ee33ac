"""Ingest without the orchestration, for tests of what it makes of labels."""

from typing import NamedTuple

import cv2
import pandas as pd

from smilereel.labels.aligning import Aligner
from smilereel.labels.dataset import REJECTED, Dataset, LabelReport
from smilereel.labels.importing import import_source
from smilereel.labels.ingest import read_labels, write_dataset
from smilereel.storage.forgotten import Forgotten
from smilereel.workspace.layout import Workspace

CLEAN = "image,smile\nphotos/a.png,0\nphotos/b.png,2.5\nphotos/c.png,3\n"


class Ingested(NamedTuple):
    dataset: Dataset
    report: LabelReport
    rejected: pd.DataFrame
    processed: int

    def grades(self, column="smile"):
        return self.dataset.table.set_index("face")[column].to_dict()


def ingest(root, *sources, params=""):
    workspace = Workspace(root)
    workspace.labels.mkdir(parents=True, exist_ok=True)
    (root / "params.yaml").write_text(params)
    for source in sources:
        import_source(source, workspace.labels, Forgotten.read(workspace.forgotten))
    reading, aligner = read_labels(workspace), Aligner(workspace.state / "faces.sqlite", "yunet")
    report = write_dataset(workspace, reading, aligner.align(reading.labels))
    rejected = pd.read_csv(workspace.faces / REJECTED, dtype=str)
    return Ingested(Dataset.load(workspace.faces), report, rejected, aligner.processed)


def save_photo(path, frame):
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), cv2.resize(frame, (320, 180)))
    return path
