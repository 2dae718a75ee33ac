"""The three kinds of thing a model predicts, each with its own measure of error.

An error is a function of per-face tallies that add up. That lets one bootstrap serve all three.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from smilereel.arrays import Floats, Ints
from smilereel.expressions import ACTION_UNITS, EMOTION, EMOTIONS

Predictions = dict[str, Floats]
RESAMPLES = 2000


class Target(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def columns(self) -> tuple[str, ...]: ...

    def tallies(self, truth: Floats, predictions: Predictions) -> Floats: ...

    def error(self, totals: Floats) -> Floats: ...

    def blind_guess(self, truth: Floats) -> Predictions:
        """The best answer that ignores the faces."""

    def in_words(self, error: float) -> str: ...


@dataclass(frozen=True)
class Graded:
    """Mean absolute error."""

    name: str

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.name,)

    def tallies(self, truth: Floats, predictions: Predictions) -> Floats:
        return np.column_stack([np.abs(predictions[self.name] - truth[:, 0]), np.ones(len(truth))])

    def error(self, totals: Floats) -> Floats:
        return np.asarray(totals[..., 0] / totals[..., 1])

    def blind_guess(self, truth: Floats) -> Predictions:
        return {self.name: np.full(len(truth), np.median(truth))}

    def in_words(self, error: float) -> str:
        return f"off by {error:.3f} of a stage"


class Emotions(Graded):
    """The share of faces given the wrong emotion."""

    def __init__(self) -> None:
        super().__init__(EMOTION)

    def tallies(self, truth: Floats, predictions: Predictions) -> Floats:
        return np.column_stack([chosen_emotions(predictions) != truth[:, 0], np.ones(len(truth))])

    def blind_guess(self, truth: Floats) -> Predictions:
        return {name: np.full(len(truth), (truth == k).mean()) for k, name in enumerate(EMOTIONS)}

    def in_words(self, error: float) -> str:
        return f"{1 - error:.0%} right"


class ActionUnits:
    """One less the mean F1, weighted by each unit's positives as in paper 2's tables."""

    name, columns = "action_units", ACTION_UNITS

    def tallies(self, truth: Floats, predictions: Predictions) -> Floats:
        found = (np.stack([predictions[unit] for unit in ACTION_UNITS], 1) >= 0.5) & ~np.isnan(
            truth
        )
        return np.hstack([found & (truth == 1), found, truth == 1]).astype(float)

    def f1(self, totals: Floats) -> tuple[Floats, Floats]:
        """Each unit's F1, and its count of positives."""
        hits, found, positives = np.split(totals, 3, axis=-1)
        return 2 * hits / np.maximum(found + positives, 1), positives

    def error(self, totals: Floats) -> Floats:
        f1, positives = self.f1(totals)
        return np.asarray(1 - (f1 * positives).sum(-1) / np.maximum(positives.sum(-1), 1))

    def blind_guess(self, truth: Floats) -> Predictions:
        return dict.fromkeys(ACTION_UNITS, np.ones(len(truth)))

    def in_words(self, error: float) -> str:
        return f"F1 {1 - error:.2f}"


def chosen_emotions(predictions: Predictions) -> Ints:
    return np.asarray(np.argmax([predictions[name] for name in EMOTIONS], axis=0))


def resampled_totals(tallies: Floats, groups: Ints) -> Floats:
    """A bootstrap over whole groups. The same groups always give the same draws, so it pairs."""
    by_group = np.zeros((groups.max() + 1, tallies.shape[1]))
    np.add.at(by_group, groups, tallies)
    rng, count = np.random.default_rng(0), len(by_group)
    draws = (
        np.bincount(rng.integers(count, size=count), minlength=count) for _ in range(RESAMPLES)
    )
    return np.array([draw @ by_group for draw in draws])
