"""A collection of objects, with the labels that came with it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._core.encoding import saved
from ordinate._core.errors import listing
from ordinate._core.memory import check_memory
from ordinate._inputs.ids import only_counts


@saved("objects_kept")
@dataclass(frozen=True)
class Objects:
    """`items` is an array, dense or sparse, with one object along its first axis.

    `ids` label the objects and `columns` a table's columns, where the input had labels.
    """

    items: Any
    ids: Any = None
    columns: Any = None

    def __len__(self) -> int:
        return int(self.items.shape[0])

    def take(self, rows: Any) -> "Objects":
        """Some of the objects, by slice or by positions. Unlabelled ones keep their numbers."""
        ids = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        ids = ids if self.ids is None else self.ids[rows]
        return replace(self, items=self.items[rows], ids=ids)

    def names(self, rows: Iterable[int]) -> str:
        """Objects as a message names them: by id, or else by position from 0."""
        return name_objects(self.ids, rows)


def name_objects(ids: Any, rows: Iterable[int]) -> str:
    return listing(row if ids is None else ids[row] for row in rows)


def labels(index: Any) -> Any:
    """The labels of a pandas index as an array, or None if it only counts from 0."""
    return None if index is None or only_counts(index) else object_array(index)


def as_pandas(X: Any) -> Any:
    """Another library's frame as one of pandas, so that it too is matched by name."""
    if isinstance(X, Objects):
        check_memory(8 * math.prod(X.items.shape), "A dense table of these objects")
        values = X.items.toarray() if sparse.issparse(X.items) else X.items
        return pd.DataFrame(values, X.ids, X.columns, copy=False)
    if hasattr(type(X), "collect_schema") and hasattr(type(X), "collect"):  # Polars' LazyFrame.
        X = X.collect()
    if isinstance(X, pd.DataFrame) or not hasattr(X, "columns"):
        return X
    import narwhals

    frame = narwhals.from_native(X, pass_through=True, eager_only=True)
    if not isinstance(frame, narwhals.DataFrame):
        return X
    is_unnamed = frame.columns == [f"column_{j}" for j in range(len(frame.columns))]  # By Polars.
    return frame.to_numpy() if is_unnamed else frame.to_pandas()


def is_collection(X: Any) -> bool:
    """Whether it is one of Dask's, whose rows are not at hand."""
    return hasattr(X, "__dask_graph__")


def row_labels(X: Any) -> Any:
    if isinstance(X, Objects):
        return X.ids
    return labels(X.index) if isinstance(X, pd.DataFrame | pd.Series) else None


def object_array(items: Any) -> Any:
    """A 1-D array of the items, even if they are sequences themselves."""
    return np.fromiter(items, object, len(items))
