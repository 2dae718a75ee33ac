"""Paper 1's baselines for the GP: Kernel PLS, PLS and an RBF SVR, on the GP's own inputs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.svm import SVR

from smilereel.arrays import Floats, Ints
from smilereel.expressions import TOP_GRADE
from smilereel.models.grader import Link
from smilereel.models.kpls import KernelPLS
from smilereel.training.folds import grouped_folds
from smilereel.training.grader import fit_link

FACTORS, KERNEL_SIZE = 8, 400
SEARCH_FACES, SVR_FACES = 2500, 10_000  # an SVR's cost grows faster than the square of its faces
NO_LINK = Link(latent=np.array([0, TOP_GRADE]), grade=np.array([0, TOP_GRADE]))


@dataclass(frozen=True)
class Baseline:
    """These give no uncertainty, so every face gets the error seen in cross-validation."""

    estimator: Any
    params: dict[str, float]
    link: Link
    std: float

    def predict(self, inputs: Floats) -> tuple[Floats, Floats]:
        return self.link.at(self.estimator.predict(inputs)), np.full(len(inputs), self.std)


def fit_baselines(
    inputs: Floats, grades: Floats, groups: Ints, linked: bool
) -> dict[str, Baseline]:
    """Fit each baseline. If `linked`, its output goes through a fitted link, as the GP's does."""
    inputs = inputs.astype(float)
    folds = grouped_folds(groups)
    factors = max(min(FACTORS, inputs.shape[1], *(len(train) - 1 for train, _ in folds)), 1)
    everyone = np.arange(len(grades))
    some = np.random.default_rng(0).permutation(len(grades))
    svr = _best_svr(inputs, grades, groups, some[:SEARCH_FACES])
    baselines = {}
    for name, estimator, params, rows in (
        (
            "kpls",
            KernelPLS(factors, KERNEL_SIZE),
            {"factors": factors, "kernel_size": KERNEL_SIZE},
            everyone,
        ),
        ("pls", PLSRegression(factors, scale=False), {"factors": factors}, everyone),
        ("svr", SVR(**svr), svr, some[:SVR_FACES]),
    ):
        tried = rows[:SEARCH_FACES] if name == "svr" else rows
        latent = cross_val_predict(
            estimator, inputs[tried], grades[tried], cv=grouped_folds(groups[tried])
        )
        link = fit_link(latent, grades[tried]) if linked else NO_LINK
        std = float(np.sqrt(np.mean((link.at(latent) - grades[tried]) ** 2)))
        baselines[name] = Baseline(
            estimator.fit(inputs[rows], grades[rows]), dict(params), link, std
        )
    return baselines


def _best_svr(inputs: Floats, grades: Floats, groups: Ints, rows: Ints) -> dict[str, float]:
    scale = 1 / inputs.var(0).sum()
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
    return {"gamma": float(gamma), **searches[gamma].best_params_}
