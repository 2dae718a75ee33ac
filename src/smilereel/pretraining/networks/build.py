"""Train one network from the corpus and the teacher's labels, and write it as ONNX."""

from pathlib import Path

import numpy as np
import pandas as pd
import torch

from smilereel.geometry import CHIP, SEARCH
from smilereel.pretraining.corpus import best_shapes
from smilereel.pretraining.examples import Examples
from smilereel.pretraining.networks.encoder import train_encoder
from smilereel.pretraining.networks.fitting import export
from smilereel.pretraining.networks.locator import train_locator
from smilereel.pretraining.networks.reader import OUTPUTS, train_reader


def build_locator(corpus: pd.DataFrame, teacher: Path, steps: int, out: Path) -> None:
    torch.set_num_threads(1)
    export(train_locator(corpus, best_shapes(corpus, teacher), steps), SEARCH.side, out)


def build_encoder(corpus: pd.DataFrame, teacher: Path, steps: int, out: Path) -> None:
    torch.set_num_threads(1)
    shapes = best_shapes(corpus, teacher)
    # A tight crop in which the teacher saw no face is framed like the others.
    tight = (corpus["source"] == "ferplus").to_numpy()
    lost = np.isnan(shapes[:, 0, 0])
    shapes[lost & tight] = np.nanmean(shapes[tight], axis=0)
    keep = tight | ~lost
    blendshapes = np.load(teacher)["blendshapes"]
    export(train_encoder(corpus[keep], shapes[keep], blendshapes[keep], steps), CHIP.side, out)


def build_reader(examples: Examples, encoder: bytes, steps: int, out: Path) -> None:
    torch.set_num_threads(1)
    export(train_reader(examples, encoder, steps), CHIP.side, out, OUTPUTS)
