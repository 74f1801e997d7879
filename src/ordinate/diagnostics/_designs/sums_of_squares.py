"""The sum of squares that a model explains, under many orders of the objects at once.

With A the squared dissimilarities, an orthonormal, centred column q explains −½ qᵀ A q, and groups
leave Σ A_ij / size over the pairs within each unexplained (McArdle and Anderson, 2001).
"""

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import fast_kernel
from ordinate._core.threads import thread_map
from ordinate._core.triangle import row_chunks, row_start, side

_PANEL = 256
_ORDERS_AT_ONCE = 32  # Their lists of members stay in the cache while the rows of A go by.


def total_squares(values: Floats) -> float:
    parts = (np.square(values[run], dtype=np.float64).sum() for run in row_chunks(len(values), 1))
    return float(sum(parts)) / side(len(values))


def along_columns(values: Floats, basis: Floats, orders: Ints) -> Floats:
    """What each column explains, by order. In an order, object i takes row `order[i]` of `basis`.

    All orders go through one matrix product, with a band of the upper triangle at a time.
    """
    n, count = basis.shape
    explained = np.zeros((len(orders), count))
    for run in row_chunks(len(orders), n * count, 2**22):
        columns = basis[orders[run].T].reshape(n, -1)
        for top in range(0, n - 1, _PANEL):
            panel = np.zeros((min(_PANEL, n - top), n - top))
            for row, target in enumerate(panel):
                first = row_start(top + row, n)
                target[row + 1 :] = values[first : first + n - top - row - 1]
            products = np.square(panel, out=panel) @ columns[top:]
            sums = np.einsum("ij,ij->j", products, columns[top : top + _PANEL])
            explained[run] -= sums.reshape(-1, count)
    return explained


def within_groups(values: Floats, codes: Ints, orders: Ints, n_jobs: int | None) -> Floats:
    """What groups leave unexplained, by order. The more groups, the fewer pairs this visits."""
    sizes = np.bincount(codes)
    runs = row_chunks(len(orders), 1, _ORDERS_AT_ONCE)
    parts = thread_map(lambda run: _within(values, codes[orders[run]], sizes), runs, n_jobs)
    return np.concatenate(parts)


@fast_kernel
def _within(values: Floats, labels: Ints, sizes: Ints) -> Floats:
    count, n = labels.shape
    ends = np.cumsum(sizes)
    members, places = np.empty((count, n), np.uint32), np.empty((count, n), np.uint32)
    for order in range(count):
        free = ends - sizes
        for i in range(n):
            group = labels[order, i]
            members[order, free[group]], places[order, i] = i, free[group]
            free[group] += 1

    sums, squares = np.zeros(count), np.empty(n)
    for i in range(n - 1):
        row, later = values[i * n - i * (i + 1) // 2 :], squares[i + 1 :]
        for j in range(len(later)):
            later[j] = np.float64(row[j]) * row[j]
        for order in range(count):
            group = labels[order, i]
            mates = members[order, places[order, i] + 1 : ends[group]]
            total = 0.0
            for at in range(len(mates)):
                total += squares[mates[at]]
            sums[order] += total / sizes[group]
    return sums
