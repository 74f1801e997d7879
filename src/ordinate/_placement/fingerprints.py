"""Recognising a copy of a reference object from its dissimilarities to the landmarks alone.

A reference object was positioned by all its pairs, and the landmarks alone would put it somewhere
slightly different. A copy must land exactly on it, so each object's row of dissimilarities is
reduced to a short key that can be looked up, whatever the metric.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.encoding import saved
from ordinate._core.jit import kernel
from ordinate._kernels.sums import row_products

_DIRECTIONS = 4


@saved("fingerprints")
@dataclass(frozen=True)
class Fingerprints:
    """Each reference object's landmark dissimilarities, projected on a few random `directions`.

    `keys` are sorted by their first column, and belong to the reference objects `rows`. Twins are
    listed once. Two keys match if no part differs by more than `tolerance`.
    """

    directions: Floats
    keys: Floats
    rows: Ints
    tolerance: float

    @classmethod
    def of(cls, values: Floats, points: Floats, tolerance: float, seed: int) -> Self:
        directions = np.random.default_rng(seed).normal(size=(_DIRECTIONS, values.shape[1]))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        keys = _project(values, directions)
        rows = np.unique(np.hstack([keys, points]), axis=0, return_index=True)[1]
        return cls(directions, keys[rows], rows, tolerance)

    def __post_init__(self) -> None:
        # The kernels check no bounds, and these arrays may come from a damaged file.
        if self.keys.shape != (len(self.rows), len(self.directions)):
            raise ValueError("the fingerprints do not fit their directions")

    def match(self, values: Floats) -> tuple[Ints, Ints]:
        """For each row, the first and the last entry that match it, or −1 for both."""
        keys = _project(values, self.directions)
        return _search(keys, self.keys, self.tolerance)


def _project(values: Floats, directions: Floats) -> Floats:
    keys = row_products(values, directions)
    if math.isnan(keys.sum()):  # A missing pair adds nothing.
        return row_products(np.nan_to_num(values), directions)
    return keys


@kernel
def _search(keys: Floats, known: Floats, tolerance: float) -> tuple[Ints, Ints]:
    first, last = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    for row in range(len(keys)):
        at, stop = 0, len(known)
        while at < stop:
            middle = (at + stop) // 2
            if known[middle, 0] < keys[row, 0] - tolerance:
                at = middle + 1
            else:
                stop = middle
        first[row] = last[row] = -1
        while at < len(known) and known[at, 0] <= keys[row, 0] + tolerance:
            matches = True
            for k in range(1, keys.shape[1]):
                matches &= abs(known[at, k] - keys[row, k]) <= tolerance
            if matches:
                first[row], last[row] = at if first[row] < 0 else first[row], at
            at += 1
    return first, last
