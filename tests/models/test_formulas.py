"""`stress_` against the formulas written out in NumPy, and the special cases that coincide."""

import itertools

import numpy as np
import pytest
from scipy.optimize import isotonic_regression, minimize, minimize_scalar
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import make_swiss_roll
from sklearn.exceptions import ConvergenceWarning
from zoo import MODELS, cloud, gap, matrix, over, shape_gap

from ordinate import (
    MDS,
    BoxCoxMDS,
    ClassicalMDS,
    CurvilinearMDS,
    ElasticScaling,
    LocalMDS,
    OrdinateWarning,
    PowerStress,
    Sammon,
)
from ordinate._fitting.model import read_input
from ordinate._map.mapper import parts_of
from ordinate._map.sample import PairSample

X = cloud()
DELTA = pdist(X)
W = np.random.default_rng(0).uniform(0.2, 3, len(DELTA))


def stress_one(disparities, fitted, weights):
    products = (weights * disparities * fitted).sum() ** 2
    return np.sqrt(1 - products / (weights * disparities**2).sum() / (weights * fitted**2).sum())


def distances(model, data=X, **fit):
    return pdist(model.fit_transform(data, **fit), "minkowski", p=getattr(model, "minkowski_p", 2))


@pytest.mark.parametrize(
    ("model", "kappa", "power", "rho"),
    [
        (MDS(), 1, 1, 0),
        (MDS(level="absolute", power=2), 1, 2, 0),
        (MDS(minkowski_p=1), 1, 1, 0),
        (Sammon(power=3), 1, 3, -3),
        (ElasticScaling(power=2), 1, 2, -4),
        (PowerStress(distance_power=2, power=2), 2, 2, 0),
        (PowerStress(distance_power=0.6, power=3, weight_power=2), 0.6, 3, 2),
    ],
    ids=str,
)
@pytest.mark.parametrize("w", [np.ones(len(DELTA)), W], ids=["plain", "weighted"])
def test_stress_is_that_of_the_embedding(model, kappa, power, rho, w):
    d = distances(model, weights=squareform(w))
    assert model.stress_ == pytest.approx(stress_one(DELTA**power, d**kappa, w * DELTA**rho))


def test_stress_is_that_of_the_embedding_after_single_precision_or_one_step():
    large = cloud(450)
    model = MDS()
    d = distances(model, large)
    assert model.stress_ == pytest.approx(stress_one(pdist(large), d, 1), rel=1e-10)
    with pytest.warns(ConvergenceWarning):
        d = distances(model := Sammon(power=9, max_iter=1))
    assert model.stress_ == pytest.approx(stress_one(DELTA**9, d, DELTA**-9))


def test_ordinal_stress_is_kruskals():
    d = distances(model := MDS(level="ordinal"), weights=squareform(W))
    order = np.argsort(DELTA)
    disparities = isotonic_regression(d[order], weights=W[order]).x
    assert model.stress_ == pytest.approx(stress_one(disparities, d[order], W[order]))


def test_freer_levels_fit_better():
    stress = {
        level: MDS(level=level).fit(X).stress_
        for level in ("ratio", "interval", "spline", "ordinal")
    }
    assert stress["ordinal"] < stress["spline"] < stress["interval"] < stress["ratio"]
    coarse = np.ceil(DELTA / 2)
    primary, secondary = (
        MDS(level="ordinal", ties=ties, metric="precomputed").fit(coarse).stress_
        for ties in ("primary", "secondary")
    )
    assert primary < secondary


@pytest.mark.parametrize(
    ("level", "distort"),
    [
        ("interval", lambda d: 5 + d),
        ("log", np.exp),
        ("exp", lambda d: np.log1p(d * (np.e - 1))),
        ("ordinal", lambda d: d**3),
    ],
)
def test_a_level_undoes_its_own_distortion(level, distort):
    flat = cloud(30, spreads=(2, 1))
    values = distort(pdist(flat) / pdist(flat).max())
    model = MDS(level=level, metric="precomputed").fit(values)
    assert model.stress_ < 1e-3
    assert shape_gap(flat, model.embedding_) < 0.01


def test_ramsays_stress_is_the_spread_of_the_log_ratios():
    d = distances(model := PowerStress(distance_power=0, power=2))
    assert model.stress_ == pytest.approx(np.std(np.log(d / DELTA**2)))


def test_curvilinear_stress_counts_pairs_that_are_or_should_be_close():
    d = distances(model := CurvilinearMDS(cutoff=0.3))
    counted = np.minimum(d, DELTA) <= np.quantile(DELTA, 0.3)
    assert model.stress_ == pytest.approx(stress_one(DELTA, d, counted))


def test_curvilinear_analysis_has_fewer_false_neighbours_than_ratio_mds():
    limit = np.quantile(DELTA, 0.3)
    errors = [
        ((d - DELTA)[d < limit] ** 2).sum()
        for d in map(distances, (CurvilinearMDS(cutoff=0.3), MDS()))
    ]
    assert errors[0] < 0.8 * errors[1]


def test_curvilinear_distance_analysis_unrolls_a_swiss_roll():
    roll, along = make_swiss_roll(350, random_state=0)
    points = CurvilinearMDS(n_neighbors=6).fit_transform(roll * [1, 0.4, 1])
    assert abs(np.corrcoef(points[:, 0], along**2)[0, 1]) > 0.99


