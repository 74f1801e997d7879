"""`embed_anndata`, against what Scanpy expects of an embedding."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA

from ordinate import MDS, STOPS, ClassicalMDS, InputError, embed_anndata

anndata = pytest.importorskip("anndata", reason="optional: anndata may need an older pandas")

X = np.random.default_rng(0).normal(size=(30, 6)) * [6, 5, 4, 3, 2, 1]
OTHER = np.random.default_rng(1).normal(size=(30, 4))


@pytest.fixture
def adata():
    return anndata.AnnData(X.copy(), obsm={"X_pca": OTHER.copy(), "latent": X[:, 3:].copy()})


def assert_maps(adata, values):
    assert_allclose(pdist(adata.obsm["X_ordinate"]), pdist(PCA(2).fit_transform(values)), rtol=1e-4)


@pytest.mark.filterwarnings("ignore::ordinate.OrdinateWarning")
def test_the_default_search_is_written_in_place_and_can_be_saved(adata, tmp_path):
    assert embed_anndata(adata) is None
    adata.write_h5ad(tmp_path / "a.h5ad")
    again, search = anndata.read_h5ad(tmp_path / "a.h5ad"), STOPS(random_state=0).fit(OTHER)
    assert_allclose(again.obsm["X_ordinate"], search.embedding_)
    assert again.uns["ordinate"]["params"]["use_rep"] == "X_pca"
    assert again.uns["ordinate"]["stress"] == search.stress_


@pytest.mark.parametrize(
    ("options", "values"),
    [
        ({}, OTHER),
        ({"n_pcs": 3}, OTHER[:, :3]),
        ({"n_pcs": 0}, X),
        ({"use_rep": "X", "n_pcs": 3}, X),
        ({"use_rep": "latent", "n_pcs": 2}, X[:, 3:5]),
    ],
)
def test_what_is_mapped(adata, options, values):
    embed_anndata(adata, ClassicalMDS(metric="euclidean"), **options)
    assert_maps(adata, values)


@pytest.mark.filterwarnings("ignore:Observation names are not unique")
@pytest.mark.parametrize("n_pcs", [None, 1])
def test_sparse_data_without_components_and_with_repeated_names(n_pcs):
    adata = anndata.AnnData(sparse.csr_matrix(X))
    adata.obs_names = [f"cell {i % 20}" for i in range(30)]
    embed_anndata(adata, ClassicalMDS(n_pcs or 2, metric="euclidean"), n_pcs=n_pcs)
    expected = PCA(n_pcs or 2).fit_transform(X)
    assert_allclose(pdist(adata.obsm["X_ordinate"]), pdist(expected), rtol=1e-4, atol=1e-6)


def test_a_copy_under_another_key(adata):
    model = MDS()
    copied = embed_anndata(adata[:20], model, n_components=3, key_added="mds", copy=True)
    assert copied.obsm["mds"].shape == (20, 3)
    assert list(copied.uns) == ["mds"]
    assert (set(adata.obsm), dict(adata.uns)) == ({"X_pca", "latent"}, {})
    assert repr(model) == "MDS()"


@pytest.mark.parametrize(
    ("options", "message"),
    [({"use_rep": "X_scVI"}, "'latent'"), ({"n_pcs": 5}, "only 4"), ({"n_pcs": -1}, "n_pcs")],
)
def test_what_is_not_there_is_refused(adata, options, message):
    with pytest.raises(InputError, match=message):
        embed_anndata(adata, **options)


def test_scanpy_draws_it(adata):
    scanpy = pytest.importorskip("scanpy", reason="optional: Scanpy is no dependency")
    embed_anndata(adata, ClassicalMDS())
    ax = scanpy.pl.embedding(adata, "ordinate", show=False)
    assert_allclose(ax.collections[0].get_offsets(), adata.obsm["X_ordinate"])
