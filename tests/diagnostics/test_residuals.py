import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.isotonic import IsotonicRegression
from sklearn.pipeline import make_pipeline

import ordinate
from ordinate import MDS, STOPS, ClassicalMDS, InputError, LandmarkMDS, PowerStress
from ordinate.diagnostics import object_stress, shepard, worst_pairs


def test_shares_follow_from_the_residuals(model, table):
    squares = squareform((pdist(model.embedding_) - pdist(table)) ** 2)
    result = object_stress(model, table)
    assert list(result.index) == list(table.index)
    assert_allclose(result["share"], squares.sum(axis=1) / squares.sum(), rtol=5e-3)
    assert result["relative"].mean() == pytest.approx(1)
    assert (result["pairs"] == 19).all()


def test_a_wrong_dissimilarity_is_the_worst_pair(table):
    matrix = pd.DataFrame(squareform(pdist(table)), table.index, table.index)
    matrix.loc["s3", "s11"] = matrix.loc["s11", "s3"] = 2 * matrix.max(axis=None)
    model = MDS(metric="precomputed").fit(matrix)
    worst = worst_pairs(model, matrix, count=4)
    assert worst.loc[0, ["first", "second"]].tolist() == ["s3", "s11"]
    assert worst.loc[0, "residual"] < 0
    assert worst["share"].tolist() == shepard(model).pairs["share"].nlargest(4).tolist()
    assert set(object_stress(model)["share"].nlargest(2).index) == {"s3", "s11"}
    assert len(worst_pairs(model, count=1000)) == 190


@pytest.mark.parametrize(
    ("model", "distance_power", "weight_power"),
    [
        (MDS(level="ordinal"), 1, 0),
        (MDS(level="interval", power=2), 1, 0),
        (ClassicalMDS(power=0.5), 1, 0),
        (PowerStress(distance_power=1.5, power=2, weight_power=-1), 1.5, -1),
    ],
)
def test_disparities_give_back_the_stress(model, distance_power, weight_power, table):
    pairs = shepard(model.fit(1000 * table)).pairs
    assert_allclose(pairs["dissimilarity"], pdist(1000 * table))
    assert_allclose(pairs["distance"], pdist(model.embedding_))
    fitted, ideal = pairs["distance"] ** distance_power, pairs["disparity"] ** distance_power
    weights = pairs["dissimilarity"] ** weight_power
    stress = np.sqrt((weights * (fitted - ideal) ** 2).sum() / (weights * ideal**2).sum())
    assert stress == pytest.approx(model.stress_, rel=1e-5)


@pytest.mark.parametrize(
    "model",
    [
        PowerStress(distance_power=0),
        ordinate.BoxCoxMDS(power=2),
        ordinate.CurvilinearMDS(),
        ordinate.LocalMDS(n_neighbors=19),
        ordinate.Isomap(n_neighbors=19),
    ],
)
def test_a_perfect_map_lies_on_its_curve(model, table):
    pairs = shepard(model.fit(50 * table[["a", "b"]])).pairs
    assert_allclose(pairs["disparity"], pairs["distance"], rtol=1e-4)


def test_no_object_is_blamed_for_rounding_errors(table):
    assert not object_stress(ClassicalMDS().fit(table[["a", "b"]]))["share"].any()


def test_r2_by_definition(model, table):
    x, y = pdist(table), pdist(model.embedding_)
    curve = IsotonicRegression().fit_transform(x, y)
    result = shepard(model)
    assert result.nonmetric_r2 == pytest.approx(1 - ((y - curve) ** 2).sum() / (y**2).sum())
    assert result.linear_r2 == pytest.approx(np.corrcoef(y, curve)[0, 1] ** 2)
    assert result.metric_r2 == pytest.approx(np.corrcoef(y, x)[0, 1] ** 2)
    assert not result.sampled


