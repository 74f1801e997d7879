"""The faults that recur in people's data, each on every model that it applies to."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from zoo import ITERATIVE, MODELS, cloud, gap, matrix, over, precomputed, shape_gap, symmetric

from ordinate import MDS, InputError, OrdinateWarning

X = cloud()
N = len(X)
IDS = [f"s{i}" for i in range(N)]
fills = pytest.mark.filterwarnings("ignore:.*(shortest paths|cannot weight)")


def labelled(D):
    return pd.DataFrame(D, IDS, IDS)


def with_pair(value, i=2, j=7):
    D = matrix(X)
    D[i, j] = D[j, i] = value
    return D


@over(MODELS)
def test_twins_coincide(model):
    model.fit(np.vstack([X, X[:3], X[:1]]))
    assert np.isfinite(model.stress_)
    assert np.array_equal(model.embedding_[N:], model.embedding_[[0, 1, 2, 0]])


@over(["ratio", "ordinal", "sammon", "elastic", "power", "ramsay"])
def test_twins_count_as_a_weight(model):
    flat, counts = cloud(spreads=(3, 2, 0.3)), np.r_[3, 2, np.ones(N - 2)]
    repeated = clone(model).fit(np.vstack([flat, flat[:2], flat[:1]]))
    model.fit(flat, weights=np.outer(counts, counts))
    assert repeated.stress_ == pytest.approx(model.stress_, rel=1e-4)
    assert shape_gap(repeated.embedding_[:N], model.embedding_) < 5e-3


@over(MODELS)
@fills
def test_zero_is_not_missing(model):
    i, j = np.unravel_index(matrix(X).argmax(), (N, N))
    zero, missing = (precomputed(model).fit(with_pair(value, i, j)) for value in (0, np.nan))
    assert np.isfinite(zero.embedding_).all()
    assert zero.stress_ != missing.stress_
    assert np.array_equal(zero.transform(with_pair(0, i, j)), zero.embedding_)


@over(MODELS)
@pytest.mark.filterwarnings("error")
def test_asymmetry_from_round_off_is_averaged_silently(model):
    noisy = matrix(X) * (1 + 2e-7 * np.random.default_rng(0).normal(size=(N, N)))
    assert gap(model.fit_transform(X), precomputed(model).fit_transform(np.float32(noisy))) < 2e-3


@over(MODELS)
def test_faulty_matrices_are_refused_with_their_cause(model):
    lopsided = matrix(X)
    lopsided[7, 2] += 1
    lopsided[1, 0] += 0.1
    alone, apart = matrix(X), matrix(X)
    alone[4, :] = alone[:, 4] = np.nan
    apart[:3, 3:] = apart[3:, :3] = np.nan
    faults = [
        (lopsided, "not symmetric.*'s2' and 's7'.*--symmetrize"),
        (np.exp(-matrix(X)), "diagonal.*--kind similarity"),
        (with_pair(-1), "'s2' and 's7' is negative"),
        (with_pair(np.inf), "'s2' and 's7' is infinite"),
        (with_pair(-np.inf), "'s2' and 's7' is infinite"),
        (alone, "No dissimilarity is known for object 's4'"),
        (apart, r"2 separate groups.*\['s0', 's1', 's2'\]"),
        (np.zeros((N, N)), "All dissimilarities are zero"),
    ]
    for D, cause in faults:
        with pytest.raises(InputError, match=cause):
            precomputed(model).fit(labelled(D))
    with pytest.raises(InputError, match="must be square"):
        precomputed(model).fit(X)


@over(MODELS)
@fills
def test_a_missing_pair_is_one_of_weight_zero_whose_value_has_no_effect(model):
    weights = np.ones((N, N))
    weights[2, 7] = weights[7, 2] = 0
    expected = precomputed(model).fit(with_pair(np.nan))
    for value in 0, 1e9, -5, np.inf:
        fitted = precomputed(model).fit(with_pair(value), weights=weights)
        assert np.array_equal(fitted.embedding_, expected.embedding_)
        assert fitted.stress_ == expected.stress_


@over(["ratio", "ordinal", "sammon", "ramsay", "box-cox"])
def test_exact_data_are_recovered_from_half_of_their_pairs(model):
    flat = cloud(50, spreads=(2, 1))
    values = pdist(flat)
    values[np.random.default_rng(0).random(len(values)) < 0.5] = np.nan
    model = precomputed(model).set_params(power=1)
    assert shape_gap(flat, model.fit_transform(symmetric(values))) < 0.01


@over(MODELS)
def test_weights_of_one_are_no_weights(model):
    assert np.array_equal(model.fit_transform(X), model.fit_transform(X, weights=np.ones((N, N))))


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        (np.ones((3, 3)), "36 × 36"),
        (-np.ones((N, N)), "not negative"),
        (np.full((N, N), np.nan), "finite"),
        (np.triu(np.ones((N, N))), "symmetric"),
        (np.zeros((N, N)), "weight zero"),
    ],
)
def test_faulty_weights(weights, cause):
    with pytest.raises(InputError, match=cause):
        MDS().fit(X, weights=weights)


def test_labelled_weights_follow_the_objects():
    weights, table = labelled(matrix(cloud(seed=5))), pd.DataFrame(X, IDS)
    expected = MDS().fit_transform(X, weights=weights.to_numpy())
    assert np.array_equal(MDS().fit_transform(table, weights=weights.iloc[::-1]), expected)
    with pytest.raises(InputError, match="weights has no row for 's3'"):
        MDS().fit(table, weights=weights.rename(index={"s3": "x"}, columns={"s3": "x"}))


@over(MODELS)
@pytest.mark.parametrize("unit", [1e-200, 1e-3, 1e200])
def test_units_change_neither_shape_nor_stress(model, unit):
    expected = clone(model).fit(X)
    for fitted in model.fit(X * unit), precomputed(model).fit(matrix(X) * unit):
        assert gap(expected.embedding_, fitted.embedding_ / unit) < 1e-4
        assert fitted.stress_ == pytest.approx(expected.stress_, rel=1e-6)
    assert gap(expected.transform(X[:3] + 0.5), model.transform((X[:3] + 0.5) * unit) / unit) < 1e-3


@over(["ordinal", "secondary", "local", "rank", "isomap"])
def test_units_do_not_break_ties(model):
    whole = np.round(X)
    assert clone(model).fit(whole * 0.1).stress_ == pytest.approx(
        model.fit(whole).stress_, rel=1e-6
    )


@over(MODELS)
def test_equal_dissimilarities_give_a_map_and_a_warning(model):
    with pytest.warns(OrdinateWarning) as caught:
        points = precomputed(model).fit_transform(1 - np.eye(12))
    assert "artefact" in str(caught[0].message)
    assert np.isfinite(points).all()
    assert points.std(axis=0).all()


@over(MODELS)
@pytest.mark.parametrize("metric", ["braycurtis", "cosine"])
def test_empty_samples_are_named(model, metric):
    table = pd.DataFrame(np.abs(X), IDS)
    table.loc[["s3", "s9"]] = 0
    with pytest.raises(InputError, match=r"empty.*'s3', 's9'"):
        model.set_params(metric=metric).fit(table)


@over(MODELS)
def test_too_few_objects_and_missing_features(model):
    with pytest.raises(InputError, match="at least 3 objects"):
        model.fit(X[:2])
    table = pd.DataFrame(X, IDS, list("abcd"))
    table.loc["s5", "c"] = np.nan
    with pytest.raises(InputError, match=r"'s5' has a missing value \(NaN\) in column 'c'"):
        clone(model).set_params(metric="euclidean").fit(table)
    assert np.isfinite(model.fit_transform(table)).all()
    assert model.metric_ == "mixed"


@over([name for name in MODELS if name not in ("geodesic", "isomap")])
def test_three_objects_have_a_map(model):
    assert np.isfinite(model.fit_transform(X[:3])).all()


def test_a_collapsed_ordinal_fit_warns():
    clumps = np.repeat(np.eye(3, 6) * 30, 10, axis=0) + cloud(30, spreads=np.ones(6))
    with pytest.warns(OrdinateWarning, match="collapsed.*'ratio'"):
        MDS(level="ordinal").fit(clumps)


@pytest.mark.filterwarnings("error")
def test_tight_clumps_that_are_really_there_do_not_warn():
    MDS(level="ordinal").fit(np.repeat(np.eye(3, 2) * 1000, 10, axis=0) + cloud(30, spreads=(1, 1)))


@over(ITERATIVE)
def test_the_iteration_limit_gives_the_best_map_so_far(model):
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        model.set_params(max_iter=2).fit(X)
    assert (model.converged_, model.n_iter_, model.stop_reason_) == (False, 2, "max_iter")
    assert 0 < model.stress_ < 1


@over(MODELS)
def test_features_and_their_own_distances_give_the_same_map(model):
    for D in matrix(X), pdist(X), labelled(matrix(X)).iloc[:, ::-1]:
        assert gap(model.fit_transform(X), precomputed(model).fit_transform(D)) < 1e-6


@over(MODELS)
def test_too_many_objects_are_refused_before_any_are_measured(model):
    if "solver" in model.get_params():
        model.set_params(solver="exact")
    with pytest.raises(InputError, match="LandmarkMDS"):
        model.fit(np.broadcast_to(1.0, (3_000_000, 2)))


@over(MODELS)
def test_impossible_parameters_are_named(model):
    impossible = {
        "n_components": [0, 1.5, "2"],
        "metric": ["euclidian", 3],
        "metric_params": [[1]],
        "n_jobs": [0],
        "power": [0, -1, np.nan],
        "level": ["nominal"],
        "ties": ["tertiary"],
        "minkowski_p": [0.5],
        "distance_power": [-1],
        "weight_power": [np.inf],
        "blend": [-0.1, 2],
        "cutoff": [0, 1.5],
        "repulsion": [0],
        "n_neighbors": [0, 2.5],
        "additive_constant": [True],
        "init": ["pca", np.ones((3, 2)), np.ones((N, 2))],
        "n_init": [0],
        "max_iter": [0],
        "tol": [-1],
        "random_state": ["x"],
    }
    for name in impossible.keys() & model.get_params().keys():
        for value in impossible[name]:
            with pytest.raises(InputError, match=name):
                clone(model).set_params(**{name: value}).fit(X)


def test_an_ordinal_fit_that_creeps_towards_zero_stress_converges():
    rng = np.random.default_rng(0)
    near_plane = rng.normal(size=(20, 2)) @ rng.normal(size=(2, 5)) + 0.3 * rng.normal(size=(20, 5))
    model = MDS(level="ordinal", metric="cityblock").fit(near_plane.round())
    assert model.converged_
