"""Fit a grader: project the descriptors, fit the GP, then calibrate on faces left out."""

import numpy as np
from scipy.optimize import minimize
from sklearn.base import clone
from sklearn.decomposition import PCA

from smilereel.arrays import Floats, Ints
from smilereel.config.train import GraderSettings
from smilereel.expressions import TOP_GRADE
from smilereel.features.describe import Describer
from smilereel.models.gp import GaussianProcessARD
from smilereel.models.grader import Z90, Grader, Link, Projection
from smilereel.training.folds import grouped_folds

FEWEST_FOR_A_LINK = 200
LINK_KNOTS = np.array([-1, 0.4, 1.5, 3, 4.5, 6])  # more than these overfit a few hundred faces


def fit_grader(
    describe: Describer,
    grades: Floats,
    groups: Ints,
    settings: GraderSettings,
) -> Grader:
    """Fit a grader from nothing. `groups` never straddle a fold."""
    inputs = describe(settings.descriptors)
    if projection := fit_projection(inputs, settings.components):
        inputs = projection(inputs)
    gp = GaussianProcessARD(
        n_inducing=settings.inducing_points if len(grades) > settings.exact_up_to else None,
        n_tuning=settings.tuning_faces,
        max_iter=settings.iterations,
        ard_penalty=settings.ard_penalty,
    ).fit(inputs, grades)
    mean, std = _out_of_fold(gp, inputs, grades, groups)
    whitener = np.asarray(gp.posterior_.whitener, np.float32)
    grader = Grader(
        descriptors=settings.descriptors,
        projection=projection,
        gp=gp.posterior_.model_copy(update={"whitener": whitener}),
        link=fit_link(mean, grades) if settings.link and len(grades) >= FEWEST_FOR_A_LINK else None,
    )
    guess, doubt = grader.finish(mean, std, None)
    return grader.model_copy(update={"spread": coverage_factor(np.abs(guess - grades) / doubt)})


def fit_projection(features: Floats, components: int | None) -> Projection | None:
    if components is None or components >= features.shape[1]:
        return None
    sample = features[np.random.default_rng(0).permutation(len(features))[:5000]]
    pca = PCA(min(components, len(sample) - 1), random_state=0).fit(sample)
    return Projection(
        mean=np.asarray(pca.mean_, np.float32), axes=np.asarray(pca.components_.T, np.float32)
    )


def fit_link(latent: Floats, grades: Floats) -> Link:
    """The rising curve with least absolute error. It never goes flat, so faces stay ranked."""
    knots = LINK_KNOTS
    ramps = np.clip((latent[:, None] - knots[:-1]) / np.diff(knots), 0, 1)
    ramps = np.c_[np.ones(len(latent)), ramps]
    identity = np.r_[0, np.diff(np.clip(knots, 0, TOP_GRADE))]
    least = np.r_[0, np.where(knots[1:] < 1, 0.005, 0.05 + 0.3 * identity[1:])]

    def loss(rises: Floats) -> tuple[float, Floats]:
        error, bend = ramps @ rises - grades, rises - identity
        size = np.hypot(error, 0.03)
        return float(size.sum() + bend @ bend), ramps.T @ (error / size) + 2 * bend

    bounds = [(low, None) for low in least]
    curve = np.cumsum(minimize(loss, np.maximum(identity, least), jac=True, bounds=bounds).x)
    # Bend the top under the scale's end, where cutting it off would tie the happiest frames.
    ceiling = TOP_GRADE - 0.05 * np.arange(len(knots))[::-1]
    return Link(latent=knots, grade=np.minimum(curve, ceiling))


def _out_of_fold(
    gp: GaussianProcessARD, inputs: Floats, targets: Floats, groups: Ints
) -> tuple[Floats, Floats]:
    mean, std = np.empty((2, len(targets)))
    tuned = clone(gp).set_params(theta=gp.theta_, max_iter=0)
    for train, test in grouped_folds(groups):
        mean[test], std[test] = tuned.fit(inputs[train], targets[train]).predict(inputs[test], True)
    return mean, std


def coverage_factor(errors_in_stds: Floats) -> float:
    """Give the factor for 90% coverage, trusted more as there are more faces to measure it."""
    n = len(errors_in_stds)
    share = min(0.9 * (n + 1) / n, 0.95)
    measured = float(np.quantile(errors_in_stds, share)) / Z90
    return (n * measured + 10) / (n + 10)
