import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.utils.estimator_checks import check_estimator

from smilereel.models.gp import GaussianProcessARD
from smilereel.models.marginal_likelihood import log_marginal_likelihood

KERNEL = ConstantKernel(1.7) * RBF([0.8, 1.5, 3.0]) + WhiteKernel(0.1)


def wave(n, seed=0):
    rng = np.random.default_rng(seed)
    inputs = rng.normal(size=(n, 3))
    return inputs, np.sin(2 * inputs[:, 0]) + inputs[:, 1] + rng.normal(0, 0.1, n)


def oracle(inputs, targets):
    return GaussianProcessRegressor(KERNEL, alpha=0, optimizer=None).fit(inputs, targets)


def test_likelihood_and_gradient_match_scikit_learn():
    value, gradient = log_marginal_likelihood(KERNEL.theta, *wave(60))
    expected = oracle(*wave(60)).log_marginal_likelihood(KERNEL.theta, eval_gradient=True)
    assert value == pytest.approx(expected[0])
    assert gradient == pytest.approx(expected[1])


def test_gradient_matches_finite_differences():
    theta = KERNEL.theta + 0.3
    numeric = approx_fprime(theta, lambda t: log_marginal_likelihood(t, *wave(40))[0], 1e-6)
    assert log_marginal_likelihood(theta, *wave(40))[1] == pytest.approx(numeric, rel=1e-3)


def test_mean_and_std_match_scikit_learn():
    queries, _ = wave(20, seed=1)
    ours = GaussianProcessARD(theta=KERNEL.theta, max_iter=0, centre=False).fit(*wave(60))
    expected = oracle(*wave(60)).predict(queries, return_std=True)
    np.testing.assert_allclose(ours.predict(queries, return_std=True), expected, atol=1e-8)


def test_ard_finds_the_useless_input_and_the_noise():
    posterior = GaussianProcessARD().fit(*wave(200)).posterior_
    assert posterior.length_scales[2] > 10 * posterior.length_scales[0]
    assert np.sqrt(posterior.noise) == pytest.approx(0.1, rel=0.25)


def test_inducing_points_approach_the_exact_gp():
    queries, _ = wave(100, seed=1)
    exact = GaussianProcessARD().fit(*wave(400))
    sparse = GaussianProcessARD(n_inducing=60).fit(*wave(400))
    assert len(sparse.posterior_.support) <= 60
    np.testing.assert_allclose(
        sparse.predict(queries, True), exact.predict(queries, True), atol=0.02
    )


@pytest.mark.parametrize("n_inducing", [None, 30])
def test_it_is_less_sure_far_from_the_data(n_inducing):
    gp = GaussianProcessARD(n_inducing=n_inducing).fit(*wave(150))
    _, (near, far) = gp.predict([[0, 0, 0], [9, 0, 0]], return_std=True)
    assert far > 5 * near


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_is_a_scikit_learn_estimator():
    results = check_estimator(GaussianProcessARD(max_iter=5))
    assert {result["status"] for result in results} <= {"passed", "skipped"}
