"""The cost of training: one ARD gradient, and the whole smile model."""

import sys

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

from benchmarks.common import DATA, ROOT, run, timed
from smilereel.models.marginal_likelihood import log_marginal_likelihood

ROUNDS = 10  # the best of these, for both


def build_paper_smile():
    from smilereel.faces.landmarks import load_landmarker
    from smilereel.pretraining.bundles import Builder
    from smilereel.pretraining.corpus import gather

    Builder(gather(DATA), load_landmarker("clm").model, None).paper_smile()


def tables():
    rng = np.random.default_rng(0)
    inputs, targets = rng.normal(size=(1000, 64)), rng.normal(size=1000)
    kernel = ConstantKernel() * RBF(np.full(64, 8.0)) + WhiteKernel()
    oracle = GaussianProcessRegressor(kernel, optimizer=None).fit(inputs, targets)
    theirs = min(
        timed(lambda: oracle.log_marginal_likelihood(kernel.theta, True)) for _ in range(ROUNDS)
    )
    ours = min(
        timed(lambda: log_marginal_likelihood(kernel.theta, inputs, targets)) for _ in range(ROUNDS)
    )
    rows = [
        ("Job", "Measured"),
        (
            "One ARD gradient, 1,000 x 64",
            f"{ours:.3f} s; scikit-learn {theirs:.2f} s; {theirs / ours:.0f}x faster",
        ),
    ]
    cost = run(sys.executable, "-m", "benchmarks.gp", cwd=ROOT)
    job = "The paper smile model, from 4,045 pictures"
    rows.append((job, f"{cost.seconds:.0f} s, {cost.megabytes:,.0f} MB"))
    return [rows]


if __name__ == "__main__":
    build_paper_smile()
