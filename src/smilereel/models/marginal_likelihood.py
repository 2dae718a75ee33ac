"""The GP's log marginal likelihood, and its gradient written as a trace."""

import numpy as np
from scipy.linalg import blas, cho_solve, cholesky, lapack

from smilereel.arrays import Floats
from smilereel.models.posterior import squared_exponential


def log_marginal_likelihood(theta: Floats, inputs: Floats, targets: Floats) -> tuple[float, Floats]:
    """The value and gradient at theta = log(signal, length scales ..., noise).

    Each derivative is tr((a a' - K^-1) dK) / 2, with a = K^-1 y. For a length scale, dK is K times
    that input's squared differences, so with M = (a a' - K^-1) * K all of them together are one
    matrix product, and no n x n x d array is ever built.
    """
    signal, noise = np.exp(theta[[0, -1]])
    scaled = inputs / np.exp(theta[1:-1])
    n = len(scaled)
    # NumPy and SciPy each bring a BLAS, and their threads would compete; this uses SciPy's alone.
    # Of each n x n matrix, only the lower triangle is meaningful or read.
    kernel = squared_exponential(scaled, scaled, signal, blas.dsyrk(1, scaled, lower=True))
    noisy = kernel.copy("F")
    noisy[np.diag_indices(n)] += noise
    factor = cholesky(noisy, lower=True, overwrite_a=True, check_finite=False)
    a = cho_solve((factor, True), targets, check_finite=False)
    value = -targets @ a / 2 - np.log(factor.diagonal()).sum() - n * np.log(2 * np.pi) / 2

    # -M is built in place of the factor.
    inverse, _ = lapack.dpotri(factor, lower=True, overwrite_c=True)
    trace = inverse.trace()
    minus_m = blas.dsyr(-1, a, lower=True, a=inverse, overwrite_a=True)
    minus_m *= kernel
    products = blas.dsymm(-1, minus_m, np.c_[scaled, np.ones(n)], lower=True)
    row_sums = products[:, -1]
    by_length = (scaled * (row_sums[:, None] * scaled - products[:, :-1])).sum(0)
    return float(value), np.r_[row_sums.sum() / 2, by_length, noise * (a @ a - trace) / 2]
