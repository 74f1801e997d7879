import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, spatial
from scipy.spatial.distance import pdist, squareform

from ordinate import MDS, ClassicalMDS, InputError, Isomap, LocalMDS, OrdinateWarning
from ordinate.diagnostics import bootstrap, jackknife, permutation_test, stress_by_dimension


def test_each_dimension_has_the_stress_of_a_fit_in_it(model, table):
    before = model.embedding_.copy()
    result = stress_by_dimension(model, dimensions=[3, 1, 2])
    assert result.index.tolist() == [1, 2, 3]
    assert_allclose(result["stress"], [MDS(k).fit(table).stress_ for k in (1, 2, 3)])
    assert result["current"].tolist() == [False, True, False]
    assert_array_equal(model.embedding_, before)


def test_dimensions_stop_where_the_objects_do_and_keep_their_warnings():
    cycle = [1, 2, 2, 1, 1, 2, 2, 1, 2, 1]  # Five objects in a ring, which is not Euclidean.
    result = stress_by_dimension(ClassicalMDS(metric="precomputed").fit(cycle), cycle)
    assert result.index.tolist() == [1, 2, 3, 4]
    one, two = result["explained_variance_ratio"].loc[[1, 2]]
    assert two == pytest.approx(2 * one)
    assert "negative eigenvalue" in result.loc[4, "note"]


def test_a_given_start_does_not_hinder_other_dimensions(model, table):
    started = MDS(init=model.embedding_).fit(table)
    assert stress_by_dimension(started, dimensions=[1]).loc[1, "stress"] > started.stress_


@pytest.mark.parametrize("dimensions", [[], 3, [0], [20], [1.5]])
def test_impossible_dimensions(model, dimensions):
    with pytest.raises(InputError, match="dimensions"):
        stress_by_dimension(model, dimensions=dimensions)


@pytest.mark.parametrize("shuffle", ["columns", "pairs"])
def test_structure_beats_every_permutation(model, shuffle):
    result = permutation_test(model, n_permutations=19, shuffle=shuffle, random_state=0)
    assert result.p_value == 0.05
    assert len(result.null) == 19
    assert result.null.min() > result.stress == model.stress_


@pytest.mark.parametrize("shuffle", ["columns", "pairs"])
def test_p_values_of_noise_are_spread_evenly(shuffle):
    rng, p_values = np.random.default_rng(0), []
    for _ in range(30):
        X = rng.normal(size=(10, 6)) if shuffle == "columns" else rng.uniform(1, 2, 45)
        model = ClassicalMDS(metric="euclidean" if shuffle == "columns" else "precomputed").fit(X)
        result = permutation_test(model, X, n_permutations=9, random_state=rng)
        assert result.shuffle == shuffle
        p_values.append(result.p_value)
    assert np.mean(p_values) == pytest.approx(0.55, abs=3 * 0.29 / np.sqrt(30))


def test_results_depend_on_the_seed_and_not_on_threads(table):
    def null(n_jobs, seed):
        model = MDS(init="random", n_jobs=n_jobs).fit(table)
        return permutation_test(model, n_permutations=6, random_state=seed).null.tolist()

    assert null(1, 0) == null(3, 0) != null(1, 1)


def test_sparse_features_are_resampled_like_dense_ones(table):
    dense = table.clip(lower=0).to_numpy()
    models = [ClassicalMDS().fit(X) for X in (dense, sparse.csr_array(dense))]
    nulls = [permutation_test(m, n_permutations=3, random_state=0).null for m in models]
    maps = [bootstrap(m, n_replicates=3, resample="columns", random_state=0) for m in models]
    assert_allclose(*nulls)
    assert_allclose(maps[0].stress, maps[1].stress, atol=1e-6)


