import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.decomposition import KernelPCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from zoo import cloud, matrix

import ordinate
from ordinate import MDS, STOPS, InputError, Isomap, LocalMDS, PowerStress, Sammon, indices
from ordinate._optimize import OPTIMIZERS

X = make_blobs(45, 5, centers=3, cluster_std=2, random_state=0)[0]
WEIGHTS = {"clusteredness": -3.0, "faithfulness": -1.0}


def quick(estimator=None, space=None, **options):
    options = {"optimizer": "random", "n_trials": 8, "random_state": 0} | options
    return STOPS(Sammon() if estimator is None else estimator, space, **options)


def history(search):
    return search.trials_.drop(columns="seconds")


@pytest.fixture(scope="module")
def search():
    return quick(PowerStress(), structures=WEIGHTS, stress_weight=2, n_trials=12).fit(X)


def test_additive_stoploss_is_the_papers_sum(search):
    trials = search.trials_
    expected = 2 * trials.stress**2 - 3 * trials.clusteredness - trials.faithfulness
    assert len(trials) == 12
    assert np.allclose(trials.stoploss, expected)
    assert search.stoploss_ == trials.stoploss.min() == trials.stoploss[search.best_index_]


def test_multiplicative_stoploss_is_the_papers_product():
    trials = quick(structures=WEIGHTS, combine="multiplicative").fit(X).trials_
    assert np.allclose(
        trials.stoploss, trials.stress**2 / trials.clusteredness**3 / trials.faithfulness
    )


def test_the_result_is_the_model_at_the_best_parameters(search):
    refit = PowerStress(**search.best_params_).fit(X)
    assert np.array_equal(search.embedding_, refit.embedding_)
    assert search.stress_ == refit.stress_
    assert np.array_equal(search.transform(X + 0.3), refit.transform(X + 0.3))
    assert np.array_equal(search.embeddings_[search.best_index_], search.embedding_)


def test_indices_are_those_of_the_rescaled_map_with_d_max_fixed(search):
    params = search.structure_params_["clusteredness"]
    for points, row in zip(search.embeddings_, search.trials_.itertuples(), strict=True):
        scaled = points / points.std(axis=0, ddof=1).max()
        assert row.clusteredness == pytest.approx(
            indices.clusteredness(scaled, d_max=params["d_max"])
        )
        assert row.faithfulness == pytest.approx(indices.faithfulness(scaled, matrix(X)))


def test_without_rescaling_the_map_is_scored_as_it_is():
    def width(points, axis):
        return np.ptp(points[:, axis])

    found = quick(
        structures={width: 1}, structure_params={"width": {"axis": 1}}, rescale=False
    ).fit(X)
    assert found.indices_ == {"width": np.ptp(found.embedding_[:, 1])}


def test_a_list_of_structures_is_balanced_over_the_initial_design():
    found = quick(n_trials=24).fit(X)
    design = found.trials_[:10].assign(stress=lambda table: table.stress**2)
    for name, sign in {"stress": 1, "clusteredness": -1, "faithfulness": -1}.items():
        assert found.weights_[name] * design[name].std(ddof=0) == pytest.approx(sign)


def test_every_result_shows_the_untuned_model_and_the_lowest_stress(search):
    assert list(search.comparison_.index) == ["untuned", "lowest stress", "chosen"]
    assert list(search.comparison_.stress) == [
        PowerStress().fit(X).stress_,
        search.trials_.stress.min(),
        search.stress_,
    ]
    outside = quick(space={"power": (2.0, 3.0)}).fit(X)
    assert outside.trials_.power.between(2, 3).all()
    assert np.array_equal(outside.untuned_embedding_, Sammon().fit_transform(X))


def test_the_pareto_front_holds_exactly_the_unbeaten_trials(search):
    costs = search.trials_[["stress", *WEIGHTS]] * [1, -1, -1]
    for number, cost in costs.iterrows():
        beaten = ((costs <= cost).all(axis=1) & (costs < cost).any(axis=1)).any()
        assert (number in search.pareto_front_.index) != beaten


def test_reweighting_picks_again_without_fitting(search, tmp_path):
    search.save(tmp_path / "map")
    for source in search, ordinate.load(tmp_path / "map"):
        other = source.reweighted({"clusteredness": 1}, stress_weight=0)
        assert other.best_index_ == search.trials_.clusteredness.idxmin() != source.best_index_
        assert np.array_equal(other.transform(X), search.embeddings_[other.best_index_])
        assert other.trials_.seconds.equals(search.trials_.seconds)
    with pytest.raises(InputError, match="did not record 'hierarchy'"):
        search.reweighted(["hierarchy"])


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_optimiser_searches_real_whole_and_categorical_parameters(optimizer):
    space = {"power": (0.5, 3.0), "n_init": (1, 2), "level": ["ratio", "interval"]}
    trials = quick(MDS(), space, optimizer=optimizer, n_trials=12).fit(X).trials_
    assert len(trials) == 12
    assert not trials.duplicated(list(space)).any()
    assert not trials.failure.any()


def test_threads_do_not_change_a_search():
    first, second = (quick(optimizer="gp", batch_size=2, n_jobs=n).fit(X) for n in (1, 2))
    pd.testing.assert_frame_equal(history(first), history(second))


def test_dissimilarities_are_measured_once():
    calls = []
    quick(Sammon(metric=lambda a, b: calls.append(1) or np.abs(a - b).sum())).fit(X)
    assert len(calls) == len(X) * (len(X) - 1) // 2


