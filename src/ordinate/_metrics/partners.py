"""Quick ways to measure each row of numbers against a few others of its own, its partners."""

from typing import Any

import numpy as np
from scipy import sparse

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import fast_kernel
from ordinate._kernels.lanes import fetch

_MOST_AHEAD = 64  # Along a longer row, the processor fetches ahead by itself.


def quick_partners(
    name: str, unit: float, items: Any, others: Any, partners: Ints
) -> Floats | None:
    """`Metric.to_partners` for the commonest metrics, or None where there is no quick way."""
    if sparse.issparse(others) and name in _ROW_BY_ROW:
        rows = np.arange(len(partners)).repeat(partners.shape[1])
        sides = sparse.csr_array(items)[rows], others[partners.ravel()]
        a, b = (side.astype(np.float64) / unit for side in sides)
        return _ROW_BY_ROW[name](a, b, unit).reshape(partners.shape)
    if name in _DENSE and _is_plain(others) and not sparse.issparse(items):
        own = np.ascontiguousarray(items, np.float64)
        return _dense(_DENSE.index(name), own, np.asarray(others), partners, unit)
    return None


def _is_plain(items: Any) -> bool:
    """Whether a kernel can read these rows where they lie."""
    return not sparse.issparse(items) and items.dtype.isnative and items.dtype.char != "e"


def _squares(rows: Any) -> Floats:
    return rows.multiply(rows).sum(axis=1)


def _cosine(a: Any, b: Any, unit: float) -> Floats:
    return np.maximum(0, 1 - a.multiply(b).sum(axis=1) / np.sqrt(_squares(a) * _squares(b)))


_ROW_BY_ROW = {
    "euclidean": lambda a, b, unit: np.sqrt(_squares(a - b)) * unit,
    "cityblock": lambda a, b, unit: abs(a - b).sum(axis=1),
    "braycurtis": lambda a, b, unit: abs(a - b).sum(axis=1) / (a + b).sum(axis=1),
    "cosine": _cosine,
}
_DENSE = ("euclidean", "cityblock", "braycurtis", "cosine")


@fast_kernel
def _dense(name: int, items: Floats, others: Any, partners: Ints, unit: float) -> Floats:
    values, factor = np.empty(partners.shape), 1 / unit
    for i in range(len(items)):
        a = items[i]
        for k in range(partners.shape[1]):
            # Partners lie anywhere in memory, so those of the next row are sent for now.
            ahead = others[partners[min(i + 1, len(items) - 1), k]]
            for c in range(0, min(len(a), _MOST_AHEAD) + 7, 8):
                fetch(ahead, c)
            b, total, own, theirs = others[partners[i, k]], 0.0, 0.0, 0.0
            if name == 0:
                for c in range(len(a)):
                    gap = (a[c] - b[c]) * factor
                    total += gap * gap
                values[i, k] = np.sqrt(total) * unit
            elif name == 3:
                for c in range(len(a)):
                    x, y = a[c] * factor, b[c] * factor
                    total, own, theirs = total + x * y, own + x * x, theirs + y * y
                values[i, k] = max(0.0, 1 - total / np.sqrt(own * theirs))
            else:
                for c in range(len(a)):
                    total, own = total + abs(a[c] - b[c]), own + a[c] + b[c]
                values[i, k] = total if name == 1 else total / own
    return values
