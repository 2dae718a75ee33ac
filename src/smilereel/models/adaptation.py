"""What a team's labels add to a frozen grader: their scale, and an expert on their kind of face."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Discriminator, Tag

from smilereel.arrays import Floats
from smilereel.config.train import Descriptor
from smilereel.faces.reader import Readings, sigmoid
from smilereel.features.describe import READER_DESCRIPTORS, Describer
from smilereel.models.grader import LEAST_STD, Grader, Link, Projection
from smilereel.models.posterior import ROWS_AT_ONCE, Posterior
from smilereel.storage.records import Array, Record

NEIGHBOURS = 3


class Deviation(Record):
    """A grade's standard deviation, from the frozen grader's and from the raters' own scatter."""

    weights: Array  # of the `deviation_terms`

    def __call__(self, grades: Floats, stds: Floats) -> Floats:
        return np.asarray(np.sqrt(deviation_terms(grades, stds) @ self.weights + LEAST_STD**2))


def deviation_terms(grades: Floats, stds: Floats) -> Floats:
    """Give a column for each cause of variance. Raters agree better on faces that show nothing."""
    return np.column_stack([stds**2, np.minimum(grades, 1), np.ones(len(grades))])


class Correction(Record):
    """A GP that models what the frozen grader gets wrong. Its grade is one of the GP's inputs."""

    kind: Literal["correction"] = "correction"
    descriptors: tuple[Descriptor, ...]
    projection: Projection
    gp: Posterior

    def __call__(self, describe: Describer, grades: Floats) -> Floats:
        inputs = np.c_[self.projection(describe(self.descriptors)), grades]
        return grades + self.gp.predict(inputs)[0]


class TunedReader(Record):
    """A copy of the reader that was trained further on the team's faces."""

    kind: Literal["tuned reader"] = "tuned reader"
    network: Array  # an ONNX file's bytes

    def __call__(self, describe: Describer, grades: Floats) -> Floats:
        stages = Readings.of_both_sides(self.network.tobytes(), describe.crops).stages
        return np.asarray(sigmoid(stages).sum(1), float)


class Neighbourhood(Record):
    """Where the team's faces lie among the reader's descriptors."""

    anchors: Array  # (faces, descriptor values)
    near: float  # most of the team's faces are this close to the others'
    far: float  # and hardly any is further than this
    least_std: float  # the frozen grader was no surer than this of nearly all of them

    def weight(self, describe: Describer, stds: Floats) -> Floats:
        """Give 1 for faces like the team's, falling to 0 for those unlike any."""
        return self.weight_at(distances_to(self.anchors, describe(["reader"])), stds)

    def weight_at(self, distances: Floats, stds: Floats) -> Floats:
        """Labels of hard faces alone say nothing of easy ones, however alike they look."""
        as_hard = np.interp(stds, [0.6 * self.least_std - 1e-6, self.least_std], [0, 1])
        return np.asarray(as_hard * np.interp(distances, [self.near, self.far], [1, 0]))


def distances_to(anchors: Floats, descriptors: Floats) -> Floats:
    """Give each descriptor's mean distance to its nearest anchors."""
    means = []
    for rows in np.split(descriptors, range(ROWS_AT_ONCE, len(descriptors), ROWS_AT_ONCE)):
        squares = np.square(rows).sum(1)[:, None] + np.square(anchors).sum(1) - 2 * rows @ anchors.T
        nearest = np.sort(squares, axis=1)[:, :NEIGHBOURS]
        means.append(np.sqrt(np.maximum(nearest, 0)).mean(1))
    return np.concatenate(means)


class Expert(Record):
    """It grades the faces in its neighbourhood and leaves the rest, so nothing is forgotten."""

    model: Annotated[Correction | TunedReader, Discriminator("kind")]
    link: Link
    deviation: Deviation
    neighbourhood: Neighbourhood | None  # None for an expression that only the team has graded

    def __call__(self, describe: Describer, grades: Floats, stds: Floats) -> tuple[Floats, Floats]:
        weight: Floats = np.ones(len(grades))
        if self.neighbourhood:
            weight = self.neighbourhood.weight(describe, stds)
        if not weight.any():
            return grades, stds
        own = self.link.at(self.model(describe, grades))
        own_stds = self.deviation(own, stds)
        return grades + weight * (own - grades), stds + weight * (own_stds - stds)


class Adaptation(Record):
    """The curve maps every grade to the team's scale, and then the expert has its say."""

    curve: Link | None = None
    deviation: Deviation | None = None
    expert: Expert | None = None

    def __call__(self, describe: Describer, grades: Floats, stds: Floats) -> tuple[Floats, Floats]:
        if self.curve:
            grades, stds = self.curve(grades, stds)
        if self.deviation:
            stds = self.deviation(grades, stds)
        return self.expert(describe, grades, stds) if self.expert else (grades, stds)

    @property
    def needs_landmarks(self) -> bool:
        model = self.expert.model if self.expert else None
        return isinstance(model, Correction) and not set(model.descriptors) <= READER_DESCRIPTORS

    def describe(self) -> str:
        """Say what was learnt, as in "a scale curve and a tuned reader"."""
        learnt = ["a scale curve"] if self.curve else []
        learnt += [f"a {self.expert.model.kind}"] if self.expert else []
        return " and ".join(learnt) or "its interval"


class AdaptedGrader(Grader):
    """A grader whose answers then go through what a team's labels taught."""

    adaptation: Adaptation

    @classmethod
    def of(cls, frozen: Grader, adaptation: Adaptation) -> Self:
        return cls.model_construct(**dict(frozen), adaptation=adaptation)

    @property
    def needs_landmarks(self) -> bool:
        return super().needs_landmarks or self.adaptation.needs_landmarks

    def predict(self, describe: Describer) -> tuple[Floats, Floats]:
        return self.adaptation(describe, *super().predict(describe))


def _kind(grader: Any) -> str:
    return "adapted" if "adaptation" in dict(grader) else "plain"


AnyGrader = Annotated[
    Annotated[AdaptedGrader, Tag("adapted")] | Annotated[Grader, Tag("plain")], Discriminator(_kind)
]
