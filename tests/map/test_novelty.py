"""`place`: how novel a new object is, on every kind of map."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.neighbors import kneighbors_graph
from zoo import cloud, matrix

import ordinate
from ordinate import MDS, STOPS, ClassicalMDS, IndividualMDS, LandmarkMDS, RankMDS, Unfolding

RELEASED = Path(__file__).parents[1] / "saving" / "released"
KNOWN, NEW = cloud(150), cloud(40, seed=1)
FAR = NEW[:1] + 30


def by_definition(known, new):
    def isolation(values):
        return np.prod(values[:, :3], axis=1)

    usual = isolation(np.sort(cdist(known, known))[:, 1:])
    return (usual < isolation(np.sort(cdist(new, known)))[:, None]).mean(axis=1)


@pytest.mark.parametrize(
    "mapper",
    [
        MDS(),
        ClassicalMDS(),
        RankMDS(solver="sampled"),
        STOPS(MDS(), structures=["inequality"], optimizer="random", n_trials=3, random_state=0),
        LandmarkMDS(MDS(), n_reference=60, n_landmarks=20, random_state=0),
    ],
    ids=lambda each: type(each).__name__,
)
@pytest.mark.filterwarnings("ignore::ordinate.OrdinateWarning")
def test_novelty_is_the_share_of_less_isolated_objects(mapper, tmp_path):
    new = pd.DataFrame(np.vstack([NEW, FAR, KNOWN[:1]]), np.arange(42) + 500)
    placed = mapper.fit(KNOWN).place(new)
    assert list(placed)[:2] + list(placed)[-2:] == ["dim1", "dim2", "novelty", "flagged"]
    assert placed.index.equals(new.index)
    assert np.array_equal(placed[["dim1", "dim2"]], mapper.transform(new))
    assert np.allclose(placed.novelty, by_definition(KNOWN, new))
    assert placed.flagged.tolist()[-2:] == [True, False]
    mapper.save(tmp_path / "map")
    assert ordinate.load(tmp_path / "map").place(new).equals(placed)


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
def test_repeats_count_once(metric, tmp_path):
    known = np.vstack([KNOWN, KNOWN[:90], KNOWN[[0] * 30]])
    given = (matrix(known), cdist(NEW, known)) if metric == "precomputed" else (known, NEW)
    MDS(metric=metric).fit(given[0]).save(tmp_path / "map")
    placed = ordinate.load(tmp_path / "map").place(given[1])
    assert np.allclose(placed.novelty, by_definition(KNOWN, NEW))


def test_an_index_finds_the_same_novelty(monkeypatch):
    monkeypatch.setattr("ordinate._map.novelty.MOST_TO_SCAN", 100)
    monkeypatch.setattr("ordinate._pairs.reference.MOST_TO_SCAN", 100)
    known = cloud(400)
    assert np.allclose(MDS().fit(known).place(NEW).novelty, by_definition(known, NEW), atol=0.02)


@pytest.mark.filterwarnings("ignore::ordinate.OrdinateWarning")
def test_a_graph_of_neighbours_is_enough():
    known = cloud(1100)
    fitted = MDS(metric="precomputed", tol=1).fit(kneighbors_graph(known, 8, mode="distance"))
    assert np.allclose(fitted.place(cdist(NEW, known)).novelty, by_definition(known, NEW))


def test_a_digit_that_was_left_out_is_flagged():
    X, y = load_digits(return_X_y=True)
    is_known = (y != 4) & (np.arange(len(y)) % 3 > 0)
    flagged = ClassicalMDS().fit(X[is_known]).place(X[~is_known]).flagged
    assert flagged[y[~is_known] == 4].mean() > 0.75
    assert flagged[y[~is_known] != 4].mean() < 0.03


def test_the_like_of_a_wild_object_is_flagged():
    with pytest.warns(ordinate.OrdinateWarning, match="outlier"):
        fitted = RankMDS().fit(np.vstack([KNOWN, 1000 * FAR]))
    assert fitted.place(1000 * FAR).flagged.all()


def test_the_landmarks_of_a_matrix_alone_tell_a_stranger():
    mapper = LandmarkMDS(MDS(metric="precomputed"), n_reference=100, n_landmarks=30, random_state=0)
    values = cdist(np.vstack([NEW, FAR]), KNOWN)
    mapper.fit(matrix(KNOWN))
    for given in values, values[:, mapper.landmark_indices_]:
        placed = mapper.place(given)
        assert placed.flagged.iloc[-1]
        assert 0.35 < placed.novelty[:-1].mean() < 0.65


def test_people_subjects_and_variables():
    new = np.vstack([KNOWN[:1], FAR])
    people = Unfolding().fit(cdist(KNOWN[:40], NEW[:8])).place(cdist(new, NEW[:8]))
    subjects = IndividualMDS().fit([matrix(KNOWN[:30])] * 2).place([cdist(new, KNOWN[:30])] * 2)
    linear = MDS(restriction="linear").fit(KNOWN, variables=KNOWN).place(None, variables=new)
    for placed in people, subjects, linear:
        assert placed.flagged.tolist() == [False, True]


def test_dask_judges_lazily():
    frames = pytest.importorskip("dask.dataframe")
    fitted, new = MDS().fit(KNOWN), pd.DataFrame(NEW)
    placed = fitted.place(frames.from_pandas(new, npartitions=3)).compute(scheduler="sync")
    pd.testing.assert_frame_equal(placed, fitted.place(new), check_index_type=False)


@pytest.mark.parametrize("version", ["1", "2"])
@pytest.mark.parametrize("name", ["ratio", "matrix", "search", "landmarks"])
def test_released_maps_flag(version, name):
    fitted = ordinate.load(RELEASED / version / f"{name}.ordinate")
    assert fitted.place(np.full((1, fitted.n_features_in_), 99.0)).flagged.all()


def test_a_released_map_of_landmarks_in_a_matrix_says_what_it_lacks():
    fitted = ordinate.load(RELEASED / "2" / "landmarks-matrix.ordinate")
    with pytest.warns(ordinate.OrdinateWarning, match="too little"):
        placed = fitted.place(np.full((1, fitted.n_features_in_), 99.0))
    assert placed.flagged.all()
    assert placed.novelty.isna().all()
