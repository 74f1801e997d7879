"""From ranks to ideal distances and weights."""

import numpy as np
import pytest

from ordinate._transformations.ranks import RankFormula


def test_the_formula_on_pairs_worked_by_hand():
    formula = RankFormula(power=0.5, weight_power=-1, blend=0.5, knee=300, offset=2, floor=0.3)
    ranks = np.array([[1.0, 2.5], [8.5, 32.5]])
    distances, weights = formula(*ranks, np.array([0.001, 0.32]), 100)
    # √(0.5 × 8) = 2 blends with the least overall rank, 0.5, and √(2 × 32) = 8 blends with 32.
    assert distances == pytest.approx(np.hypot([0.1, 0.4], 0.3))
    assert weights == pytest.approx([1 / 3 + 1 / 10.5, 1 / 4.5 + 1 / 34.5])


@pytest.mark.parametrize(("power", "far"), [(0.9, 0.45), (0.3, 0.3)])
def test_far_ranks_rise_slowly(power, far):
    ranks = np.array([10, 100, 1000, 10_000], np.float32) + 0.5
    distances, weights = RankFormula(power, -1, 0, 300, 0, 0)(ranks, ranks, ranks / 10_000, 10_000)
    assert np.diff(np.log10(distances))[[0, 2]] == pytest.approx([power, far], rel=1e-5)
    assert distances[-1] == pytest.approx(1, rel=1e-5)
    assert distances.dtype == weights.dtype == np.float32
