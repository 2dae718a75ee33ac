"""Fit a grader: project the descriptors, fit the GP, then calibrate on faces left out."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import stdtrit
from sklearn.base import clone
from sklearn.decomposition import PCA

from smilereel.arrays import Bools, Floats, Ints
from smilereel.config.train import GraderSettings
from smilereel.expressions import TOP_GRADE
from smilereel.features.describe import Describer
from smilereel.models.gp import GaussianProcessARD
from smilereel.models.grader import Z90, Grader, Link, Projection, gp_inputs
from smilereel.training.folds import grouped_folds

FEWEST_FOR_A_LINK = 200
LINK_KNOTS = np.array([-1, 0.4, 1.5, 3, 4.5, 6])  # more than these overfit a few hundred faces


def fit_grader(
    describe: Describer,
    grades: Floats,
    groups: Ints,
    settings: GraderSettings,
    prior: Grader | None = None,
    unseen: Bools | None = None,
) -> Grader:
    """`groups` never straddle a fold. Only `unseen` faces, those new to the encoder, calibrate."""
    projection = fit_projection(describe(settings.descriptors), settings.components)
    inputs, baseline = gp_inputs(describe, settings.descriptors, projection, prior)
    targets = grades - baseline[0] if baseline else grades
    gp = GaussianProcessARD(
        n_inducing=settings.inducing_points if len(grades) > settings.exact_up_to else None,
        n_tuning=settings.tuning_faces,
        max_iter=settings.iterations,
        ard_penalty=settings.ard_penalty,
        centre=prior is None,
    ).fit(inputs, targets)
    mean, std = _out_of_fold(gp, inputs, targets, groups)

    share = _earned_share(mean, targets, groups) if prior else 1.0
    compact = {
        "weights": share * gp.posterior_.weights,
        "whitener": np.asarray(gp.posterior_.whitener, np.float32),
    }
    grader = Grader(
        descriptors=settings.descriptors,
        projection=projection,
        gp=gp.posterior_.model_copy(update=compact),
        prior=prior,
    )
    mean = share * mean
    unseen = np.ones(len(grades), bool) if unseen is None else unseen
    if settings.link and share and unseen.sum() >= FEWEST_FOR_A_LINK:
        latent = mean + baseline[0] if baseline else mean
        grader = grader.model_copy(update={"link": fit_link(latent[unseen], grades[unseen])})
    guess, doubt = grader.finish(mean, std, baseline)
    return grader.model_copy(update={"spread": _spread((np.abs(guess - grades) / doubt)[unseen])})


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


def _earned_share(corrections: Floats, residuals: Floats, groups: Ints) -> float:
    """How much of the GP's correction to use: none, unless it clearly helps left-out faces."""
    _, group = np.unique(groups, return_inverse=True)
    if not group.any():  # one person's faces are all that there is to go by
        group = np.arange(len(group))
    count = group.max() + 1
    margin = stdtrit(count - 1, 0.995) * np.sqrt(count / (count - 1))

    def sure_gain(share: float) -> float:
        gain = np.abs(residuals) - np.abs(residuals - share * corrections)
        deviations = np.bincount(group, gain - gain.mean())
        return float(gain.sum() - margin * np.linalg.norm(deviations))

    return max((0.0, 0.5, 1.0), key=sure_gain)


def _spread(errors_in_stds: Floats) -> float:
    """The factor that gives 90% coverage, trusted more as there are more faces to measure it."""
    n = len(errors_in_stds)
    share = min(0.9 * (n + 1) / n, 0.95)
    measured = float(np.quantile(errors_in_stds, share)) / Z90
    return (n * measured + 10) / (n + 10)
