"""The estimates from a few columns of a sample, against the sum over all its pairs."""

import numpy as np
import pytest

from ordinate._losses import RatioStress
from ordinate._solver.column_sum import ColumnSum
from ordinate._solver.pair_set import PartnerList


def sample(n, counts, rng):
    starts = np.append(0, np.cumsum(counts))
    owners = np.arange(n).repeat(counts)
    partners = ((owners + rng.integers(1, n, len(owners))) % n).astype(np.int32)
    weights = 1 / (1 + np.arange(len(owners)) - starts[owners])
    terms = rng.uniform(0.6, 1, len(owners)).astype(np.float32), weights.astype(np.float32)
    return PartnerList(n, starts, partners), owners, *terms


@pytest.mark.parametrize("power", [0.125, 0.3])
@pytest.mark.parametrize("axes", [2, 6])
@pytest.mark.parametrize(
    ("n", "most", "steps", "error"),
    [(255, 12, 1, 1e-4), (257, 40, 600, 0.01), (25_000, 3, 1, 1e-4)],
    ids=["every column", "columns in turn", "blocks"],
)
def test_the_estimates_average_to_the_sum(n, most, steps, error, axes, power):
    rng = np.random.default_rng(0)
    counts = rng.integers(most + 1, size=n)
    counts[3] = 10 * most  # A hub, whose row is split.
    pairs, owners, targets, weights = sample(n, counts, rng)
    points, places = rng.normal(size=(n, axes)).astype(np.float32), rng.permutation(n)

    i, j = places[owners], places[pairs.partners]
    gaps = (points[i] - points[j]).astype(float)
    squares = np.square(gaps).sum(axis=1) + 0.01
    ratios = targets / squares ** (power / 2)
    pulls = gaps * (2 * power * weights * (1 - ratios) * ratios / squares)[:, None]
    gradient = np.zeros((n, axes))
    np.add.at(gradient, i, pulls)
    np.add.at(gradient, j, -pulls)

    summed = ColumnSum(RatioStress(power), pairs, targets, weights, places)
    found, blocks = np.zeros_like(points), range(summed.blocks)
    loss = sum(summed.add(b, step, 0.01, points, found) for step in range(steps) for b in blocks)
    assert (summed.blocks > 1) == (n > 10_000)
    assert loss / steps == pytest.approx(weights @ (1 - ratios) ** 2, rel=error)
    assert np.linalg.norm(found / steps - gradient) < error * np.linalg.norm(gradient)
