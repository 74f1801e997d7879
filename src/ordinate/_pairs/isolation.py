"""How far an object is from all others: the geometric mean dissimilarity to its three nearest.

The nearest alone would be noisy, and ties too often. The geometric mean is 0 for a copy.
"""

from collections.abc import Iterable
from functools import singledispatch

import numpy as np

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._core.jit import kernel
from ordinate._core.sampling import sample_rows
from ordinate._core.triangle import row_chunks
from ordinate._pairs.listed import ListedPairs
from ordinate._pairs.nearest import stored_partners
from ordinate._pairs.pairs import Pairs

NEAREST = 3
_FEWEST, _MOST, _CELLS = 1000, 3000, 9_000_000  # A sample of 3,000 fixes 1% to within 0.2%.


def isolation(values: Floats, same: float, *, is_own: bool = False) -> Floats:
    """From each row of dissimilarities, which are 0 up to `same`, and NaN where unknown.

    If the objects are the map's own, those zeros are themselves and their copies, and do not count.
    """
    values = np.where(values <= same, np.nan if is_own else 0, values)
    if values.shape[1] > NEAREST:
        values = np.partition(values, NEAREST - 1)[:, :NEAREST]
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.log(values, dtype=np.float64)
        return np.exp(np.nansum(logs, axis=1) / (logs == logs).sum(axis=1))


def judged_rows(n: int, most: int = _MOST) -> Ints:
    """The objects that stand for all n."""
    return sample_rows(n, most)


def distinct_rows(twins: Ints | None, n: int) -> Ints:
    return np.arange(n) if twins is None else np.sort(np.unique(twins, return_index=True)[1])


def usual_isolation(pairs: Pairs) -> Floats:
    """That of the objects of a matrix, which a map has to keep because it keeps few pairs."""
    others = distinct_rows(pairs.twins, pairs.n)
    rows = others[judged_rows(len(others), max(_FEWEST, _CELLS // pairs.n))]
    tables = _near_values(pairs, rows, others)
    return np.concatenate([isolation(each, 0, is_own=True) for each in tables]) * pairs.unit


@singledispatch
def _near_values(pairs: Pairs, rows: Ints, others: Ints) -> Iterable[Floats]:
    """Tables for runs of `rows`, which hold at least their nearest among the `others`."""
    counts = np.zeros(pairs.n, np.bool_)
    counts[others] = True
    nearest = _nearest_values(pairs.values, counts, np.full((NEAREST, pairs.n), np.inf)).T
    return [np.where(np.isinf(nearest), np.nan, nearest)[rows]]


@_near_values.register
def _(pairs: ListedPairs, rows: Ints, others: Ints) -> Iterable[Floats]:
    if pairs.source is None:
        known = pairs.matrix(pairs.values)
        return [stored_partners(known.maximum(known.T)[rows][:, others]).values]
    columns = None if pairs.twins is None else others
    return (pairs.between(rows[run], columns) for run in row_chunks(len(rows), pairs.n))


@kernel
def _nearest_values(values: Floats, counts: Bools, least: Floats) -> Floats:
    """Fills column i of `least` with i's smallest values above 0, among the objects that count.

    Every fit of a matrix pays for this, and gathering whole rows would cost more than the fit.
    """
    n, last, first = len(counts), len(least) - 1, 0
    for i in range(n):
        for j in range(i + 1, n):
            value = values[first + j - i - 1]
            if 0 < value < max(least[last, i], least[last, j]) and counts[i] and counts[j]:
                for end in (i, j):
                    rest = float(value)
                    for k in range(last + 1):
                        least[k, end], rest = min(least[k, end], rest), max(least[k, end], rest)
        first += n - i - 1
    return least
