"""Mine hard negatives: crops of no face on which the reader's own corrections come to rest.

A track that slips off its face follows those corrections, and so ends on whatever fools the reader.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from smilereel.faces import placement
from smilereel.faces.reader import Readings
from smilereel.geometry import CHIP, Similarity, jitter
from smilereel.pretraining import augment
from smilereel.pretraining.examples import Example, Examples

LONGEST = 8  # steps for which one crop is followed
FOOLED = 0.03  # the least probability of a face that makes a crop worth following
NEAR_SHIFT, NEAR_SCALE = 0.9, 2.2  # within this many eye spans and this factor, it is on the face
SMALLER = Similarity(0.7, 0.3 * placement.CENTRE)  # the pictures leave little room round a face


@dataclass
class Stray:
    row: int
    error: Similarity  # from its crop to the crop of that picture's face
    age: int = 0


class Strays:
    def __init__(self, examples: Examples, count: int, rng: Generator) -> None:
        self._examples = examples
        self._rng = rng
        self._strays = [self._new() for _ in range(count)]

    def draw(self) -> list[Example]:
        crops = (self._examples.chip(stray.row, stray.error) for stray in self._strays)
        return [Example(augment.degrade(crop, self._rng, 0.1), face=0, hidden=1) for crop in crops]

    def follow(self, readings: Readings) -> None:
        """Move each crop as the reader says, and replace those that no longer fool it."""
        moved = placement.corrected([stray.error for stray in self._strays], readings.corrections)
        for place, (stray, error) in enumerate(zip(self._strays, moved, strict=True)):
            if readings.face[place] > FOOLED and stray.age < LONGEST and _is_astray(error):
                self._strays[place] = Stray(stray.row, error, stray.age + 1)
            else:
                self._strays[place] = self._new()

    def _new(self) -> Stray:
        while True:
            error = jitter(CHIP, self._rng, 1, 0.5, 40) @ SMALLER
            if _is_astray(error):
                return Stray(int(self._rng.choice(self._examples.alone)), error)


def _is_astray(error: Similarity) -> bool:
    x, y, log_scale, _ = placement.correction_of(error)
    return bool(np.hypot(x, y) > NEAR_SHIFT or abs(log_scale) > np.log(NEAR_SCALE))