def box_cox(d, a):
    return np.log(d) if a == 0 else (d**a - 1) / a


@pytest.mark.parametrize(("mu", "power", "rho"), [(2, 2, -1), (0, 1, -1), (-1, 1, 0.5)])
def test_box_cox_stress(mu, power, rho):
    model = BoxCoxMDS(repulsion_power=mu, power=power, weight_power=rho)
    d = distances(model, weights=squareform(W))

    def energy(d):
        return (W * DELTA**rho * (box_cox(d, mu + power) - DELTA**power * box_cox(d, mu))).sum()

    best = minimize_scalar(lambda s: energy(s * d), bounds=(0.5, 2), options={"xatol": 1e-9})
    expected = (best.fun - energy(DELTA)) / (energy(1e-4 * DELTA.mean()) - energy(DELTA))
    assert model.stress_ == pytest.approx(np.sqrt(expected))
    assert best.x == pytest.approx(1, abs=1e-3)


def local_energy(data, k, tau, w=1):
    D, delta = matrix(data), pdist(data)
    reach = np.sort(D, axis=1)[:, k]
    near = squareform(np.maximum.outer(reach, reach) >= D, checks=False)
    t = tau * 2 * near.sum() / len(D) ** 2 * np.median(delta[near])
    return lambda d: (w * (d**2 / 2 - delta * d))[near].sum() - t * d[~near].sum()


def local_stress(energy, delta, d):
    return np.sqrt(1 - energy(d * (delta @ d) / (d @ d)) / energy(delta))


def test_local_stress_and_its_minimum():
    d = distances(model := LocalMDS(n_neighbors=6, repulsion=2), weights=squareform(W))
    energy = local_energy(X, 6, 2, W)
    assert model.stress_ == pytest.approx(local_stress(energy, DELTA, d))
    lowest = minimize(lambda x: energy(pdist(x.reshape(-1, 2))), model.embedding_.ravel()).fun
    assert energy(d) == pytest.approx(lowest, rel=1e-5)


def test_local_mds_keeps_the_pieces_of_a_graph_apart_but_in_sight():
    apart = np.vstack([X, X + 50])
    with pytest.warns(OrdinateWarning, match="2 pieces.*n_neighbors=36"):
        d = distances(model := LocalMDS(n_neighbors=6), apart)
    assert model.converged_
    assert 3 < d.max() / pdist(model.embedding_[: len(X)]).max() < 100
    assert model.stress_ == pytest.approx(local_stress(local_energy(apart, 6, 1), pdist(apart), d))


@pytest.mark.parametrize(
    ("special", "general"),
    [
        (MDS(), PowerStress()),
        (MDS(), MDS(level="absolute")),
        (MDS(), BoxCoxMDS()),
        (MDS(), LocalMDS(n_neighbors=len(X) - 1)),
        (MDS(), CurvilinearMDS(cutoff=1)),
        (Sammon(power=2), PowerStress(power=2, weight_power=-2)),
        (ElasticScaling(), PowerStress(weight_power=-2)),
    ],
    ids=str,
)
def test_special_cases_coincide(special, general):
    data = cloud(spreads=(3, 2, 0.3))
    assert gap(special.fit_transform(data), general.fit_transform(data)) < 5e-3


def test_weights_of_one_over_delta_are_sammon_mapping():
    weighted = MDS().fit(X, weights=squareform(1 / DELTA))
    assert gap(Sammon().fit_transform(X), weighted.embedding_) < 1e-6


@pytest.mark.parametrize(
    ("kappa", "power", "rho"), list(itertools.product([0.5, 3], [0.3, 20], [-3, 3]))
)
def test_extreme_exponents_converge(kappa, power, rho):
    model = PowerStress(distance_power=kappa, power=power, weight_power=rho)
    d, delta = distances(model), DELTA / DELTA.max()
    assert model.converged_
    assert model.stress_ == pytest.approx(stress_one(delta**power, d**kappa, delta**rho))
    energy = BoxCoxMDS(repulsion_power=kappa, power=power, weight_power=rho).fit(X)
    assert energy.converged_
    assert 0 < energy.stress_ < 1


def test_round_off_between_near_twins_does_not_take_over_the_map():
    near = np.vstack([X, X[:3] + 1e-9])
    model = ElasticScaling(power=2).fit(near)
    assert shape_gap(ElasticScaling(power=2).fit_transform(X), model.embedding_[: len(X)]) < 0.1


@over([name for name in MODELS if name not in ("box-cox", "local")])
def test_the_shepard_diagram_adds_up_to_the_stress(model):
    model.fit(X)
    fitted = parts_of(model).map
    whole = PairSample.of(fitted.mapped_pairs(read_input(model, X).pairs), None)
    for shepard in fitted.shepard(), fitted.shepard(whole):
        assert np.sqrt(shepard.errors.sum()) == pytest.approx(model.stress_)


def test_classical_stress():
    d = distances(model := ClassicalMDS(power=2))
    assert model.stress_ == pytest.approx(stress_one(DELTA**2, d, 1))
