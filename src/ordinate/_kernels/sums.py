"""Sums of products that come out the same on any number of threads."""

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.jit import kernel
from ordinate._core.triangle import row_chunks


def weighted_squares(values: Floats, weights: Floats | None) -> float:
    """Σ w v², in double precision and with no large temporary."""
    total = 0.0
    for run in row_chunks(len(values), 1, 2**18):
        part = values[run].astype(np.float64, copy=False)
        total += inner(part, part if weights is None else part * weights[run])
    return total


@kernel
def inner(a: Floats, b: Floats) -> float:
    """Four running sums, so that the order is the same wherever this is compiled in.

    BLAS would wake its own threads for long vectors, and sum in an order that follows them.
    """
    first = second = third = fourth = 0.0
    for four in range(len(a) // 4):
        at = 4 * four
        first, second = first + a[at] * b[at], second + a[at + 1] * b[at + 1]
        third, fourth = third + a[at + 2] * b[at + 2], fourth + a[at + 3] * b[at + 3]
    for at in range(len(a) // 4 * 4, len(a)):
        first += a[at] * b[at]
    return (first + third) + (second + fourth)
