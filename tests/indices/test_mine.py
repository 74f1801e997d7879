from itertools import combinations

import numpy as np
import pytest
from scipy.stats import entropy

from ordinate.indices import association, complexity, functionality, nonmonotonicity
from ordinate.indices._characteristic_matrix import _equipartition, characteristic_matrix

STATISTICS = [association, nonmonotonicity, functionality, complexity]


def best_information(x, y, a, b):
    """Try every cut of x into `a` columns, against y in `b` rows."""
    _, groups, sizes = np.unique(y, return_inverse=True, return_counts=True)
    rows = np.searchsorted(_equipartition(sizes.cumsum(), b), sizes.cumsum())[groups]
    best = 0
    for cuts in combinations(np.unique(x), a - 1):
        table = np.zeros((a, b))
        np.add.at(table, (np.searchsorted(cuts, x), rows), 1)
        best = max(best, entropy(table.sum(0)) + entropy(table.sum(1)) - entropy(table.ravel()))
    return best / np.log(min(a, rows.max() + 1))


@pytest.mark.parametrize("levels", [4, 7, 1000])
def test_the_matrix_equals_a_search_of_all_cuts(rng, levels):
    x, y = rng.integers(0, levels, (2, 13)).astype(float)
    matrix = characteristic_matrix(x, y, 9, 15)
    shapes = [(2, 2), (2, 3), (2, 4), (3, 2), (3, 3), (4, 2)]
    assert list(zip(*np.nonzero(~np.isnan(matrix)), strict=True)) == shapes
    for a, b in shapes:
        expected = max(best_information(x, y, a, b), best_information(y, x, b, a))
        assert matrix[a, b] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("sizes", "n_bins", "ends"),
    [([1] * 6, 3, [2, 4, 6]), ([1] * 5, 2, [2, 5]), ([6, 1, 1], 3, [6, 7, 8]), ([4, 4], 4, [4, 8])],
)
def test_equipartition_keeps_ties_together(sizes, n_bins, ends):
    assert _equipartition(np.cumsum(sizes), n_bins).tolist() == ends


def test_a_monotone_curve():
    x = np.linspace(0, 1, 60)
    X = np.column_stack([x, np.exp(5 * x)])
    assert [statistic(X) for statistic in STATISTICS] == pytest.approx([1, 0, 1, 2])


@pytest.mark.parametrize("statistic", STATISTICS)
def test_either_column_can_be_constant(cloud, statistic):
    flat = cloud * [1, 1e-9]
    assert statistic(flat) == statistic(flat[:, ::-1]) == 0
    assert statistic(cloud * [1, 1e-4]) == statistic(cloud) > 0


def test_alpha_can_count_cells(cloud):
    assert association(cloud, 11) == association(cloud, 0.6)  # 60^0.6 = 11.7
    assert association(cloud, 1e9) == association(cloud, 1) > association(cloud, 0.6)


def test_zeta_sets_the_threshold(cloud):
    assert complexity(cloud, zeta=1) == 2 < complexity(cloud, zeta=0)


def test_fewer_clumps_capture_less(rng):
    X = rng.uniform(size=(200, 2))
    assert association(X, clump_factor=1) < association(X)


@pytest.mark.parametrize(("n", "is_whole"), [(250_000, True), (250_001, False)])
def test_large_maps_are_sampled_unless_exact(n, is_whole):
    X = np.random.default_rng(0).normal(size=(n, 2)).cumsum(axis=1)
    value, exact = association(X, alpha=4), association(X, alpha=4, exact=True)
    assert (value == exact) == is_whole
    assert value == association(X.copy(), alpha=4) == pytest.approx(exact, abs=0.01)
