import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein
from scipy import sparse
from scipy.spatial.distance import cdist
from zoo import cloud, matrix

import ordinate
from ordinate import MDS, STOPS, InputError, LandmarkMDS, Sammon

X, NEW = cloud(60), cloud(5, seed=1)
FEW = {"n_reference": 30, "n_landmarks": 10, "random_state": 0}


@pytest.mark.parametrize(
    "mapper", [MDS(), STOPS(Sammon(), n_trials=1), LandmarkMDS(MDS(), **FEW)], ids=repr
)
def test_they_are_the_nearest_of_all_training_objects(mapper, tmp_path):
    mapper.fit(X).save(tmp_path / "map")
    values, rows = ordinate.load(tmp_path / "map").kneighbors(NEW, 4)
    assert np.array_equal(rows, cdist(NEW, X).argsort()[:, :4])
    assert np.allclose(values, np.sort(cdist(NEW, X))[:, :4])


def test_new_objects_are_prepared_as_the_training_ones_were():
    values, _ = MDS(prepare="standardize").fit(X).kneighbors(NEW, 1)
    assert np.allclose(values[:, 0], cdist(NEW, X, "seuclidean", V=X.var(axis=0)).min(axis=1))


def test_unknown_pairs_are_no_neighbours():
    known = np.where(np.arange(60) % 20 == 0, cdist(NEW, X), np.nan)
    values, rows = MDS(metric="precomputed").fit(matrix(X)).kneighbors(known, 4)
    assert (np.sort(rows) == [-1, 0, 20, 40]).all()
    assert np.isnan(values[:, 3]).all()


@pytest.mark.parametrize("count", [0, 61, 1.5])
def test_the_count_is_checked(count):
    with pytest.raises(InputError, match="n_neighbors"):
        MDS().fit(X).kneighbors(NEW, count)


def test_a_landmark_map_without_its_objects_says_so(monkeypatch):
    monkeypatch.setattr("ordinate._scaling.landmark_mds._MOST_KEPT", 0)
    with pytest.raises(InputError, match="only a sample"):
        LandmarkMDS(MDS(), **FEW).fit(X).kneighbors(NEW)


def city_block(a, b):
    return np.abs(a - b).sum()


@pytest.mark.parametrize("kind", ["vectors", "sparse", "strings", "function"])
def test_the_index_finds_slightly_changed_objects(kind, monkeypatch):
    monkeypatch.setattr("ordinate._pairs.reference.MOST_TO_SCAN", 0)
    rng, metric = np.random.default_rng(0), "euclidean"
    known = rng.normal(size=(3000, 8))
    new = known[:100] + 0.05 * rng.normal(size=(100, 8))
    if kind == "sparse":
        known = sparse.csr_array(rng.random((3000, 400)) * (rng.random((3000, 400)) < 0.04))
        new, metric = known[:100].sqrt(), "cosine"
    elif kind == "strings":
        known = ["".join(row) for row in rng.choice(list("abcdefghijklmnop"), (3000, 12))]
        new, metric = [f"{s[:3]}x{s[4:8]}{s[9:]}" for s in known[:100]], "levenshtein"
    elif kind == "function":
        known, metric = known[:600], city_block
    values, rows = LandmarkMDS(MDS(metric=metric), **FEW).fit(known).kneighbors(new, 5)
    assert (rows[:, 0] == np.arange(100)).mean() >= 0.98
    assert (np.diff(values) >= 0).all()
    if kind == "strings":
        assert values[7, 3] == Levenshtein.distance(new[7], known[rows[7, 3]])
