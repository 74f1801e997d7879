"""Vectors laid out for scanning, and the exact search of some cells of them.

A tile holds sixteen vectors of one cell, axis by axis, so that a query meets all of them at once.
A heap of the nearest would cost more than the distances, since the processor cannot foresee its
branches. So a scan keeps all distances, finds a bound that few of them meet, and ranks only those.
"""

import numpy as np
from numba.extending import register_jitable

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel
from ordinate._kernels.arrays import aligned_zeros, padded
from ordinate._kernels.elementary import if_less
from ordinate._kernels.lanes import PADDING as _TILE
from ordinate._kernels.lanes import add_product, filled, lanes_below, load, lowest_bit, store


class Tiles:
    """Float32 `vectors`, each of which is in one of `count` cells, its home."""

    def __init__(self, vectors: Floats, homes: Ints, count: int) -> None:
        sizes = -(-np.bincount(homes, minlength=count) // _TILE)
        self._starts, self._most = np.append(0, sizes.cumsum()), np.sort(sizes)[::-1].cumsum()
        # Lanes without a vector are infinitely far from any query. So is a whole tile at the end.
        self._tiles = aligned_zeros((self._starts[-1] + 1, vectors.shape[1], _TILE), np.float32)
        self._tiles[:, 0] = np.inf
        self._rows = np.empty(len(self._tiles) * _TILE, np.int32)
        _fill(vectors, np.ascontiguousarray(homes), self._starts * _TILE, self._tiles, self._rows)

    def find_nearest(self, queries: Floats, chosen: Ints, cells: Ints, found: Ints) -> None:
        """For each `chosen` query, fill its row of `found` from its row of `cells`.

        In both tables, −1 stands for nothing.
        """
        most = self._most[min(cells.shape[1], len(self._most)) - 1] + 4
        slots = padded(2 * found.shape[1])
        numbers = aligned_zeros((4, max(most * _TILE, slots)), np.float32)
        places = np.empty((2, most * _TILE), np.int64)
        layout = self._tiles, self._starts, self._rows
        _scan(*layout, queries, chosen, cells, slots, numbers, places, found)


@kernel
def _fill(vectors: Floats, homes: Ints, free: Ints, tiles: Floats, rows: Ints) -> None:
    for i in range(len(vectors)):
        at = free[homes[i]]
        free[homes[i]], rows[at] = at + 1, i
        for axis in range(vectors.shape[1]):
            tiles[at // _TILE, axis, at % _TILE] = vectors[i, axis]


@kernel
def _scan(
    tiles: Floats,
    starts: Ints,
    rows: Ints,
    queries: Floats,
    chosen: Ints,
    cells: Ints,
    slots: int,
    numbers: Floats,
    places: Ints,
    found: Ints,
) -> None:
    squares, least, short, ranks = numbers[0], numbers[1], numbers[2], numbers[3]
    visited, listed, count = places[0], places[1], found.shape[1]
    for query in chosen:
        size = 0
        for probe in range(cells.shape[1]):
            cell = cells[query, probe]
            if cell >= 0:
                for tile in range(starts[cell], starts[cell + 1]):
                    visited[size] = tile
                    size += 1
        for spare in range(size, size + 3):
            visited[spare] = len(tiles) - 1
        _measure(tiles, visited, size, queries, query, squares)
        bound = _bound(squares, size * _TILE, count, least, slots, ranks)
        kept = _shortlist(squares, size, bound, count, short, listed)
        _count_less(short, kept, ranks)
        for rank in range(count):
            found[query, rank] = -1
        for k in range(kept):
            rank = int(ranks[k])
            while rank < count and found[query, rank] >= 0:  # A tied one was there first.
                rank += 1
            if rank < count:
                found[query, rank] = rows[visited[listed[k] // _TILE] * _TILE + listed[k] % _TILE]


@register_jitable
def _measure(
    tiles: Floats, visited: Ints, size: int, queries: Floats, query: int, squares: Floats
) -> None:
    """Four tiles at a time, so that one sum need not wait for another."""
    zero, step = filled(0.0, tiles), tiles.shape[1] * _TILE
    for k in range(0, size, 4):
        a, b = visited[k] * step, visited[k + 1] * step
        c, d = visited[k + 2] * step, visited[k + 3] * step
        sum_a = sum_b = sum_c = sum_d = zero
        for axis in range(tiles.shape[1]):
            x, at = filled(queries[query, axis], zero), axis * _TILE
            gap_a, gap_b = x - load(tiles, a + at, zero), x - load(tiles, b + at, zero)
            gap_c, gap_d = x - load(tiles, c + at, zero), x - load(tiles, d + at, zero)
            sum_a, sum_b = add_product(sum_a, gap_a, gap_a), add_product(sum_b, gap_b, gap_b)
            sum_c, sum_d = add_product(sum_c, gap_c, gap_c), add_product(sum_d, gap_d, gap_d)
        store(squares, k * _TILE, sum_a)
        store(squares, (k + 1) * _TILE, sum_b)
        store(squares, (k + 2) * _TILE, sum_c)
        store(squares, (k + 3) * _TILE, sum_d)


@register_jitable
def _bound(
    squares: Floats, size: int, count: int, least: Floats, slots: int, ranks: Floats
) -> np.float32:
    """Deal the squares into slots. Of the slots' least, the `count`-th is met by just enough."""
    far = filled(np.inf, squares)
    for slot in range(0, slots, _TILE):
        lowest = far
        for at in range(slot, size, slots):
            lanes = load(squares, at, far)
            lowest = if_less(lanes, lowest, lanes, lowest)
        store(least, slot, lowest)
    _count_less(least, slots, ranks)
    bound = np.float32(0)
    for slot in range(slots):
        allowed = least[slot] if ranks[slot] < count else np.float32(0)
        bound = max(bound, allowed)
    return bound


@register_jitable
def _shortlist(
    squares: Floats, size: int, bound: np.float32, ties: int, short: Floats, listed: Ints
) -> int:
    """Those below the bound, and up to so many `ties` with it. Returns how many there are."""
    far, kept = filled(np.inf, squares), 0
    limit = bound * np.float32(1 + 1e-6) + np.float32(1e-37)
    for tile in range(size):
        bits = lanes_below(load(squares, tile * _TILE, far), limit)
        while bits:
            at = tile * _TILE + lowest_bit(bits)
            bits &= bits - 1
            short[kept], listed[kept] = squares[at], at
            ties -= squares[at] >= bound
            kept += 1
        limit = limit if ties > 0 else bound
    return kept


@register_jitable
def _count_less(values: Floats, size: int, ranks: Floats) -> None:
    """For each of the first values, how many of them are less."""
    zero = filled(0.0, values)
    for at in range(0, size, _TILE):
        lanes, counts = load(values, at, zero), zero
        for other in range(size):
            counts += if_less(values[other], lanes, 1.0, zero)
        store(ranks, at, counts)
