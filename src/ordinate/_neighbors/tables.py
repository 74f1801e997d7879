"""Neighbours in a table of dissimilarities that has a row for each object."""

from typing import Any

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel
from ordinate._kernels.arrays import for_kernel

_MOST_TO_INSERT = 100
_FEWEST_ROWS = 200  # Fewer would not repay compiling.


def nearest_first(values: Floats, *tables: Any, count: int | None = None) -> tuple[Any, ...]:
    """Each row's `count` smallest values in rising order, and the same cells of other `tables`.

    Tied values keep their order, and NaN comes last. A table may be a 1-D row that serves for all.
    """
    if values.shape[1] <= _MOST_TO_INSERT and len(values) >= _FEWEST_ROWS:
        _insertion_order(for_kernel(values), order := np.empty(values.shape, np.int64))
    else:
        order = np.argsort(values, axis=1, kind="stable")
    order = order[:, :count]
    cells = order + values.shape[1] * np.arange(len(values))[:, None]
    return tuple(t.take(order if t.ndim == 1 else cells) for t in (values, *tables))


@kernel
def _insertion_order(values: Floats, orders: Ints) -> None:
    """Much the quickest sort for short rows that an index has put nearly in order."""
    for i in range(len(values)):
        row, order = values[i], orders[i]
        for k in range(len(row)):
            at, value = k, row[k]
            while at > 0 and value == value and not row[order[at - 1]] <= value:
                order[at] = order[at - 1]
                at -= 1
            order[at] = k


def reach_of(values: Floats, count: int | np.integer) -> Floats:
    """The radius that holds each row's `count` smallest values, or all if it has fewer."""
    last = min(int(count), values.shape[-1]) - 1
    return np.partition(values, last)[..., last]
