"""Kernel Partial Least Squares (Rosipal and Trejo, 2001), one of paper 1's rivals."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics.pairwise import rbf_kernel

from smilereel.arrays import Floats


class KernelPLS(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """PLS on each face's RBF similarity to `kernel_size` reference faces."""

    def __init__(self, n_components: int = 8, kernel_size: int = 400) -> None:
        self.n_components = n_components
        self.kernel_size = kernel_size

    def fit(self, X: Floats, y: Floats) -> Self:
        self.references_ = X[np.random.default_rng(0).permutation(len(X))[: self.kernel_size]]
        self.gamma_ = 0.5 / X.var(0).sum()
        factors = min(self.n_components, len(self.references_) - 1)
        self.pls_ = PLSRegression(factors, scale=False).fit(self._similarities(X), y)
        return self

    def predict(self, X: Floats) -> Floats:
        return np.asarray(self.pls_.predict(self._similarities(X)))

    def _similarities(self, X: Floats) -> Floats:
        return np.asarray(rbf_kernel(X, self.references_, gamma=self.gamma_))
