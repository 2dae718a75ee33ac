"""A model: everything between a fitted face and its scores, in one file."""

from functools import cached_property

import numpy as np

from smilereel.arrays import Floats
from smilereel.expressions import EMOTIONS
from smilereel.faces.landmarks import Method
from smilereel.features.chips import Chips
from smilereel.features.describe import Describer
from smilereel.models.grader import Grader
from smilereel.models.svm import LinearSvm
from smilereel.storage.files import WEIGHTS
from smilereel.storage.records import Array, Stored

FILE_NAME = "model.npz"
STARTERS = {"starter": WEIGHTS / "starter.npz", "paper": WEIGHTS / "paper.npz"}


class Bundle(Stored):
    """It carries its own encoder and descriptor names, so no setting can make it score wrongly."""

    landmarks: Method
    encoder: Array | None  # an ONNX file's bytes
    graders: dict[str, Grader]  # by expression; always has "smile"
    action_units: dict[str, LinearSvm]
    emotions: LinearSvm

    @cached_property
    def _network(self) -> bytes | None:
        return None if self.encoder is None else self.encoder.tobytes()

    def describer(self, chips: Chips) -> Describer:
        return Describer(chips, self._network)

    def predict(
        self, chips: Chips, action_units: bool = True, emotions: bool = True
    ) -> dict[str, Floats]:
        """Columns of faces.csv: grades and their deviations, then what else is asked for."""
        describe, columns = self.describer(chips), {}
        for expression, grader in self.graders.items():
            columns[expression], columns[f"{expression}_std"] = grader.predict(describe)
        for svm in self.action_units.values() if action_units else ():
            columns |= svm.predict(describe)
        if emotions:  # a class that the labels never had is never chosen
            columns |= dict.fromkeys(EMOTIONS, np.zeros(len(chips))) | self.emotions.predict(
                describe
            )
        return columns
