"""A model: everything between a detected face and its scores, in one file."""

from functools import cached_property
from typing import ClassVar

import numpy as np

from smilereel.arrays import Floats
from smilereel.expressions import EMOTIONS, EYES_SHUT, HIDDEN, TOP_GRADE
from smilereel.faces.fitters import Fitter, LandmarkFitter, ReaderFitter
from smilereel.faces.landmarks import Method, load_landmarker
from smilereel.faces.reader import Readings
from smilereel.features import quality
from smilereel.features.chips import Chips
from smilereel.features.describe import Describer
from smilereel.models.adaptation import Adaptation, AnyGrader
from smilereel.models.svm import LinearSvm
from smilereel.storage.files import WEIGHTS
from smilereel.storage.records import Array, Stored

FILE_NAME = "model.npz"
STARTERS = {"starter": WEIGHTS / "starter.npz", "paper": WEIGHTS / "paper.npz"}


class Bundle(Stored):
    """It carries its own networks and descriptor names, so no setting can make it score wrongly."""

    FORMAT: ClassVar[int] = 2  # format 1 has no reader, and loads as it is

    landmarks: Method
    encoder: Array | None  # an ONNX file's bytes
    reader: Array | None = None  # the same; without one, faces are followed by their landmarks
    graders: dict[str, AnyGrader]  # by expression; always has "smile"
    action_units: dict[str, LinearSvm]
    emotions: LinearSvm
    hidden: Adaptation | None = None  # of the reader's probability, stretched to run from 0 to 5

    @cached_property
    def _encoder_bytes(self) -> bytes | None:
        return None if self.encoder is None else self.encoder.tobytes()

    @cached_property
    def _reader_bytes(self) -> bytes | None:
        return None if self.reader is None else self.reader.tobytes()

    @property
    def has_reader(self) -> bool:
        return self.reader is not None

    def fitter(self, landmarks: bool = False) -> Fitter:
        """Give this model's way to place faces, with landmarks if they are needed or asked for."""
        if self._reader_bytes is None:
            return LandmarkFitter(load_landmarker(self.landmarks))
        learnt = [*self.graders.values(), self.hidden]
        if landmarks or any(part and part.needs_landmarks for part in learnt):
            return ReaderFitter(self._reader_bytes, load_landmarker(self.landmarks))
        return ReaderFitter(self._reader_bytes)

    def describer(self, chips: Chips, readings: Readings | None = None) -> Describer:
        return Describer(chips, self._encoder_bytes, self._reader_bytes, readings)

    def predict(
        self,
        chips: Chips,
        action_units: bool = True,
        emotions: bool = True,
        readings: Readings | None = None,
    ) -> dict[str, Floats]:
        """Give grades with their deviations, `hidden`, `eyes_shut` and what else is asked for."""
        describe = self.describer(chips, readings)
        columns = {}
        for expression, grader in self.graders.items():
            columns[expression], columns[f"{expression}_std"] = grader.predict(describe)
        if self.has_reader:
            columns[HIDDEN] = self._hidden(describe)
            columns[EYES_SHUT] = describe.readings.eyes_shut
        else:
            columns[HIDDEN] = np.zeros(len(chips))
            columns[EYES_SHUT] = quality.eyes_shut(chips)
        if action_units:
            for svm in self.action_units.values():
                columns |= svm.predict(describe)
        if emotions:
            columns |= dict.fromkeys(EMOTIONS, np.zeros(len(chips)))  # for classes it never saw
            columns |= self.emotions.predict(describe)
        return columns

    def _hidden(self, describe: Describer) -> Floats:
        chances = describe.readings.hidden
        if self.hidden is None:
            return chances
        return self.hidden(describe, TOP_GRADE * chances, np.zeros(len(chances)))[0] / TOP_GRADE
