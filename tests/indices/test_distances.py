import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import pdist

from ordinate.indices import hierarchy, inequality

TRIANGLE = [[0, 0], [1, 0], [0.5, np.sqrt(0.75)]]


def test_hierarchy_of_three_points():
    # d = (1, 10, 9), and complete linkage gives u = (1, 10, 10).
    assert hierarchy([[0], [1], [10]]) == pytest.approx(1 - 1 / (182 - 400 / 3))


@pytest.mark.parametrize("p", [1, 3])
def test_other_powers_use_absolute_errors(cloud, p):
    d = pdist(cloud, "minkowski", p=p)
    expected = 1 - np.abs(d - cophenet(linkage(d, "average"))).sum() / abs(d - np.median(d)).sum()
    assert hierarchy(cloud, "average", p=p) == pytest.approx(expected)


def test_equal_distances_are_a_perfect_hierarchy_without_inequality():
    assert hierarchy(TRIANGLE) == 1
    assert inequality(TRIANGLE) == pytest.approx(0, abs=1e-7)


@pytest.mark.parametrize(("n", "is_whole"), [(5000, True), (5001, False)])
def test_large_maps_are_sampled_unless_exact(n, is_whole):
    X = np.random.default_rng(0).normal(size=(n, 2)) + 50 * (np.arange(n) % 2)[:, None]
    value, exact = hierarchy(X, "single"), hierarchy(X, "single", exact=True)
    assert (value == exact) == is_whole
    assert value == pytest.approx(exact, abs=0.01)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_inequality_follows_the_definition(points, offset):
    d = pdist(points + offset)
    assert inequality(points + offset) == pytest.approx(d.std(ddof=1) / d.mean(), rel=1e-10)
