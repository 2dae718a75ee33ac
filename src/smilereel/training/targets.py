"""The things that a model predicts, each with its own measure of error.

An error is a function of per-face tallies that add up. That lets one bootstrap serve them all.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from smilereel.arrays import Floats, Ints
from smilereel.expressions import ACTION_UNITS, EMOTION, EMOTIONS, HIDDEN, SMILE
from smilereel.faces.found import TOO_HIDDEN

type Predictions = dict[str, Floats]
RESAMPLES = 2000
PRESENT = 0.5  # a label from which an expression, an action unit or `hidden` counts as shown


class Target(Protocol):
    @property
    def name(self) -> str:
        """The label's column."""

    @property
    def title(self) -> str: ...

    def tallies(self, truth: Floats, predictions: Predictions) -> Floats: ...

    def error(self, totals: Floats) -> Floats: ...

    def blind_guess(self, truth: Floats) -> Predictions:
        """Give the best answer that ignores the faces."""

    def in_words(self, error: float) -> str: ...


@dataclass(frozen=True)
class Smile:
    """Mean absolute error."""

    name = SMILE
    title = "Smile"

    def tallies(self, truth: Floats, predictions: Predictions) -> Floats:
        return _with_count(np.abs(predictions[SMILE] - truth))

    def error(self, totals: Floats) -> Floats:
        return _mean(totals)

    def blind_guess(self, truth: Floats) -> Predictions:
        return {SMILE: np.full(len(truth), np.median(truth))}

    def in_words(self, error: float) -> str:
        return f"off by {error:.3f} of a stage"


@dataclass(frozen=True)
class OwnExpression:
    """Root mean squared error. By absolute error, missing a rare expression costs too little."""

    name: str

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").capitalize()

    def tallies(self, truth: Floats, predictions: Predictions) -> Floats:
        return _with_count(np.square(predictions[self.name] - truth))

    def error(self, totals: Floats) -> Floats:
        return np.sqrt(_mean(totals))

    def blind_guess(self, truth: Floats) -> Predictions:
        return {self.name: np.full(len(truth), truth.mean())}

    def in_words(self, error: float) -> str:
        return f"off by {error:.3f} (root mean square)"


@dataclass(frozen=True)
class Emotions:
    """The share of faces given the wrong emotion."""

    name = EMOTION
    title = "Emotion"

    def tallies(self, truth: Floats, predictions: Predictions) -> Floats:
        return _with_count(np.asarray(chosen_emotions(predictions) != truth, float))

    def error(self, totals: Floats) -> Floats:
        return _mean(totals)

    def blind_guess(self, truth: Floats) -> Predictions:
        return {name: np.full(len(truth), (truth == k).mean()) for k, name in enumerate(EMOTIONS)}

    def in_words(self, error: float) -> str:
        return f"{1 - error:.0%} right"


@dataclass(frozen=True)
class Detection:
    """One less the F1 with which an action unit, or a face that cannot be judged, is found."""

    name: str

    @property
    def title(self) -> str:
        return "Hidden faces" if self.name == HIDDEN else f"Action units, {self.name}"

    def tallies(self, truth: Floats, predictions: Predictions) -> Floats:
        threshold = TOO_HIDDEN if self.name == HIDDEN else PRESENT  # as in scoring
        found = (predictions[self.name] >= threshold) & ~np.isnan(truth)
        present = truth >= PRESENT
        return np.column_stack([found & present, found, present]).astype(float)

    def error(self, totals: Floats) -> Floats:
        hits, found, positives = np.moveaxis(totals, -1, 0)
        return np.asarray(1 - 2 * hits / np.maximum(found + positives, 1))

    def blind_guess(self, truth: Floats) -> Predictions:
        return {self.name: np.ones(len(truth))}

    def in_words(self, error: float) -> str:
        return f"F1 {1 - error:.2f}"


def target_called(name: str) -> Target:
    if name == HIDDEN or name in ACTION_UNITS:
        return Detection(name)
    if name == EMOTION:
        return Emotions()
    return Smile() if name == SMILE else OwnExpression(name)


def chosen_emotions(predictions: Predictions) -> Ints:
    return np.asarray(np.argmax([predictions[name] for name in EMOTIONS], axis=0))


def resampled_totals(tallies: Floats, groups: Ints) -> Floats:
    """Bootstrap the totals over whole groups. The same groups give the same draws, so it pairs."""
    by_group = np.zeros((groups.max() + 1, tallies.shape[1]))
    np.add.at(by_group, groups, tallies)
    rng = np.random.default_rng(0)
    count = len(by_group)
    batches = (rng.integers(count, size=(50, count)) for _ in range(RESAMPLES // 50))
    return np.concatenate([by_group[drawn].sum(1) for drawn in batches])


def resampled_means(values: Floats, groups: Ints) -> Floats:
    return _mean(resampled_totals(_with_count(values), groups))


def _with_count(values: Floats) -> Floats:
    return np.column_stack([values, np.ones(len(values))])


def _mean(totals: Floats) -> Floats:
    return np.asarray(totals[..., 0] / totals[..., 1])
