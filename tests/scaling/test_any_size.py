"""`fit_map` chooses between all pairs, sampled pairs and landmarks."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from zoo import cloud

from ordinate import (
    MDS,
    STOPS,
    ClassicalMDS,
    InputError,
    LandmarkMDS,
    OrdinateWarning,
    RankMDS,
    fit_map,
    io,
)
from ordinate._fitting import plan

X = cloud(31)


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    for name in "MOST_EXACT", "MOST_EXACT_BY_RANKS", "MOST_EXACT_IN_A_SEARCH":
        monkeypatch.setattr(plan, name, 30)


@pytest.mark.parametrize("model", [MDS(), ClassicalMDS()])
def test_landmarks_begin_just_above_the_limit(model):
    assert_array_equal(fit_map(model, X[:30]).embedding_, type(model)().fit_transform(X[:30]))
    with pytest.warns(OrdinateWarning, match="With over 30 objects"):
        assert isinstance(fit_map(model, X), LandmarkMDS)
    assert not hasattr(model, "embedding_")


@pytest.mark.parametrize(
    ("model", "options", "solver"),
    [
        (MDS(solver="exact"), {}, "exact"),
        (MDS(solver="auto"), {}, "sampled"),
        (MDS(solver="auto"), {"exact": True}, "exact"),
        (MDS(), {"fixed": {0: [0, 0]}}, "exact"),
        (RankMDS(), {}, "sampled"),
    ],
)
def test_no_landmarks_where_another_way_is_open_or_asked_for(model, options, solver):
    assert fit_map(model, X, **options).solver_ == solver


def test_listed_pairs_are_fitted_directly():
    assert isinstance(fit_map(MDS(metric="precomputed"), sparse.csr_array(cdist(X, X))), MDS)


@pytest.mark.filterwarnings("ignore::ordinate.OrdinateWarning")
def test_only_a_search_of_one_model_needs_landmarks():
    assert isinstance(fit_map(STOPS(MDS(), n_trials=2), X), LandmarkMDS)
    assert isinstance(fit_map(STOPS(n_trials=2), X), STOPS)
    assert fit_map(STOPS(n_trials=2), X, exact=True).best_estimator_.solver_ == "exact"


def test_lack_of_memory_is_a_refusal_in_a_model_and_landmarks_here(monkeypatch):
    monkeypatch.setattr("ordinate._core.memory.available_memory", lambda: 2**28)
    many, said = cloud(9000), []
    with pytest.raises(MemoryError, match="LandmarkMDS"):
        fit_map(MDS(), many, exact=True)
    fitted = fit_map(MDS(solver="exact", max_iter=1, tol=1), many, notify=said.append)
    assert said[0].startswith("For lack of memory")
    assert fitted.embedding_.shape == (9000, 2)


def test_landmarks_on_request():
    settings, said = {"n_reference": 20, "n_landmarks": 9}, []
    fitted = fit_map(MDS(), X, landmarks=settings, random_state=0, notify=said.append)
    expected = LandmarkMDS(MDS(), **settings, random_state=0).fit(X)
    assert_array_equal(fitted.embedding_, expected.embedding_)
    assert "9 landmarks" in said[0]
    with pytest.raises(InputError, match="cannot go with landmarks"):
        fit_map(MDS(), X, landmarks={}, exact=True)


def test_similarities_are_converted_beside_other_steps(tmp_path):
    names = [f"s{i}" for i in range(30)]
    pd.DataFrame(np.exp(-cdist(X, X))[:30, :30], names, names).to_csv(tmp_path / "s.csv")
    data = io.read(tmp_path / "s.csv", kind="similarity")
    expected = RankMDS(prepare=["symmetrize", "from_similarity"]).fit_transform(data)
    assert_array_equal(RankMDS(prepare="symmetrize").fit_transform(data), expected)
    assert_array_equal(fit_map(RankMDS(prepare="symmetrize"), data).embedding_, expected)
