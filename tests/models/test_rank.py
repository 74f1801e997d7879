"""Rank-based scaling against its formula, and what follows from using only ranks."""

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.stats import rankdata
from sklearn.cluster import HDBSCAN
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsClassifier
from zoo import cloud, matrix, shape_gap, symmetric

from ordinate import MDS, STOPS, LandmarkMDS, RankMDS
from ordinate._map.mapper import parts_of
from ordinate._transformations.ranking import rank_pairs
from ordinate.indices import fidelity

DIGITS, LABELS = (part[:700] for part in load_digits(return_X_y=True))


def plain_ranks(values):
    square = squareform(values) + np.diag(np.full(len(squareform(values)), np.inf))
    return rankdata(square, axis=1)


@pytest.mark.parametrize("decimals", [0, 8])
def test_the_fit_minimises_the_documented_stress(decimals):
    values = pdist(cloud(40)).round(decimals) + 1
    given = np.random.default_rng(0).uniform(0.5, 2, len(values))
    model = RankMDS(metric="precomputed", power=0.6, weight_power=-1, blend=0.3, distance_power=0.2)
    points = model.fit_transform(values, weights=symmetric(given)) / values.max()

    ranks = plain_ranks(values)
    forward, backward = (each[np.triu_indices(40, 1)] for each in (ranks, ranks.T))
    overall = np.maximum(40 * (rankdata(values) - 0.5) / len(values), 0.5)
    targets = (np.sqrt((forward - 0.5) * (backward - 0.5)) ** 0.7 * overall**0.3 / 40) ** 0.6
    targets = np.hypot(targets, 0.006)
    weights = given * (1 / (forward + 2) + 1 / (backward + 2))

    def stress(points):
        return np.sqrt(weights @ (1 - (targets / pdist(points)) ** 0.2) ** 2 / weights.sum())

    assert stress(points) == pytest.approx(model.stress_, rel=1e-4)
    for nudge in np.random.default_rng(1).normal(size=(20, *points.shape)):
        assert stress(points + 1e-3 * nudge) > stress(points)


def test_any_rising_function_of_the_dissimilarities_gives_the_same_shape():
    D, model = matrix(cloud(60)), RankMDS(metric="precomputed")
    assert shape_gap(model.fit_transform(D), model.fit_transform(np.expm1(D))) < 1e-6


@pytest.mark.parametrize("decimals", [0, 8])
def test_ladders_give_the_ranks_between_their_rungs(decimals):
    values = pdist(cloud(300)).round(decimals) + 1
    exact, (i, j) = rank_pairs(values), np.triu_indices(300, 1)
    assert np.array_equal(exact.forward, plain_ranks(values)[i, j])
    assert np.array_equal(exact.backward, plain_ranks(values)[j, i])
    errors = np.abs(np.log(exact.ladders.ranks(values, j) / exact.backward))
    assert errors.max() < 0.15
    assert errors.mean() < 0.03


def test_the_kept_pairs_of_a_large_map_give_about_its_stress():
    model = RankMDS().fit(DIGITS[:450])
    errors = parts_of(model).map.shepard().errors
    assert len(errors) < 450 * 449 / 2
    assert np.sqrt(errors.sum()) == pytest.approx(model.stress_, rel=0.05)


def test_it_keeps_neighbours_and_places_new_digits_among_their_kind():
    train, new = DIGITS[:450], DIGITS[450:]
    model = RankMDS().fit(train)
    plain = fidelity(MDS().fit_transform(train), pdist(train))
    assert fidelity(model.embedding_, pdist(train)) > plain + 0.15
    voters = KNeighborsClassifier().fit(model.embedding_, LABELS[:450])
    ceiling = KNeighborsClassifier().fit(train, LABELS[:450]).score(new, LABELS[450:])
    assert voters.score(model.transform(new), LABELS[450:]) > ceiling - 0.05

    rows = cdist(new, train)
    rows[rows > np.sort(rows)[:, [40]]] = np.nan
    placed = RankMDS(metric="precomputed").fit(matrix(train)).transform(rows)
    assert voters.score(placed, LABELS[450:]) > ceiling - 0.1


def test_landmarks_stand_for_the_ranks_of_their_objects():
    model = LandmarkMDS(RankMDS(), n_reference=450, n_landmarks=150, random_state=0).fit(DIGITS)
    plain = fidelity(MDS().fit_transform(DIGITS), pdist(DIGITS))
    assert fidelity(model.embedding_, pdist(DIGITS)) > plain + 0.1


