"""Gaussian Process Regression with automatic relevance determination (paper 1, section 2.2)."""

from typing import Self

import numpy as np
from scipy.linalg import cho_solve, cholesky, eigh, solve_triangular
from scipy.optimize import minimize
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from smilereel.arrays import Floats, Ints
from smilereel.models.marginal_likelihood import log_marginal_likelihood
from smilereel.models.posterior import ROWS_AT_ONCE, Posterior, squared_exponential

POOL = 6000  # the most rows that inducing points are picked from, as each pick reads them all


class GaussianProcessARD(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A GP whose length scales, signal and noise maximise the marginal likelihood.

    n_inducing: keep this many inputs as inducing points; None gives the exact GP.
    n_tuning: the most rows that the marginal likelihood sees, as its cost is cubic.
    ard_penalty: pulls the log length scales together, so that few labels cannot overfit them.
    centre: use the targets' mean as the prior mean, where otherwise it is zero.
    theta: log(signal, length scales ..., noise) to start from; with max_iter=0, to keep.
    """

    def __init__(
        self,
        n_inducing: int | None = None,
        n_tuning: int = 3500,
        max_iter: int = 40,
        ard_penalty: float = 0.0,
        centre: bool = True,
        theta: Floats | None = None,
        random_state: int = 0,
    ) -> None:
        self.n_inducing = n_inducing
        self.n_tuning = n_tuning
        self.max_iter = max_iter
        self.ard_penalty = ard_penalty
        self.centre = centre
        self.theta = theta
        self.random_state = random_state

    def fit(self, X: Floats, y: Floats) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True, dtype=float)
        offset = float(y.mean()) if self.centre else 0.0
        y = y - offset
        shuffled = np.random.default_rng(self.random_state).permutation(len(X))
        tuning = shuffled[: self.n_tuning]
        self.theta_, self.n_iter_ = self._tune(X[tuning], y[tuning])
        signal, noise = np.exp(self.theta_[[0, -1]])
        length_scales = np.exp(self.theta_[1:-1])
        scaled = X / length_scales
        if self.n_inducing is None or self.n_inducing >= len(X):
            support, (weights, whitener) = scaled, _exact(scaled, y, signal, noise)
        else:
            pool = scaled[np.sort(shuffled[: max(POOL, self.n_inducing)])]
            support = pool[_least_explained(pool, self.n_inducing)]
            weights, whitener = _projected(scaled, y, support, signal, noise)
        self.posterior_ = Posterior(
            length_scales=length_scales,
            signal=signal,
            noise=noise,
            offset=offset,
            support=support,
            weights=weights,
            whitener=whitener,
        )
        return self

    def predict(self, X: Floats, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        check_is_fitted(self)
        mean, std = self.posterior_.predict(validate_data(self, X, reset=False))
        return (mean, std) if return_std else mean

    def _tune(self, X: Floats, y: Floats) -> tuple[Floats, int]:
        power, reach = max(float(np.mean(y**2)), 1e-4), max(np.sqrt(X.var(0).sum()), 1e-6)
        usual = np.log(np.r_[power, np.full(X.shape[1], reach), power / 5])
        start = usual if self.theta is None else np.asarray(self.theta)
        if not self.max_iter:
            return start, 0

        def loss(theta: Floats) -> tuple[float, Floats]:
            value, gradient = log_marginal_likelihood(theta, X, y)
            spread = np.r_[0, theta[1:-1] - theta[1:-1].mean(), 0]
            value -= self.ard_penalty * float(spread @ spread) / 2
            return -value, self.ard_penalty * spread - gradient

        bounds = np.c_[usual - 7, usual + 7]
        bounds[0, 1] = usual[0] + 4  # with the noise's floor, keeps K well conditioned
        options = {"maxiter": self.max_iter, "ftol": 1e-6}
        found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        return found.x, max(found.nit, 1)


def _inverse_root(matrix: Floats) -> Floats:
    """W, where W W' is the matrix's inverse."""
    factor = cholesky(matrix, lower=True)
    return np.asarray(solve_triangular(factor, np.eye(len(matrix)), lower=True).T)


def _exact(inputs: Floats, y: Floats, signal: float, noise: float) -> tuple[Floats, Floats]:
    kernel = squared_exponential(inputs, inputs, signal)
    whitener = _inverse_root(kernel + noise * np.eye(len(inputs)))
    return whitener @ (whitener.T @ y), whitener


def _projected(
    inputs: Floats, y: Floats, support: Floats, signal: float, noise: float
) -> tuple[Floats, Floats]:
    """The projected process (Rasmussen and Williams, section 8.3.4), in time linear in the rows."""
    identity = np.eye(len(support))
    root = _inverse_root(squared_exponential(support, support, signal) + 1e-7 * signal * identity)
    gram, moment = np.zeros_like(identity), np.zeros(len(support))
    for start in range(0, len(inputs), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        basis = squared_exponential(inputs[rows], support, signal) @ root
        gram += basis.T @ basis
        moment += basis.T @ y[rows]
    weights = root @ cho_solve((cholesky(gram + noise * identity), False), moment)
    strengths, directions = eigh(gram)
    strengths = np.maximum(strengths, 0)
    return weights, root @ (directions * np.sqrt(strengths / (strengths + noise)))


def _least_explained(inputs: Floats, count: int) -> Ints:
    """Pick, one by one, the input that those picked so far explain worst: a pivoted Cholesky."""
    unexplained, factor = np.ones(len(inputs)), np.zeros((count, len(inputs)))
    half_norms = 0.5 * np.square(inputs).sum(1)
    picked: list[int] = []
    while len(picked) < count and unexplained.max() > 1e-6:
        step, pick = len(picked), int(unexplained.argmax())
        column = np.exp(inputs @ inputs[pick] - half_norms - half_norms[pick])
        factor[step] = (column - factor[:step, pick] @ factor[:step]) / np.sqrt(unexplained[pick])
        unexplained -= factor[step] ** 2
        picked.append(pick)
    return np.array(picked)
