"""Maps that their stress makes look better than they are."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_iris
from zoo import MODELS, cloud, matrix, over

from ordinate import MDS, OrdinateWarning, Sammon
from ordinate._core.errors import collected_warnings
from ordinate._map.defects import Kind
from ordinate._map.mapper import parts_of

FIVE_SITES = [
    [4, 4, 7, 2, 7, 5, 8, 6],
    [5, 4, 8, 5, 3, 8, 7, 5],
    [2, 6, 8, 6, 4, 3, 6, 3],
    [7, 4, 3, 3, 5, 7, 1, 10],
    [4, 7, 6, 4, 2, 6, 5, 8],
]


def kinds(model, X):
    """The defects of a fit, each of which must also have been a warning."""
    with collected_warnings() as warnings:
        defects = parts_of(model.fit(X)).map.defects
    assert {defect.message for defect in defects} <= set(map(str, warnings))
    return [defect.kind for defect in defects]


def between_sets(n_people, n_items):
    """Each person's ranks of the items, as a block of a matrix that is otherwise missing."""
    ranks = 1 + np.random.default_rng(0).random((n_people, n_items)).argsort(axis=1)
    D = np.full((n_people + n_items,) * 2, np.nan)
    D[:n_people, n_people:] = ranks
    return np.fmin(D, D.T)


@over(MODELS)
def test_an_ordinary_map_has_none(model):
    assert kinds(model, cloud(60)) == []


@pytest.mark.parametrize("n", [290, 300, 400])  # The map keeps every third or fourth pair.
@pytest.mark.parametrize("model", [MDS(level="interval"), MDS(1)], ids=["free", "line"])
def test_neither_has_one_that_keeps_a_sample_of_its_pairs(model, n):
    assert kinds(model, load_digits().data[:n]) == []


def test_heavy_tails_and_repeats_that_are_really_there_are_no_defect():
    tails = np.random.default_rng(0).standard_t(2, size=(200, 2))
    assert kinds(MDS(), tails) == []
    assert kinds(MDS(), np.vstack([np.zeros((190, 4)), cloud(10)])) == []


@over(["ratio", "interval", "ordinal", "sammon", "power", "box-cox", "classical"])
def test_an_outlier_of_the_data_is_named(model):
    iris = pd.DataFrame(load_iris().data).rename(index="f{}".format)
    iris.iloc[7, 1] = 999999
    with pytest.warns(OrdinateWarning, match="'f7' is an outlier"):
        model.fit(iris)
    assert not parts_of(model).map.defects[0].is_of_the_model


def test_a_high_power_flings_an_object_away():
    X = cloud(80, spreads=(1, 1))
    X[5] = 7, 0
    assert kinds(MDS(), X) == []
    with pytest.warns(OrdinateWarning, match="'5' has run away"):
        assert parts_of(MDS(power=5).fit(X)).map.defects[0].is_of_the_model


def test_a_high_power_collapses_a_map_into_specks():
    assert Kind.COLLAPSED in kinds(Sammon(power=10), load_iris().data)


@pytest.mark.parametrize("level", ["ordinal", "interval", "spline"])
def test_pairs_between_two_sets_are_an_unfolding(level):
    with pytest.warns(OrdinateWarning, match="unfolding"):
        MDS(level=level, metric="precomputed").fit(between_sets(30, 10))
    assert kinds(MDS(metric="precomputed"), between_sets(30, 10)) == []


def test_five_sites_are_too_few_for_their_order_alone():
    with pytest.warns(OrdinateWarning, match="5 objects.*too few"):
        MDS(level="ordinal", metric="braycurtis").fit(FIVE_SITES)
    assert kinds(MDS(metric="braycurtis"), FIVE_SITES) == []


def test_few_objects_that_fit_a_line_exactly_are_enough():
    D = matrix(cloud(8, spreads=(1, 1)))
    assert kinds(MDS(level="interval", metric="precomputed"), D + (D > 0)) == []
