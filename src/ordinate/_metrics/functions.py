"""A metric that is the user's own function."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._core.arrays import Floats
from ordinate._core.encoding import MetricName, saved
from ordinate._core.errors import InputError
from ordinate._inputs.objects import Objects, as_pandas, labels, object_array, row_labels
from ordinate._metrics.features import check_width, select_columns
from ordinate._metrics.metric import Metric


@saved(
    "function_metric",
    fields=lambda self: {"function": MetricName(self.function), "params": self.params},
)
@dataclass(frozen=True)
class FunctionMetric(Metric):
    """`function(a, b, **params)`, taken to be symmetric and called once for each pair.

    It is given the rows of an array or table, and the items of any other sequence as they are.
    """

    function: Callable[..., float]
    params: dict[str, Any]
    kind = "objects"
    thread_safe = False

    def read(self, X: Any, like: Objects | None = None) -> Objects:
        if sparse.issparse(X):
            raise InputError("A metric function cannot take a sparse matrix. Pass a list of rows.")
        if isinstance(X, str | bytes) or not hasattr(X, "__len__"):
            raise InputError(f"X must be a sequence of objects, not one {type(X).__name__}.")
        X = select_columns(X, like)
        X = as_pandas(X)
        items = np.asarray(X) if isinstance(X, pd.DataFrame | np.ndarray) else object_array(X)
        if like is not None and like.items.ndim == 2:
            items = items if items.ndim == 2 else np.array(items.tolist(), ndmin=2)
            check_width(items, like.items.shape[1])
        return Objects(items, row_labels(X), labels(getattr(X, "columns", None)))

    def between(self, a: Any, b: Any) -> Floats:
        return np.array([[self._measure(x, y) for y in b] for x in a])

    def within(self, items: Any) -> Floats:
        values = np.zeros((len(items), len(items)))
        pairs = combinations(items, 2)
        values[np.triu_indices(len(items), 1)] = [self._measure(x, y) for x, y in pairs]
        return values

    def _measure(self, x: Any, y: Any) -> float:
        value = self.function(x, y, **self.params)
        try:
            return float(value)
        except (TypeError, ValueError):
            raise InputError(f"The metric must return one number, not {value!r:.60}.") from None