def test_jackknife_by_hand(table):
    model = ClassicalMDS().fit(table)
    original, maps = model.embedding_, np.full((20, 20, 2), np.nan)
    for left_out in range(20):
        rows = np.arange(20) != left_out
        centre = original[rows].mean(axis=0)
        refitted = ClassicalMDS().fit(table[rows]).embedding_
        unit_sized = spatial.procrustes(original[rows], refitted)[1]
        maps[left_out, rows] = centre + unit_sized * np.linalg.norm(original[rows] - centre)
    result = jackknife(model)
    assert_allclose(result.replicates, maps, atol=1e-8)
    variances = 18 * np.nanvar(maps, axis=0)
    assert_allclose(result.objects["error"], np.sqrt(variances.sum(axis=1)), rtol=1e-6)
    assert_allclose(result.covariances[:, 1, 1], variances[:, 1], rtol=1e-6)
    assert result.stability == pytest.approx(1 - variances.sum() / (original**2).sum())
    assert list(result.objects.index) == list(table.index)


def test_jackknife_in_groups_leaves_each_object_out_once(model):
    result = jackknife(model, n_groups=4)
    assert (np.isnan(result.replicates[:, :, 0]).sum(axis=1) == 5).all()
    assert (result.objects["replicates"] == 3).all()


@pytest.mark.parametrize(
    "method", [jackknife, lambda m: bootstrap(m, n_replicates=20, random_state=0)]
)
def test_a_flat_map_is_stable_and_noise_is_not(method, table):
    noise = np.random.default_rng(0).normal(size=(20, 30))
    assert method(MDS().fit(table[["a", "b"]])).stability == pytest.approx(1, abs=1e-9)
    assert method(MDS().fit(noise)).stability < 0.95


def test_column_bootstrap_errors_shrink_with_the_root_of_the_columns():
    rng = np.random.default_rng(0)
    positions = rng.normal(size=(15, 2))

    def error(width):
        X = positions @ rng.normal(size=(2, width)) + rng.normal(size=(15, width))
        result = bootstrap(ClassicalMDS().fit(X), resample="columns", random_state=0)
        assert (result.objects["replicates"] == 100).all()
        return result.objects["relative_error"].mean()

    assert error(100) / error(1600) == pytest.approx(4, rel=0.3)


@pytest.mark.parametrize("model", [MDS(level="ordinal"), Isomap(n_neighbors=19), LocalMDS()])
def test_resampling_keeps_weights_and_missing_pairs(model, table):
    values, weights = pdist(table), np.random.default_rng(0).integers(1, 3, 190)
    values[::17] = np.nan
    weights = None if isinstance(model, Isomap) else weights
    model.set_params(metric="precomputed")
    with warnings.catch_warnings(action="ignore", category=OrdinateWarning):
        model.fit(values, weights=weights)
        results = [
            jackknife(model, values, weights=weights, n_groups=5),
            bootstrap(model, values, weights=weights, n_replicates=5, random_state=0),
        ]
    assert [len(result.stress) for result in results] == [5, 5]
    assert min(result.stability for result in results) > 0.8


def test_failed_refits_are_counted(table):
    matrix = squareform(pdist(table))
    matrix[0, 2:] = matrix[2:, 0] = np.nan  # The first object hangs on the second alone.
    with warnings.catch_warnings(action="ignore", category=OrdinateWarning):
        model = MDS(metric="precomputed").fit(matrix)
    with pytest.warns(OrdinateWarning) as caught:
        result = jackknife(model, matrix)
    assert "1 of 20 refits failed" in str(caught[0].message)
    assert 1 not in result.stress.index


def test_what_cannot_be_resampled(table):
    words = MDS(metric="levenshtein").fit(pd.Series(["ab", "abc", "xyz", "x", "abz"]))
    with pytest.raises(InputError, match="needs a table"):
        permutation_test(words, shuffle="columns")
    weighted = MDS(metric="minkowski", metric_params={"w": [1, 2, 3, 4, 5]}).fit(table)
    for model in words, weighted:
        with pytest.raises(InputError, match="resample='objects'"):
            bootstrap(model, resample="columns")
    with pytest.raises(InputError, match="at least 4 objects"):
        jackknife(MDS().fit(table[:3]))
