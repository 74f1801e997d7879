"""The estimate of a map's crowding, against the sum over all pairs."""

import numpy as np
import pytest

from ordinate._solver.crowding import Crowding


@pytest.mark.parametrize(("n", "draws", "error"), [(8, 1, 1e-4), (17, 300, 0.02), (2200, 150, 0.1)])
def test_the_estimates_average_to_the_sum_over_all_pairs(n, draws, error):
    rng = np.random.default_rng(0)
    points = (rng.normal(size=(n, 2)) * rng.choice([0.05, 0.4], (n, 1))).astype(np.float32)
    gaps = points[:, None] - points
    near = np.triu(1 / (np.square(gaps).sum(axis=2, dtype=float) + 0.03**2), 1)
    gradient = -2 * (gaps * (near + near.T)[:, :, None] ** 2).sum(axis=1) / near.sum()

    crowding, value, found = Crowding(n), 0, np.zeros_like(points)
    for _ in range(draws):
        crowding.line_up(points)
        value += crowding.add(1 / draws, 0.03, points, found)
    assert value == pytest.approx(np.log(near.sum()), abs=error / 10)
    assert np.linalg.norm(found - gradient) < error * np.linalg.norm(gradient)
