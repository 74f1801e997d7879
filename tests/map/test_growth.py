"""`partial_fit`: a map takes new objects for good, and stays in its frame."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist, pdist
from sklearn.base import clone
from sklearn.datasets import load_digits
from zoo import cloud, matrix

import ordinate
from ordinate import (
    MDS,
    STOPS,
    ClassicalMDS,
    InputError,
    Isomap,
    LandmarkMDS,
    OrdinateWarning,
    PowerStress,
    RankMDS,
    Unfolding,
)
from ordinate.indices import fidelity

RELEASED = Path(__file__).parents[1] / "saving" / "released"
OLD, NEW = cloud(120), cloud(30, seed=1) * 0.4 + np.eye(cloud().shape[1])[0] * 9
BOTH = np.vstack([OLD, NEW])
NAMED = pd.DataFrame(BOTH, [f"o{i}" for i in range(150)])
SEARCH = STOPS(
    PowerStress(), structures=["inequality"], optimizer="random", n_trials=3, random_state=0
)
FEW = {"n_reference": 60, "n_landmarks": 30, "random_state": 0}


def radii(before, after):
    return np.linalg.norm(after[: len(before)] - before, axis=1) / before.var(axis=0).sum() ** 0.5


@pytest.mark.filterwarnings("ignore::ordinate.OrdinateWarning")
@pytest.mark.parametrize(
    "mapper",
    [
        MDS(),
        MDS(level="ordinal"),
        MDS(minkowski_p=1.5),
        MDS(solver="sampled"),
        MDS(prepare="standardize"),
        ClassicalMDS(),
        Isomap(n_neighbors=20),
        PowerStress(power=2),
        RankMDS(),
        SEARCH,
        LandmarkMDS(MDS(), **FEW),
        LandmarkMDS(SEARCH, **FEW),
    ],
    ids=lambda each: repr(each)[:30],
)
def test_a_map_grows_in_its_frame(mapper, tmp_path):
    before, params = (mapper := clone(mapper)).fit_transform(OLD), repr(mapper)
    assert mapper.place(NEW).novelty.mean() > 0.7
    after = mapper.partial_fit(NEW).embedding_
    assert (after.shape, repr(mapper)) == ((150, 2), params)
    assert np.allclose(mapper.moves_, radii(before, after))
    assert np.median(mapper.moves_) < 0.2
    mapper.save(tmp_path / "map")
    loaded = ordinate.load(tmp_path / "map")
    assert np.allclose(loaded.transform(BOTH), after)
    assert np.median(radii(after, loaded.transform(BOTH + 1e-3))) < 0.05
    assert not loaded.place(NEW).flagged.any()
    assert not hasattr(mapper.fit(OLD), "moves_")


@pytest.mark.parametrize("model", [MDS(), ClassicalMDS()], ids=repr)
def test_distances_stay_in_the_units_of_the_input(model):
    grown, fresh = model.fit(OLD).partial_fit(NEW), clone(model).fit(BOTH)
    assert grown.stress_ == pytest.approx(fresh.stress_, rel=0.01)
    assert pdist(grown.embedding_).mean() == pytest.approx(pdist(fresh.embedding_).mean(), 0.005)
    if hasattr(grown, "eigenvalues_"):
        assert np.allclose(grown.eigenvalues_, 150 * grown.embedding_.var(axis=0))


def test_two_new_digits_get_room_and_the_others_stay():
    X, y = load_digits(return_X_y=True)
    X = X[np.argsort(np.isin(y[:500], (0, 4)), kind="stable")]
    grown = RankMDS().fit(X[:375])
    placed = fidelity(grown.transform(X), pdist(X))
    fresh = fidelity(RankMDS().fit_transform(X), pdist(X))
    assert fidelity(grown.partial_fit(X[375:]).embedding_, pdist(X)) > fresh - 0.015 > placed
    assert np.median(grown.moves_) < 0.15


def test_without_a_map_it_is_a_fit():
    assert np.array_equal(MDS().partial_fit(OLD).embedding_, MDS().fit_transform(OLD))


def test_a_known_id_replaces_its_object():
    new = pd.DataFrame([NEW[0], OLD[7]], ["fresh", "o3"])
    grown = MDS().fit(NAMED[:120]).partial_fit(new)
    assert list(grown.ids_) == [*NAMED.index[:120], "fresh"]
    assert np.array_equal(grown.embedding_[3], grown.embedding_[7])
    assert np.flatnonzero(np.isnan(grown.moves_)).tolist() == [3]
    with pytest.raises(InputError, match="Several objects have the id 'o5'"):
        grown.partial_fit(NAMED.iloc[[5, 5]])
    assert len(grown.embedding_) == 121


def test_row_numbers_replace_nothing():
    assert len(MDS().fit(OLD).partial_fit(pd.DataFrame(NEW)[::2]).embedding_) == 135
    grown = MDS().fit(pd.DataFrame(OLD, range(5, 125))).partial_fit(NEW)
    assert list(grown.ids_) == list(range(5, 155))


def test_the_row_numbers_of_filtered_tables_replace_nothing():
    old, new = pd.DataFrame(OLD).drop(3), pd.DataFrame(NEW).drop(5)
    assert list(MDS().fit(old).partial_fit(new).ids_) == [*old.index, *range(120, 149)]
    assert list(MDS().fit(old).partial_fit(new.loc[[3]]).ids_) == [*old.index, 3]
    assert len(MDS().fit(old).partial_fit(new.rename_axis("site")).ids_) == 120


def test_the_row_numbers_of_files_replace_nothing(tmp_path):
    for name, rows in ("old", OLD), ("new", NEW):
        pd.DataFrame(rows).add_prefix("v").to_csv(tmp_path / name, index=False)
    old, new = (ordinate.io.read(tmp_path / name) for name in ("old", "new"))
    assert len(MDS().fit(old).partial_fit(new).embedding_) == 150


def test_a_search_keeps_its_settings_and_its_trials(tmp_path):
    with pytest.warns(OrdinateWarning):
        search = clone(SEARCH).fit(OLD)
    chosen, trials = search.best_params_, search.trials_
    search.partial_fit(NEW)
    assert (search.best_params_, search.trials_ is trials) == (chosen, True)
    assert np.array_equal(search.best_estimator_.embedding_, search.embedding_)
    assert np.array_equal(search.tuned_rows_, range(120))
    ordinate.write_report(tmp_path / "report.html", search)


def test_new_groups_get_codes_of_their_own():
    old = pd.DataFrame(OLD[:, :2], columns=["a", "b"]).assign(soil=["clay", "sand"] * 60)
    new = pd.DataFrame({"a": 0.0, "b": 0.0, "soil": ["peat", "loam", "peat"]})
    grown = MDS().fit(old).partial_fit(new)
    values, rows = grown.kneighbors(new[:1], 3)
    assert (rows.tolist(), (values > 0).tolist()) == ([[120, 122, 121]], [[False, False, True]])
    assert np.allclose(grown.transform(old), grown.embedding_[:120])


def test_new_words_tell_texts_apart():
    rng = np.random.default_rng(0)

    def texts(topic, count):
        return [" ".join(f"{topic}{k}" for k in rng.choice(15, 5)) for _ in range(count)]

    old, new = texts("cat", 30) + texts("dog", 30), texts("ant", 15) + texts("bee", 15)
    grown = MDS(metric="tfidf").fit(old).partial_fit(new)
    assert (grown.kneighbors(texts("bee", 10), 1)[1] >= 75).mean() > 0.7
    assert np.allclose(grown.transform(old), grown.embedding_[:60])


def test_strings():
    grown = MDS().fit(["ada", "adam", "grace", "graham"]).partial_fit(["alan turing"])
    assert np.array_equal(grown.transform(["alan turing"]), grown.embedding_[4:])


@pytest.mark.parametrize("form", ["whole", "shuffled", "rows", "landmarks"])
def test_a_matrix_grows_as_its_features_do(form):
    def wrapped(model):
        return LandmarkMDS(model, **FEW) if form == "landmarks" else model

    whole = pd.DataFrame(matrix(BOTH), NAMED.index, NAMED.index)
    given = {"shuffled": whole.iloc[::-1, ::-1], "rows": whole[120:]}.get(form, whole.to_numpy())
    grown = wrapped(MDS(metric="precomputed")).fit(whole.iloc[:120, :120]).partial_fit(given)
    expected = wrapped(MDS()).fit(OLD).partial_fit(NEW).embedding_
    assert list(grown.ids_[:120]) == list(NAMED.index[:120])
    found = grown.to_frame().loc[NAMED.index] if form == "shuffled" else grown.embedding_
    assert np.allclose(found, expected, atol=0.02)


def test_what_a_map_cannot_grow_by():
    large = cloud(201)
    with pytest.raises(InputError, match="whole square matrix"):
        ClassicalMDS(metric="precomputed").fit(matrix(large)).partial_fit(cdist(NEW, large))
    whole = pd.DataFrame(matrix(BOTH), NAMED.index, NAMED.index)
    with pytest.raises(InputError, match=r"(?s)o0.*whole square"):
        MDS().fit(whole.iloc[:9, :9]).partial_fit(whole.iloc[1:12, 1:12])
    weighted = MDS().fit(OLD, weights=1 + matrix(OLD))
    with pytest.raises(InputError, match="weights"):
        weighted.partial_fit(NEW)
    assert len(weighted.partial_fit(NEW, weights=1 + matrix(BOTH)).embedding_) == 150
    with pytest.raises(InputError, match="cannot grow"):
        Unfolding().partial_fit(NEW)


def test_restrictions_hold():
    pinned = MDS().fit(OLD, fixed={0: [50, 0], 1: [50, 4]}).partial_fit(NEW)
    assert pinned.embedding_[:2].tolist() == [[50, 0], [50, 4]]
    round_ = MDS(restriction="sphere").fit(OLD).partial_fit(cloud(10, seed=2))
    assert np.allclose(np.linalg.norm(round_.embedding_, axis=1), round_.sphere_radius_)
    linear = MDS(restriction="linear").fit(OLD, variables=OLD).partial_fit(NEW, variables=NEW)
    assert np.allclose(linear.embedding_, BOTH @ linear.coefficients_ + linear.intercept_)
    assert np.median(pinned.moves_) < 0.2 > np.median(round_.moves_)


def test_a_wild_newcomer_goes_to_the_edge():
    with pytest.warns(OrdinateWarning, match="outlier"):
        grown = RankMDS().fit(OLD).partial_fit(1000 * NEW[:1])
    assert np.median(grown.moves_) < 0.01
    with pytest.warns(OrdinateWarning, match="120.? is an outlier"):
        assert len(grown.partial_fit(NEW).embedding_) == 151


@pytest.mark.parametrize("mapper", [RankMDS(solver="sampled"), LandmarkMDS(MDS(), **FEW)], ids=repr)
def test_a_large_map_descends_only_once_enough_objects_were_placed(mapper, monkeypatch, tmp_path):
    monkeypatch.setattr("ordinate._fitting.growth._FEWEST_TO_WAIT", 100)
    new = cloud(4, seed=2)  # Of the old kind, since strangers do not wait on a rank map.
    placed = mapper.fit(OLD).transform(new[:3])
    mapper.partial_fit(new[:3]).save(tmp_path / "map")
    loaded = ordinate.load(tmp_path / "map")
    assert not loaded.moves_.any()
    assert np.array_equal(loaded.embedding_[120:], placed)
    assert np.allclose(loaded.transform(new[:3]), placed)
    assert not loaded.place(new[:3]).novelty.any()
    assert loaded.partial_fit(new[3:]).moves_.any()


@pytest.mark.parametrize("n", [10_000, 10_001])
def test_a_small_new_group_gets_a_place_of_its_own_in_a_large_rank_map(n):
    rng = np.random.default_rng(0)
    centres = 1.5 * rng.normal(size=(7, 30))
    labels = np.r_[rng.integers(6, size=n), [6] * 60]
    X = centres[labels] + rng.normal(size=(n + 60, 30))
    points = RankMDS().fit(X[:n]).partial_fit(X[n:]).embedding_
    assert (KDTree(points).query(points[n:], 30)[1] >= n).all()


@pytest.mark.filterwarnings("ignore::ordinate.OrdinateWarning")
@pytest.mark.parametrize("version", ["1", "2"])
@pytest.mark.parametrize("name", ["ratio", "strings", "matrix", "search", "sparse", "cailliez"])
def test_released_maps_grow(version, name):
    new = json.loads((RELEASED / version / "expected.json").read_text())["maps"][name]["new"]
    fitted = ordinate.load(RELEASED / version / f"{name}.ordinate")
    count = len(fitted.embedding_) + len(new)
    assert len(fitted.partial_fit(new).embedding_) == count
    assert np.median(fitted.moves_) < 0.5


def test_a_landmark_map_without_its_objects_says_so():
    fitted = ordinate.load(RELEASED / "1" / "landmarks.ordinate")
    new = np.ones((1, fitted.n_features_in_))
    placed = fitted.transform(new)
    with pytest.warns(OrdinateWarning, match="only placed"):
        assert np.array_equal(fitted.partial_fit(new).embedding_[-1:], placed)