def test_the_metric_itself_can_be_searched():
    found = quick(MDS(), {"metric": ["euclidean", "cityblock"]}, structures=[]).fit(X)
    assert list(found.trials_.stress) == [
        MDS(metric=name).fit(X).stress_ for name in found.trials_.metric
    ]
    assert np.array_equal(found.transform(X), found.embedding_)


@pytest.mark.filterwarnings("ignore:The neighbourhood graph")
@pytest.mark.parametrize("estimator", [LocalMDS(), Isomap(), Isomap(radius=4.0)], ids=str)
def test_default_spaces_suit_small_data(estimator):
    assert not quick(estimator).fit(X[:12]).trials_.failure.any()


def test_a_failed_fit_or_index_is_a_trial_with_its_reason():
    found = quick(space={"power": [-1, 1, 2, 0]}, structures=[lambda points: 0.0]).fit(X)
    failed = found.trials_[found.trials_.failure != ""]
    assert sorted(failed.power) == [-1, 0]
    assert failed.failure.str.contains("power must be").all()
    assert failed.stoploss.isna().all()
    assert np.isnan(found.embeddings_[failed.index]).all()
    with pytest.raises(InputError, match=r"All 8 trials failed.*ZeroDivisionError"):
        quick(structures=[lambda points: 1 / 0]).fit(X)


def test_the_search_goes_on_if_the_untuned_model_fails():
    found = quick(Isomap(n_neighbors=99), {"n_neighbors": (20, 40)}).fit(X)
    assert len(found.trials_) == 8
    assert found.untuned_embedding_ is None


def test_a_collapsed_fit_is_a_failed_trial():
    clumps = np.repeat(np.eye(3, 6) * 30, 10, axis=0) + cloud(30, spreads=np.ones(6))
    found = quick(MDS(), {"level": ["ratio", "ordinal"]}).fit(clumps)
    assert found.best_params_ == {"level": "ratio"}
    assert "collapsed" in found.trials_.failure[1]


@pytest.mark.parametrize("structures", [dict, list])
def test_a_product_copes_with_an_index_of_zero(structures):
    def zero(points):
        return 0.0

    given = [zero] if structures is list else {zero: -1}
    found = quick(structures=given, combine="multiplicative").fit(X)
    assert np.isfinite(found.trials_.stoploss).all()
    assert found.stress_ == found.trials_.stress.min()


def test_an_estimator_without_stress():
    space = {"gamma": (1e-3, 1.0, "log")}
    found = quick(KernelPCA(2, kernel="rbf"), space, stress_weight=0).fit(X)
    assert found.trials_.stress.isna().all()
    assert np.allclose(found.transform(X), found.embedding_)
    assert list(found.comparison_.index) == ["untuned", "chosen"]
    with pytest.raises(InputError, match="stress_weight=0"):
        quick(KernelPCA(2), space).fit(X)


def test_a_pipeline_can_be_tuned():
    found = quick(make_pipeline(StandardScaler(), Sammon()), {"sammon__power": (1.0, 3.0)}).fit(X)
    assert found.stress_ == found.best_estimator_[-1].stress_


@pytest.mark.parametrize("precomputed", [False, True])
def test_the_null_check_tells_structure_from_its_absence(precomputed):
    def p_value(data):
        model = Sammon(metric="precomputed" if precomputed else "euclidean")
        found = quick(model, n_trials=4, n_null=9).fit(matrix(data) if precomputed else data)
        assert found.null_.observed["faithfulness"] == found.indices_["faithfulness"]
        return found.null_.p_value["faithfulness"]

    assert p_value(cloud(40, spreads=(1, 1)) @ cloud(2, 1, np.ones(8))) == 0.1
    rng = np.random.default_rng(0)
    if not precomputed:  # Independent columns are their own null.
        assert np.mean([p_value(rng.normal(size=(40, 8))) for _ in range(3)]) > 0.2


def test_a_saved_search_is_whole(search, tmp_path):
    search.save(tmp_path / "map")
    again = ordinate.load(tmp_path / "map")
    assert vars(again).keys() == vars(search).keys()
    for table in "trials_", "pareto_front_", "comparison_":
        pd.testing.assert_frame_equal(getattr(again, table), getattr(search, table))
    assert np.array_equal(again.transform(X + 1), search.transform(X + 1))
    assert clone(again).get_params(deep=False).keys() == search.get_params(deep=False).keys()


def test_a_search_with_a_function_as_structure_opens_without_it(tmp_path):
    found = quick(structures={np.std: -1}).fit(X)
    found.save(tmp_path / "map")
    assert ordinate.load(tmp_path / "map").indices_ == found.indices_


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"estimator": Sammon}, "estimator must be"),
        ({"estimator": KernelPCA()}, "no default space"),
        ({"space": {"pwer": (1, 2)}}, "no parameter 'pwer'"),
        ({"structures": ["clusterdness"]}, "Did you mean 'clusteredness'"),
        ({"structures": ["regularity"] * 2}, "twice"),
        ({"structures": {"regularity": "high"}}, "weight of regularity"),
        ({"structures": {}, "stress_weight": 0}, "nothing to optimise"),
        ({"structure_params": {"hierarchy": {}}}, "hierarchy"),
        ({"stress_weight": -1}, "stress_weight"),
        ({"combine": "sum"}, "combine"),
        ({"optimizer": "tpe"}, "optimizer"),
        ({"n_trials": 0}, "n_trials"),
        ({"batch_size": 0}, "batch_size"),
    ],
)
def test_impossible_settings_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        quick(**options).fit(X)
