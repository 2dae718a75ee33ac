"""Calibrate the starter's smile on faces that the reader never saw: its link and its deviation."""

import numpy as np
from scipy.optimize import minimize

from smilereel.arrays import Floats
from smilereel.expressions import TOP_GRADE, stage_of
from smilereel.models.grader import Z90, Link

# Two knots between each pair of stages let the curve linger near a stage, as raters do.
KNOTS = np.array([-1, 0.2, 0.7, 1.3, 1.7, 2.3, 2.7, 3.3, 3.7, 4.3, 4.7, 6])
LEAST_SLOPE = 0.4  # so that a series never goes flat between 0 and 5
STIFFNESS = 3
LEAST_HIDDEN_WEIGHT = 1
COVERAGE = 0.87  # of smiling faces; with the unsmiling, which are easier, it is over 90%


def fit_whole_scale(latent: Floats, grades: Floats) -> Link:
    """Fit the rising curve with least absolute error, with more weight on the rare stages."""
    stages = stage_of(grades)
    weights = 1 / np.sqrt(np.bincount(stages)[stages])
    weights /= weights.mean()
    ramps = np.clip((latent[:, None] - KNOTS[:-1]) / np.diff(KNOTS), 0, 1)
    identity = np.diff(np.clip(KNOTS, 0, TOP_GRADE))

    def loss(rises: Floats) -> tuple[float, Floats]:
        error = ramps @ rises - grades
        size = np.hypot(error, 0.05)
        bend = rises - identity
        gradient = ramps.T @ (weights * error / size) + 2 * STIFFNESS * bend
        return float(weights @ size + STIFFNESS * bend @ bend), gradient

    bounds = [(0.005, None), *((LEAST_SLOPE * rise, None) for rise in identity[1:])]
    curve = np.r_[0, np.cumsum(minimize(loss, identity, jac=True, bounds=bounds).x)]
    # Bend the top under the scale's end, where cutting it off would tie the happiest frames.
    ceiling = TOP_GRADE - 0.1 * np.arange(len(KNOTS))[::-1]
    return Link(latent=KNOTS, grade=np.minimum(curve, ceiling))


def fit_variance_weights(terms: Floats, errors: Floats) -> Floats:
    """Weigh the `variance_terms` by Laplace likelihood, which wild errors sway little."""

    def loss(log_weights: Floats) -> float:
        scale = np.sqrt(terms @ np.exp(log_weights))
        return float(np.mean(np.log(scale) + np.hypot(errors, 0.1) / scale))

    # A face that may be hidden is uncertain even where its grade happens to be right.
    bounds = [(None, None), (None, None), (np.log(LEAST_HIDDEN_WEIGHT), None), (None, None)]
    return np.asarray(np.exp(minimize(loss, -np.log(10 * terms.mean(0)), bounds=bounds).x))


def interval_factor(errors: Floats, stds: Floats) -> float:
    """Give the factor on the deviations that puts COVERAGE of the errors in their interval."""
    return float(np.quantile(np.abs(errors) / stds, COVERAGE)) / Z90
