"""Tune a copy of the reader on a team's faces, so that it learns what it could not see."""

import os

import numpy as np

from smilereel.arrays import Floats, Image, Ints
from smilereel.expressions import TOP_GRADE
from smilereel.faces.reader import Readings, sigmoid
from smilereel.geometry import CHIP, jitter
from smilereel.models.adaptation import TunedReader
from smilereel.threads import library_threads_off, mapped
from smilereel.training.backprop import Tunable, Weights
from smilereel.training.folds import grouped_folds
from smilereel.training.targets import PRESENT

FOLDS = 3
FROZEN_CONVOLUTIONS = 3  # tuning the first layers too costs twice as much, and gains nothing
BATCH = 32
RATE = 0.025  # Adam's peak step, as a share of the size of each layer's weights
FEWEST_STEPS = 300
JITTER = (0.11, 0.11, 11)  # shift, scale and roll; the reader places unfamiliar faces loosely


def tune_reader(
    reader: bytes, crops: Image, labels: Floats, groups: Ints, most_steps: int, new_head: bool
) -> tuple[TunedReader, Floats]:
    """Give the tuned reader, and each face's grade by one that was tuned without its group.

    A copy is tuned for each fold. They start from the same weights, so their mean is a network too
    (Wortsman et al.'s "model soup"), which has seen every face and costs no further training.
    """
    network = Tunable(reader, FROZEN_CONVOLUTIONS, outputs=TOP_GRADE)
    passed = np.clip(labels[:, None] - np.arange(TOP_GRADE), 0, 1).astype(np.float32)
    start = dict(network.weights)
    if new_head:
        weights, biases = network.head
        rates = passed.mean(0).clip(1e-3, 0.99)
        start |= {weights: np.zeros_like(start[weights]), biases: np.log(rates / (1 - rates))}
    folds = grouped_folds(groups, FOLDS)

    def tune(rows: Ints) -> Weights:
        steps = min(max(len(rows), FEWEST_STEPS), most_steps)
        return _train(network, start, crops[rows], passed[rows], steps)

    with library_threads_off():
        threads = min(os.cpu_count() or 1, FOLDS)
        tuned = list(mapped(tune, (train for train, _ in folds), threads, FOLDS))
    grades = np.empty(len(labels))
    for fold_weights, (_, test) in zip(tuned, folds, strict=True):
        readings = Readings.of_both_sides(network.exported(fold_weights), crops[test])
        grades[test] = sigmoid(readings.stages).sum(1)
    soup = network.exported({name: np.mean([each[name] for each in tuned], 0) for name in start})
    return TunedReader(network=np.frombuffer(soup, np.uint8)), grades


def _train(network: Tunable, start: Weights, crops: Image, passed: Floats, steps: int) -> Weights:
    """Minimise the cross-entropy of each stage's being passed, by Adam."""
    rng = np.random.default_rng(0)
    shows = passed[:, 0] >= PRESENT
    rarity = int((~shows).sum()) / max(int(shows.sum()), 1)
    chances = np.where(shows, np.sqrt(max(rarity, 1)), 1)
    chances /= chances.sum()  # a rare expression is drawn more often
    weights = {name: values.copy() for name, values in start.items()}
    sizes = {name: np.sqrt(np.mean(values**2)) for name, values in network.weights.items()}
    means = {name: np.zeros_like(values) for name, values in start.items()}
    squares = {name: np.zeros_like(values) for name, values in start.items()}
    for step in range(1, steps + 1):
        rows = rng.choice(len(crops), BATCH, p=chances)
        batch = np.array([CHIP.cut(crop, jitter(CHIP, rng, *JITTER)) for crop in crops[rows]])
        batch[::2] = batch[::2, :, ::-1]
        log_odds, gradients = network.forward(batch, weights)
        schedule = min(10 * step / steps, 1) * (1 - (step - 1) / steps)
        rate = RATE * schedule * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for name, gradient in gradients((sigmoid(log_odds) - passed[rows]) / BATCH).items():
            means[name] += 0.1 * (gradient - means[name])
            squares[name] += 0.01 * (gradient**2 - squares[name])
            weights[name] -= rate * sizes[name] * means[name] / (np.sqrt(squares[name]) + 1e-8)
    return weights
