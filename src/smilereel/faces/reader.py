"""Run the reader: the network that says, of a face's crop, where the face is and what it shows."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from smilereel import networks
from smilereel.arrays import Floats, Image
from smilereel.expressions import TOP_GRADE

Layer = Literal["middle", "late"]  # maps of 80 x 8 x 8 and of 112 x 4 x 4 values
STATES = ("face", "hidden", "eyes_shut", "tongue")

# The parts of a reading.
DESCRIPTOR = slice(0, 128)
CORRECTION = slice(128, 132)
BOX = slice(132, 136)
LOG_ODDS = slice(136, 140)  # of each of STATES
STAGES = slice(140, 140 + TOP_GRADE)
WIDTH = STAGES.stop

MIRROR = np.ones(WIDTH, np.float32)  # turns a mirror image's reading into the crop's own
MIRROR[CORRECTION] = -1, 1, 1, -1
MIRROR[BOX] = -1, 1, 1, 1

TORN = 0.3  # more doubt about the stage than a toss-up between two neighbours, which is 0.25


@dataclass(frozen=True)
class Readings:
    """What the reader says of some crops."""

    values: Floats  # (n, WIDTH)

    @classmethod
    def of(cls, reader: bytes, crops: Image) -> Self:
        return cls(networks.run(reader, crops, "readings"))

    @classmethod
    def of_both_sides(cls, reader: bytes, crops: Image) -> Self:
        """Average each crop's reading with its mirror image's, which cancels some of the error."""
        plain = networks.run(reader, crops, "readings")
        mirrored = networks.run(reader, crops[:, :, ::-1], "readings")
        return cls((plain + MIRROR * mirrored) / 2)

    def with_second_look(self, reader: bytes, crops: Image) -> Self:
        """Read both sides of the few crops whose stage is in doubt, which gains nearly as much."""
        past = sigmoid(self.stages)
        torn = (past * (1 - past)).sum(1) > TORN
        if not torn.any():
            return self
        values = self.values.copy()
        values[torn] = self.of_both_sides(reader, crops[torn]).values
        return type(self)(values)

    @property
    def descriptors(self) -> Floats:
        return self.values[:, DESCRIPTOR]

    @property
    def corrections(self) -> Floats:
        """Where the face lies in its crop: a shift in eye spans, a log scale and an angle."""
        return self.values[:, CORRECTION]

    @property
    def boxes(self) -> Floats:
        """In the corrected crop: the shift of the box's centre, and its log width and height."""
        return self.values[:, BOX]

    @property
    def face(self) -> Floats:
        """The probability that a face is in the crop at all."""
        return self._probability("face")

    @property
    def hidden(self) -> Floats:
        """The probability that a person could not judge the smile."""
        return self._probability("hidden")

    @property
    def eyes_shut(self) -> Floats:
        return self._probability("eyes_shut")

    @property
    def tongue(self) -> Floats:
        return self._probability("tongue")

    @property
    def stages(self) -> Floats:
        """(n, 5): the log odds that the smile is past each stage."""
        return self.values[:, STAGES]

    def _probability(self, state: str) -> Floats:
        return sigmoid(self.values[:, LOG_ODDS.start + STATES.index(state)])


def sigmoid(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def feature_maps(reader: bytes, crops: Image, layer: Layer) -> Floats:
    """(n, channels, rows, columns) from inside the reader, for a team's model to learn from."""
    return networks.run(reader, crops, layer)
