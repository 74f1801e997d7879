"""A leaf's factorised algebra against the textbook formulas, written with plain inverses."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import gammaln
from scipy.stats import multivariate_t

from ordinate._optimize.treed_gp.leaf import Cell, Leaf
from ordinate._optimize.treed_gp.priors import Correlation, VariancePrior

PRIOR = VariancePrior(shape=4.5, scale=0.3)
RNG = np.random.default_rng(0)
X, NEW, Z = RNG.random((14, 3)), RNG.random((6, 3)), RNG.normal(0, 0.3, 14)
VAGUE = 1e6  # A normal prior on β with this variance stands in for the flat one.


@pytest.fixture(params=[(True, True, True), (True, False, True), (False, False, False)])
def correlation(request):
    return Correlation((0.05, 0.8, 0.3), request.param, 0.02)


def covariance(x, correlation):
    """Of responses at `x` as a multiple of σ², with β integrated out."""
    ranges, curved, nugget = map(np.array, correlation)
    smooth = (
        np.exp(-((x[:, None] - x) ** 2) @ (curved / ranges)) if curved.any() else np.eye(len(x))
    )
    return smooth + nugget * np.eye(len(x)) + VAGUE * (1 + x @ x.T)


def test_the_likelihood_is_a_multivariate_t(correlation):
    # The flat prior is the limit of (VAGUE σ²)^(m/2) times the normal one. That power of σ² turns
    # InverseGamma(a/2, c/2) into a multiple of InverseGamma((a − m)/2, c/2).
    m, a, c = 4, *PRIOR
    shape = covariance(X, correlation) * c / (a - m)
    expected = multivariate_t(shape=shape, df=a - m).logpdf(Z) + m / 2 * np.log(VAGUE)
    expected += m / 2 * np.log(c / 2) + gammaln((a - m) / 2) - gammaln(a / 2)
    assert Leaf(Cell(X, Z), correlation).log_likelihood(PRIOR) == pytest.approx(expected, abs=1e-4)


def test_prediction_is_the_conditional_normal(correlation):
    joint = covariance(np.vstack([X, NEW]), correlation)
    weights = np.linalg.solve(joint[:14, :14], joint[:14, 14:])
    mean, variance = Leaf(Cell(X, Z), correlation).predict(NEW)
    assert_allclose(mean, Z @ weights, atol=1e-5)
    with_nugget = np.diag(joint[14:, 14:] - joint[14:, :14] @ weights)
    assert_allclose(variance + correlation.nugget, with_nugget, rtol=1e-4)


def test_constant_and_collinear_inputs_get_no_slope():
    def padded(x):
        return np.column_stack([x, np.full(len(x), 0.25), 0.5 * x[:, 0]])

    plain = Leaf(Cell(X, Z), Correlation((0.1,) * 3, (True,) * 3, 0.02))
    wide = Leaf(Cell(padded(X), Z), Correlation((0.1,) * 5, (True,) * 4 + (False,), 0.02))
    assert wide.log_likelihood(PRIOR) == pytest.approx(plain.log_likelihood(PRIOR))
    assert_allclose(wide.predict(padded(NEW)), plain.predict(NEW))


def test_fewer_points_than_inputs_are_interpolated(correlation):
    leaf = Leaf(Cell(X[:2], Z[:2]), correlation)
    assert np.isfinite(leaf.log_likelihood(PRIOR))
    assert_allclose(leaf.predict(X[:2])[0], Z[:2])
