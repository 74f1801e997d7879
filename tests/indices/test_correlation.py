import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from ordinate.indices import dependence, linearity


def test_linearity_is_the_multiple_correlation(points):
    values = np.sqrt(1 - 1 / np.diag(np.linalg.inv(np.corrcoef(points.T))))
    assert linearity(points) == pytest.approx(values.max())
    assert linearity(points, aggregate="mean") == pytest.approx(values.mean())


def test_a_column_that_sums_the_others_is_linear(cloud):
    assert linearity(np.column_stack([cloud, cloud.sum(axis=1)])) == pytest.approx(1)


def test_rotate_gives_the_best_of_all_rotations(cloud):
    turned = (cloud @ [1, 1j])[:, None] * np.exp(1j * np.linspace(0, np.pi / 2, 200))
    best = max(linearity(np.column_stack([z.real, z.imag])) for z in turned.T)
    principal = cloud @ np.linalg.eigh(np.cov(cloud.T)).eigenvectors
    assert linearity(principal) == pytest.approx(0, abs=1e-12)
    assert linearity(principal, rotate=True) == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize("alpha", [0.3, 1, 2])
def test_dependence_follows_the_definition(points, alpha):
    centering = np.eye(len(points)) - 1 / len(points)
    A, B = (centering @ squareform(pdist(points[:, [i]]) ** alpha) @ centering for i in (0, 1))
    expected = np.sqrt(np.sum(A * B) / np.sqrt(np.sum(A * A) * np.sum(B * B)))
    assert dependence(points[:, :2], alpha) == pytest.approx(expected)


def test_pairs_are_aggregated(rng):
    X = rng.normal(size=(30, 3))
    values = [dependence(X[:, pair]) for pair in ([0, 1], [0, 2], [1, 2])]
    for name in ("max", "min", "mean", "median"):
        assert dependence(X, aggregate=name) == pytest.approx(getattr(np, name)(values))
    assert dependence(X, aggregate=sum) == pytest.approx(sum(values))