@pytest.mark.parametrize("pattern", ["random", "far"])
def test_missing_pairs_leave_the_ranks_of_the_others(pattern):
    values = pdist(cloud(120, spreads=(2, 1)))
    if pattern == "far":
        lost = np.minimum(plain_ranks(values), plain_ranks(values).T)[np.triu_indices(120, 1)] > 40
    else:
        lost = np.random.default_rng(0).random(len(values)) < 0.4
    model = RankMDS(metric="precomputed", power=0.5)
    whole, part = (model.fit_transform(each) for each in (values, np.where(lost, np.nan, values)))
    assert shape_gap(whole, part) < 0.15
    assert fidelity(part, values) > 0.95 * fidelity(whole, values)


@pytest.mark.parametrize(
    ("n", "model"), [(500, RankMDS()), (2000, STOPS(random_state=0)), (3000, RankMDS())]
)
def test_one_object_more_makes_no_step_in_quality(n, model):
    """A sample serves the coarse steps, then a search tunes on a subset, then all is sampled."""
    X = np.random.default_rng(0).normal(size=(n + 1, 6))

    def recall(X):
        true, shown = (KDTree(each).query(each, 11)[1] for each in (X, model.fit_transform(X)))
        return (true[:, 1:, None] == shown[:, None, 1:]).any(axis=2).mean()

    assert recall(X) == pytest.approx(recall(X[:n]), rel=0.06)


def test_the_two_descents_make_maps_of_like_quality():
    """L-BFGS takes up to 100 objects. One small map says little, so several are averaged."""
    sets = np.random.default_rng(0).normal(size=(6, 101, 6))
    below, above = (
        np.mean([fidelity(RankMDS().fit_transform(X[:n]), pdist(X[:n])) for X in sets])
        for n in (100, 101)
    )
    assert above == pytest.approx(below, abs=0.01)


def test_crowding_does_not_part_neighbours_whose_pair_is_missing():
    values = pdist(cloud(300, spreads=(2, 1)))
    lost = np.random.default_rng(0).random(len(values)) < 0.4
    points = RankMDS(metric="precomputed", power=0.5).fit_transform(np.where(lost, np.nan, values))
    assert fidelity(points, values) > 0.81  # With crowding, it is about 0.78.


@pytest.mark.parametrize("axes", [2, 5])
def test_the_groups_of_a_large_map_can_be_clustered(axes):
    """They are close enough to touch, and must neither merge nor crumble in the map."""
    X, labels = make_blobs(6000, 20, centers=12, center_box=(-2, 2), random_state=0)
    found = HDBSCAN(min_cluster_size=15, copy=True).fit_predict(RankMDS(axes).fit_transform(X))
    assert adjusted_rand_score(labels, found) > 0.9


def test_a_map_of_many_blocks_is_the_same_on_any_number_of_threads():
    X = cloud(17_000)
    one, two = (RankMDS(n_jobs=n_jobs).fit(X) for n_jobs in (1, 3))
    assert np.array_equal(one.embedding_, two.embedding_)
    assert np.array_equal(one.transform(X[:300] + 0.1)[:5], two.transform(X[:5] + 0.1))


@pytest.mark.parametrize("n", [100, 101, 600])
def test_a_given_start_is_finished_if_rough_and_kept_if_finished(n):
    X, values = DIGITS[:n], pdist(DIGITS[:n])
    usual = RankMDS().fit_transform(X)
    for start in np.random.default_rng(0).normal(size=(n, 2)), MDS().fit_transform(X):
        found = RankMDS(init=start).fit_transform(X)
        assert fidelity(found, values) > fidelity(usual, values) - 0.04
    assert shape_gap(usual, RankMDS(init=usual).fit_transform(X)) < 0.03


def test_many_objects_of_one_feature_keep_their_order():
    X = np.random.default_rng(0).normal(size=(3100, 1))
    assert abs(np.corrcoef(rankdata(X), RankMDS(1).fit_transform(X)[:, 0])[0, 1]) > 0.99


@pytest.mark.parametrize("restriction", [None, "sphere"])
def test_only_a_free_map_is_tuned_for_crowding(restriction):
    formula = parts_of(
        RankMDS(restriction=restriction).fit(cloud(200))
    ).map.layout.placer.rule.formula
    assert formula.power == pytest.approx(0.9 if restriction else 0.948)
