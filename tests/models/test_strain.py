import re

import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist, squareform
from sklearn import manifold
from sklearn.datasets import make_swiss_roll
from sklearn.decomposition import PCA
from zoo import cloud, gap, matrix

from ordinate import ClassicalMDS, InputError, Isomap, OrdinateWarning
from ordinate._fitting.model import read_input

ROLL = make_swiss_roll(260, random_state=0)[0]


def like(reference, points):
    """`points` with the signs of `reference`, which are arbitrary."""
    return points * np.sign((reference * points).sum(axis=0))


def centred(D):
    J = np.eye(len(D)) - 1 / len(D)
    return -0.5 * J @ D @ J


@pytest.mark.parametrize("n", [20, 400])
def test_classical_scaling_of_euclidean_distances_is_pca(n):
    X, new = cloud(n, spreads=np.linspace(2, 1, 12)), cloud(5, 1, np.ones(12))
    model, pca = ClassicalMDS(3).fit(X), PCA(3).fit(X)
    both = np.vstack([model.embedding_, model.transform(new)])
    assert gap(both, like(both, pca.transform(np.vstack([X, new])))) < 1e-8
    assert np.allclose(model.eigenvalues_, pca.singular_values_**2)
    assert np.allclose(model.explained_variance_ratio_, pca.explained_variance_ratio_)


@pytest.mark.skipif(
    not hasattr(manifold, "ClassicalMDS"), reason="optional: needs scikit-learn 1.8"
)
@pytest.mark.parametrize("n", [20, 400])
def test_classical_scaling_agrees_with_scikit_learn(n):
    X = cloud(n)
    ours = ClassicalMDS(metric="manhattan").fit_transform(X)
    assert gap(ours, like(ours, manifold.ClassicalMDS(metric="manhattan").fit_transform(X))) < 1e-8


def test_equal_eigenvalues_are_both_found():
    grid = np.mgrid[:15, :15].reshape(2, -1).T
    assert np.allclose(pdist(ClassicalMDS().fit_transform(grid)), pdist(grid))


@pytest.mark.parametrize("neighborhood", [{"n_neighbors": 9}, {"n_neighbors": None, "radius": 5.5}])
def test_isomap_agrees_with_scikit_learn(neighborhood):
    train, new = ROLL[:250], ROLL[250:]
    model, theirs = Isomap(**neighborhood).fit(train), manifold.Isomap(**neighborhood).fit(train)
    both = np.vstack([model.embedding_, model.transform(new)])
    assert gap(both, like(both, np.vstack([theirs.embedding_, theirs.transform(new)]))) < 1e-7


@pytest.mark.parametrize("n", [25, 200])
def test_additive_constants_are_those_of_their_authors(n):
    D = squareform(pdist(cloud(n), "chebyshev"))
    lingoes = ClassicalMDS(metric="precomputed", additive_constant="lingoes").fit(D)
    assert lingoes.additive_constant_ == pytest.approx(-np.linalg.eigvalsh(centred(D**2))[0])

    blocks = np.block([[np.zeros((n, n)), 2 * centred(D**2)], [-np.eye(n), -4 * centred(D)]])
    constant = np.linalg.eigvals(blocks).real.max()
    cailliez = ClassicalMDS(metric="precomputed", additive_constant="cailliez").fit(D)
    assert cailliez.additive_constant_ == pytest.approx(constant)
    shifted = ClassicalMDS(metric="precomputed").fit(D + constant * (1 - np.eye(n)))
    assert gap(shifted.embedding_, cailliez.embedding_) < 1e-6


@pytest.mark.parametrize("constant", ["cailliez", "lingoes"])
def test_euclidean_data_need_no_constant(constant):
    assert ClassicalMDS(additive_constant=constant).fit(cloud(150)).additive_constant_ == 0


def test_an_axis_with_a_negative_eigenvalue_is_zero():
    with pytest.warns(OrdinateWarning, match="negative eigenvalue"):
        model = ClassicalMDS(metric="precomputed").fit([1, 1, 3])
    assert model.eigenvalues_[1] < 0
    assert not model.embedding_[:, 1].any()
    assert model.transform([[1, 2, 2]])[0, 1] == 0


def test_missing_pairs_are_filled_by_shortest_paths():
    D = matrix(cloud())
    D[0, 5] = D[5, 0] = D[3, 4] = D[4, 3] = np.nan
    with pytest.warns(OrdinateWarning, match="2 that are missing.*shortest paths"):
        points = ClassicalMDS(metric="precomputed").fit_transform(D)
    filled = shortest_path(np.nan_to_num(D))
    assert gap(ClassicalMDS(metric="precomputed").fit_transform(filled), points) < 1e-9


def test_weights_are_not_silently_ignored():
    with pytest.warns(OrdinateWarning, match="cannot weight"):
        ClassicalMDS().fit(cloud(), weights=matrix(cloud()))


@pytest.mark.parametrize(("name", "small", "less"), [("n_neighbors", 2, 1), ("radius", 1.0, 0.02)])
def test_a_graph_in_pieces_is_joined_and_the_warning_names_the_least_that_is_not(name, small, less):
    X = np.vstack([cloud(12), cloud(9, 1) + 9, cloud(20, 2) - 12])
    with pytest.warns(OrdinateWarning, match="pieces") as caught:
        assert np.isfinite(Isomap(**{name: small}).fit_transform(X)).all()
    enough = type(small)(re.search(rf"{name}=([\d.]+)\.$", str(caught[0].message))[1])
    with pytest.warns(OrdinateWarning, match="pieces"):
        Isomap(**{name: enough - less}).fit(X)
    model = Isomap(**{name: enough})
    assert not model._mapped_pairs(read_input(model, X).pairs).n_missing
    with np.testing.assert_no_warnings():
        model.fit(X)


def test_neighbourhoods_that_cannot_be():
    with pytest.raises(InputError, match="not both"):
        Isomap(n_neighbors=3, radius=1).fit(ROLL)
    with pytest.raises(InputError, match="less than the 10 objects"):
        Isomap(n_neighbors=10).fit(ROLL[:10])
