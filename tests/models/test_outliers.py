"""A bad cell costs its own row a true position, and costs the other rows nothing."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.base import clone

import ordinate
from ordinate import MDS, STOPS, LandmarkMDS, OrdinateWarning, RankMDS, diagnostics, plot


def table(n, bad=(), code=-9999.0):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 5)) + 6 * np.eye(5)[np.arange(n) % 3]
    X[list(bad), 1] = code
    return X


def search(**options):
    return STOPS(n_trials=2, optimizer="random", random_state=0, **options)


def landmarks(estimator):
    return LandmarkMDS(estimator, n_reference=150, n_landmarks=40, random_state=0)


def fitted(estimator, X, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        estimator = clone(estimator).fit(X, **options)
    return estimator, [str(each.message) for each in caught if "outlier" in str(each.message)]


def check_set_aside(estimator, X, bad, others=None):
    found, said = fitted(estimator, X)
    without, unsaid = fitted(estimator, np.delete(X, bad, axis=0) if others is None else others)
    rest, strays = np.delete(found.embedding_, bad, axis=0), found.embedding_[bad]
    assert_allclose(rest, without.embedding_, atol=1e-9)
    assert found.stress_ == pytest.approx(without.stress_)
    assert (len(said), unsaid) == (1, [])
    assert all(f"'{row}'" in said[0] for row in bad[:5])
    side = np.ptp(rest, axis=0).max()
    assert np.ptp(found.embedding_, axis=0).max() < 1.25 * side
    assert cdist(strays, rest).min() > 0.05 * side
    assert pdist(strays).min(initial=np.inf) > 0.01 * side
    return found


@pytest.mark.parametrize(("bad", "code"), [([0], 1e9), ([7, 8, 150, 179], -9999), ([9], 3.4e38)])
@pytest.mark.parametrize(
    "estimator", [search(), RankMDS(), landmarks(search()), landmarks(RankMDS())], ids=range(4)
)
def test_the_others_get_the_map_that_they_would_have_alone(estimator, bad, code):
    X = table(180, bad, code)
    found = check_set_aside(estimator, X, bad)
    assert_allclose(found.transform(X), found.embedding_, atol=1e-6)
    assert found.kneighbors(X[[5, 100, *bad]], 1)[1].ravel().tolist() == [5, 100, *bad]


@pytest.mark.parametrize("is_search", [False, True])
def test_so_they_do_where_pairs_or_objects_are_sampled(is_search):
    estimator = RankMDS(solver="sampled", max_iter=10)
    if is_search:
        estimator = STOPS(estimator, structures={"faithfulness": -1}, n_trials=1, random_state=0)
    found = check_set_aside(estimator, table(2100, [1234]), [1234])
    assert 1234 not in getattr(found, "tuned_rows_", ())


@pytest.mark.parametrize("wrap", [clone, landmarks])
@pytest.mark.parametrize(
    "options",
    [
        {"prepare": "standardize"},
        {"metric": "gower"},
        {"metric": "seuclidean"},
        {"n_components": 3},
    ],
    ids=str,
)
def test_a_bad_cell_does_not_set_the_scale_of_its_column(wrap, options):
    check_set_aside(wrap(search(**options)), table(200, [11]), [11])


@pytest.mark.parametrize("wrap", [clone, landmarks])
def test_a_matrix_is_treated_as_its_table(wrap):
    X = table(200, [11])
    D, model = squareform(pdist(X)), wrap(RankMDS(metric="precomputed"))
    found = check_set_aside(model, D, [11], squareform(pdist(np.delete(X, 11, axis=0))))
    assert_allclose(found.transform(D[10:13]), found.embedding_[10:13], atol=1e-6)


@pytest.mark.parametrize("form", [np.asarray, squareform])
@pytest.mark.parametrize("estimator", [search(), RankMDS()], ids=["search", "rank"])
def test_a_wild_pair_of_a_matrix_counts_as_missing(estimator, form):
    estimator, pairs = clone(estimator).set_params(metric="precomputed"), [5, 700]
    values = pdist(table(60))
    values[pairs] = np.nan
    expected = clone(estimator).fit_transform(squareform(values))
    values[pairs] = 999, 1e9
    with pytest.warns(OrdinateWarning, match="counts as missing. So do 1 more") as caught:
        assert_allclose(estimator.fit_transform(form(values)), expected, atol=1e-9)
    assert (len(caught), values[700]) == (1, 1e9)


def test_a_long_tail_of_dissimilarities_is_kept():
    with warnings.catch_warnings(action="error"):
        RankMDS(metric="precomputed").fit(np.random.default_rng(0).lognormal(0, 1.5, 1770))


def test_the_report_offers_no_refit_that_would_keep_the_outlier(tmp_path):
    X = table(60, [11])
    ordinate.write_report(tmp_path / "page.html", fitted(search(), X)[0], X)
    codes = re.findall(r'"code": ?"(.*?)(?<!\\)"', (tmp_path / "page.html").read_text("utf-8"))
    assert {"RankMDS" in code for code in codes if code} == {True}
    assert "" in codes


@pytest.mark.parametrize("axes", [1, 3])
def test_they_are_at_the_edge_in_any_number_of_dimensions(axes):
    check_set_aside(RankMDS(axes), table(100, [3, 4]), [3, 4])


def test_nor_of_a_column_that_is_nearly_all_zeros():
    X = table(300)
    X[:, 1] = np.where(np.arange(300) < 20, np.arange(300), 0)
    X[99, 1] = -9999
    check_set_aside(RankMDS(prepare="standardize"), X, [99])


def test_a_figure_rings_and_names_them():
    ax = plot.embedding(fitted(RankMDS(), table(200, [11]))[0])
    assert [text.get_text() for text in ax.texts] == ["11"]
    assert "Outlier" in ax.get_legend().get_texts()[0].get_text()


@pytest.mark.parametrize("wrap", [clone, landmarks])
@pytest.mark.parametrize("is_mixed", [False, True])
def test_nor_does_it_choose_the_metric_of_a_raw_table(wrap, is_mixed):
    X = pd.DataFrame(table(200, [11], 1e9), columns=list("abcde"))
    if is_mixed:
        X = X.assign(a=X.a * 1000, kind=np.array(["x", "y"])[np.arange(200) % 2])
    found = check_set_aside(wrap(search()), X, [11], X.drop(11))
    assert found.metric_ == ("mixed" if is_mixed else "euclidean")
    assert found.columns_.share["b"] < 0.5
    assert_allclose(found.transform(X[10:13]), found.embedding_[10:13], atol=1e-6)


def test_codes_of_different_sizes_are_all_found():
    X = table(200, [3])
    X[50, 4], X[90, 0] = 1e9, 999
    check_set_aside(RankMDS(), X, [3, 50, 90])


def test_the_pairs_of_the_others_keep_their_weights():
    X, weights = table(60, [3]), squareform(np.random.default_rng(0).random(60 * 59 // 2))
    rows = np.delete(np.arange(60), 3)
    found = fitted(RankMDS(), X, weights=weights)[0]
    without = RankMDS().fit(X[rows], weights=weights[np.ix_(rows, rows)])
    assert_allclose(found.embedding_[rows], without.embedding_, atol=1e-9)


@pytest.mark.parametrize("estimator", [search(), RankMDS(), landmarks(search())], ids=range(3))
def test_a_saved_map_and_its_report_know_the_outlier(estimator, tmp_path):
    X = pd.DataFrame(table(200, [11]), [f"s{i}" for i in range(200)], list("abcde"))
    found, said = fitted(estimator, X)
    assert "'s11'" in said[0]
    assert "-9999 in column 'b'" in said[0]
    found.save(tmp_path / "map")
    loaded = ordinate.load(tmp_path / "map")
    assert_array_equal(loaded.to_frame().index, X.index)
    assert_allclose(loaded.transform(X[10:13]), found.embedding_[10:13], atol=1e-6)
    assert "s11" not in diagnostics.object_stress(loaded, X).index
    ordinate.write_report(tmp_path / "page.html", loaded, X)
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "is an outlier" in page
    assert "of neighbours kept" in page
    assert "is left out" not in page


@pytest.mark.parametrize("level", ["ratio", "ordinal"])
@pytest.mark.parametrize("code", [-9999, 1e9])
def test_a_landmark_map_names_an_outlier_that_its_sample_lacks(level, code, tmp_path):
    model = landmarks(MDS(level=level))
    row = np.setdiff1d(np.arange(300), clone(model).fit(table(300)).reference_indices_)[0]
    found, said = fitted(model, X := table(300, [row], code))
    assert len(said) == 1
    assert f"'{row}' is an outlier" in said[0]
    found.save(tmp_path / "map")
    ordinate.write_report(tmp_path / "page.html", ordinate.load(tmp_path / "map"), X)
    assert "stress, which misleads here" in (tmp_path / "page.html").read_text("utf-8")


def test_plain_scaling_keeps_the_true_distance():
    with pytest.warns(OrdinateWarning, match="'3' is an outlier"):
        points = MDS().fit_transform(table(100, [3]))
    assert np.linalg.norm(points[3] - points[4]) == pytest.approx(10_000, rel=0.01)


@pytest.mark.parametrize(("count", "code", "is_aside"), [(10, 200, 1), (11, 200, 0), (15, 1e4, 1)])
def test_more_than_a_few_are_a_cluster_unless_they_are_absurdly_far(count, code, is_aside):
    assert len(fitted(RankMDS(), table(300, range(count), code))[1]) == is_aside


@pytest.mark.parametrize("seed", range(3))
def test_long_tails_rare_values_and_clusters_are_no_outliers(seed):
    rng = np.random.default_rng(seed)
    rare = np.column_stack([table(300), np.arange(300) < 2])
    for X, steps in [
        (rng.lognormal(size=(300, 5)), None),
        (rng.standard_t(3, size=(300, 5)), "standardize"),
        (rare * [1, 1, 1, 1, 1, 1000], "standardize"),
        (rng.random((300, 4)) < 0.01, None),
        (table(300, range(30), 500), None),
    ]:
        assert fitted(RankMDS(prepare=steps), X)[1] == []
