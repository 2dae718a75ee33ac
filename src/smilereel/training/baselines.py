"""Paper 1's rivals to the GP: Kernel PLS, PLS and an RBF SVR, on the GP's own inputs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.svm import SVR

from smilereel.arrays import Floats, Ints
from smilereel.expressions import TOP_GRADE
from smilereel.models.kpls import KernelPLS
from smilereel.training.folds import grouped_folds

FACTORS, KERNEL_SIZE = 8, 400
SEARCH_FACES, SVR_FACES = 2500, 10_000  # an SVR's cost grows faster than the square of its faces


@dataclass(frozen=True)
class Rival:
    """These give no uncertainty, so every face gets the error seen in cross-validation."""

    estimator: Any
    params: dict[str, float]
    std: float

    def predict(self, inputs: Floats) -> tuple[Floats, Floats]:
        return np.clip(self.estimator.predict(inputs), 0, TOP_GRADE), np.full(len(inputs), self.std)


def fit_baselines(inputs: Floats, grades: Floats, groups: Ints) -> dict[str, Rival]:
    inputs, folds = inputs.astype(float), grouped_folds(groups)
    factors = max(min(FACTORS, inputs.shape[1], *(len(train) - 1 for train, _ in folds)), 1)
    rivals = {}
    for name, estimator, params in (
        ("kpls", KernelPLS(factors, KERNEL_SIZE), {"factors": factors, "kernel_size": KERNEL_SIZE}),
        ("pls", PLSRegression(factors, scale=False), {"factors": factors}),
    ):
        errors = cross_val_predict(estimator, inputs, grades, cv=folds).clip(0, TOP_GRADE) - grades
        rivals[name] = Rival(
            estimator.fit(inputs, grades), dict(params), float(np.sqrt(np.mean(errors**2)))
        )
    return rivals | {"svr": _fit_svr(inputs, grades, groups)}


def _fit_svr(inputs: Floats, grades: Floats, groups: Ints) -> Rival:
    order = np.random.default_rng(0).permutation(len(grades))
    rows, scale = order[:SEARCH_FACES], 1 / inputs.var(0).sum()
    searches = {
        gamma: GridSearchCV(
            SVR(kernel="precomputed"),
            {"C": [0.3, 2, 12]},
            scoring="neg_root_mean_squared_error",
            cv=grouped_folds(groups[rows]),
            refit=False,
        ).fit(rbf_kernel(inputs[rows], gamma=gamma), grades[rows])
        for gamma in scale * np.array([0.1, 0.4, 1.5])
    }
    gamma = max(searches, key=lambda gamma: searches[gamma].best_score_)
    params = {"gamma": float(gamma), **searches[gamma].best_params_}
    rows = order[:SVR_FACES]
    return Rival(
        SVR(**params).fit(inputs[rows], grades[rows]), params, -searches[gamma].best_score_
    )
