"""Train the encoder: from an aligned face to a descriptor that knows expressions."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, smooth_l1_loss

from smilereel.arrays import Floats, Image
from smilereel.expressions import ACTION_UNITS, SMILE, TOP_GRADE
from smilereel.geometry import CHIP, jitter
from smilereel.pretraining import augment
from smilereel.pretraining.corpus import VOTES, decode
from smilereel.pretraining.networks.fitting import (
    BATCH,
    Residual,
    Standardise,
    convolution,
    optimise,
)

WIDTH = 128


class Encoder(nn.Sequential):
    def __init__(self) -> None:
        super().__init__(
            Standardise(),
            convolution(1, 32, stride=2, size=4),
            convolution(32, 48, stride=2),
            Residual(48),
            convolution(48, 80, stride=2),
            Residual(80),
            Residual(80),
            convolution(80, 112, stride=2),
            Residual(112),
            nn.Flatten(),
            nn.Dropout(0.15),
            nn.Linear(112 * 4 * 4, WIDTH, bias=False),
            nn.BatchNorm1d(WIDTH),
        )


def train_encoder(
    corpus: pd.DataFrame, shapes: Floats, blendshapes: Floats, steps: int
) -> nn.Module:
    usable = ~corpus["held_out"].to_numpy()
    corpus, shapes, blendshapes = corpus[usable], shapes[usable], np.sqrt(blendshapes[usable])
    pictures = [decode(image) for image in corpus["image"]]
    sharp = (corpus["source"] != "ferplus").to_numpy()
    with_background = np.flatnonzero(sharp)
    graded = corpus[SMILE].notna().to_numpy()
    shares = [
        (0.24, graded & sharp),
        (0.06, graded & ~sharp),
        (0.06, corpus[ACTION_UNITS[0]].notna().to_numpy()),
        (0.64, np.ones_like(graded)),
    ]
    chance = np.sum([share * rows / rows.sum() for share, rows in shares], axis=0)

    votes = corpus[VOTES].to_numpy()
    # A face that none of its ten taggers called happy is very likely a 0.
    unsmiling = ~graded & (corpus["votes_happiness"] == 0).to_numpy()
    smile = np.where(unsmiling, 0, corpus[SMILE])
    spread = np.maximum(np.nanstd(blendshapes, axis=0), 0.05)
    labels = {
        "smile": smile[:, None],
        "stages": np.clip(smile[:, None] - np.arange(TOP_GRADE), 0, 1),
        "action_units": corpus[list(ACTION_UNITS)].to_numpy(),
        "emotions": votes / votes.sum(1, keepdims=True),
        "blendshapes": (blendshapes - np.nanmean(blendshapes, axis=0)) / spread,
    }
    targets = {name: torch.tensor(values, dtype=torch.float32) for name, values in labels.items()}
    trust = torch.tensor(np.where(unsmiling, 0.1, 1), dtype=torch.float32)

    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    encoder = Encoder()
    heads = nn.ModuleDict({name: nn.Linear(WIDTH, y.shape[1]) for name, y in targets.items()})

    def example(row: int) -> Image:
        grey, shape = augment.reframe(pictures[row], shapes[row], rng)
        chip = CHIP.cut(grey, CHIP.onto(shape) @ jitter(CHIP, rng, 0.04, 0.05, 5))
        if rng.random() < 0.6:
            chip, _ = augment.turn(chip, CHIP.base, rng, 0.05)
        if rng.random() < 0.3:
            chip = augment.cover(chip, pictures[rng.choice(with_background)], rng, 0.2)
        return augment.degrade(chip, rng, 0.25 if sharp[row] else 0.1)

    def batch_loss() -> Tensor:
        rows = rng.choice(len(chance), BATCH, p=chance)
        with torch.autocast("cpu"):
            codes = encoder(torch.from_numpy(np.stack([example(row) for row in rows]))).float()
        loss = torch.zeros(())
        for name, head in heads.items():
            known = targets[name][rows].isfinite().all(1)
            guess, truth = head(codes[known]), targets[name][rows][known]
            weight = trust[rows][known]
            match name:
                case "smile":  # any latent value below 0 is right for a face that is not smiling
                    guess = torch.where(truth > 0, guess, guess.relu())
                    each = weight * smooth_l1_loss(guess, truth, reduction="none", beta=0.4)[:, 0]
                case "stages":
                    errors = binary_cross_entropy_with_logits(guess, truth, reduction="none")
                    each = 0.5 * weight * errors.sum(1)
                case "action_units":
                    errors = binary_cross_entropy_with_logits(guess, truth, reduction="none")
                    each = 0.4 * errors.sum(1)
                case "emotions":
                    each = cross_entropy(guess, truth, reduction="none")
                case _:
                    each = 1.5 * smooth_l1_loss(guess, truth, reduction="none").mean(1)
            loss = loss + each.sum() / BATCH
        return loss

    optimise(nn.ModuleList([encoder, heads]), batch_loss, steps)
    return encoder
