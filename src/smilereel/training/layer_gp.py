"""Fit a GP with one length scale to wide descriptors, choosing its settings by cross-validation."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from smilereel.arrays import Floats
from smilereel.config.train import GraderSettings
from smilereel.models.gp import GaussianProcessARD
from smilereel.models.grader import Projection
from smilereel.models.posterior import Posterior
from smilereel.training.folds import Folds
from smilereel.training.grader import fit_projection

COMPONENTS = 128
LENGTH_SCALES = (1.1, 2.2)  # in the descriptors' standard deviations
NOISES = (0.2, 1.0)  # as a share of the signal that varies between two typical faces
GRADE_LENGTH_SCALE = 4.0  # stages


@dataclass(frozen=True)
class LayerGp:
    projection: Projection
    posterior: Posterior
    out_of_fold: Floats
    params: dict[str, float]


def fit_layer_gp(
    features: Floats,
    targets: Floats,
    folds: Folds,
    settings: GraderSettings,
    grades: Floats | None = None,
) -> LayerGp:
    """With `grades`, they are a last input, and the targets are residuals about zero.

    The marginal likelihood is no guide here, as frames of one person would reward learning people.
    """
    components = max(min(COMPONENTS, len(targets) // 3, features.shape[1] - 1), 2)
    projection = fit_projection(features, components)
    assert projection
    inputs = projection(features)
    reach = max(float(np.sqrt(inputs.var(0).sum())), 1e-6)
    if grades is not None:
        inputs = np.c_[inputs, grades]

    def gp(length: float, noise: float) -> GaussianProcessARD:
        scales = np.full(inputs.shape[1], length * reach)
        scales[components:] = GRADE_LENGTH_SCALE
        return GaussianProcessARD(
            n_inducing=settings.inducing_points if len(targets) > settings.exact_up_to else None,
            max_iter=0,
            centre=grades is None,
            theta=np.log(np.r_[1, scales, noise / length**2]),
        )

    trials = {}
    for choice in product(LENGTH_SCALES, NOISES):
        trials[choice] = np.empty(len(targets))
        for train, test in folds:
            trials[choice][test] = (
                gp(*choice).fit(inputs[train], targets[train]).predict(inputs[test])
            )
    length, noise = min(trials, key=lambda choice: np.square(trials[choice] - targets).sum())
    posterior = gp(length, noise).fit(inputs, targets).posterior_
    # Deviations are fitted to the errors instead, so the largest array need not be kept.
    posterior = posterior.model_copy(update={"whitener": posterior.whitener[:, :0]})
    params = {"components": components, "length_scale": length, "noise": noise}
    return LayerGp(projection, posterior, trials[length, noise], params)
