"""A map in an AnnData, where Scanpy looks for one."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.decomposition import PCA

from ordinate._core.checks import Seed, check_number
from ordinate._core.errors import InputError, listing
from ordinate._inputs.anndata import anndata_parts, is_anndata
from ordinate._scaling import fit_map
from ordinate._search import STOPS
from ordinate.diagnostics._fit import Fit


def embed_anndata(
    adata: Any,
    estimator: Any = None,
    *,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    n_components: int | None = None,
    key_added: str | None = None,
    random_state: Seed = 0,
    copy: bool = False,
) -> Any:
    """Map the observations of an AnnData, so that `sc.pl.embedding(adata, "ordinate")` draws them.

    The coordinates go to `obsm["X_ordinate"]`, and how they were made to `uns["ordinate"]`.

    Parameters
    ----------
    adata : AnnData
    estimator : model or STOPS, optional
        A clone is fitted by `fit_map`, so at any size. By default, `STOPS()`.
    use_rep : str, optional
        `"X"`, or a key of `obsm`. By default `"X_pca"` if there is one, and else `"X"`.
    n_pcs : int, optional
        Use only the first columns of that entry of `obsm`. Without `use_rep` and `"X_pca"`, this
        many principal components of `X` are computed. 0 stands for `X` itself.
    n_components : int, optional
        By default the estimator's, which is usually 2.
    key_added : str, optional
        The key to use in both `obsm` and `uns`.
    random_state : int, Generator or RandomState, default=0
        For an estimator that has no seed of its own.
    copy : bool, default=False
        Return a copy with the map. Otherwise `adata` gets it, and None is returned.
    """
    if not is_anndata(adata):
        raise InputError(f"embed_anndata takes an AnnData, not a {type(adata).__name__}.")
    if n_pcs is not None:
        check_number("n_pcs", n_pcs, at_least=0, whole=True)
    model = STOPS() if estimator is None else clone(estimator)
    if n_components is not None:
        model.set_params(n_components=n_components)
    if model.get_params().get("random_state", 0) is None:
        model.set_params(random_state=random_state)
    used, X = _representation(adata, use_rep, n_pcs)
    fitted = fit_map(model, X, random_state=getattr(model, "random_state", random_state))

    adata = adata.to_memory(copy=True) if copy else adata
    params = {"use_rep": used, "n_pcs": n_pcs, "n_components": fitted.embedding_.shape[1]}
    params |= {"model": repr(Fit.of(fitted).estimator), "metric": str(fitted.metric_)}
    adata.obsm[key_added or "X_ordinate"] = np.asarray(fitted.embedding_)
    adata.uns[key_added or "ordinate"] = {
        "params": {name: value for name, value in params.items() if value is not None},
        "stress": float(fitted.stress_),
    }
    return adata if copy else None


def _representation(adata: Any, use_rep: str | None, n_pcs: int | None) -> tuple[str, Any]:
    """The name and the values of what is to be mapped."""
    key = use_rep or ("X_pca" if "X_pca" in adata.obsm and n_pcs != 0 else "X")
    if key == "X":
        if use_rep or not n_pcs:
            return key, adata
        check_number("n_pcs", n_pcs, at_most=min(adata.shape) - 1)
        return key, PCA(n_pcs, random_state=0).fit_transform(anndata_parts(adata)[0].items)
    if key not in adata.obsm:
        raise InputError(f"use_rep must be one of {listing(['X', *adata.obsm], 10)}, not {key!r}.")
    # Without names, the columns are taken as they are: as coordinates on one scale.
    values = adata.obsm[key]
    values = sparse.csr_array(values) if sparse.issparse(values) else np.asarray(values)
    if n_pcs and n_pcs > values.shape[1]:
        raise InputError(f"n_pcs is {n_pcs}, but {key!r} has only {values.shape[1]} columns.")
    return key, values[:, : n_pcs or None]
