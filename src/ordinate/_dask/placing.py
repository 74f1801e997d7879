"""Placement that maps lazily over a Dask collection."""

import copy
from dataclasses import replace
from functools import partial
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd

from ordinate._core.errors import InputError
from ordinate._dask.drawing import count_rows, is_table
from ordinate._map.mapper import with_fitted


def for_workers(mapper: Any, *, judged: bool = False) -> Any:
    """A copy that can only place new objects, on one thread: Dask has threads of its own."""
    light = copy.copy(getattr(mapper, "best_estimator_", mapper))
    light.n_jobs, light.verbose = 1, 0
    if hasattr(light, "landmark_indices_") and not judged:
        light = with_fitted(light, partial(replace, everyone=None))
        light.embedding_ = np.empty((0, light.embedding_.shape[1]))
        light.ids_ = light.estimator = light.estimator_ = None
    return light


def map_lazily(mapper: Any, X: Any, *, judged: bool) -> Any:
    """A collection of the same kind as `X`. The map is one task, which each worker fetches once."""
    import dask
    from dask import array, bag

    axes = mapper.embedding_.shape[1]
    light = for_workers(mapper, judged=judged)
    shared = dask.delayed(light, name=f"map-{uuid4().hex}", traverse=False)
    if is_table(X):
        columns = dict.fromkeys(mapper.get_feature_names_out(), float)
        if judged:
            own = ["misfit", "nearest"] * hasattr(mapper, "landmark_indices_")
            columns |= dict.fromkeys([*own, "novelty"], float) | {"flagged": bool}
        index = dask.dataframe.utils.make_meta(X).index
        meta = pd.DataFrame(index=index, columns=list(columns)).astype(columns)
        return X.map_partitions(_place_table, shared, meta, meta=meta)
    if judged:
        raise InputError("place takes a Dask DataFrame or Series. Convert X, or use transform.")
    if isinstance(X, bag.Bag):
        return X.map_partitions(_place_list, shared)
    if not isinstance(X, array.Array) or X.ndim not in (1, 2):
        raise InputError("A Dask collection must be an array of rows, a DataFrame or a bag.")
    # Each task needs whole rows.
    return array.blockwise(
        _place_block,
        "ik",
        *(X, "ij"[: X.ndim], shared, None),
        new_axes={"k": axes},
        concatenate=True,
        meta=np.empty((0, axes)),
    )


def _place_block(block: Any, mapper: Any) -> Any:
    if not count_rows(block):
        return np.empty((0, mapper.embedding_.shape[1]))
    return np.asarray(mapper.transform(block))


def _place_list(items: Any, mapper: Any) -> list[Any]:
    return list(_place_block(list(items), mapper))


def _place_table(table: Any, mapper: Any, empty: Any) -> Any:
    if not len(table):
        return empty
    if "flagged" in empty:
        return mapper.place(table).set_axis(table.index)
    return pd.DataFrame(_place_block(table, mapper), table.index, empty.columns)
