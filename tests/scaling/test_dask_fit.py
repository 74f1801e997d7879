"""Fitting on a Dask collection, of which only a sample comes to the client."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist

from ordinate import (
    MDS,
    STOPS,
    ClassicalMDS,
    InputError,
    LandmarkMDS,
    OrdinateWarning,
    RankMDS,
    fit_map,
    load,
)

dask = pytest.importorskip("dask")
da, db, dd = (pytest.importorskip(f"dask.{name}") for name in ("array", "bag", "dataframe"))

pytestmark = pytest.mark.filterwarnings("ignore:A sample is fitted")
UNEVEN = ((5, 0, 700, 45, 150), (2, 3))


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    monkeypatch.setattr("ordinate._dask.drawing.FOR_ALL_PAIRS", 100)
    monkeypatch.setattr("ordinate._dask.drawing.FOR_SAMPLED_PAIRS", 150)
    with dask.config.set(scheduler="threads"):
        yield


def in_files(table, size):
    """As Dask reads several files: each partition numbers its rows from 0."""
    runs = range(0, len(table), size)
    return dd.from_map(
        lambda at: table[at : at + size].reset_index(drop=True), runs, meta=table[:0]
    )


@pytest.mark.parametrize(
    ("estimator", "size"),
    [
        (ClassicalMDS(), 100),
        (MDS(), 100),
        (RankMDS(solver="exact"), 100),
        (RankMDS(solver="sampled"), 150),
        (STOPS(n_trials=2, random_state=0), 100),
        (LandmarkMDS(MDS(), n_reference=50, n_landmarks=20, random_state=0), 200),
    ],
    ids=lambda each: type(each).__name__,
)
def test_a_sample_is_fitted_and_all_rows_are_placed_lazily(estimator, size, features, tmp_path):
    lazy = estimator.fit_transform(rows := da.from_array(features, UNEVEN))
    assert isinstance(lazy, da.Array)
    assert lazy.shape == (900, 2)
    assert estimator.embedding_.shape == (size, 2)
    placed = lazy.compute()
    assert_allclose(placed[estimator.to_frame().index], estimator.embedding_)
    assert np.corrcoef(pdist(placed), pdist(features))[0, 1] > 0.9
    estimator.save(tmp_path / "map")
    opened = load(tmp_path / "map")
    assert_array_equal(opened.transform(rows[:20]).compute(), placed[:20])
    assert list(opened.ids_) == list(estimator.ids_)


def test_the_sample_is_even_and_does_not_depend_on_the_partitions(features):
    rows = ClassicalMDS().fit(whole := da.from_array(features, UNEVEN)).ids_.astype(int)
    assert np.histogram(rows, 3, (0, 900))[0] == pytest.approx(100 / 3, abs=12)
    unknown = whole[da.isfinite(whole[:, 0])]
    for other in da.from_array(features, 64), unknown, in_files(pd.DataFrame(features), 200):
        assert list(ClassicalMDS().fit(other).ids_) == list(rows)
    seeded = [list(MDS(random_state=seed).fit(whole).ids_) for seed in (1, 1, 2)]
    assert seeded[0] == seeded[1] != seeded[2]


def test_only_the_sample_reaches_the_client(features):
    received = []

    def scheduler(graph, keys, **options):
        results = dask.threaded.get(graph, keys, **options)
        received.append(dask.sizeof.sizeof(results))
        return results

    with dask.config.set(scheduler=scheduler):
        for rows in da.from_array(features, 300), in_files(pd.DataFrame(features), 300):
            MDS().fit_transform(rows)
    assert len(received) == 3  # Only the table has to be counted.
    assert max(received) < features[:300].nbytes


@pytest.mark.parametrize("n", [100, 101])
def test_few_rows_are_all_fitted(features, n):
    model = MDS().fit(da.from_array(features[:n], 30))
    rows = list(model.to_frame().index)
    assert len(rows) == 100
    assert_array_equal(model.embedding_, MDS().fit_transform(features[rows]))


def test_a_warning_says_when_rows_are_left_out(features, recwarn):
    MDS().fit(da.from_array(features[:100], 30))
    assert not recwarn
    with pytest.warns(OrdinateWarning, match="100 of the Dask collection's 101 rows"):
        MDS().fit(da.from_array(features[:101], 30))


def test_what_has_no_rows_is_refused(features):
    column, fitted = dd.from_pandas(pd.Series(features[:, 0]), 2), MDS().fit(features[:20])
    for lazy in column.sum(), da.ones(4).sum(), db.range(4, 2).sum(), dask.delayed(features):
        for method in MDS().fit, fitted.transform:
            with pytest.raises(InputError, match="an array of rows"):
                method(lazy)


def test_a_raw_table_keeps_its_roles(features):
    table = pd.DataFrame({"seq": range(900), "mass": features[:, 0], "cost": 90 * features[:, 1]})
    table["site"] = np.repeat(["north", "south", "west"], 300)  # Each file has one.
    table["name"] = [f"plot {i}" for i in range(900)]
    roles = MDS().fit(table[:100].assign(site=table["site"][::9].to_numpy())).columns_["role"]
    for lazy in (files := in_files(table, 300)), files.astype({"site": "category"}):
        placed = (model := MDS()).fit_transform(lazy).compute()
        assert model.metric_ == "mixed"
        assert model.columns_["role"].to_dict() == roles.to_dict()
        assert_array_equal(placed, model.transform(table))
    named = model.fit_transform(dd.from_pandas(table.set_index("name").drop(columns="seq"), 4))
    assert_allclose(named.compute().loc[list(model.ids_)], model.embedding_)


def test_one_missing_value_does_not_stop_the_placing(features):
    table = pd.DataFrame(features / features.std(axis=0), columns=list("abcde"))
    passed_over = min(set(range(400, 900)) - set(MDS().fit(in_files(table, 300)).ids_))
    table.loc[passed_over, "c"] = np.nan
    assert np.isfinite(MDS().fit_transform(in_files(table, 300)).compute().to_numpy()).all()


def test_strings_and_sparse_rows_are_sampled(words, features):
    blocks = da.from_array(features, (250, 5)).map_blocks(sparse.csr_array)
    series = dd.from_pandas(pd.Series(words), npartitions=3)
    for lazy in series, da.from_array(np.array(words), 250), db.from_sequence(words, 250), blocks:
        placed = np.asarray((model := MDS()).fit_transform(lazy).compute())
        assert_allclose(placed[model.ids_.astype(int)], model.embedding_)


def test_fit_map_turns_to_landmarks_as_for_rows_at_hand(features, monkeypatch):
    rows, notes = da.from_array(features, 200), []
    assert len(fit_map(MDS(), rows, exact=True).embedding_) == 100
    assert len(fit_map(RankMDS(solver="sampled"), rows).embedding_) == 150
    assert isinstance(fit_map(MDS(), rows), MDS)
    asked = {"n_reference": 50, "n_landmarks": 20}
    mapper = fit_map(MDS(), rows, landmarks=asked, random_state=3, notify=notes.append)
    alone = LandmarkMDS(MDS(), random_state=3, **asked).fit(rows)
    assert_array_equal(mapper.transform(rows).compute(), alone.transform(features))
    monkeypatch.setattr("ordinate._fitting.plan.MOST_EXACT", 899)
    assert isinstance(fit_map(MDS(), rows, notify=notes.append), LandmarkMDS)
    assert len(notes) == 2


@pytest.mark.parametrize(
    ("estimator", "given", "cause"),
    [
        (MDS(metric="precomputed"), {}, "a matrix of dissimilarities"),
        (STOPS(metric="precomputed"), {}, "a matrix of dissimilarities"),
        (MDS(init=np.zeros((900, 2))), {}, "init"),
        (MDS(), {"fixed": {0: (0, 0)}}, "fixed"),
        (LandmarkMDS(MDS()), {"weights": np.ones((900, 900))}, "weights"),
    ],
)
def test_what_needs_every_row_is_refused(estimator, given, cause, features):
    with pytest.raises(InputError, match=f"cannot go with {cause}"):
        estimator.fit(da.from_array(features), **given)


def test_collections_without_steady_rows_are_refused(features):
    table, lengths = pd.DataFrame(features), iter(range(900, 0, -1))
    with pytest.raises(InputError, match="other rows each time"):
        MDS().fit(dd.from_map(lambda _: table[: next(lengths)], [0], meta=table[:0]))
    with pytest.raises(InputError, match="has no rows"):
        MDS().fit(da.from_array(features)[:0])
    with pytest.raises(InputError, match="an array of rows"):
        MDS().fit(da.zeros((4, 4, 4)))
    with pytest.raises(InputError, match="is square"):
        MDS().fit(dd.from_pandas(pd.DataFrame(np.eye(101)), 2))
