"""Shares of the variance, which are of the positive eigenvalues wherever they are shown."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA

from ordinate import MDS, ClassicalMDS, Isomap, LandmarkMDS, RankMDS, Unfolding, diagnostics
from ordinate._solver.spectrum import all_eigenvalues, estimate_negative
from ordinate.diagnostics._shares import axis_shares

IRIS = load_iris().data


def expected(values):
    eigenvalues = all_eigenvalues(values)
    return eigenvalues[:2] / eigenvalues[eigenvalues > 0].sum()


@pytest.mark.filterwarnings("ignore::ordinate.OrdinateWarning")
@pytest.mark.parametrize(
    "model",
    [ClassicalMDS(metric="cosine"), ClassicalMDS(power=2), Isomap(n_neighbors=30)],
    ids=repr,
)
def test_they_are_of_the_positive_eigenvalues(model):
    spectrum = diagnostics.spectrum(model.fit(IRIS))
    shares = spectrum[:2] / spectrum[spectrum > 0].sum()
    assert_allclose(model.explained_variance_ratio_, shares)
    table = diagnostics.stress_by_dimension(model, dimensions=[1, 2])
    assert_allclose(table["explained_variance_ratio"], shares.cumsum())


@pytest.mark.parametrize("n", [1500, 1501])
def test_the_estimate_for_many_objects_is_close(n):
    X = np.random.default_rng(0).random((n, 3))
    found = ClassicalMDS(metric="cosine").fit(X).explained_variance_ratio_
    assert_allclose(found, expected(pdist(X, "cosine")), rtol=1e-3)


def test_a_repeated_negative_eigenvalue_counts_each_time():
    values = pdist(np.indices((2,) * 8).reshape(8, -1).T, "cityblock")
    spectrum = all_eigenvalues(values)
    assert_allclose(estimate_negative(values, 1)[0], spectrum[spectrum < 0].sum(), rtol=0.2)


@pytest.mark.parametrize(
    ("model", "n"),
    [(MDS(), 200), (MDS(), 1501), (RankMDS(), 200), (LandmarkMDS(MDS(), n_reference=400), 600)],
    ids=repr,
)
def test_the_axes_of_a_stress_model_hold_what_they_predict(model, n):
    X = np.random.default_rng(0).normal(size=(n, 6)) * [3, 2, 1, 1, 1, 1]
    shares, centred = axis_shares(model.fit(X), X), X - X.mean(axis=0)
    points = model.embedding_ - model.embedding_.mean(axis=0)
    predicted = points @ np.linalg.lstsq(points, centred)[0]
    r2 = np.square(predicted).sum() / np.square(centred).sum()
    assert shares.sum() == pytest.approx(r2, abs=0.03 if n == 600 else 1e-3)
    assert r2 < PCA(2).fit(X).explained_variance_ratio_.sum() < 0.8


def test_a_few_gaps_are_filled_and_many_leave_the_shares_unknown():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 3)) * [3, 2, 1]
    few, many = (np.where(rng.random(1770) < gaps, np.nan, pdist(X)) for gaps in (0.02, 0.7))
    model = MDS(metric="precomputed")
    assert_allclose(axis_shares(model.fit(few), few), expected(pdist(X)), atol=0.04)
    listed = sparse.csr_array(squareform(np.nan_to_num(many)))
    assert axis_shares(model.fit(listed), listed) is None
    assert axis_shares(Unfolding().fit(rng.random((12, 5)))) is None
