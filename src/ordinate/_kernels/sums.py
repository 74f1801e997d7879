"""Sums of products whose round-off depends on neither the threads nor the size of a batch."""

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.jit import fast_kernel, kernel
from ordinate._core.triangle import row_chunks
from ordinate._kernels.arrays import for_kernel


def weighted_squares(values: Floats, weights: Floats | None) -> float:
    """Σ w v², in double precision and with no large temporary."""
    total = 0.0
    for run in row_chunks(len(values), 1, 2**18):
        part = values[run].astype(np.float64, copy=False)
        total += inner(part, part if weights is None else part * weights[run])
    return total


@kernel
def inner(a: Floats, b: Floats) -> float:
    """a · b, in four running sums: quick, and yet always added in the same order.

    BLAS would split long vectors among its threads, so its round-off would depend on their number.
    """
    first = second = third = fourth = 0.0
    for four in range(len(a) // 4):
        at = 4 * four
        first, second = first + a[at] * b[at], second + a[at + 1] * b[at + 1]
        third, fourth = third + a[at + 2] * b[at + 2], fourth + a[at + 3] * b[at + 3]
    for at in range(len(a) // 4 * 4, len(a)):
        first += a[at] * b[at]
    return (first + third) + (second + fourth)


def row_products(rows: Floats, others: Floats) -> Floats:
    """rows · othersᵀ. Unlike BLAS, it sums each row in the same order whatever the batch."""
    if rows.shape[1] != others.shape[1]:
        raise ValueError("rows of different lengths have no product")
    return _row_products(for_kernel(rows), for_kernel(others))


@fast_kernel
def _row_products(rows: Floats, others: Floats) -> Floats:
    products = np.empty((len(rows), len(others)))
    for i in range(len(rows)):
        for k in range(len(others)):
            product = 0.0
            for j in range(rows.shape[1]):
                product += rows[i, j] * others[k, j]
            products[i, k] = product
    return products
