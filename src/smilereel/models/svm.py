"""Fitted linear SVMs (paper 2, section IV), as arrays."""

import numpy as np

from smilereel.arrays import Floats
from smilereel.config.train import Descriptor
from smilereel.faces.reader import sigmoid
from smilereel.features.describe import Describer
from smilereel.storage.records import Array, Record


class LinearSvm(Record):
    """One class is a detector, whose threshold is at 0.5. Several are a forced choice."""

    classes: tuple[str, ...]
    descriptor: Descriptor
    weights: Array  # (descriptor values, classes), scaled so that scores are log odds
    biases: Array

    def scores(self, describe: Describer) -> Floats:
        return np.asarray(describe([self.descriptor]) @ self.weights + self.biases)

    def predict(self, describe: Describer) -> dict[str, Floats]:
        scores = self.scores(describe)
        if len(self.classes) == 1:
            return {self.classes[0]: sigmoid(scores[:, 0])}
        odds = np.exp(scores - scores.max(1, keepdims=True))
        return dict(zip(self.classes, odds.T / odds.sum(1), strict=True))
