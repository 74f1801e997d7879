"""A loss over a sample of pairs, estimated afresh at each step from a few of each object's pairs.

Each object's pairs come in rising order, so those in one place of their rows, a column, weigh about
alike. A column is visited at a rate that follows its weight, and then counts for the steps that it
has missed. So the nearest count at every step, and the farthest at one in dozens.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from numba.extending import register_jitable

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel
from ordinate._kernels.arrays import aligned_zeros
from ordinate._kernels.gathering import gather, scatter_subtract
from ordinate._kernels.lanes import PADDING, add_product, fetch, filled, load, store, total
from ordinate._losses import Loss, pair
from ordinate._solver.pair_set import PartnerList

_VISITS = 12  # Columns in a step. More gave no better maps.
_RUN = 256  # Rows that stay in the cache while they meet their partners.
_ROWS_PER_BLOCK, _MOST_BLOCKS = 8192, 4
_GOLDEN = 0.618034  # Spreads the columns' turns evenly over the steps.


class ColumnSum:
    """Σ w f(d, t) as a function of float32 points, where object i has the row `places[i]`.

    The table is cut into `blocks` that depend on its size alone, so that threads can share it.
    """

    def __init__(
        self, loss: Loss, pairs: PartnerList, targets: Floats, weights: Floats, places: Ints
    ) -> None:
        # A few long rows, as the hubs of a graph have, are split so as not to widen the table.
        counts = np.diff(pairs.starts)
        width = max(1, int(np.quantile(counts, 0.9)))
        objects = np.argsort(places, kind="stable")
        parts = -(-counts[objects] // width)
        runs = -(-int(parts.sum()) // _RUN)
        shape = runs, width, _RUN
        self._owners, partners = np.zeros(runs * _RUN, np.int32), np.zeros(shape, np.int32)
        table = partners, aligned_zeros(shape, np.float32), aligned_zeros(shape, np.float32)
        listed = pairs.starts, pairs.partners, targets, weights
        _deal(*listed, objects, parts, places.astype(np.int32), self._owners, *table)
        self._loss, self._table = loss, table
        self._rates = _rates(table[2].sum(axis=0).sum(axis=1, dtype=float))
        self.blocks = int(np.clip(runs * _RUN // _ROWS_PER_BLOCK, 1, _MOST_BLOCKS))
        self._runs = list(pairwise(runs * block // self.blocks for block in range(self.blocks + 1)))

    def add(self, block: int, step: int, smoothing: float, points: Floats, out: Floats) -> float:
        """This block's part of the estimate. `out` gains its gradient."""
        rates = self._rates
        columns = np.flatnonzero((_GOLDEN * np.arange(len(rates)) + rates * step) % 1 < rates)
        unrolled = (0,) * points.shape[1] if points.shape[1] <= 2 else ()
        work = aligned_zeros((3, points.shape[1], _RUN), np.float32)
        terms = self._loss, smoothing, unrolled, self._owners, *self._table
        return _add(*terms, *self._runs[block], columns, 1 / rates[columns], points, work, out)


def _rates(weights: Floats) -> Floats:
    """In proportion to the weights but at most 1, and `_VISITS` in all."""
    ranked = np.sort(weights[weights > 0])[::-1]
    if len(ranked) <= _VISITS:
        return 1.0 * (weights > 0)
    # With the k heaviest at every step, the others share the rest of the visits.
    scales = (_VISITS - np.arange(_VISITS)) / ranked[::-1].cumsum()[::-1][:_VISITS]
    return np.minimum(weights * scales.max(), 1)


@kernel
def _deal(
    starts: Ints,
    listed: Ints,
    listed_targets: Floats,
    listed_weights: Floats,
    objects: Ints,
    parts: Ints,
    places: Ints,
    owners: Ints,
    partners: Ints,
    targets: Floats,
    weights: Floats,
) -> None:
    row = 0
    for k in range(len(objects)):
        i = objects[k]
        for part in range(parts[k]):
            run, lane, at = row // _RUN, row % _RUN, starts[i] + part
            owners[row] = places[i]
            for column in range(partners.shape[1]):
                partners[run, column, lane] = places[listed[at] if at < starts[i + 1] else i]
                if at < starts[i + 1]:
                    targets[run, column, lane] = listed_targets[at]
                    weights[run, column, lane] = listed_weights[at]
                at += parts[k]
            row += 1


@kernel
def _add(
    loss: Loss,
    smoothing: float,
    unrolled: tuple[int, ...],
    owners: Ints,
    partners: Ints,
    targets: Floats,
    weights: Floats,
    first: int,
    stop: int,
    columns: Ints,
    factors: Floats,
    points: Floats,
    work: Floats,
    out: Floats,
) -> float:
    """As in `list_sum.py`, three short loops gather, reckon and scatter."""
    axes = len(unrolled) if len(unrolled) else points.shape[1]
    own, pushes, gaps, zero = work[0], work[1], work[2], filled(0.0, points)
    width, summed = partners.shape[1], 0.0
    for run in range(first, stop):
        for k in range(0, _RUN, PADDING):
            for axis in range(0, axes, 2):
                u, v = gather(points, axes, axis, owners, run * _RUN + k)
                _store_two(own, axis, k, u, v)
                _store_two(pushes, axis, k, zero, zero)
        value = zero
        for visit in range(len(columns)):
            at, factor = (run * width + columns[visit]) * _RUN, filled(factors[visit], zero)
            for k in range(0, _RUN, PADDING):
                for axis in range(0, axes, 2):
                    u, v = gather(points, axes, axis, partners, at + k)
                    x, y = _load_two(own, axis, k, zero)
                    _store_two(gaps, axis, k, x - u, y - v)
            ahead = at + width * _RUN
            for k in range(0, _RUN, PADDING):
                fetch(partners, ahead + k)
                fetch(targets, ahead + k)
                fetch(weights, ahead + k)
                d2 = filled(smoothing, zero)
                for axis in range(axes):
                    gap = load(gaps, axis * _RUN + k, zero)
                    d2 = add_product(d2, gap, gap)
                cost, slope = pair(loss, d2, load(targets, at + k, zero))
                weight = load(weights, at + k, zero) * factor
                value, slope = add_product(value, weight, cost), 2.0 * weight * slope
                for axis in range(axes):
                    cell = axis * _RUN + k
                    pull = slope * load(gaps, cell, zero)
                    store(gaps, cell, pull)
                    store(pushes, cell, load(pushes, cell, zero) - pull)
            for k in range(0, _RUN, PADDING):
                for axis in range(0, axes, 2):
                    u, v = _load_two(gaps, axis, k, zero)
                    scatter_subtract(out, axes, axis, partners, at + k, u, v)
        summed += total(value)
        for k in range(0, _RUN, PADDING):
            for axis in range(0, axes, 2):
                u, v = _load_two(pushes, axis, k, zero)
                scatter_subtract(out, axes, axis, owners, run * _RUN + k, u, v)
    return summed


@register_jitable
def _load_two(table: Floats, axis: int, at: int, like: Any) -> tuple[Any, Any]:
    return load(table, axis * _RUN + at, like), load(table, (axis + 1) * _RUN + at, like)


@register_jitable
def _store_two(table: Floats, axis: int, at: int, u: Any, v: Any) -> None:
    store(table, axis * _RUN + at, u)
    store(table, (axis + 1) * _RUN + at, v)
