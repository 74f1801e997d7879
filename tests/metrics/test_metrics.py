import numpy as np
import pandas as pd
import pytest
import skbio
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import pairwise_distances
from zoo import cloud, gap, matrix

import ordinate
from ordinate import MDS, InputError, OrdinateWarning
from ordinate._fitting.model import read_input
from ordinate._metrics.features import FEATURE_METRICS

WORDS = ["kitten", "sitting", "mitten", "smitten", "knitting", "kitchen", "itkten"]
COUNTS = np.random.default_rng(0).poisson(1.0, (20, 12)).astype(float)


def measured(X, metric, **params):
    pairs = read_input(MDS(1, metric=metric, metric_params=params), X).pairs
    return pairs.values * pairs.unit


@pytest.mark.filterwarnings("ignore:Data was converted to boolean")
@pytest.mark.parametrize("metric", FEATURE_METRICS)
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix])
def test_feature_metrics_agree_with_scipy_and_scikit_learn(metric, container):
    X = COUNTS[:, :2] / 5 if metric == "haversine" else COUNTS
    if metric in ("jensenshannon", "matching"):
        expected = pdist(X, "hamming" if metric == "matching" else metric)
    else:
        expected = squareform(pairwise_distances(X, metric=metric), checks=False)
    assert np.allclose(measured(container(X), metric), expected, atol=1e-7)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_tiles_join_up(metric):
    X = cloud(1100)
    assert np.allclose(measured(X, metric), pdist(X, metric))


def test_metric_params_are_used_and_checked():
    assert np.allclose(measured(COUNTS, "minkowski", p=3), pdist(COUNTS, "minkowski", p=3))
    with pytest.raises(InputError, match="metric_params 'q'"):
        measured(COUNTS, "minkowski", q=3)
    with pytest.raises(InputError, match="no parameter 'p'"):
        measured(WORDS, "qgram", p=3)


@pytest.mark.parametrize("metric", ["seuclidean", "mahalanobis"])
def test_a_metric_learnt_from_the_data_stays_fixed(metric):
    model = MDS(metric=metric).fit(cloud())
    assert np.array_equal(model.transform(cloud()[:2]), model.embedding_[:2])


def test_sparse_twins_are_exactly_zero_apart():
    X = sparse.csr_array(np.vstack([cloud(), cloud()[:4]]) + 100)
    points = MDS().fit_transform(X)
    assert np.array_equal(points[-4:], points[:4])


@pytest.mark.parametrize(
    ("metric", "a", "b", "expected"),
    [
        ("levenshtein", "kitten", "sitting", 3),
        ("levenshtein", "ca", "ac", 2),
        ("damerau", "ca", "abc", 2),
        ("jaro", "MARTHA", "MARHTA", 1 - 17 / 18),
        ("jaro_winkler", "MARTHA", "MARHTA", 0.7 * (1 - 17 / 18)),
        ("qgram", "abab", "aba", 1),
        ("qgram", "a", "b", 2),
    ],
)
def test_string_metrics_give_textbook_values(metric, a, b, expected):
    assert measured([a, b], metric)[0] == pytest.approx(expected)


@pytest.mark.parametrize("container", [tuple, np.array, pd.Series, pd.DataFrame])
def test_strings_in_any_container(container):
    model = MDS(metric="levenshtein").fit(container(WORDS))
    assert np.array_equal(model.embedding_, MDS(metric="levenshtein").fit_transform(WORDS))
    assert np.array_equal(model.transform(container(WORDS[:1])), model.embedding_[:1])


def test_strings_that_are_not():
    for X, cause in ([*WORDS, None], "'7' is None"), ("kitten", "not one str"), (COUNTS, "column"):
        with pytest.raises(InputError, match=cause):
            MDS(metric="levenshtein").fit(X)
    with pytest.raises(InputError, match="string metric"):
        MDS(metric="euclidean").fit(WORDS)
    with pytest.raises(InputError, match="column 'name'"):
        MDS(metric="euclidean").fit(pd.DataFrame({"name": WORDS, "length": map(len, WORDS)}))


def differing(a, b, extra=0):
    return len(a ^ b) + extra


def test_a_function_of_any_objects_is_called_once_a_pair_and_passed_again(tmp_path):
    sets, calls = [set(word) for word in WORDS], []
    MDS(metric=lambda a, b: calls.append(1) or differing(a, b)).fit(sets)
    assert len(calls) == 21

    model = MDS(metric=differing, metric_params={"extra": 1}).fit(sets)
    model.save(tmp_path / "map")
    with pytest.raises(InputError, match=r"'differing'.*metric="):
        ordinate.load(tmp_path / "map")
    again = ordinate.load(tmp_path / "map", metric=differing)
    assert np.array_equal(again.transform([set("mist")]), model.transform([set("mist")]))
    with pytest.raises(InputError, match="one number"):
        MDS(metric=lambda a, b: a ^ b).fit(sets)


def test_labelled_matrices_keep_their_ids_and_match_new_columns_by_them():
    D, ids = matrix(cloud(8)), list("abcdefgh")
    for X in skbio.DistanceMatrix(D, ids), pd.DataFrame(D, ids, ids):
        model = MDS(metric="precomputed").fit(X)
        assert list(model.to_frame().index) == ids
        assert np.array_equal(model.transform(X), model.embedding_)
        shuffled = pd.DataFrame(D, ids, ids).iloc[:, ::-1]
        assert np.array_equal(model.transform(shuffled), model.embedding_)
    with pytest.raises(InputError, match="not the same objects"):
        MDS(metric="precomputed").fit(pd.DataFrame(D, ids, list("bacdefgx")))


def test_a_triangle_over_nan_is_the_whole_matrix():
    D = matrix(cloud())
    half = np.where(np.tri(len(D), k=-1) > 0, D, np.nan)
    assert gap(MDS().fit_transform(cloud()), MDS(metric="precomputed").fit_transform(half)) < 1e-6


def test_new_dissimilarities_are_checked():
    model = MDS(metric="precomputed").fit(matrix(cloud(5)))
    for row, cause in (
        ([1, 1, 1, 1, -1], "negative"),
        ([np.nan] * 5, "no known"),
        ([1], "expecting 5"),
    ):
        with pytest.raises(InputError, match=cause):
            model.transform([row])
    with pytest.warns(OrdinateWarning, match="fewer than 3 known"):
        model.transform([[1, 2, np.nan, np.nan, np.nan]])
