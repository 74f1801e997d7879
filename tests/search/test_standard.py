"""The default search keeps the groups of its default rank map, unless it gains much for them."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.cluster import HDBSCAN
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

from ordinate import STOPS, OrdinateWarning, RankMDS
from ordinate._search.gaps import false_gap
from ordinate.indices._dissimilarities import Dissimilarities

X, LABELS = (part[:350] for part in load_digits(return_X_y=True))
QUICK = {"optimizer": "random", "n_trials": 8, "random_state": 0}


def agreement(points):
    return adjusted_rand_score(LABELS, HDBSCAN(min_cluster_size=15, copy=True).fit_predict(points))


@pytest.mark.parametrize("axes", [2, 5])
def test_the_chosen_map_clusters_as_well_as_the_default(axes):
    search = STOPS(n_components=axes, **QUICK).fit(X)
    default = RankMDS(n_components=axes).fit_transform(X)
    assert agreement(search.embedding_) > agreement(default) - 0.05


def test_ctrl_c_in_the_default_rank_map_keeps_the_plain_one(monkeypatch, tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    search = STOPS(n_trials=3, random_state=0, checkpoint=tmp_path / "search")
    with monkeypatch.context() as patch:
        patch.setattr(RankMDS, "_layout", interrupt)
        with pytest.warns(OrdinateWarning, match="best of 1 finished"):
            first = search.fit(X[:80]).trials_
    assert search.interrupted_
    assert search.best_params_ == {"model": "MDS"}
    assert search.fit(X[:80]).trials_.seconds[0] == first.seconds[0]
    unbroken = STOPS(n_trials=3, random_state=0).fit_transform(X[:80])
    assert np.array_equal(search.embedding_, unbroken)


def test_groups_that_are_flat_keep_their_plain_map():
    rng = np.random.default_rng(0)
    flat = 0.25 * rng.normal(size=(200, 3)) + rng.normal(size=(5, 3))[rng.integers(5, size=200)]
    noisy = np.c_[flat, 0.1 * flat.std() * rng.normal(size=(200, 4))]
    search = STOPS(n_components=3, n_trials=2, random_state=0).fit(noisy)
    assert "The data are flat" in search.remarks_[0]


def test_fidelity_alone_may_be_asked_for():
    usual = STOPS(n_components=5, **QUICK).fit(X)
    asked = STOPS(n_components=5, structures=["fidelity"], stress_weight=0, **QUICK).fit(X)
    assert usual.trials_.flaw.str.contains("less distinct groups").any()
    assert asked.indices_["fidelity"] > usual.indices_["fidelity"] + 0.03


def test_on_a_subset_only_a_large_gain_counts(monkeypatch):
    monkeypatch.setattr("ordinate._fitting.plan.MOST_IN_TRIALS", 250)
    monkeypatch.setattr("ordinate._fitting.plan.BRIEF_SUBSET", 200)
    cloud = np.random.default_rng(0).normal(size=(300, 10))
    search = STOPS(random_state=0).fit(cloud)
    assert len(search.trials_) == 5
    assert np.array_equal(search.embedding_, RankMDS().fit_transform(cloud))
    plane = np.random.default_rng(0).uniform(size=(300, 2))
    assert STOPS(random_state=0).fit(plane).best_params_ == {"model": "MDS"}


@pytest.mark.parametrize(("spread", "is_real"), [(0.3, True), (1, False)])
def test_a_gap_that_no_mutual_neighbours_cross_is_real(spread, is_real):
    """The loose half's nearest are mostly in the tight one, whose own are not in the loose."""
    data = np.random.default_rng(0).normal(size=(200, 20))
    data[:100] *= spread
    points = np.random.default_rng(1).uniform(size=(200, 2))
    points[:100, 0] += 2
    assert (false_gap(points, Dissimilarities(pdist(data))) == 0) == is_real
