"""From dissimilarities to ranks: exactly among all pairs, and by tables for any other value."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from ordinate._core.arrays import Floats, Ints
from ordinate._core.encoding import saved
from ordinate._core.jit import kernel
from ordinate._core.triangle import full_rows, row_chunks, side
from ordinate._kernels.lanes import fetch
from ordinate._pairs.graphs import TIED

_RUNG_RATIO = 1.15
_SAME_HEIGHT = 2e-7  # Heights are kept in single precision.


@saved("ladders")
@dataclass(frozen=True)
class Ladders:
    """Tables from dissimilarity to rank: row i has the value `heights[i, k]` at `rungs[k]`.

    Rungs start at 1 and rise, and heights never fall. They may be infinite, for rungs not reached.
    """

    rungs: Floats
    heights: Floats

    def ranks(self, values: Floats, rows: Ints | int = 0, blurs: Floats | None = None) -> Floats:
        """The ranks of `values` on the ladders `rows`, which is broadcast to their shape.

        They are linear between rungs, and fall to just above ½ at a value of 0. With `blurs`, each
        is the mean over the values that far to either side, and so does not leap at a tie.
        """
        flat = np.require(values, np.float64, ["C", "W"]).ravel()
        on = np.array(np.broadcast_to(rows, values.shape), np.int64).ravel()
        if blurs is not None:
            return _climb_blurred(self.rungs, self.heights, flat, on, blurs.ravel()).reshape(
                values.shape
            )
        return _climb(self.rungs, self.heights, flat, on).reshape(values.shape)


class PairRanks(NamedTuple):
    """rᵢⱼ, rⱼᵢ and uᵢⱼ of all pairs i < j, and the tables that give them for any other value."""

    forward: Floats
    backward: Floats
    quantile: Floats
    ladders: Ladders
    overall: Ladders


def rungs_up_to(count: int, ratio: float = _RUNG_RATIO) -> Floats:
    """Every rank at first, and then ranks that are a constant ratio apart."""
    steps = math.ceil(math.log(count) / math.log(ratio))
    return np.unique(np.round(np.geomspace(1, count, steps + 1)))


def rank_pairs(values: Floats) -> PairRanks:
    """Rank condensed dissimilarities, none of which is missing."""
    n, tolerance = side(len(values)), max(TIED, 4 * float(np.finfo(values.dtype).eps))
    rungs = rungs_up_to(n - 1)
    forward, backward = np.empty((2, len(values)), np.float32)
    heights = np.empty((n, len(rungs)), np.float32)
    for run in row_chunks(n, n, 2**18):
        rows = full_rows(values, np.arange(n)[run], np.inf)
        order = np.argsort(rows)
        heights[run] = np.take_along_axis(rows, order[:, rungs.astype(int) - 1], axis=1)
        _deal(_mean_ranks(rows, order, tolerance), run.start, forward, backward)

    order, all_rungs = np.argsort(values), rungs_up_to(len(values))
    overall = Ladders(all_rungs, values[order[all_rungs.astype(int) - 1]][None].astype(np.float32))
    quantile = (_mean_ranks(values[None], order[None], tolerance)[0] - 0.5) / len(values)
    return PairRanks(forward, backward, quantile, Ladders(rungs, heights), overall)


@kernel
def _mean_ranks(rows: Floats, orders: Ints, tolerance: float) -> Floats:
    ranks = np.empty(rows.shape, np.float32)
    for i in range(len(rows)):
        row, order, start = rows[i], orders[i], 0
        while start < len(row):
            stop, tied = start + 1, row[order[start]] * (1 + tolerance)
            while stop < len(row) and row[order[stop]] <= tied:
                stop += 1
            for at in range(start, stop):
                ranks[i, order[at]] = (start + stop + 1) / 2
            start = stop
    return ranks


@kernel
def ranks_by_mass(rows: Floats, orders: Ints, masses: Floats, blurs: Floats) -> Floats:
    """The mean rank of the `masses` objects for which each anchor stands.

    An anchor within `blurs` of another is partly tied with it. Infinite values have no mass.
    """
    ranks, size = np.empty(rows.shape), rows.shape[1]
    below, moments = np.zeros((2, size + 1))
    for i in range(len(rows)):
        row, order, start, stop = rows[i], orders[i], 0, 0
        for at in range(size):
            mass = masses[i, order[at]]
            below[at + 1] = below[at] + mass
            moments[at + 1] = moments[at] + (mass * row[order[at]] if mass > 0 else 0.0)
        for j in order:
            value, blur = row[j], blurs[i, j]
            if not value < np.inf:
                ranks[i, j] = max(1.0, below[size] + 0.5)
                continue
            reach = max(blur, TIED * value)
            while row[order[start]] < value - reach:
                start += 1
            while stop < size and row[order[stop]] <= value + reach:
                stop += 1
            mass = below[stop] - below[start]
            lead = value * mass - (moments[stop] - moments[start])
            nearer = below[start] + mass / 2 + (lead / (2 * blur) if blur > TIED * value else 0.0)
            ranks[i, j] = max(1.0, nearer + 0.5)
    return ranks


@kernel
def _deal(ranks: Floats, first: int, forward: Floats, backward: Floats) -> None:
    """Copy rows of the square matrix of ranks, from row `first` on, to its two triangles."""
    n = ranks.shape[1]
    for row in range(len(ranks)):
        i = first + row
        for j in range(i):
            backward[j * n - j * (j + 1) // 2 + i - j - 1] = ranks[row, j]
        for j in range(i + 1, n):
            forward[i * n - i * (i + 1) // 2 + j - i - 1] = ranks[row, j]


@register_jitable
def _rungs_below(heights: Floats, row: int, value: float) -> int:
    """Bisection with no branch, since the processor could not foresee it. NaN is above all."""
    below, size = 0, heights.shape[1]
    while size > 1:
        half = size >> 1
        below += half * (not heights[np.uint64(row), np.uint64(below + half - 1)] >= value)
        size -= half
    return below + (not heights[np.uint64(row), np.uint64(below)] >= value)


@register_jitable
def _fetch_ahead(heights: Floats, rows: Ints, at: int) -> None:
    first = rows[min(at + 16, len(rows) - 1)] * heights.shape[1]
    for cell in 0, 16, 32:
        fetch(heights, first + cell)


@kernel
def _climb(rungs: Floats, heights: Floats, values: Floats, rows: Ints) -> Floats:
    ranks = np.empty(len(values))
    for at in range(len(values)):
        ladder, value = heights[rows[at]], values[at]
        _fetch_ahead(heights, rows, at)
        above = stop = _rungs_below(heights, rows[at], value * (1 - _SAME_HEIGHT))
        while stop < len(ladder) and ladder[stop] <= value * (1 + _SAME_HEIGHT):
            stop += 1
        if stop > above:  # Tied with some rungs, and so with half of the ranks up to the next ones.
            low = (rungs[above - 1] + 1 + rungs[above]) / 2 if above else 1.0
            high = (rungs[stop - 1] + rungs[stop] - 1) / 2 if stop < len(ladder) else rungs[-1]
            ranks[at] = (low + high) / 2
        elif above == len(ladder):
            ranks[at] = rungs[-1] + 0.5
        elif above == 0:
            ranks[at] = 0.5 + 0.5 * max(value / ladder[0], 1e-6)
        else:
            share = (value - ladder[above - 1]) / (ladder[above] - ladder[above - 1])
            ranks[at] = rungs[above - 1] + share * (rungs[above] - rungs[above - 1])
    return ranks


@kernel
def _climb_blurred(
    rungs: Floats, heights: Floats, values: Floats, rows: Ints, blurs: Floats
) -> Floats:
    """Each step of the ladder adds its ranks, times the mean share of it that the values pass."""
    ranks = np.empty(len(values))
    for at in range(len(values)):
        ladder, blur = heights[rows[at]], max(blurs[at], _SAME_HEIGHT * values[at], 1e-300)
        low, high = values[at] - blur, values[at] + blur
        _fetch_ahead(heights, rows, at)
        step = _rungs_below(heights, rows[at], low)
        rank, foot = (rungs[step - 1], float(ladder[step - 1])) if step else (0.5, 0.0)
        while step < len(ladder) and foot < high:
            top = float(ladder[step])
            first, last = max(foot, low), min(top, high)
            passed = high - last
            if last > first:
                passed += (last - first) * ((first + last) / 2 - foot) / (top - foot)
            rank += (rungs[step] - (rungs[step - 1] if step else 0.5)) * passed / (2 * blur)
            step, foot = step + 1, top
        ranks[at] = max(rank, 0.5 + 5e-7)
    return ranks