def test_nonmetric_r2_is_one_less_squared_stress_despite_ties(table):
    model = MDS(level="ordinal", metric="cityblock").fit(table.round())
    assert shepard(model).nonmetric_r2 == pytest.approx(1 - model.stress_**2)


def test_pairs_that_did_not_count_are_absent(table):
    values, weights = pdist(table), np.random.default_rng(0).uniform(1, 2, 190)
    values[0], weights[1] = np.nan, 0
    model = MDS(metric="precomputed").fit(values, weights=weights)
    result = object_stress(model, values, weights=weights)
    assert result["pairs"].tolist() == [17, 18, 18, *[19] * 17]
    assert shepard(model).pairs.notna().all(axis=None)
    with pytest.raises(InputError, match="weights"):
        object_stress(model, values)


def test_a_sample_gives_all_objects_equally_many_pairs():
    X = np.random.default_rng(0).normal(size=(300, 4)) * [3, 3, 1, 1]
    model = MDS().fit(X)
    exact, sample = object_stress(model), object_stress(model, max_pairs=15_000)
    assert (exact["pairs"] == 299).all()
    assert (sample["pairs"] == 100).all()
    assert exact["share"].corr(sample["share"]) > 0.95
    diagram = shepard(model, max_pairs=15_000)
    i, j = diagram.pairs["first"], diagram.pairs["second"]
    assert diagram.sampled
    assert not diagram.pairs.duplicated(["first", "second"]).any()
    assert_allclose(diagram.pairs["dissimilarity"], squareform(pdist(X))[i, j])
    assert_allclose(diagram.pairs["distance"], squareform(pdist(model.embedding_))[i, j])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X: X[::-1], "not what the map was fitted on"),
        (lambda X: 2 * X, "not what the map was fitted on"),
        (lambda X: X[:-1], "X has 19 objects"),
    ],
)
def test_other_data_are_refused(model, table, change, message):
    with pytest.raises(InputError, match=message):
        shepard(model, change(table))


def test_a_large_matrix_must_be_given_again():
    values = pdist(np.random.default_rng(0).normal(size=(210, 3)))
    with pytest.raises(InputError, match="Pass them as X"):
        shepard(ClassicalMDS(metric="precomputed").fit(values))


def test_a_search_stands_for_its_chosen_model(table):
    search = STOPS(MDS(), n_trials=4, optimizer="random", random_state=0).fit(table)
    alone = MDS(**search.best_params_).fit(table)
    pd.testing.assert_frame_equal(object_stress(search, table), object_stress(alone))


@pytest.mark.parametrize("form", ["features", "square", "condensed"])
def test_landmarks_stand_for_their_reference_sample(table, form):
    X = {"features": table, "square": squareform(pdist(table)), "condensed": pdist(table)}[form]
    inner = MDS(metric="euclidean" if form == "features" else "precomputed")
    model = LandmarkMDS(inner, n_reference=12, n_landmarks=6, random_state=0).fit(X)
    rows, result = model.reference_indices_, object_stress(model, X)
    assert list(result.index) == list(table.index[rows] if form == "features" else rows)
    assert_allclose(result["share"], object_stress(MDS().fit(table.iloc[rows]))["share"], 1e-4)


def test_strings_and_saved_maps(tmp_path):
    words = ["ada", "adam", "eve", "evelyn", "lyn", "madam"]
    MDS(metric="levenshtein").fit(words).save(tmp_path / "map")
    pairs = shepard(ordinate.load(tmp_path / "map"), words).pairs
    assert pairs["dissimilarity"][:2].tolist() == pytest.approx([1, 3])


def test_what_is_no_fitted_model_is_refused(table):
    with pytest.raises(NotFittedError):
        shepard(MDS())
    with pytest.raises(InputError, match=r"pipeline\[-1\]"):
        shepard(make_pipeline(MDS()).fit(table))
    foreign = STOPS(PCA(2), {"whiten": [True, False]}, stress_weight=0, n_trials=2).fit(table)
    with pytest.raises(InputError, match="tuned a PCA"):
        shepard(foreign)
