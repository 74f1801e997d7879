import numpy as np
import pytest
from scipy.spatial.distance import pdist

from ordinate import _losses as losses
from ordinate._kernels.distances import map_distances
from ordinate._solver.pair_set import Triangle
from ordinate._solver.pair_sum import PairSum, Summand


def box_cox(u, a):
    return np.log(u) if a == 0 else (u**a - 1) / a


# Each loss beside its formula, and the range of its targets.
LOSSES = {
    "stress": (losses.Stress(), lambda d, t: (d - t) ** 2, 0.1),
    "powered": (losses.PoweredStress(2.7), lambda d, t: (d**2.7 - t) ** 2, 0.1),
    "ratio": (losses.RatioStress(0.3), lambda d, t: (1 - t / d**0.3) ** 2, 0.1),
    "cut": (losses.CutStress(1.0, 0.9), lambda d, t: (np.minimum(d, 0.9) - t) ** 2, 0.1),
    "cut powered": (
        losses.CutStress(0.6, 0.9),
        lambda d, t: (np.minimum(d**0.6, 0.9) - t) ** 2,
        0.1,
    ),
    "log": (losses.LogStress(), lambda d, t: (np.log(d) - t) ** 2, -1),
    "box-cox": (
        losses.BoxCoxEnergy(2.5, -0.5),
        lambda d, t: box_cox(d / np.exp(t), 2.5) - box_cox(d / np.exp(t), -0.5),
        -1,
    ),
    "box-cox, log repulsion": (
        losses.BoxCoxEnergy(1.0, 0.0),
        lambda d, t: box_cox(d / np.exp(t), 1) - box_cox(d / np.exp(t), 0),
        -1,
    ),
    "box-cox, log attraction": (
        losses.BoxCoxEnergy(0.0, -1.0),
        lambda d, t: box_cox(d / np.exp(t), 0) - box_cox(d / np.exp(t), -1),
        -1,
    ),
    "local": (losses.LocalEnergy(), lambda d, t: np.where(t < 0, t * d, d * d / 2 - t * d), -1),
}


def check(name, n, axes, *, weighted=True, dtype=np.float64, p=None):
    loss, formula, lowest = LOSSES[name]
    rng = np.random.default_rng(n)
    points, count = rng.uniform(-0.6, 0.6, (axes, n)), n * (n - 1) // 2
    targets = rng.uniform(lowest, 1, count).astype(dtype)
    weights = (rng.random(count) * (rng.random(count) > 0.2)).astype(dtype) if weighted else None

    def plain(points):
        costs = formula(pdist(points.T, "minkowski", p=p or 2), targets.astype(float))
        return (costs if weights is None else weights * costs).sum()

    value, gradient = PairSum(Summand(loss, targets, weights, p, dtype), points.shape)(points)
    differences = np.zeros_like(points)
    for at in np.ndindex(points.shape):
        step = np.zeros_like(points)
        step[at] = 1e-6
        differences[at] = (plain(points + step) - plain(points - step)) / 2e-6
    exact = dtype == np.float64
    assert value == pytest.approx(plain(points), rel=1e-12 if exact else 2e-5)
    assert np.abs(gradient - differences).max() < (1e-6 if exact else 2e-4) * np.abs(gradient).max()


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("name", LOSSES)
def test_each_loss_agrees_with_numpy_and_finite_differences(name, dtype):
    check(name, 37, 2, dtype=dtype)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("n", [2, 3, 7, 8, 9, 15, 16, 17, 31, 32, 33, 50])
def test_rows_of_every_length_fill_the_vectors(n, dtype):
    check("stress", n, 2, weighted=False, dtype=dtype)


@pytest.mark.parametrize("axes", [1, 3, 4, 7])
def test_any_number_of_axes(axes):
    check("stress", 21, axes, weighted=False)


@pytest.mark.parametrize("p", [1.0, 1.5, 4.0])
def test_minkowski_distances(p):
    check("stress", 21, 2, weighted=False, p=p)


def test_the_sum_is_the_same_on_any_number_of_threads():
    rng = np.random.default_rng(0)
    points, targets = rng.normal(size=(2, 1200)), rng.random(1200 * 1199 // 2)
    results = [
        PairSum(Summand(losses.Stress(), targets), (2, 1200), n_jobs=n)(points) for n in (1, 2, 3)
    ]
    assert results[0][0] == pytest.approx(((pdist(points.T) - targets) ** 2).sum(), rel=1e-12)
    for value, gradient in results[1:]:
        assert value == results[0][0]
        assert np.array_equal(gradient, results[0][1])


def test_objects_that_coincide_exert_no_force():
    value, gradient = PairSum(Summand(losses.Stress(), np.ones(3)), (2, 3))(np.zeros((2, 3)))
    assert value == pytest.approx(3)
    assert not gradient.any()


@pytest.mark.parametrize("p", [None, 3.0])
def test_map_distances_agree_with_scipy(p):
    points = np.random.default_rng(0).normal(size=(3, 800))
    expected = pdist(points.T, "minkowski", p=p or 2)
    assert np.allclose(map_distances(points, p), expected)
    blocks = list(Triangle(points.shape[1]).distance_blocks(points, p))
    assert len(blocks) > 1
    assert all(np.allclose(distances, expected[run]) for run, distances in blocks)
