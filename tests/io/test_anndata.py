"""AnnData, as a file and as an estimator's input."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from ordinate import MDS, InputError
from ordinate.io import read
from ordinate.io._new_objects import Expected, read_new

anndata = pytest.importorskip("anndata", reason="optional: anndata may need an older pandas")


@pytest.fixture(params=[np.asarray, sparse.csr_matrix, sparse.csc_array])
def adata(request, table):
    adata = anndata.AnnData(table.astype(float))
    adata = anndata.AnnData(request.param(adata.X), adata.obs, adata.var)
    adata.obs["type"] = [*"ab"] * 6
    return adata


def test_a_file(adata, table, tmp_path):
    adata.write_h5ad(path := tmp_path / "a.h5ad", compression="gzip")
    dataset = read(path)
    assert (dataset.ids, dataset.feature_names) == (list(table.index), list(table))
    assert list(dataset.metadata["type"]) == [*"ab"] * 6
    assert sparse.issparse(dataset.data) == sparse.issparse(adata.X)
    assert_array_equal(dataset.frame, table)
    (chunk,) = read_new(path, Expected("features", ["z", "w"], 2))
    assert_array_equal(chunk.data, table[["z", "w"]])
    with pytest.raises(InputError, match="no column for 1 feature"):
        list(read_new(path, Expected("features", ["z", "v"], 2)))
    backed = anndata.read_h5ad(path, backed="r")
    assert_allclose(MDS().fit_transform(backed), MDS().fit_transform(dataset))


def test_estimators_take_it(adata, table):
    fitted = MDS(metric="cosine").fit(adata)
    assert (list(fitted.ids_), list(fitted.feature_names_in_)) == (list(table.index), list(table))
    expected = MDS(metric="cosine").fit(table)
    assert_allclose(fitted.embedding_, expected.embedding_, atol=1e-6)
    assert_allclose(fitted.transform(adata[:5, [3, 1, 0, 2]]), expected.embedding_[:5], atol=1e-6)


def test_a_size_that_is_only_claimed(adata, tmp_path):
    import h5py

    adata.write_h5ad(path := tmp_path / "a.h5ad")
    with h5py.File(path, "a") as file:
        del file["X"]
        file.create_dataset("X", (30_000, 30_000), float, chunks=(10, 10))
    with pytest.raises(InputError, match="500 times its size"):
        read(path)
