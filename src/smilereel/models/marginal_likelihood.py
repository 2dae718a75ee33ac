"""The GP's log marginal likelihood, and its gradient written as a trace."""

import numpy as np
from scipy.linalg import cho_solve, cholesky, lapack

from smilereel.arrays import Floats
from smilereel.models.posterior import squared_exponential


def log_marginal_likelihood(theta: Floats, inputs: Floats, targets: Floats) -> tuple[float, Floats]:
    """The value and gradient at theta = log(signal, length scales ..., noise).

    Each derivative is tr((a a' - K^-1) dK) / 2, with a = K^-1 y. For a length scale, dK is K times
    that input's squared differences, so with M = (a a' - K^-1) * K all of them together are two
    matrix products, and no n x n x d array is ever built.
    """
    signal, noise = np.exp(theta[[0, -1]])
    scaled = inputs / np.exp(theta[1:-1])
    n = len(scaled)
    kernel = squared_exponential(scaled, scaled, signal)
    noisy = kernel.copy()
    noisy.flat[:: n + 1] += noise
    factor = cholesky(noisy.T, lower=True, overwrite_a=True, check_finite=False)
    a = cho_solve((factor, True), targets, check_finite=False)
    value = -targets @ a / 2 - np.log(factor.diagonal()).sum() - n * np.log(2 * np.pi) / 2

    inverse, _ = lapack.dpotri(factor, lower=True, overwrite_c=True)  # one triangle of K^-1
    trace = inverse.trace()
    inverse.flat[:: n + 1] /= 2
    m = np.outer(a, a)
    m -= inverse
    m -= inverse.T
    m *= kernel
    row_sums = m.sum(1)
    by_length = row_sums @ np.square(scaled) - np.einsum("ij,ij->j", scaled, m @ scaled)
    return float(value), np.r_[row_sums.sum() / 2, by_length, noise * (a @ a - trace) / 2]
