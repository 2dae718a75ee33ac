"""Every training picture of the labelled sets in one table. No test face gets past this file."""

import hashlib
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from smilereel.arrays import Floats, Image
from smilereel.expressions import ACTION_UNITS, EMOTIONS, SMILE

POINTS = [f"{axis}{index}" for index in range(68) for axis in "xy"]
VOTES = [f"votes_{emotion}" for emotion in EMOTIONS]
BOX = ["x", "y", "width", "height"]
STATES = ["hidden", "eyes_shut", "tongue"]
CANDID = ("events", "profiles", "news")

# One face in eight is kept from the networks, to choose and calibrate what is built on them.
HELD_OUT_ONE_IN = 8


def gather(data: Path) -> pd.DataFrame:
    """A row per picture: `source`, `image` (bytes), `held_out`, and whatever labels it has."""
    sources = {
        "lfpw": [data / "lfpw/landmarks.csv"],
        "genki": [data / "genki/smiles.csv", data / "genki/landmarks.csv"],
        "ferplus": [
            data / f"ferplus/{name}.parquet" for name in ("emotions", "smiles", "action_units")
        ],
    }
    rows = pd.concat(
        read_table(table).assign(source=source)
        for source, tables in sources.items()
        for table in tables
    ).copy()
    rows["key"] = [hashlib.sha256(image).hexdigest() for image in rows["image"]]
    rows = rows[~rows["key"].isin(rows.loc[rows["split"] != "train", "key"])]

    pictures = rows.groupby("key")
    labels = pictures[[SMILE, *ACTION_UNITS, *VOTES, *POINTS]].mean()
    corpus = pictures[["source", "image"]].first().join(labels).copy()
    corpus["held_out"] = [int(key, 16) % HELD_OUT_ONE_IN == 0 for key in corpus.index]
    return corpus.reset_index()


def read_table(path: Path) -> pd.DataFrame:
    """A label table with each picture's bytes in `image`."""
    if path.suffix == ".parquet":
        table = pd.read_parquet(path)
        return table.assign(image=[image["bytes"] for image in table["image"]])
    table = pd.read_csv(path).copy()  # in one block; pandas warns of 136 loose columns
    return table.assign(image=[(path.parent / name).read_bytes() for name in table["image"]])


def decode(image: bytes, flags: int = cv2.IMREAD_GRAYSCALE) -> Image:
    return np.asarray(cv2.imdecode(np.frombuffer(image, np.uint8), flags))


def labelled_points(table: pd.DataFrame) -> Floats:
    """(n, 68, 2), NaN where a row has no landmarks."""
    return np.asarray(table[POINTS], np.float32).reshape(-1, 68, 2)


def best_shapes(corpus: pd.DataFrame, teacher: Path) -> Floats:
    """A set's own landmarks where it has them, and otherwise the teacher's."""
    shapes = labelled_points(corpus)
    return np.where(np.isnan(shapes), np.load(teacher)["points"][..., :2], shapes)


def gather_candid(data: Path) -> pd.DataFrame:
    """A row per unposed training face, which its box names. An event is held out whole."""
    rows = pd.concat(
        read_table(data / f"candid/{source}.parquet").assign(source=source) for source in CANDID
    )
    rows = rows[rows["split"] == "train"].reset_index(drop=True)
    digests = [hashlib.sha256(event.encode()).hexdigest() for event in rows["event"]]
    rows["held_out"] = [int(digest, 16) % HELD_OUT_ONE_IN == 0 for digest in digests]
    return rows[["source", "image", "held_out", *BOX, SMILE, *STATES, "profile_points"]]
