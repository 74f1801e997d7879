"""AnnData, the annotated matrix of single-cell work. It is known without importing its library."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._core.errors import InputError
from ordinate._inputs.objects import Objects, as_pandas, object_array


def is_anndata(X: Any) -> bool:
    return all(hasattr(type(X), name) for name in ("obs_names", "var_names", "obsm", "X"))


def without_anndata(X: Any) -> Any:
    """An AnnData as labelled features, which stay sparse if they are. Anything else is left."""
    if not is_anndata(X):
        return X
    found = anndata_parts(X)[0]
    return found if sparse.issparse(found.items) else as_pandas(found)


def anndata_parts(adata: Any) -> tuple[Objects, pd.DataFrame]:
    """`X` under the names of its observations and variables, and the table `obs`."""
    if (values := adata.X) is None:
        raise InputError("The AnnData has no X. Set it to the layer or the embedding to map.")
    values = values.to_memory() if hasattr(values, "to_memory") else values  # Sparse, on disk.
    values = sparse.csr_array(values) if sparse.issparse(values) else np.asarray(values)
    return Objects(values, object_array(adata.obs_names), object_array(adata.var_names)), adata.obs
