import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from ordinate import InputError
from ordinate.indices import clusteredness, regularity


def plain_clusteredness(X, k, q, epsilon):
    n, d = len(X), cdist(X, X)
    cores, reach = np.sort(d)[:, k - 1], np.full(n, np.inf)
    waiting, plot = list(range(n)), []
    while waiting:
        i = min(waiting, key=lambda j: (reach[j], -j if reach[j] < np.inf else j))
        waiting.remove(i)
        plot.append(reach[i])
        near = (d[i] <= epsilon) & (cores[i] <= epsilon)
        reach[near] = np.minimum(reach, np.maximum(cores[i], d[i]))[near]
    d_max = max((r for r in plot if r < np.inf), default=0)
    if d_max == 0:
        return 0
    total = np.sum(np.abs(np.diff(np.minimum(plot, d_max)) / d_max) ** q)
    return min(1, (total / (math.ceil((n - 1) / k) + (n - 1) // k)) ** (1 / q))


@pytest.mark.parametrize("epsilon", [math.inf, 2, 1, 0.2])
@pytest.mark.parametrize(("k", "q"), [(2, 2), (3, 1), (7, 0.5), (45, 2)])
def test_follows_the_definition(points, k, q, epsilon):
    expected = plain_clusteredness(points, k, q, epsilon)
    assert clusteredness(points, k, q, epsilon) == pytest.approx(expected, abs=1e-12)


def test_evenly_spaced_coincident_pairs_are_fully_clustered():
    assert clusteredness(np.repeat(np.arange(5.0), 2)[:, None]) == pytest.approx(1)


@pytest.mark.parametrize("q", [0.5, 1, 2])
def test_a_lattice_is_fully_regular(lattice, q):
    assert regularity(lattice, q) == 1


def test_range_sets_the_cap_and_the_unit(cloud):
    capped = clusteredness(cloud, d_max=0.5)
    assert clusteredness(cloud, d_range=(0, 0.5)) == capped
    assert clusteredness(cloud, d_range=(0.1, 0.5)) == pytest.approx(capped * 0.5 / 0.4)


def test_scaling_options(cloud):
    std, rms = cloud.std(axis=0, ddof=1), np.sqrt((cloud**2).sum(axis=0) / 59)
    for scale, size in {"std": std, "rms": rms, "max_std": std.max(), "max_rms": rms.max()}.items():
        expected = clusteredness(cloud / size, d_max=1)
        assert clusteredness(cloud * 1e-3, d_max=1, scale=scale) == pytest.approx(expected)


def test_scaling_leaves_a_constant_column_alone(cloud):
    padded = np.column_stack([cloud, np.full(60, 0.1)])
    assert clusteredness(padded, scale="std") == pytest.approx(clusteredness(cloud, scale="std"))


def test_more_min_points_than_points(cloud):
    with pytest.raises(InputError, match="at most the number of points, 60"):
        clusteredness(cloud, 61)
