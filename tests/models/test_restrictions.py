import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from zoo import cloud, gap, over

from ordinate import MDS, ClassicalMDS, InputError, OrdinateWarning, diagnostics

X, NEW = cloud(24), cloud(4, seed=1)
TAKING = [
    "ratio",
    "ordinal",
    "sammon",
    "elastic",
    "power",
    "ramsay",
    "curvilinear",
    "box-cox",
    "local",
    "rank",
]


def test_ekmans_colours_and_the_rectangles_fit_as_well_as_the_references(shared):
    def read(name):
        return pd.read_csv(shared / "data" / f"{name}.csv", index_col=0)

    colours = (1 - read("ekman").to_numpy()) * (1 - np.eye(14))
    assert MDS(metric="precomputed", restriction="sphere").fit(colours).stress_ <= 0.23817
    linear = MDS(metric="precomputed", restriction="linear")
    linear.fit(read("rectangles"), variables=read("rectangles_design"))
    assert linear.stress_ == pytest.approx(0.17747, abs=1e-5)


@pytest.mark.parametrize("axes", [2, 3])
@pytest.mark.parametrize("shift", [0, 3])  # Which puts the points on a cap.
def test_points_of_a_sphere_are_recovered(axes, shift):
    points = np.random.default_rng(0).normal(size=(30, axes)) + shift
    points *= 5 / np.linalg.norm(points, axis=1, keepdims=True)
    model = MDS(axes, restriction="sphere").fit(points)
    assert model.sphere_radius_ == pytest.approx(5, rel=1e-3)
    assert np.allclose(pdist(model.embedding_), pdist(points), atol=1e-3)


@over(TAKING)
def test_old_and_new_objects_lie_on_the_sphere(model):
    model.set_params(restriction="sphere").fit(X)
    points = np.vstack([model.embedding_, model.transform(NEW)])
    assert np.allclose(np.linalg.norm(points, axis=1), model.sphere_radius_)


@over([*TAKING, "classical"])
def test_old_and_new_objects_follow_from_the_variables(model):
    model.set_params(restriction="linear").fit(X, variables=X[:, 1:])
    points = np.vstack([model.embedding_, model.transform(NEW, variables=NEW[:, 1:])])
    expected = np.vstack([X, NEW])[:, 1:] @ model.coefficients_.to_numpy() + model.intercept_
    assert np.allclose(points, expected)
    with pytest.raises(InputError, match="variables=Z"):
        model.transform(NEW)


@over(TAKING)
def test_fixed_objects_keep_their_coordinates_exactly(model):
    fixed = np.where(np.arange(24)[:, None] < 4, X[:, :2] + 100, np.nan)
    assert np.array_equal(model.fit(X, fixed=fixed).embedding_[:4], fixed[:4])


@pytest.mark.parametrize("seed", range(4))
def test_three_fixed_objects_give_back_a_plane(seed):
    points = pd.DataFrame(
        cloud(25, seed, (3, 2)) + np.array([50, -7]), [f"o{i}" for i in range(25)]
    )
    model = MDS().fit(points[:-1], fixed=points.iloc[[7, 2, 11]])
    assert model.stress_ < 1e-6
    assert np.allclose(model.embedding_, points[:-1], atol=1e-4)
    assert np.allclose(model.transform(points[-1:]), points[-1:], atol=1e-3)


def test_a_collinear_variable_is_named_and_changes_nothing():
    table = pd.DataFrame(X[:, :2], columns=["a", "b"])
    plain = MDS(restriction="linear").fit_transform(X, variables=table)
    with pytest.warns(OrdinateWarning, match="'sum' is constant, or collinear"):
        model = MDS(restriction="linear").fit(X, variables=table.assign(sum=table.a + table.b))
    assert gap(plain, model.embedding_) < 1e-6


def test_variables_are_matched_by_label():
    table = pd.DataFrame(X, [f"o{i}" for i in range(24)])
    model = ClassicalMDS(restriction="linear")
    expected = model.fit_transform(table, variables=table**3)
    assert np.allclose(model.fit_transform(table, variables=table[::-1] ** 3), expected)
    with pytest.raises(InputError, match="variables has no row for 'o0'"):
        model.fit(table, variables=table[1:])


@pytest.mark.parametrize(
    ("model", "given", "cause"),
    [
        (MDS(), {"variables": X}, "would ignore the variables"),
        (MDS(restriction="linear"), {}, "needs the objects' variables"),
        (ClassicalMDS(), {"fixed": X[:, :2]}, "cannot hold objects fixed"),
        (MDS(), {"fixed": X[:, :3]}, "3 columns"),
        (MDS(), {"fixed": np.zeros((24, 2))}, "fixed holds every object at one point"),
        (MDS(restriction="sphere"), {"fixed": X[:, :2]}, "cannot go with"),
    ],
)
def test_what_does_not_go_together_is_refused(model, given, cause):
    with pytest.raises(InputError, match=cause):
        model.fit(X, **given)


@pytest.mark.filterwarnings("error::ordinate.OrdinateWarning")
def test_variables_may_explain_nothing():
    ends, groups = np.array([[1.0, 0], [-1, 0], [1, 0], [-1, 0]]), np.array([[0.0], [0], [1], [1]])
    with pytest.raises(InputError, match="the variables explain none"):
        ClassicalMDS(1, restriction="linear").fit(ends, variables=groups)
    # Between the groups the dissimilarities are 0, 2, 2 and 0, so stress is lowest at their mean.
    points = MDS(1, restriction="linear").fit_transform(ends, variables=groups)
    assert np.ptp(points) == pytest.approx(1)


@pytest.mark.filterwarnings("error::ordinate.OrdinateWarning")
def test_shuffles_that_explain_nothing_count_in_a_permutation_test():
    groups = np.repeat([0.0, 1], 4)[:, None]
    model = ClassicalMDS(1, restriction="linear").fit(np.c_[groups, np.ones(8)], variables=groups)
    test = diagnostics.permutation_test(model, n_permutations=999, random_state=0)
    assert test.p_value == pytest.approx(2 / 70, abs=0.015)  # Two of 70 splits are the true one.


@pytest.mark.filterwarnings("error::ordinate.OrdinateWarning")
@pytest.mark.parametrize("model", [MDS, ClassicalMDS])
def test_a_rare_class_has_not_run_away(model):
    is_rare = (np.arange(24) < 2)[:, None]
    points = model(1, restriction="linear").fit_transform(X + 10 * is_rare, variables=1.0 * is_rare)
    assert np.ptp(points) == pytest.approx(10 * np.sqrt(X.shape[1]), rel=0.2)


def test_a_missing_date_is_refused():
    days = pd.Series(pd.date_range("2020", periods=24)).mask(np.arange(24) == 5)
    with pytest.raises(InputError, match="'day' has no usable value for object '5'"):
        MDS(restriction="linear").fit(X, variables=pd.DataFrame({"day": days, "a": X[:, 0]}))


def test_shuffled_row_numbers_are_not_passed_over_in_silence():
    table = pd.DataFrame(X)
    for data, variables in (table, table[::-1]), (table[::-1], table):
        with pytest.raises(InputError, match="by number or by position"):
            MDS(restriction="linear").fit(data, variables=variables)
    assert np.array_equal(MDS().fit(table, fixed=table.iloc[:3, :2]).embedding_[:3], X[:3, :2])
