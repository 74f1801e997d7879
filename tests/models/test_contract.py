"""What holds for every model."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.base import clone
from zoo import ITERATIVE, MODELS, cloud, gap, matrix, over, precomputed, shape_gap

import ordinate
from ordinate import MDS, InputError
from ordinate._fitting.model import read_input, space_for
from ordinate._optimize import Space

X = cloud()
NEW = cloud(9, seed=1) * 0.8


@over(
    [
        "ratio",
        "interval",
        "spline",
        "ordinal",
        "sammon",
        "elastic",
        "ramsay",
        "curvilinear",
        "box-cox",
        "classical",
    ]
)
@pytest.mark.parametrize("seed", [0, 1])
def test_exact_euclidean_data_are_recovered(model, seed):
    flat, new = cloud(30, seed, (3, 1)), cloud(5, seed + 9, (2, 0.7))
    if "power" in model.get_params() and not isinstance(model, ordinate.BoxCoxMDS):
        model.set_params(power=1)
    model.fit(flat)
    assert model.stress_ < 1e-6
    assert np.allclose(pdist(model.embedding_), pdist(flat), atol=1e-5)
    assert np.allclose(cdist(model.transform(new), model.embedding_), cdist(new, flat), atol=1e-3)


@over(MODELS)
@pytest.mark.parametrize("seed", [0, 1, 2])
def test_row_order_changes_nothing(model, seed):
    data, order = cloud(seed=seed), np.random.default_rng(seed).permutation(len(X))
    first, second = clone(model).fit(data), model.fit(data[order])
    assert gap(first.embedding_[order], second.embedding_) < 1e-4
    assert second.stress_ == pytest.approx(first.stress_, rel=1e-6)


@over(MODELS)
def test_the_map_is_centred_on_its_principal_axes(model):
    points = model.fit_transform(X)
    assert np.allclose(points.mean(axis=0), 0)
    if getattr(model, "minkowski_p", 2) == 2:
        covariance = np.cov(points.T)
        assert abs(covariance[0, 1]) < 1e-9 * covariance[1, 1] < 1e-9 * covariance[0, 0]


@over(MODELS)
def test_transform_is_independent_of_the_batch_and_returns_the_training_map(model):
    model.fit(X)
    together = model.transform(np.vstack([NEW, X]))
    assert np.array_equal(together[len(NEW) :], model.embedding_)
    assert np.array_equal(together[: len(NEW)], np.vstack([model.transform([row]) for row in NEW]))


# In local MDS the training object would take the place of a neighbour, which changes the springs.
@over(name for name in MODELS if name != "local")
def test_an_object_near_a_training_object_lands_near_it(model):
    model.fit(X)
    moved = np.linalg.norm(model.transform(X + 1e-3) - model.embedding_, axis=1)
    assert np.median(moved) < 0.05 * model.embedding_.std()


@over(MODELS)
def test_precomputed_rows_place_like_features(model):
    placed = precomputed(model).fit(matrix(X)).transform(cdist(NEW, X))
    assert gap(model.fit(X).transform(NEW), placed) < 1e-4


@over(MODELS)
def test_saved_and_pickled_maps_place_the_same(model, tmp_path):
    model.fit(X).save(tmp_path / "map")
    for copy in ordinate.load(tmp_path / "map"), pickle.loads(pickle.dumps(model)):
        assert copy.get_params() == model.get_params()
        assert vars(copy).keys() == vars(model).keys()
        assert np.array_equal(copy.transform(NEW), model.transform(NEW))


@over(MODELS)
def test_the_input_is_neither_changed_nor_kept(model):
    data, D = X.copy(), matrix(X)
    placed = model.fit(data).transform(NEW)
    precomputed(model).fit(D)
    assert np.array_equal(data, X)
    assert np.array_equal(D, matrix(X))
    data[:] = 0
    assert np.array_equal(model.transform(NEW), placed)


@over(MODELS)
def test_the_default_space_holds_parameters_that_fit(model):
    space = Space(space_for(model, read_input(model, X).pairs))
    for point in space.to_points(np.full((1, len(space)), 0.5)):
        assert np.isfinite(model.set_params(**space.params(point)).fit(X).stress_)


@over(["ratio", "classical"])
@pytest.mark.parametrize("n_components", [1, 3, 4])
def test_any_number_of_dimensions(model, n_components):
    model.set_params(n_components=n_components).fit(X)
    assert model.transform(NEW).shape == (len(NEW), n_components)
    assert (model.stress_ < 1e-7) == (n_components == X.shape[1])


@over(["ratio", "sammon", "rank", "classical"])
def test_threads_do_not_change_the_result(model):
    large = cloud(850)
    maps = [model.set_params(n_jobs=n_jobs).fit_transform(large) for n_jobs in (1, 2, 3)]
    assert np.array_equal(maps[0], maps[1])
    assert np.array_equal(maps[0], maps[2])


@over(["ratio", "classical"])
def test_single_precision_storage_gives_the_same_map(model, monkeypatch):
    large = cloud(600) * 1e-60
    expected = clone(model).fit(large)
    monkeypatch.setattr("ordinate._metrics.metric.SINGLE_PRECISION_ABOVE", 100)
    assert read_input(model, large).pairs.values.dtype == np.float32
    assert gap(expected.embedding_, model.fit_transform(large)) < 1e-3
    assert gap(expected.embedding_, precomputed(model).fit_transform(matrix(large))) < 1e-3


def test_exact_data_are_finished_in_double_precision():
    assert MDS().fit(cloud(500, spreads=(2, 1))).stress_ < 1e-10


@over(ITERATIVE)
def test_more_starts_repeat_with_a_seed_on_any_number_of_threads(model):
    model.set_params(n_init=3, init="random", random_state=0)
    assert np.array_equal(model.fit_transform(X), model.set_params(n_jobs=1).fit_transform(X))
    assert 1 <= model.n_same_map_ <= 3


def test_more_starts_keep_the_lowest_loss_and_count_those_that_agree():
    line = MDS(1, n_init=12, init="random", random_state=0).fit(X)  # One axis has many minima.
    assert line.stress_ < MDS(1, init="random", random_state=0).fit(X).stress_
    assert line.n_same_map_ < 12
    assert MDS(n_init=6, random_state=0).fit(cloud(spreads=(2, 1))).n_same_map_ >= 5


@pytest.mark.parametrize("unit", [1, 1e-9])
def test_a_given_start_is_kept_if_it_is_a_minimum(unit):
    first = MDS().fit(X)
    second = MDS(init=first.embedding_ * unit).fit(X)
    assert shape_gap(first.embedding_, second.embedding_) < 1e-3
    assert second.n_iter_ < first.n_iter_


def test_objects_that_start_together_are_parted():
    star = np.full((7, 7), 2.0) - 2 * np.eye(7)  # Classical scaling cannot tell the leaves apart.
    star[0, 1:] = star[1:, 0] = 1
    assert pdist(MDS(metric="precomputed").fit_transform(star)).min() > 0.5


def test_labels_follow_the_objects_and_columns_are_matched_by_name():
    table = pd.DataFrame(X, [f"site {i}" for i in range(len(X))], list("abcd"))
    model = MDS().set_output(transform="pandas")
    pd.testing.assert_frame_equal(model.fit_transform(table), model.to_frame())
    assert list(model.to_frame()) == ["dim1", "dim2"]
    pd.testing.assert_frame_equal(model.transform(table[list("dcba")]), model.to_frame())
    with pytest.raises(InputError, match="lacks: 'c'"):
        model.transform(table.rename(columns={"c": "x"}))


def test_verbose_prints_iterations_to_standard_error(capsys):
    MDS(verbose=1).fit(X)
    printed = capsys.readouterr()
    assert "Iteration 1 " in printed.err
    assert not printed.out
