import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from ordinate._losses import (
    BoxCoxEnergy,
    CutStress,
    LocalEnergy,
    LogStress,
    PoweredStress,
    Stress,
)
from ordinate._placement import point_descent
from ordinate._placement.placer import Gower, Placer
from ordinate._placement.point_descent import place_points
from ordinate._transformations.recipe import Recipe


def scene(axes=2, m=37, noise=0.0, new=6):
    """Centred anchors, true positions, and the noisy distances between them."""
    rng = np.random.default_rng(0)
    anchors, truth = rng.normal(size=(m, axes)), rng.normal(size=(new, axes))
    anchors -= anchors.mean(axis=0)
    return anchors, truth, cdist(truth, anchors) * np.exp(rng.normal(0, noise, (new, m)))


def ratio_placer(anchors, **fields):
    return Placer(anchors, Recipe(Stress(), 1e-3), 1.0, 1.0, 1e-9, **fields)


def total_loss(loss, p, anchors, targets, weights):
    def at(point):
        squares = np.linalg.norm(anchors - point, p or 2, axis=1) ** 2
        return (weights * loss.pair(squares, targets)[0]).sum()

    return at


@pytest.mark.parametrize(
    ("loss", "p", "target"),
    [
        (Stress(), None, np.positive),
        (Stress(), 1.5, np.positive),
        (Stress(), 6.0, np.positive),
        (PoweredStress(3.0), None, lambda values: values**3),
        (CutStress(1.0, 2.0), None, np.positive),
        (LogStress(), None, np.log),
        (BoxCoxEnergy(2.0, 0.5), None, np.log),
        (LocalEnergy(), None, lambda values: np.where(values < 1.5, values, -0.05)),
    ],
    ids=["stress", "p=1.5", "p=6", "powered", "cut", "log", "box-cox", "local"],
)
def test_the_descent_ends_where_a_simplex_search_cannot_improve(loss, p, target):
    anchors, truth, values = scene(axes=3, noise=0.2)
    weights = np.random.default_rng(1).uniform(0.5, 2, values.shape)
    placed = place_points(loss, p, anchors, target(values), weights, truth[:, None] + 0.3)
    for point, targets, row in zip(placed, target(values), weights, strict=True):
        at = total_loss(loss, p, anchors, targets, row)
        simplex = point + 1e-3 * np.eye(4, 3)
        options = {"initial_simplex": simplex, "xatol": 1e-8, "fatol": 1e-12}
        best = minimize(at, point, method="Nelder-Mead", options=options).fun
        # At the cutoff the loss has a crease, along which Newton's method cannot slide.
        assert at(point) <= best + (1e-4 if isinstance(loss, CutStress) else 1e-6) * abs(best)


@pytest.mark.parametrize("p", [None, 6.0])
def test_the_derivatives_match_finite_differences(p):
    anchors, truth, values = scene(axes=3, m=32, noise=0.2)
    terms = np.vstack([values[0], np.ones((5, 32)), anchors.T, np.zeros((3, 32))])

    def derivatives(point):
        gradient, hessian = np.zeros(3), np.zeros((3, 3))
        value = point_descent._evaluate(Stress(), p, terms, point)
        point_descent._differentiate(p, terms, point, gradient, hessian)
        return np.array([value / 2, *gradient]), hessian

    first, hessian = derivatives(truth[0])
    nudges = 1e-5 * np.eye(3)
    slopes = np.array([derivatives(truth[0] + h)[0] - derivatives(truth[0] - h)[0] for h in nudges])
    assert_allclose(first[1:], slopes[:, 0] / 2e-5, rtol=1e-5)
    assert_allclose(np.tril(hessian), np.tril(slopes[:, 1:]) / 2e-5, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(("axes", "m"), [(1, 2), (2, 3), (2, 16), (7, 17), (20, 100)])
def test_exact_distances_give_the_exact_position(axes, m):
    anchors, truth, values = scene(axes, m)
    gower = Placer(anchors, Gower(np.square(anchors).sum(axis=1)), 1.0, 1.0, 1e-9)
    assert_allclose(ratio_placer(anchors)(values), truth, atol=1e-9)
    assert_allclose(gower(values), truth, atol=1e-9)


def test_an_object_far_outside_is_placed_there():
    anchors, truth, _ = scene()
    assert_allclose(ratio_placer(anchors)(cdist(1e4 * truth, anchors)), 1e4 * truth, rtol=1e-6)


def test_an_object_equally_far_from_a_ring_does_not_stay_on_the_summit():
    ring = np.array([[1.0, 0], [0, 1], [-1, 0], [0, -1]])
    assert np.linalg.norm(ratio_placer(ring)(np.full((1, 4), 10.0))) == pytest.approx(10, abs=0.1)


def test_a_later_start_wins_if_it_ends_lower():
    anchors = np.array([[-2.0, 0], [-1, 0.2], [1, -0.3], [2, 0.1]])  # Nearly a mirror.
    values, starts = cdist([[0, 2]], anchors), np.array([[[0.0, -0.3], [0.0, 1.0]]])
    mirrored, found = (
        place_points(Stress(), None, anchors, values, np.ones((1, 4)), starts[:, :count])
        for count in (1, 2)
    )
    assert mirrored[0, 1] < 0
    assert_allclose(found, [[0, 2]], atol=1e-7)


def test_a_missing_pair_is_an_absent_anchor_and_no_row_affects_another():
    anchors, _, values = scene(noise=0.2)
    placer, holed = ratio_placer(anchors), values.copy()
    holed[2, 10:] = np.nan
    placed = placer(holed)
    assert_allclose(placed[2], placer.take(np.arange(10))(values[2:3, :10])[0], atol=1e-5)
    assert_array_equal(placed, [placer(row[None])[0] for row in holed])


def test_a_mass_counts_like_repeated_anchors():
    anchors, _, values = scene(noise=0.2)
    rows, masses = np.arange(8), np.arange(1, 9)
    weighted = ratio_placer(anchors).take(rows, masses)(values[:, rows])
    repeats = rows.repeat(masses)
    assert_allclose(weighted, ratio_placer(anchors[repeats])(values[:, repeats]), atol=1e-5)


def test_a_copy_lands_on_its_anchor_however_ill_it_fits():
    anchors, _, values = scene(noise=0.2)
    values[3, 5], values[3, 0] = 0, np.nan
    assert_array_equal(ratio_placer(anchors)(values)[3], anchors[5])
