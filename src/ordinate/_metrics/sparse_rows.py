"""Metrics between sparse rows, at a cost that follows their entries and not their columns."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel

# What a column adds to a pair of rows that have the values x and y there. It is 0 if both are.
_GAP, _LARGEST_GAP, _RELATIVE_GAP, _DIFFERS, _BOTH, _PRODUCT, _DIVERGENCE = range(7)


def between_sparse(a: Any, b: Any, name: str, params: Mapping[str, Any]) -> Floats | None:
    """As SciPy's `cdist` of the dense rows, or None if the metric needs dense rows."""
    if params and (name, list(params)) != ("minkowski", ["p"]):
        return None
    a, b = _canonical(a), _canonical(b)
    width = a.shape[1]
    match name:
        case "cityblock":
            return _sums(a, b, _GAP)
        case "euclidean" | "cosine":
            return _by_products(a, b, name)
        case "minkowski":
            p = float(params.get("p", 2))
            if p <= 0:
                raise ValueError("p must be greater than 0")
            return _sums(a, b, _LARGEST_GAP) if p == math.inf else _sums(a, b, _GAP, p) ** (1 / p)
        case "sqeuclidean":
            return _sums(a, b, _GAP, 2.0)
        case "chebyshev":
            return _sums(a, b, _LARGEST_GAP)
        case "canberra":
            return _sums(a, b, _RELATIVE_GAP)
        case "hamming":
            return _sums(a, b, _DIFFERS) / width
        case "braycurtis":
            return _sums(a, b, _GAP) / (a.sum(axis=1)[:, None] + b.sum(axis=1))
        case "jensenshannon":
            shares = (_divided(rows, rows.sum(axis=1)) for rows in (a, b))
            return np.sqrt(np.maximum(_sums(next(shares), next(shares), _DIVERGENCE), 0) / 2)
        case "correlation":
            return _correlation(a, b)
        case "dice" | "jaccard" | "rogerstanimoto" | "russellrao" | "sokalsneath" | "yule":
            return _on_presence(a, b, name)
    return None


def _canonical(rows: Any) -> Any:
    rows = sparse.csr_array(rows, copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return rows


def _divided(rows: Any, sizes: Floats) -> Any:
    rows.data /= np.repeat(sizes, np.diff(rows.indptr))
    return rows


def _by_products(a: Any, b: Any, name: str) -> Floats:
    from sklearn.metrics import pairwise_distances

    values = pairwise_distances(a, b, name)
    if name == "euclidean":  # Dot products cancel for objects that are close.
        i, j = np.nonzero(values < 1e-3 * np.sqrt(a.power(2).sum(axis=1))[:, None])
        if len(i):
            values[i, j] = np.sqrt((a[i] - b[j]).power(2).sum(axis=1))
    return values


def _correlation(a: Any, b: Any) -> Floats:
    width = a.shape[1]
    totals = [rows.sum(axis=1) for rows in (a, b)]
    squares = [x.power(2).sum(axis=1) - t**2 / width for x, t in zip((a, b), totals, strict=True)]
    shared = _sums(a, b, _PRODUCT) - np.outer(totals[0], totals[1]) / width
    return np.maximum(1 - shared / np.sqrt(np.outer(squares[0], squares[1])), 0)


def _on_presence(a: Any, b: Any, name: str) -> Floats:
    both, width = _sums(a, b, _BOTH), a.shape[1]
    first, second = np.diff(a.indptr)[:, None] - both, np.diff(b.indptr) - both
    one = first + second
    if name == "yule":
        part, whole = 2 * first * second, both * (width - both - one) + first * second
    elif name == "russellrao":
        part, whole = width - both, np.full_like(both, width)
    elif name == "rogerstanimoto":
        part, whole = 2 * one, width + one
    else:
        part, whole = one, one + both * {"dice": 2, "jaccard": 1, "sokalsneath": 0.5}[name]
    return np.divide(part, whole, out=np.zeros_like(both), where=whole > 0)


def _sums(a: Any, b: Any, term: int, p: float = 1.0) -> Floats:
    def parts(rows: Any) -> tuple[Ints, Ints, Floats]:
        return rows.indptr.astype(np.int64), rows.indices.astype(np.int64), rows.data

    return _merged(*parts(a), *parts(b), term, p)


@kernel
def _merged(
    a_starts: Ints,
    a_columns: Ints,
    a_values: Floats,
    b_starts: Ints,
    b_columns: Ints,
    b_values: Floats,
    term: int,
    p: float,
) -> Floats:
    """Walk each two rows side by side, so that equal rows give exactly 0."""
    sums = np.empty((len(a_starts) - 1, len(b_starts) - 1))
    for i in range(sums.shape[0]):
        for j in range(sums.shape[1]):
            at, end, other, other_end = a_starts[i], a_starts[i + 1], b_starts[j], b_starts[j + 1]
            total = 0.0
            while at < end or other < other_end:
                left = a_columns[at] if at < end else 2**62
                right = b_columns[other] if other < other_end else 2**62
                x = a_values[at] if left <= right else 0.0
                y = b_values[other] if right <= left else 0.0
                at, other = at + (left <= right), other + (right <= left)
                total = _added(total, x, y, term, p)
            sums[i, j] = total
    return sums


@kernel
def _added(total: float, x: float, y: float, term: int, p: float) -> float:
    gap = abs(x - y)
    if term == _GAP:
        return total + (gap if p == 1 else gap * gap if p == 2 else gap**p)
    if term == _LARGEST_GAP:
        return max(total, gap)
    if term == _RELATIVE_GAP:
        return total + gap / (abs(x) + abs(y))
    if term == _DIFFERS:
        return total + (x != y)
    if term == _BOTH:
        return total + (x != 0 and y != 0)
    if term == _PRODUCT:
        return total + x * y
    for value in x, y:
        if value > 0:
            total += value * math.log(2 * value / (x + y))
    return total
