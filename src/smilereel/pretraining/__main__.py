"""The stages of starter/dvc.yaml. Each reads and writes files in the current folder."""

import logging
import sys
from pathlib import Path

import pandas as pd

from smilereel.faces.landmarks import LandmarkModel
from smilereel.geometry import CHIP, SEARCH
from smilereel.pretraining.bundles import Builder
from smilereel.pretraining.corpus import best_shapes, gather
from smilereel.pretraining.landmarks import build_landmarks
from smilereel.pretraining.quantise import Examples, quantise

CORPUS, TEACHER = Path("corpus.parquet"), Path("teacher.npz")
LOCATOR, ENCODER, LANDMARKS = Path("locator.onnx"), Path("encoder.onnx"), Path("landmarks.npz")


def in_floats(network: Path) -> Path:
    return network.with_suffix(".float.onnx")


def run(stage: str, argument: str = "") -> None:
    if stage == "corpus":
        gather(Path(argument)).to_parquet(CORPUS)
        return
    corpus = pd.read_parquet(CORPUS)
    match stage:
        case "locator":
            from smilereel.pretraining.networks.build import build_locator

            build_locator(corpus, TEACHER, int(argument), in_floats(LOCATOR))
        case "encoder":
            from smilereel.pretraining.networks.build import build_encoder

            build_encoder(corpus, TEACHER, int(argument), in_floats(ENCODER))
        case "quantise":
            shapes = best_shapes(corpus, TEACHER)
            for network, view in ((LOCATOR, SEARCH), (ENCODER, CHIP)):
                quantise(in_floats(network), Examples(corpus, shapes, view), network)
        case "landmarks":
            shapes = best_shapes(corpus, TEACHER)
            build_landmarks(corpus, shapes, LOCATOR.read_bytes()).save(LANDMARKS)
        case "starter" | "paper":
            encoder = ENCODER.read_bytes() if stage == "starter" else None
            Builder(corpus, LandmarkModel.load(LANDMARKS), encoder).bundle().save(
                Path(f"{stage}.npz")
            )
        case _:
            sys.exit(f"{stage}: no such stage")


logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
run(*sys.argv[1:])
