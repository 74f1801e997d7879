"""Metrics on rows with gaps, from the columns that both rows of a pair have."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError
from ordinate._core.jit import kernel
from ordinate._core.triangle import row_chunks
from ordinate._inputs.objects import Objects
from ordinate._metrics.features import FeatureMetric, dense

PAIRWISE_METRICS = ("braycurtis", "correlation", "euclidean")
_MOST_FILLED = 0.4  # Of a row's cells.
_DONORS, _MOST_CANDIDATES = 5, 5000


@saved("pairwise_metric")
@dataclass(frozen=True)
class PairwiseMetric(FeatureMetric):
    """A pair with too few columns in common is missing."""

    allows_gaps = True

    def check(self, objects: Objects) -> None:
        table = Objects(dense(objects.items), objects.ids, objects.columns)
        self._refuse_cells(table, np.isinf(table.items), "an infinite value")
        if self._needs_amounts:
            self._refuse_cells(table, table.items < 0, "a negative value")
            self._refuse_rows(table, ~(table.items > 0).any(axis=1), "empty (all zeros)")
        if (is_empty := np.isnan(table.items).all(axis=1)).any():
            raise InputError(f"Object {objects.names(np.flatnonzero(is_empty))} has no values.")

    def _measure(self, a: Any, b: Any) -> Floats:
        a, b = (np.ascontiguousarray(dense(items)) for items in (a, b))
        if self.name == "braycurtis":
            return _bray_curtis(a, b)
        return _measured(a, b, self.name == "correlation")


def with_gaps_filled(new: Objects, known: Objects, metric: FeatureMetric) -> Objects:
    """Each gap gets the mean of the `known` objects that are nearest in the row's other columns.

    A row that is largely gaps keeps them, as do blanks that may stand for absent species.
    """
    n_gaps = np.isnan(new.items).sum(axis=1)
    is_fillable = (n_gaps > 0) & (n_gaps <= _MOST_FILLED * new.items.shape[1])
    if metric.name == "braycurtis":
        is_fillable &= (n_gaps == 1) | (new.items == 0).any(axis=1)
        is_fillable &= (new.items > 0).any(axis=1) & ~(new.items < 0).any(axis=1)
    if not len(rows := np.flatnonzero(is_fillable)):
        return new
    items, pairwise = new.items.astype(np.float64), PairwiseMetric(metric.name, {}, metric.unit)
    donors = known.items[:: 1 + len(known) // _MOST_CANDIDATES]
    for run in row_chunks(len(rows), len(donors), 2**18):
        some = items[rows[run]]
        nearest = np.argsort(pairwise.between(some, donors), kind="stable")[:, :_DONORS]
        items[rows[run]] = np.where(np.isnan(some), donors[nearest].mean(axis=1), some)
    return replace(new, items=items)


@kernel
def _bray_curtis(a: Floats, b: Floats) -> Floats:
    values = np.empty((len(a), len(b)))
    for i in range(len(a)):
        for j in range(len(b)):
            differences = total = 0.0
            for x, y in zip(a[i], b[j]):  # noqa: B905  Numba's zip takes no options.
                if x == x and y == y:
                    differences, total = differences + abs(x - y), total + x + y
            values[i, j] = differences / total
    return values


@kernel
def _measured(a: Floats, b: Floats, is_correlation: bool) -> Floats:
    """Euclidean distances are scaled up to the full number of columns, as R's `dist` does."""
    values, width = np.full((len(a), len(b)), np.nan), a.shape[1]
    for i in range(len(a)):
        for j in range(len(b)):
            count, x_sum, y_sum, square = 0, 0.0, 0.0, 0.0
            for c in range(width):
                x, y = a[i, c], b[j, c]
                if x == x and y == y:
                    count, x_sum, y_sum = count + 1, x_sum + x, y_sum + y
                    square += (x - y) ** 2
            if count and not is_correlation:
                values[i, j] = np.sqrt(square * width / count)
            elif count > 2:  # Any two values correlate perfectly.
                xx = xy = yy = 0.0
                for c in range(width):
                    x, y = a[i, c] - x_sum / count, b[j, c] - y_sum / count
                    if x == x and y == y:
                        xx, xy, yy = xx + x * x, xy + x * y, yy + y * y
                if xx * count > 1e-26 * x_sum**2 and yy * count > 1e-26 * y_sum**2:
                    values[i, j] = max(0.0, 1 - xy / np.sqrt(xx * yy))
    return values
