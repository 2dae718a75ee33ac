"""A fitted Gaussian Process, as arrays. Scoring needs only this, and not scikit-learn."""

import numpy as np

from smilereel.arrays import Floats
from smilereel.storage.records import Array, Record

ROWS_AT_ONCE = 2048


def squared_exponential(
    first: Floats, second: Floats, signal: float, products: Floats | None = None
) -> Floats:
    """k(p, q) = signal exp(-|p - q|^2 / 2), Eq. 3, for inputs already divided by length scales.

    `products`, the inputs' inner products, is overwritten if given.
    """
    exponent = first @ second.T if products is None else products
    exponent -= 0.5 * np.square(first).sum(1)[:, None]
    exponent -= 0.5 * np.square(second).sum(1) - np.log(signal)
    return np.asarray(np.exp(exponent, out=exponent))


class Posterior(Record):
    """In the exact form the support is every training input; otherwise, the inducing points."""

    length_scales: Array  # (d,)
    signal: float  # sigma_f^2
    noise: float  # sigma_n^2
    offset: float  # the prior mean
    support: Array  # (m, d), divided by the length scales
    weights: Array  # (m,): [K + noise I]^-1 y in the exact form
    whitener: Array  # (m, m): W, where W W' is [K + noise I]^-1 in the exact form

    def predict(self, inputs: Floats) -> tuple[Floats, Floats]:
        """Mean (Eq. 1) and standard deviation (Eq. 2) of a noisy observation."""
        mean, variance = np.empty((2, len(inputs)))
        for start in range(0, len(inputs), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            scaled = np.asarray(inputs[rows] / self.length_scales, float)
            k = squared_exponential(scaled, self.support, self.signal)
            mean[rows] = self.offset + k @ self.weights
            explained = np.square(k.astype(self.whitener.dtype) @ self.whitener).sum(1)
            variance[rows] = np.maximum(self.signal - explained, 0) + self.noise
        return mean, np.sqrt(variance)
