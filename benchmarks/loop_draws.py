"""What the simulated teams share: faces ingested once, and draws of them split as ingest would."""

import numpy as np

from benchmarks.common import DATA, scratch
from smilereel.labels import splits
from smilereel.labels.aligning import Aligner
from smilereel.labels.dataset import Dataset
from smilereel.labels.ingest import read_labels, write_dataset
from smilereel.pretraining.corpus import read_table
from smilereel.training.evaluate import predict_part
from smilereel.workspace.layout import Workspace

COLUMNS = ["image", "smile", "hidden", "rater", "event", "x", "y", "width", "height"]
SHARES = {"train": 0.65, "validation": 0.2, "test": 0.15}


def test_rows(table):
    rows = read_table(DATA / table)
    return rows[rows["split"] == "test"] if "split" in rows else rows


def ingested(rows, params="", starter=None):
    """Put a table, with its pictures' bytes in `image`, through the real ingest."""
    with scratch() as root:
        workspace = Workspace(root)
        workspace.labels.mkdir(parents=True)
        (root / "params.yaml").write_text(params)
        rows[rows.columns.intersection(COLUMNS)].to_parquet(
            workspace.labels / "team.parquet", index=False
        )
        reading = read_labels(workspace)
        aligner = Aligner(root / "faces.sqlite", "yunet", starter)
        write_dataset(workspace, reading, aligner.align(reading.labels))
        return Dataset.load(workspace.faces)


def draw(pool, size, rng):
    """Give `size` faces, a whole group at a time, and a mask of the faces of all other groups."""
    places = rng.permutation(pool.groups.max() + 1)[pool.groups]
    chosen = np.argsort(places, kind="stable")[:size]
    table = pool.table.iloc[np.sort(chosen)]
    claims = [
        splits.Claim(face, (group,))
        for face, group in zip(table["face"], table["group"], strict=True)
    ]
    sides = splits.assign(claims, {}, SHARES)
    return Dataset(table.assign(split=table["face"].map(sides))), places > places[chosen].max()


def mae(bundle, faces):
    """The smile's mean absolute error, with every face graded."""
    return np.abs(
        predict_part(bundle, faces, "smile")["smile"] - faces.labels("smile")[:, 0]
    ).mean()
