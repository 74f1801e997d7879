"""Features that come as one array, dense or sparse, so that no column's role is in doubt."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._core.errors import InputError
from ordinate._inputs.dataset import Dataset
from ordinate._inputs.objects import Objects
from ordinate.io._request import Request
from ordinate.io._tables.labels import distinct, find_column, numbered


def as_features(found: Objects, request: Request, about: Any = None) -> Dataset:
    """`about` is a table of metadata. The options name its columns and those of the array."""
    values, ids, names = found.items, found.ids, found.columns
    if request.turns_arrays:
        values, ids, names, about, request.is_turned = values.T, names, ids, None, True
    if not all(values.shape) or values.dtype.kind not in "biuf":
        raise InputError("It holds no objects with real numbers as their features.")
    values = sparse.csr_array(values) if sparse.issparse(values) else values
    about = pd.DataFrame(about).reset_index(drop=True)
    if request.id is not None:
        ids = about.pop(about.columns[find_column(list(about), request.id, "--id")])
    id_column = None if ids is None else request.id or ""
    ids = numbered(values.shape[0]) if ids is None else list(map(str, ids))
    names = [] if names is None else distinct(list(map(str, names)))
    everything = [*names, *about]
    ignored = {everything[j] for j in request.ignored_among(everything)}
    aside = [names.index(name) for name in request.set_aside if name in names]
    for j in aside:
        about[names[j]] = sparse.csr_array(values[:, [j]]).toarray().ravel()
    kept = [j for j, name in enumerate(names) if name not in ignored and j not in aside]
    if len(kept) < len(names):
        values, names = values[:, np.array(kept, int)], [names[j] for j in kept]
    if not sparse.issparse(values):
        names = names or [f"V{j + 1}" for j in range(values.shape[1])]
        values, names = pd.DataFrame(values, ids, names, copy=False), []
    about = about.drop(columns=list(ignored), errors="ignore")
    return Dataset(ids, values, "features", about, id_column=id_column, columns=names or None)
