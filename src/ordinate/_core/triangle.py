"""Condensed arrays: the upper triangle of an n × n matrix, row after row, as in SciPy."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from ordinate._core.arrays import Ints

_PAIRS_PER_BLOCK = 150_000  # Less work than this does not repay waking a thread.
_MOST_BLOCKS = 64


def side(n_pairs: int) -> int:
    """The n of a condensed array, rounded down if its length is not a triangular number."""
    return (1 + math.isqrt(1 + 8 * n_pairs)) // 2


def row_start(i: Any, n: int) -> Any:
    """The position of pair (i, i + 1)."""
    return i * n - i * (i + 1) // 2


def position(i: Any, j: Any, n: int) -> Any:
    """The position of the pair of two different objects, given in either order."""
    low, high = np.minimum(i, j), np.maximum(i, j)
    return row_start(low, n) + high - low - 1


def objects_at(positions: Any, n: int) -> tuple[Any, Any]:
    """The objects i < j of the pairs at these positions."""
    starts = row_start(np.arange(n), n)
    i = np.searchsorted(starts, positions, side="right") - 1
    return i, positions - starts[i] + i + 1


def full_rows(values: Any, rows: Any, diagonal: float = 0.0) -> Any:
    """Some rows of the square matrix."""
    n = side(len(values))
    rows = np.asarray(rows)[:, None]
    block = values.take(position(rows, np.arange(n), n), mode="clip")
    np.put_along_axis(block, rows, diagonal, axis=1)
    return block


def row_chunks(n_rows: int, row_length: int, cells: int = 2**20) -> list[slice]:
    """Runs of rows that hold about `cells` values each, to keep temporary arrays small."""
    step = max(1, cells // max(1, row_length))
    return [slice(first, min(first + step, n_rows)) for first in range(0, n_rows, step)]


@lru_cache(maxsize=16)
def row_blocks(n: int) -> Ints:
    """The bounds of runs of rows with equal numbers of pairs. There is a power of two of them."""
    wanted = max(1, n * (n - 1) // 2 // _PAIRS_PER_BLOCK)
    count = min(_MOST_BLOCKS, 1 << (wanted.bit_length() - 1))
    return np.round(n * (1 - np.sqrt(np.linspace(1, 0, count + 1)))).astype(np.int64)
