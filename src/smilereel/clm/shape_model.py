"""The point distribution model: s = s0 + sum(p_i s_i), paper 2's Eq. 1."""

from typing import Self

import numpy as np

from smilereel.arrays import Floats
from smilereel.geometry import BASE_SHAPE, Similarity
from smilereel.storage.records import Array, Record

RIGID = 4  # the first parameters are the similarity: scale, rotation and two of translation


class ShapeModel(Record):
    """In units of the base shape, whose outer eye corners are 1 apart."""

    mean: Array  # s0, (136,)
    basis: Array  # the s_i as orthonormal columns, (136, m)
    variances: Array  # of each p_i; the rigid ones are free

    @classmethod
    def fit(cls, shapes: Floats, modes: int) -> Self:
        """Procrustes alignment, then principal components of what it leaves."""
        mean = BASE_SHAPE
        for _ in range(3):
            aligned = np.stack([Similarity.between(mean, s).inverse(s) for s in shapes])
            mean = aligned.mean(0)
        x, y = mean.T
        ones, zeros = np.ones_like(x), np.zeros_like(x)
        rigid = np.stack(
            [np.c_[a, b].ravel() for a, b in ((x, y), (-y, x), (ones, zeros), (zeros, ones))], 1
        )
        rigid = np.linalg.qr(rigid)[0]
        residuals = (aligned - mean).reshape(len(shapes), -1)
        residuals -= residuals @ rigid @ rigid.T
        variances, vectors = np.linalg.eigh(np.cov(residuals.T))
        return cls(
            mean=mean.ravel(),
            basis=np.asarray(np.c_[rigid, vectors[:, ::-1][:, :modes]], np.float32),
            variances=np.asarray(np.r_[np.full(RIGID, 1e6), variances[::-1][:modes]], np.float32),
        )

    def projector(self, precisions: Floats) -> Floats:
        """The matrix that takes measured points, less s0, to the most probable shape, less s0.

        p = (S'WS + L^-1)^-1 S'W x, with W the points' precisions and L the variances of p.
        """
        weighted = self.basis.T * precisions.repeat(2).astype(float)
        parameters = np.linalg.solve(weighted @ self.basis + np.diag(1 / self.variances), weighted)
        return np.asarray(self.basis @ parameters, np.float32)
