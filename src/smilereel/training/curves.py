"""Fit the curve from the starter's scale to a team's, and the deviation of grades from labels."""

import numpy as np
from scipy.optimize import minimize, nnls

from smilereel.arrays import Floats
from smilereel.expressions import TOP_GRADE
from smilereel.models.adaptation import Deviation, deviation_terms
from smilereel.models.grader import Link
from smilereel.training.grader import coverage_factor

KNOTS = np.array([0, 0.15, 0.5, 1, 2, 3, 4, 5])  # half of all faces lie in the first stretch
LEAST_SLOPE = 0.08
SURE_STD, LOST_STD = 0.65, 1.2
STIFFNESS = 2.5  # about how many faces it takes to change the slope over one stage
LIKE_ABSOLUTE, LIKE_SQUARED = 0.1, 3.0  # errors under the softness count squared, the rest in full


def fit_curve(
    grades: Floats, labels: Floats, weights: Floats | None = None, softness: float = LIKE_ABSOLUTE
) -> Link:
    """Fit a strictly rising curve. Where there are no labels it runs on with a slope of 1."""
    weights = np.ones(len(grades)) if weights is None else weights
    widths = np.diff(KNOTS)
    ramps = np.c_[np.ones(len(grades)), np.clip((grades[:, None] - KNOTS[:-1]) / widths, 0, 1)]
    identity = np.r_[0, widths]
    stiffness = np.r_[0.1, STIFFNESS / np.maximum(widths, 0.5)] / max(softness, 1)

    def loss(rises: Floats) -> tuple[float, Floats]:
        error = ramps @ rises - labels
        size = np.hypot(error, softness)
        bend = rises - identity
        value = weights @ size + stiffness @ bend**2
        return float(value), ramps.T @ (weights * error / size) + 2 * stiffness * bend

    bounds = [(least, None) for least in LEAST_SLOPE * identity]
    curve = np.cumsum(minimize(loss, identity, jac=True, bounds=bounds).x)
    # Bend the top under the scale's end, where cutting it off would tie the happiest frames.
    ceiling = TOP_GRADE - LEAST_SLOPE * (TOP_GRADE - KNOTS)
    return Link(latent=KNOTS, grade=np.minimum(curve, ceiling))


def trust(stds: Floats) -> Floats:
    """Weigh faces for the curve. Where the starter is unsure, a gap is its fault, not a scale."""
    return np.interp(stds, [SURE_STD, LOST_STD], [1, 0])


def fit_deviation(grades: Floats, stds: Floats, labels: Floats) -> Deviation:
    """Fit the variance of out-of-fold grades, and scale it so that the interval holds 90%."""
    errors = np.abs(grades - labels)
    terms = deviation_terms(grades, stds)
    # Some made-up faces pull towards the frozen grader's own deviation and a little scatter.
    pull = np.diag([0.5, 1, 1])
    weights = nnls(np.r_[terms, pull], np.r_[errors**2, pull @ [1, 0.05, 0.02]])[0]
    factor = coverage_factor(errors / Deviation(weights=weights)(grades, stds))
    return Deviation(weights=factor**2 * weights)
