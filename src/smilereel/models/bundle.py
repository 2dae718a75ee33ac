"""A model: everything between a fitted face and its scores, in one file."""

from functools import cached_property

from smilereel.faces.landmarks import Method
from smilereel.features.chips import Chips
from smilereel.features.describe import Describer
from smilereel.files import WEIGHTS
from smilereel.models.grader import Grader
from smilereel.stored import Array, Stored

FILE_NAME = "model.npz"
STARTERS = {"starter": WEIGHTS / "starter.npz", "paper": WEIGHTS / "paper.npz"}


class Bundle(Stored):
    """It carries its own encoder and descriptor names, so no setting can make it score wrongly."""

    landmarks: Method
    encoder: Array | None  # an ONNX file's bytes
    graders: dict[str, Grader]  # by expression; always has "smile"

    @cached_property
    def _network(self) -> bytes | None:
        return None if self.encoder is None else self.encoder.tobytes()

    def describer(self, chips: Chips) -> Describer:
        return Describer(chips, self._network)
