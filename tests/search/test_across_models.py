import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from sklearn.base import clone
from sklearn.datasets import load_digits, load_wine
from sklearn.preprocessing import scale
from zoo import cloud, matrix

import ordinate
from ordinate import MDS, STOPS, InputError, LandmarkMDS, RankMDS, Sammon, indices, plot

X = load_digits().data[:120]
QUICK = {"optimizer": "random", "n_trials": 5, "random_state": 0}


@pytest.fixture(scope="module")
def search():
    return STOPS(random_state=0).fit(X)


def test_the_default_beats_plain_mds(search):
    def kept(points):
        return indices.fidelity(points, pdist(X))

    assert len(search.trials_) == 16
    assert list(search.trials_.model[:2]) == ["MDS", "RankMDS"]
    assert search.indices_["fidelity"] == pytest.approx(kept(search.embedding_))
    assert kept(search.embedding_) > kept(MDS().fit_transform(X)) + 0.1
    assert search.stoploss_ == search.trials_.query("flaw == ''").stoploss.min()
    assert np.array_equal(clone(search.best_estimator_).fit_transform(X), search.embedding_)
    assert np.array_equal(search.transform(X[:5]), search.embedding_[:5])


def test_the_misfit_means_the_same_for_every_model(search):
    for points, misfit in zip(search.embeddings_, search.trials_.misfit, strict=True):
        d, delta = pdist(points), pdist(X)
        assert misfit**2 == pytest.approx(1 - (d @ delta) ** 2 / (d @ d) / (delta @ delta))
    trials = search.trials_
    assert search.combine_ == "multiplicative"
    assert np.allclose(trials.stoploss, trials.misfit**0.03 / trials.fidelity)


def test_the_front_runs_from_the_truest_distances_to_the_truest_neighbourhoods(search):
    front, trials = search.pareto_front_, search.trials_
    assert {trials.misfit.idxmin(), trials.fidelity.idxmax()} <= set(front.index)
    assert search.reweighted({"fidelity": -0.01}).best_params_ == {"model": "MDS"}


@pytest.mark.parametrize("draw", ["uniform", "normal", "lognormal"])
def test_plain_mds_wins_where_the_data_are_flat(draw):
    plane = getattr(np.random.default_rng(0), draw)(size=(150, 2)) @ cloud(2)
    found = STOPS(**QUICK).fit(plane)
    assert type(found.best_estimator_) is MDS
    assert "The data are flat" in found.remarks_[0]


@pytest.mark.parametrize(("seed", "family"), [(7, "RankMDS"), (4, "MDS")])
def test_few_objects_do_not_trade_their_distances_for_a_few_neighbours(seed, family):
    """Ranks gain 6% of fidelity on the first roads, and under 4% on the second."""
    rng = np.random.default_rng(seed)
    roads = pdist(rng.uniform(size=(20, 2))) * rng.uniform(1, 1.25, 190)
    search = STOPS(metric="precomputed", random_state=0).fit(roads)
    assert search.best_params_["model"] == family
    assert search.trials_["fidelity"].max() > search.comparison_["fidelity"]["untuned"]
    assert search.comparison_["misfit"]["chosen"] < 1.5 * search.comparison_["misfit"]["untuned"]
    assert search.weights_["misfit"] == pytest.approx(0.075)
    assert search.reweighted(search.structures).weights_ == search.weights_


def test_a_gap_in_the_plain_map_is_no_flaw():
    trials = STOPS(n_trials=2, random_state=0).fit(scale(load_wine().data[::3])).trials_
    assert trials["flaw"].str.contains("wide gap").tolist() == [False, True]


def test_a_list_is_searched_with_plain_mds_beside_it():
    found = STOPS([Sammon(), RankMDS()], {"power": (0.5, 1.0)}, **QUICK | {"n_trials": 9}).fit(X)
    assert set(found.trials_.model) == {"MDS", "Sammon", "RankMDS"}
    assert found.trials_.power.dropna().between(0.5, 1).all()


@pytest.mark.parametrize("n_trials", [39, 40])
def test_the_number_of_trials_is_obeyed(n_trials):
    assert len(STOPS(**QUICK | {"n_trials": n_trials}).fit(X[:12]).trials_) == n_trials


