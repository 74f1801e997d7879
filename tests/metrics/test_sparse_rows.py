import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from ordinate import MDS
from ordinate._metrics.sparse_rows import between_sparse

ON_PRESENCE = ["dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule"]
ON_AMOUNTS = ["braycurtis", "jensenshannon"]
OTHERS = "canberra chebyshev cityblock correlation cosine euclidean hamming minkowski sqeuclidean"


@pytest.mark.parametrize("name", [*ON_PRESENCE, *ON_AMOUNTS, *OTHERS.split()])
def test_sparse_rows_are_as_far_apart_as_dense_ones(name):
    rng = np.random.default_rng(0)
    X = rng.poisson(0.6, (12, 25)) * (
        1.0 if name in ON_AMOUNTS else rng.choice([-1.5, 1], (12, 25))
    )
    params = {"p": 3} if name == "minkowski" else {}
    dense = X != 0 if name in ON_PRESENCE else X
    found = between_sparse(sparse.csr_array(X[:5]), sparse.csr_array(X), name, params)
    assert np.allclose(found, cdist(dense[:5], dense, name, **params), atol=1e-7)


@pytest.mark.parametrize("name", ["jaccard", "braycurtis"])
def test_empty_columns_cost_nothing(name):
    narrow = sparse.csr_array(np.random.default_rng(0).poisson(0.5, (40, 60)).astype(float))
    columns = narrow.indices.astype(np.int64) * 10**10
    wide = sparse.csr_array((narrow.data, columns, narrow.indptr), (40, 10**12))
    fitted, expected = MDS(metric=name).fit(wide), MDS(metric=name).fit(narrow.toarray())
    assert np.allclose(fitted.embedding_, expected.embedding_, atol=1e-6)
    assert np.allclose(fitted.transform(wide[:3]), fitted.embedding_[:3])
