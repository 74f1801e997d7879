"""Neighbours in a table of dissimilarities that has a row for each object."""

from typing import Any

import numpy as np

from ordinate._core.arrays import Floats


def nearest_first(values: Floats, *tables: Any, count: int | None = None) -> tuple[Any, ...]:
    """Each row's `count` smallest values in rising order, and the same cells of other `tables`.

    Tied values keep their order, and NaN comes last. A table may be one row that serves for all.
    """
    order = np.argsort(values, axis=1, kind="stable")[:, :count]
    return tuple(np.take_along_axis(np.atleast_2d(t), order, axis=1) for t in (values, *tables))


def reach_of(values: Floats, count: int | np.integer) -> Floats:
    """The radius that holds each row's `count` smallest values, or all if it has fewer."""
    last = min(int(count), values.shape[-1]) - 1
    return np.partition(values, last)[..., last]
