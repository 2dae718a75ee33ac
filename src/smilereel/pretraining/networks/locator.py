"""Train the locator: from a roughly placed view of a face to its 68 points."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from smilereel.arrays import Floats, Image
from smilereel.geometry import N_POINTS, SEARCH, jitter
from smilereel.pretraining import augment
from smilereel.pretraining.corpus import decode
from smilereel.pretraining.networks.fitting import (
    BATCH,
    Residual,
    Standardise,
    convolution,
    optimise,
)

SHARES = {"lfpw": 0.2, "genki": 0.35, "ferplus": 0.45}
NO_FACE_SHARE = 0.08
HELD_WITHIN = 0.14  # eye spans of mean error, past which a fit counts as lost


class Locator(nn.Module):
    """Gives 136 coordinates in the search view, then the log odds that they are on a face."""

    base: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            Standardise(),
            convolution(1, 16, stride=2, size=4),
            convolution(16, 32, stride=2),
            Residual(32),
            convolution(32, 48, stride=2),
            Residual(48),
            Residual(48),
            convolution(48, 80, stride=2),
            Residual(80),
            convolution(80, 48, size=1),
            nn.Flatten(),
            nn.Linear(48 * 5 * 5, 160, bias=False),
            nn.BatchNorm1d(160),
            nn.ReLU(),
        )
        self.head = nn.Linear(160, 2 * N_POINTS + 1)
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)
        self.register_buffer("base", torch.tensor([*SEARCH.base.ravel(), 0.0]))

    def forward(self, crops: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=self.training):
            hidden = self.body(crops)
        return self.base + self.head(hidden.float())


def train_locator(corpus: pd.DataFrame, shapes: Floats, steps: int) -> nn.Module:
    usable = ~corpus["held_out"].to_numpy() & np.isfinite(shapes).all((1, 2))
    corpus, shapes = corpus[usable], shapes[usable]
    pictures = [decode(image) for image in corpus["image"]]
    source = corpus["source"]
    chance = (source.map(SHARES) / source.map(source.value_counts())).to_numpy()
    with_background = np.flatnonzero(source != "ferplus")
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    network = Locator()
    no_faces = round(BATCH * NO_FACE_SHARE)

    def example(row: int, on_face: bool) -> tuple[Image, Floats]:
        grey, shape = augment.reframe(pictures[row], shapes[row], rng)
        if on_face:
            off = float(rng.choice([1, 1, 1, 2.5, 4.5]))  # tracked, fast, or roughly detected
            error = jitter(SEARCH, rng, 0.045 * off, 0.04 * off, 5 * off)
        else:
            error = augment.astray(SEARCH, rng)
        to_picture = SEARCH.onto(shape) @ error
        crop, shape = SEARCH.cut(grey, to_picture), to_picture.inverse(shape)
        if rng.random() < 0.5:
            crop, shape = augment.turn(crop, shape, rng, 0.06)
        if rng.random() < 0.3:
            crop = augment.cover(crop, pictures[rng.choice(with_background)], rng, 0.28)
        return augment.degrade(crop, rng, 0.2), shape

    def batch_loss() -> Tensor:
        examples = [example(row, False) for row in rng.choice(with_background, no_faces)]
        examples += [
            example(row, True) for row in rng.choice(len(chance), BATCH - no_faces, p=chance)
        ]
        crops, truth = (torch.from_numpy(np.stack(part)) for part in zip(*examples, strict=True))
        outputs = network(crops)
        points = outputs[:, :-1].view(-1, N_POINTS, 2)
        error = (points - truth).norm(dim=2).mean(1)[no_faces:] / SEARCH.eye_span
        held = torch.cat(
            [torch.zeros(no_faces), torch.sigmoid(50 * (HELD_WITHIN - error.detach()))]
        )
        # The logarithm keeps the teacher's own failures from steering the fit.
        misfit = torch.log1p(error / 0.1).mean()
        return misfit + 0.1 * binary_cross_entropy_with_logits(outputs[:, -1], held)

    optimise(network, batch_loss, steps)
    return network
