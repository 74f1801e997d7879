"""Isotonic regression by pooling adjacent violators into blocks that share their mean.

The map moves little between two fits, so each begins from the blocks of the one before.
"""

import math
from typing import Any

import numpy as np
from numba.extending import register_jitable

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel

_LONG_TIE = 128  # Longer runs of ties are sorted by NumPy, and shorter ones by insertion.
_FIRST_BLOCKS = 2048


class Pooling:
    """`order` ranks the pairs, and `starts` marks in it the first of each run of ties."""

    def __init__(self, order: Ints, starts: Any, weights: Floats | None, primary: bool) -> None:
        n_tied = len(order) - np.count_nonzero(starts)
        has_ties = bool(n_tied)
        self._weights, self._long_ties = weights, []
        if primary and n_tied >= _LONG_TIE:
            # `starts` turns False after the first pair of a run of ties, and True at its end.
            runs = np.flatnonzero(np.diff(starts, append=True)).reshape(-1, 2) + np.array([0, 1])
            long = runs[runs[:, 1] - runs[:, 0] > _LONG_TIE]
            self._long_ties = [order[first:stop] for first, stop in long.tolist()]
        first_ends = [*range(_FIRST_BLOCKS, len(order), _FIRST_BLOCKS), len(order)]
        ends = np.empty(len(order) + 1, np.int64)  # Only the part in use takes up memory.
        ends[: len(first_ends)] = first_ends
        self.terms: tuple[Any, ...]
        self.terms = order, starts, has_ties, bool(primary), ends, np.array([len(first_ends)])

    @property
    def is_compiled(self) -> bool:
        """Whether the kernel `pool` does the whole fit, with no sorting by NumPy before it."""
        return not self._long_ties

    def __call__(self, values: Floats, sum_of_squares: float) -> None:
        """Replace distances by disparities, scaled to this weighted sum of squares."""
        for pairs in self._long_ties:
            pairs[:] = pairs[values[pairs].argsort()]
        order, starts, has_ties, primary, ends, count = self.terms
        pool(values, order, starts, self._weights, has_ties, primary, ends, count, sum_of_squares)


@kernel
def pool(
    values: Floats,
    order: Ints,
    starts: Any,
    weights: Floats | None,
    has_ties: bool,
    primary: bool,
    ends: Ints,
    n_blocks: Ints,
    sum_of_squares: float,
) -> None:
    """Update the `ends` of the blocks in `order`, and their number in `n_blocks[0]`.

    An old block can split only where its values so far have a mean below that of the whole. All
    other values are merely summed, which is much quicker than pooling them one by one.
    """
    size, guess = len(order), ends[: n_blocks[0]].copy()
    ranked, sums, masses = np.empty(size), np.empty(size), np.empty(size)
    count = first = 0
    for stop in guess:
        if stop <= first:  # The block before was extended over this one, to the end of a tie.
            continue
        while stop < size and not starts[stop]:
            stop += 1
        pairs, block = order[first:stop], ranked[: stop - first]
        total = mass = 0.0
        for at in range(len(pairs)):
            weight = 1.0 if weights is None else weights[pairs[at]]
            block[at] = values[pairs[at]]
            total, mass = total + weight * block[at], mass + weight
        if has_ties and primary:
            _sort_ties(block, pairs, starts[first:stop])
        elif has_ties:
            _average_ties(block, pairs, starts[first:stop], weights)

        mean, excess, total, mass = total / mass, 0.0, 0.0, 0.0
        for at in range(len(pairs)):
            weight = 1.0 if weights is None else weights[pairs[at]]
            total, mass = total + weight * block[at], mass + weight
            excess += weight * (block[at] - mean)
            if excess < 0 or at + 1 == len(pairs):
                while count and sums[count - 1] * mass >= total * masses[count - 1]:
                    count -= 1
                    total, mass = total + sums[count], mass + masses[count]
                sums[count], masses[count], ends[count] = total, mass, first + at + 1
                count, total, mass = count + 1, 0.0, 0.0
        first = stop

    squares = 1e-300
    for at in range(count):
        squares += sums[at] * (sums[at] / masses[at])
    scale, first = math.sqrt(sum_of_squares / squares), 0
    for at in range(count):
        height = scale * (sums[at] / masses[at])
        for pair in order[first : ends[at]]:
            values[pair] = height
        first = ends[at]
    n_blocks[0] = count


@register_jitable
def _sort_ties(block: Floats, pairs: Ints, starts: Any) -> None:
    for at in range(1, len(block)):
        if not starts[at] and block[at] < block[at - 1]:
            value, pair, hole = block[at], pairs[at], at
            while not starts[hole] and value < block[hole - 1]:
                block[hole], pairs[hole] = block[hole - 1], pairs[hole - 1]
                hole -= 1
            block[hole], pairs[hole] = value, pair


@register_jitable
def _average_ties(block: Floats, pairs: Ints, starts: Any, weights: Floats | None) -> None:
    first, total, mass = 0, 0.0, 0.0
    for at in range(len(block)):
        weight = 1.0 if weights is None else weights[pairs[at]]
        total, mass = total + weight * block[at], mass + weight
        if at + 1 == len(block) or starts[at + 1]:
            for tied in range(first, at + 1):
                block[tied] = total / mass
            first, total, mass = at + 1, 0.0, 0.0
