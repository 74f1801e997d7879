"""How far an object is from all others: the geometric mean dissimilarity to its three nearest.

The nearest alone would be noisy, and ties too often. The geometric mean is 0 for a copy.
"""

import numpy as np

from ordinate._core.arrays import Floats, Ints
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
    return np.sort(np.random.default_rng(0).choice(n, min(n, most), replace=False))


def distinct_rows(twins: Ints | None, n: int) -> Ints:
    return np.arange(n) if twins is None else np.sort(np.unique(twins, return_index=True)[1])


def usual_isolation(pairs: Pairs) -> Floats:
    """That of the objects of a matrix, which a map has to keep because it keeps few pairs."""
    others = distinct_rows(pairs.twins, pairs.n)
    rows = others[judged_rows(len(others), max(_FEWEST, _CELLS // pairs.n))]
    if isinstance(pairs, ListedPairs) and pairs.source is None:
        known = pairs.matrix(pairs.values)
        tables = iter([stored_partners(known.maximum(known.T)[rows][:, others]).values])
    else:
        columns = None if pairs.twins is None else others
        tables = (pairs.between(rows[run], columns) for run in row_chunks(len(rows), pairs.n))
    return np.concatenate([isolation(each, 0, is_own=True) for each in tables]) * pairs.unit
