"""Labelled faces of many people, and simulated teams that grade them, for training and the gate."""

import numpy as np
import pandas as pd

from helpers.labels import ingest
from smilereel.labels.dataset import Dataset


def ingest_people(data, root, count=320):
    """Web photos, each of a different person, so that any split of them is by person."""
    rows = pd.read_csv(data / "genki/smiles.csv").query("split == 'train'")
    rows = rows.drop_duplicates("image").sample(count, random_state=0)
    (root / "data/labels").mkdir(parents=True)
    rows.assign(image=[data / "genki" / name for name in rows["image"]])[["image", "smile"]].to_csv(
        root / "data/labels/people.csv", index=False
    )
    ingest(root)


def relabelled(faces, **labels):
    return Dataset(faces.table.assign(**labels))


def stricter(faces):
    return relabelled(faces, smile=np.maximum(faces.table["smile"] - 1, 0))


def with_crops(faces, change):
    """The same faces, with each one's crop changed."""
    crops = faces.chips("locator").crops
    return relabelled(faces, crop=[change(crop.copy()).tobytes() for crop in crops])
