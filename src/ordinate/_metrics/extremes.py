"""The few values that lie far beyond all the rest, as a code for "missing" or a typo puts them."""

from typing import Any

import numpy as np
from scipy import sparse

from ordinate._core.arrays import Floats, Ints

FEWEST = 10  # Among fewer objects there is no telling what is usual.
_FEWEST_VALUES = 4  # The same for the values of one column that differ from its middle.
GAP = 3  # Times as far as the next value. A long tail has no such jump.
_FEW = 10
# Times as far as nine in ten. More than a few objects may be a true cluster, with a shape to show.
_FAR_FOR_FEW, _FAR_FOR_MANY = 6, 50


def beyond_gap(reach: Floats, far: float = _FAR_FOR_FEW) -> Ints:
    """The places of the few values that are `far` above nine in ten, and well above all the rest.

    Neither 0 nor NaN counts, since a column may be nearly all zeros.
    """
    values = reach[reach > 0]
    if len(values) < _FEWEST_VALUES or np.isinf(values.max()):
        return np.empty(0, int)
    tenth = max(1, len(values) // 10)
    if np.count_nonzero(values >= values.max() / far) > tenth + 1:  # As usual, and needs no sort.
        return np.empty(0, int)
    ranked = np.sort(values)[::-1]
    counts = np.arange(1, max(len(ranked) // 20, min(_FEW, tenth)) + 1)
    least, following = ranked[counts - 1], ranked[counts]
    is_far = least > np.where(counts <= _FEW, far, max(far, _FAR_FOR_MANY)) * ranked[tenth]
    return np.flatnonzero(reach >= least[is_far & (least > GAP * following)].min(initial=np.inf))


def wild_cells(items: Any, far: float = _FAR_FOR_FEW) -> dict[int, int]:
    """The rows of a table that have a value `far` beyond the rest of a column, with that column."""
    if sparse.issparse(items) or items.ndim != 2 or len(items) < FEWEST:
        return {}
    columns = np.arange(items.shape[1])
    if items.dtype == object:
        columns = columns[[not any(isinstance(x, str) for x in each) for each in items.T]]
        items = items[:, columns].astype(np.float64)
    some = items[:: 1 + len(items) // 1000].T.astype(np.float64)
    middles = _medians(some)
    usual = positive_medians(np.abs(some - middles[:, None]))
    reach = np.fmax(np.fmax.reduce(items) - middles, middles - np.fmin.reduce(items))
    return {
        row: int(columns[j])
        for j in np.flatnonzero(reach > far * usual)
        for row in beyond_gap(np.abs(items[:, j] - middles[j]), far).tolist()
    }


def positive_medians(rows: Floats) -> Floats:
    """For each row, the median of its values above 0, or NaN if it has none."""
    return _medians(np.where(rows > 0, rows, np.nan))


def _medians(rows: Floats) -> Floats:
    """Each row's lower median, ignoring NaN. `np.nanmedian` loops in Python over long rows."""
    places = np.maximum((rows == rows).sum(axis=1) - 1, 0) // 2
    return np.sort(rows, axis=1)[np.arange(len(rows)), places]
