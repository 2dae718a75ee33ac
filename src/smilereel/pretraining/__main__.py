"""The stages of pretraining/dvc.yaml. Each reads and writes files in the current folder."""

import logging
import sys
from collections.abc import Callable
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from smilereel.faces.detectors import load_detector
from smilereel.faces.landmarks import Landmarker, LandmarkModel
from smilereel.geometry import CHIP, SEARCH
from smilereel.pretraining.base_shape import mean_shape
from smilereel.pretraining.bundles import Builder
from smilereel.pretraining.corpus import best_shapes, gather, gather_candid
from smilereel.pretraining.examples import Examples
from smilereel.pretraining.landmarks import build_landmarks
from smilereel.pretraining.quantise import aligned_crops, quantise
from smilereel.pretraining.starter import build_smile
from smilereel.pretraining.survey import Survey, survey

CORPUS = Path("corpus.parquet")
CANDID = Path("candid.parquet")
TEACHER = Path("teacher.npz")
SURVEY = Path("survey.npz")
LOCATOR = Path("locator.onnx")
ENCODER = Path("encoder.onnx")
READER = Path("reader.onnx")
LANDMARKS = Path("landmarks.npz")


def in_floats(network: Path) -> Path:
    return network.with_suffix(".float.onnx")


def all_faces() -> pd.DataFrame:
    return pd.concat([pd.read_parquet(CORPUS), pd.read_parquet(CANDID)], ignore_index=True)


def corpus(data: str) -> None:
    gather(Path(data)).to_parquet(CORPUS)


def candid(data: str) -> None:
    gather_candid(Path(data)).to_parquet(CANDID)


def base_shape() -> None:
    shape = mean_shape(pd.read_parquet(CORPUS), np.load(TEACHER)["points"])
    np.savetxt("base_shape.csv", shape, "%.4f", ",")


def locator(steps: str) -> None:
    from smilereel.pretraining.networks.build import build_locator

    build_locator(pd.read_parquet(CORPUS), TEACHER, int(steps), in_floats(LOCATOR))


def encoder(steps: str) -> None:
    from smilereel.pretraining.networks.build import build_encoder

    build_encoder(pd.read_parquet(CORPUS), TEACHER, int(steps), in_floats(ENCODER))


def quantise_aligned() -> None:
    faces = pd.read_parquet(CORPUS)
    shapes = best_shapes(faces, TEACHER)
    quantise(in_floats(LOCATOR), aligned_crops(faces, shapes, SEARCH), LOCATOR)
    quantise(in_floats(ENCODER), aligned_crops(faces, shapes, CHIP), ENCODER)


def landmarks() -> None:
    faces = pd.read_parquet(CORPUS)
    build_landmarks(faces, best_shapes(faces, TEACHER), LOCATOR.read_bytes()).save(LANDMARKS)


def placements() -> None:
    landmarker = Landmarker(LandmarkModel.load(LANDMARKS), "locator")
    survey(all_faces(), load_detector(), landmarker).save(SURVEY)


def reader(steps: str) -> None:
    from smilereel.pretraining.networks.build import build_reader

    faces = all_faces()
    examples = Examples(faces, Survey.load(SURVEY))
    build_reader(examples, ENCODER.read_bytes(), int(steps), in_floats(READER))


def quantise_reader() -> None:
    examples = Examples(all_faces(), Survey.load(SURVEY))
    rng = np.random.default_rng(0)
    quantise(in_floats(READER), (examples.draw(rng).crop for _ in count()), READER)


def starter() -> None:
    network = READER.read_bytes()
    smile = build_smile(Examples(all_faces(), Survey.load(SURVEY)), network)
    builder = Builder(pd.read_parquet(CORPUS), LandmarkModel.load(LANDMARKS), ENCODER.read_bytes())
    builder.bundle(smile, network).save(Path("starter.npz"))


def paper() -> None:
    builder = Builder(pd.read_parquet(CORPUS), LandmarkModel.load(LANDMARKS), None)
    builder.bundle(builder.paper_smile()).save(Path("paper.npz"))


STAGES: list[Callable[..., None]] = [
    corpus, candid, base_shape, locator, encoder, quantise_aligned, landmarks, placements,
    reader, quantise_reader, starter, paper,
]  # fmt: skip

if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    by_name = {stage.__name__: stage for stage in STAGES}
    name, *arguments = sys.argv[1:] or [""]
    if name not in by_name:
        sys.exit(f"{name}: no such stage. There are: {' '.join(by_name)}")
    by_name[name](*arguments)
