import numpy as np
import pytest

from ordinate.indices import manifoldness
from ordinate.indices._super_smoother import centered_smooth, prepare

SPANS = [0.05, 0.2, 0.5]


def running_lines(x, y, span):
    """Fitted values and absolute leave-one-out residuals, from one regression for each point."""
    n, half = len(x), max(2, int(span * len(x) / 2 + 0.5))
    flat = (0.001 * (x[3 * (n // 4) - 1] - x[n // 4 - 1])) ** 2
    fitted, errors = np.empty(n), np.zeros(n)
    for j in range(n):
        window = np.arange(2 * half + 1) + np.clip(j - half, 0, n - 2 * half - 1)
        u, here = x[window] - x[window].mean(), x[j] - x[window].mean()
        hat = 1 / len(u) + (here * u / (u @ u) if u @ u > flat else 0 * u)
        fitted[j], slack = hat @ y[window], 1 - hat[j - window[0]]
        errors[j] = abs(y[j] - fitted[j]) / slack if slack > 1e-10 else errors[j - 1]
    return np.array([fitted[x == value].mean() for value in x]), errors


def plain_smooth(x, y):
    fits, errors = zip(*(running_lines(x, y, span) for span in SPANS), strict=True)
    errors = np.array([running_lines(x, error, 0.2)[0] for error in errors])
    spans, least = np.take(SPANS, errors.argmin(axis=0)), errors.min(axis=0)
    spans += (0.5 - spans) * np.maximum(least / errors[2], 0) ** 5
    spans = running_lines(x, spans, 0.2)[0]
    blend = [np.interp(s, SPANS, fit) for s, fit in zip(spans, np.transpose(fits), strict=True)]
    return running_lines(x, np.array(blend), 0.05)[0]


@pytest.mark.parametrize("outlier", [0, -1e4])
def test_the_smoother_follows_the_definition(points, outlier):
    x, y = points[:, :2].T.copy()
    x[0] += outlier
    order = np.argsort(x)
    expected = plain_smooth(x[order], y[order])
    actual = centered_smooth(prepare(x, order), y)[order]
    np.testing.assert_allclose(actual, expected - expected.mean(), atol=1e-5)


def test_a_circle_is_a_manifold_and_noise_is_not(rng):
    angle = rng.uniform(0, 2 * np.pi, 500)
    assert manifoldness(np.column_stack([np.cos(angle), np.sin(angle)])) > 0.99
    assert manifoldness(rng.uniform(size=(500, 2))) < 0.3


@pytest.mark.parametrize("n", [3, 4, 5])
def test_one_window_gives_the_linear_correlation(cloud, n):
    assert manifoldness(cloud[:n]) == pytest.approx(abs(np.corrcoef(cloud[:n].T)[0, 1]))


def test_pairs_with_a_constant_column_are_skipped(cloud):
    padded = np.column_stack([np.ones(60), cloud])
    assert manifoldness(padded, aggregate="min") == manifoldness(cloud, aggregate="min") > 0.9
