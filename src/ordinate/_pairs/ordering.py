"""An order of the objects that follows from their dissimilarities alone.

Round-off depends on the order of a sum, and a descent among many local minima can magnify it until
the map is another. In this order the arithmetic is the same however the rows were given.
"""

from dataclasses import replace

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel
from ordinate._pairs.pairs import Pairs


def in_standard_order(pairs: Pairs) -> tuple[Pairs, Ints]:
    """The pairs with their objects reordered, and the place that each object has there."""

    def compute() -> tuple[Pairs, Ints]:
        order = np.argsort(_keys(pairs.values, pairs.n), kind="stable")
        weights = None if pairs.weights is None else _reordered(pairs.weights, order)
        twins = None
        if pairs.twins is not None:
            _, firsts, groups = np.unique(pairs.twins[order], True, True)
            twins = np.argsort(np.argsort(firsts))[groups]
        values = _reordered(pairs.values, order)
        return replace(pairs, values=values, weights=weights, twins=twins), np.argsort(order)

    return pairs.shared("ordered", compute)


@kernel
def _keys(values: Floats, n: int) -> Ints:
    """Whole numbers add up exactly. The root parts objects whose whole-number distances tie."""
    keys, at = np.zeros(n, np.int64), 0
    for i in range(n):
        for j in range(i + 1, n):
            term = int(np.sqrt(values[at]) * 2.0**36) if values[at] > 0 else 0
            keys[i] += term
            keys[j] += term
            at += 1
    return keys


@kernel
def _reordered(values: Floats, order: Ints) -> Floats:
    n, moved, at = len(order), np.empty(len(values), values.dtype), 0
    for row in range(n):
        for column in range(row + 1, n):
            i, j = min(order[row], order[column]), max(order[row], order[column])
            moved[at] = values[i * n - i * (i + 1) // 2 + j - i - 1]
            at += 1
    return moved
