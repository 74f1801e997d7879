import numpy as np
import pytest
from scipy.optimize import isotonic_regression, nnls

from ordinate._transformations.disparities import (
    Curve,
    LinearLevel,
    logarithm,
    monotone_spline,
    rising,
)
from ordinate._transformations.ordinal import OrdinalLevel


def fitted(level, distances):
    return level.disparities(distances)


def normalised(disparities, values, weights):
    return disparities * np.sqrt((weights * values**2).sum() / (weights * disparities**2).sum())


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("primary", [True, False])
@pytest.mark.parametrize("n_levels", [1, 3, 50, 200, 10**9])
def test_ordinal_disparities_are_scipys_isotonic_regression(n_levels, primary, weighted):
    rng = np.random.default_rng(n_levels)
    values = rng.integers(1, n_levels + 1, 1000) / n_levels
    weights = rng.random(1000) * (rng.random(1000) > 0.1) if weighted else np.ones(1000)
    level, known = OrdinalLevel(values, weights if weighted else None, primary), weights > 0
    for noise in 2, 0.3, 0.31, 0:  # Each fit starts from the one before.
        distances = values + noise * rng.random(1000)
        x, y, w = values[known], distances[known], weights[known]
        if primary:
            order = np.lexsort((y, x))
            expected = isotonic_regression(y[order], weights=w[order]).x[np.argsort(order)]
        else:
            tie = np.unique(x, return_inverse=True)[1]
            masses = np.bincount(tie, w)
            expected = isotonic_regression(np.bincount(tie, w * y) / masses, weights=masses).x[tie]
        assert np.allclose(fitted(level, distances)[known], normalised(expected, x, w))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("most_tied", [2, 400])
@pytest.mark.parametrize("seed", range(10))
def test_runs_of_ties_of_any_lengths_and_distances_that_tie_too(seed, most_tied, dtype):
    rng = np.random.default_rng(seed)
    lengths = np.append(rng.integers(1, most_tied + 1, 40), [1, 1, 1, 300])
    values = rng.permutation(np.repeat(np.arange(44.0), rng.permutation(lengths)))
    level = OrdinalLevel(values, None, primary=True)
    for slope in 1, -1, 0.1, 20:
        distances = np.round(slope * (values - 22) + rng.normal(0, 3, len(values)))
        distances -= distances.min()
        order = np.lexsort((distances, values))
        expected = normalised(isotonic_regression(distances[order]).x, values[order], 1)
        level.fit_in_place(disparities := distances.astype(dtype))
        assert np.allclose(disparities[order], expected, rtol=1e3 * np.finfo(dtype).eps)
        means = np.bincount(values.astype(int), disparities) / np.bincount(values.astype(int))
        assert np.allclose(level.curve()(np.arange(44.0)), means)


@pytest.mark.parametrize("n_runs", [2**16 - 1, 2**16, 2**16 + 9])
def test_more_runs_of_ties_than_two_bytes_can_count(n_runs):
    rng = np.random.default_rng(0)
    values = rng.permutation(np.repeat(np.arange(1.0, n_runs + 1), 16))
    distances = values + 3 * rng.random(len(values))
    order = np.lexsort((distances, values))
    expected = normalised(isotonic_regression(distances[order]).x, values[order], 1)
    disparities = fitted(OrdinalLevel(values, None, primary=True), distances)
    assert np.allclose(disparities[order], expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("basis", "function"),
    [(rising(np.positive), np.positive), (logarithm, np.log), (rising(np.exp), np.exp)],
)
@pytest.mark.parametrize("trend", [np.sqrt, lambda x: x**6, lambda x: 1 - x])
def test_linear_levels_neither_fall_nor_go_negative(basis, function, trend):
    rng = np.random.default_rng(0)
    values, weights = rng.uniform(0.1, 1, 300), rng.random(300)
    distances = trend(values) + 0.01 * rng.random(300)
    design = np.column_stack([np.ones(300), function(values) - function(values).min()])
    best = nnls(design * np.sqrt(weights)[:, None], distances * np.sqrt(weights))[0]
    level = LinearLevel(values, weights, basis)
    disparities = fitted(level, distances)
    assert np.allclose(disparities, normalised(design @ best, values, weights))
    assert np.allclose(level.curve()(values), disparities, atol=1e-5)


def test_a_spline_follows_a_monotone_parabola_and_never_falls():
    values = np.random.default_rng(0).uniform(0.1, 1, 300)
    level = LinearLevel(values, None, monotone_spline(2, 2))
    assert np.allclose(fitted(level, 1 + values**2), normalised(1 + values**2, values, 1))
    wavy = fitted(level, 2 + np.sin(9 * values))
    assert (np.diff(wavy[np.argsort(values)]) >= -1e-12).all()


def test_a_curve_runs_on_parallel_to_its_chord_and_stops_at_zero():
    curve = Curve(np.array([1.0, 2, 3]), np.array([1.0, 1, 5]))
    assert np.allclose(curve(np.array([0, 0.75, 2.5, 4])), [0, 0.5, 3, 7])
