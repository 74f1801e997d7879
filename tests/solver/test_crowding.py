"""The estimate of a map's crowding, against the sum over all pairs."""

import numpy as np
import pytest

from ordinate._solver.crowding import crowding


@pytest.mark.parametrize(("n", "draws", "error"), [(12, 1, 1e-4), (2200, 60, 0.1)])
def test_the_estimates_average_to_the_sum_over_all_pairs(n, draws, error):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(2, n)) * rng.choice([0.05, 0.4], n)
    gaps = points[:, :, None] - points[:, None]
    near = np.triu(1 / (np.square(gaps).sum(axis=0) + 0.03**2), 1)
    gradient = -2 * (gaps * (near + near.T) ** 2).sum(axis=2) / near.sum()

    values, gradients = zip(*(crowding(points, 0.03, rng) for _ in range(draws)), strict=True)
    assert np.mean(values) == pytest.approx(np.log(near.sum()), abs=error / 10)
    assert np.linalg.norm(np.mean(gradients, axis=0) - gradient) < error * np.linalg.norm(gradient)