def test_a_tuple_of_structures_means_what_the_list_does():
    names = ["clusteredness", "faithfulness"]
    listed, paired = (STOPS(structures=kind(names), **QUICK).fit(X[:40]) for kind in (list, tuple))
    assert paired.weights_ == listed.weights_
    assert paired.weights_["clusteredness"] < 0


def test_the_default_search_can_be_a_sum():
    found = STOPS(combine="additive", **QUICK).fit(X[:60])
    trials = found.trials_
    assert found.combine_ == "additive"
    assert np.allclose(trials.stoploss, 0.025 * trials.misfit**2 - trials.fidelity)


@pytest.mark.filterwarnings("ignore:Tuning changed nothing")
@pytest.mark.parametrize("solver", ["exact", None])
@pytest.mark.parametrize("winner", [MDS, Sammon])
def test_a_solver_that_is_set_also_fits_all_the_objects(monkeypatch, solver, winner):
    monkeypatch.setattr("ordinate._fitting.plan.MOST_IN_TRIALS", 50)
    monkeypatch.setattr("ordinate._fitting.plan.SUBSET", 40)
    structures = {"faithfulness": -1e9 if winner is MDS else 1e9}
    found = STOPS([Sammon(solver=solver)], [{}], structures=structures, **QUICK).fit(X[:60])
    assert len(found.tuned_rows_) == 40
    assert type(found.best_estimator_) is winner
    assert found.best_estimator_.solver == (solver or "auto")


def test_shared_parameters_reach_every_model():
    by_matrix = STOPS(metric="precomputed", n_components=3, **QUICK).fit(matrix(X))
    assert by_matrix.embeddings_.shape == (5, 120, 3)


@pytest.mark.parametrize(
    ("search", "cause"),
    [
        (STOPS([]), "empty"),
        (STOPS([MDS(metric="cosine"), Sammon()]), "differ in metric"),
        (STOPS([Sammon(), Sammon()]), "given twice"),
        (STOPS([Sammon(), "rank"]), "ordinate's own"),
        (STOPS(space={"size": (1, 2)}), "None of the models"),
        (STOPS(space={"n_components": [2, 3]}), "cannot vary"),
    ],
)
def test_models_that_cannot_be_compared_are_refused(search, cause):
    with pytest.raises(InputError, match=cause):
        search.fit(X)


def test_it_saves_resumes_and_ignores_the_number_of_threads(search, tmp_path):
    search.save(tmp_path / "map")
    pd.testing.assert_frame_equal(ordinate.load(tmp_path / "map").trials_, search.trials_)
    whole = STOPS(**QUICK, n_jobs=1).fit(X)
    STOPS(**QUICK | {"n_trials": 3}, checkpoint=tmp_path / "trials").fit(X)
    resumed = STOPS(**QUICK, n_jobs=3, checkpoint=tmp_path / "trials").fit(X)
    assert np.array_equal(resumed.embedding_, whole.embedding_)


def test_it_goes_inside_a_landmark_map_and_into_figures(search, tmp_path):
    fitted = LandmarkMDS(STOPS(**QUICK), n_reference=60, n_landmarks=30, random_state=0).fit(X)
    ordinate.write_report(tmp_path / "page.html", fitted, X)
    assert plot.pareto_front(search).get_xlabel() == "Misfit (lower is better)"
    assert plot.stoploss_by_parameter(search, "blend").get_xlim()[1] < 1


def test_a_model_whose_trials_all_fail_is_named():
    X = np.random.default_rng(0).normal(size=(30, 3))
    with pytest.warns(UserWarning, match="Every trial of RankMDS.* failed"):
        STOPS([RankMDS(init=X[:5, :2])], n_trials=4, random_state=0).fit(X)


def test_a_matrix_with_few_known_pairs_is_not_cut_to_a_subset(monkeypatch):
    monkeypatch.setattr("ordinate._fitting.plan.MOST_IN_TRIALS", 50)
    monkeypatch.setattr("ordinate._fitting.plan.SUBSET", 40)
    points = np.random.default_rng(0).normal(size=(80, 2))
    D = np.linalg.norm(points[:, None] - points, axis=2)
    search = STOPS(metric="precomputed", n_trials=3, random_state=0)
    assert len(search.fit(D).tuned_rows_) == 40
    D[abs(np.subtract.outer(range(80), range(80))) > 3] = np.nan
    assert search.fit(D).tuned_rows_ is None
