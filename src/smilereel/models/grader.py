"""From descriptors to a grade of 0-5 and its uncertainty."""

import numpy as np

from smilereel.arrays import Floats
from smilereel.config.train import Descriptor
from smilereel.expressions import TOP_GRADE
from smilereel.faces.reader import Readings, sigmoid
from smilereel.features.describe import READER_DESCRIPTORS, Describer
from smilereel.models.posterior import Posterior
from smilereel.storage.records import Array, Record

Z90 = 1.645  # the 90% interval is the grade plus or minus this many standard deviations
LEAST_STD = 0.05
UNSURE_STD = 0.8  # about one face in twenty of the kinds that the starter knows is less sure


class Projection(Record):
    """Principal components of the descriptors."""

    mean: Array
    axes: Array  # (descriptor values, components)

    def __call__(self, features: Floats) -> Floats:
        return np.asarray((features - self.mean) @ self.axes)


class Link(Record):
    """A rising curve from the GP's output to the scale, on which many faces are exactly 0."""

    latent: Array
    grade: Array

    def __call__(self, mean: Floats, std: Floats) -> tuple[Floats, Floats]:
        """The interval goes through the curve too, so it is narrow where the curve is flat."""
        low, grade, high = np.interp(mean + np.outer([-Z90, 0, Z90], std), self.latent, self.grade)
        return grade, (high - low) / (2 * Z90)

    def at(self, latent: Floats) -> Floats:
        return np.asarray(np.interp(latent, self.latent, self.grade))


class Noise(Record):
    """A deviation for each face, from how hard it is to read and how unfamiliar it is."""

    weights: Array  # of the `variance_terms`

    def __call__(self, grades: Floats, unexplained: Floats, readings: Readings) -> Floats:
        return np.asarray(np.sqrt(variance_terms(grades, unexplained, readings) @ self.weights))


def variance_terms(grades: Floats, unexplained: Floats, readings: Readings) -> Floats:
    """Give a column for each cause of error. `unexplained` is the GP's variance, less its noise."""
    past = np.minimum.accumulate(sigmoid(readings.stages), axis=1)
    chances = -np.diff(past, axis=1, prepend=1, append=0)
    between_stages = (chances * (np.arange(TOP_GRADE + 1) - grades[:, None]) ** 2).sum(1)
    terms = [between_stages, np.maximum(unexplained, 0), readings.hidden, np.ones(len(grades))]
    return np.column_stack(terms)


class Grader(Record):
    """A GP on some descriptors. With a `prior`, as in format 1, it models that grader's errors."""

    descriptors: tuple[Descriptor, ...]
    projection: Projection | None
    gp: Posterior
    link: Link | None = None
    spread: float = 1  # scales the interval to cover 90% of faces left out of the fit
    noise: Noise | None = None  # if given, it sets the deviation
    prior: Grader | None = None

    @property
    def needs_landmarks(self) -> bool:
        own = not READER_DESCRIPTORS.issuperset(self.descriptors)
        return own or (self.prior is not None and self.prior.needs_landmarks)

    def predict(self, describe: Describer) -> tuple[Floats, Floats]:
        inputs, baseline = gp_inputs(describe, self.descriptors, self.projection, self.prior)
        latent, latent_std = self.gp.predict(inputs)
        grades, stds = self.finish(latent, latent_std, baseline)
        if self.noise:
            stds = self.noise(grades, latent_std**2 - self.gp.noise, describe.readings)
        return grades, stds

    def finish(
        self, mean: Floats, std: Floats, baseline: tuple[Floats, Floats] | None
    ) -> tuple[Floats, Floats]:
        """From the GP's own output to a grade and its standard deviation."""
        if baseline:
            # Both estimate one error: the prior knows the hard faces, and the GP the raters.
            mean, std = baseline[0] + mean, np.sqrt((baseline[1] ** 2 + std**2) / 2)
        if self.link:
            mean, std = self.link(mean, std)
        return np.clip(mean, 0, TOP_GRADE), self.spread * np.hypot(std, LEAST_STD)


def gp_inputs(
    describe: Describer,
    descriptors: tuple[Descriptor, ...],
    projection: Projection | None,
    prior: Grader | None,
) -> tuple[Floats, tuple[Floats, Floats] | None]:
    """What the GP sees, and the prior's answer. The prior's grade is an input too."""
    inputs = describe(descriptors)
    if projection:
        inputs = projection(inputs)
    if prior is None:
        return inputs, None
    baseline = prior.predict(describe)
    return np.c_[inputs, baseline[0]], baseline
