"""Whether the known pairs are the nearest, as in a graph of neighbours or a list with a cut-off.

The pairs that are left out are then far, and not merely unknown.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.stats import rankdata

from ordinate._core.arrays import Floats, Ints
from ordinate._core.triangle import objects_at, side

_MOST_PROBES, _WORK = 2000, 2_000_000
_LEAST_CORRELATION, _SIGMAS = 0.08, 4.0
DETOUR = 1.5  # Squared and cosine distances can be longer than a detour.
_MOST_PASSED_OVER = 0.35
_ROUND_OFF = 1e-3


def _both_ways(i: Ints, j: Ints, values: Floats, n: int) -> Any:
    """The symmetric sparse matrix of pairs that come once each. SciPy would drop a length of 0."""
    lengths = np.tile(np.maximum(values, 1e-300, dtype=np.float64), 2)
    return sparse.csr_array(
        (lengths, (np.r_[i, j].astype(np.int32), np.r_[j, i].astype(np.int32))), (n, n)
    )


def is_graph_of_neighbors(X: Any) -> bool:
    """Whether `X` is plainly a sparse matrix of distances to the nearest, and not of features."""
    if not sparse.issparse(X) or X.ndim != 2 or X.shape[0] != X.shape[1] or X.dtype.kind != "f":
        return False
    graph = sparse.csr_array(X)
    if not graph.nnz or graph.diagonal().max() > _ROUND_OFF * graph.max() or graph.min() < 0:
        return False
    if abs(graph - graph.T).multiply(graph.multiply(graph.T) > 0).max() > _ROUND_OFF * graph.max():
        return False
    upper = sparse.triu(graph.maximum(graph.T), 1)
    return are_nearest(upper.row, upper.col, upper.data, X.shape[0])


def known_are_nearest(values: Floats) -> bool:
    """`are_nearest` for condensed dissimilarities with NaN for those that are missing."""
    if 2 * np.count_nonzero(is_known := ~np.isnan(values)) >= len(values):
        return False
    known, n = np.flatnonzero(is_known), side(len(values))
    i, j = objects_at(known, n)
    return are_nearest(i, j, values[known], n)


def are_nearest(i: Ints, j: Ints, values: Floats, n: int) -> bool:
    """Whether these pairs, which come once each, were chosen for being near.

    If so, the nearer two objects are, the more partners they share. In a random sample, or in a
    design of blocks, that has nothing to do with the values. And no object that is left out is
    reached by a detour that is shorter than most of the listed pairs.
    """
    if not 0 < len(values) < n * (n - 1) / 4:
        return False
    graph = _both_ways(i, j, values, n)
    count = int(np.clip(_WORK / (graph.nnz / n) ** 2, 5, _MOST_PROBES))
    orders, shared, passed_over = [], [], []
    for probe in np.random.default_rng(0).choice(n, min(n, count), replace=False):
        own = slice(*graph.indptr[probe : probe + 2])
        partners, lengths = graph.indices[own], graph.data[own]
        if len(partners) < 2:
            continue
        starts, sizes = graph.indptr[partners], graph.indptr[partners + 1] - graph.indptr[partners]
        via = np.arange(len(partners)).repeat(sizes)
        at = np.arange(len(via)) + (starts - sizes.cumsum() + sizes)[via]
        is_listed = np.isin(graph.indices[at], np.append(partners, probe))
        common = np.bincount(via, is_listed)
        orders.append((rankdata(lengths) - 0.5) / len(lengths) - 0.5)
        shared.append(common / common.mean() - 1)
        detour = (lengths[via] + graph.data[at])[~is_listed].min(initial=np.inf)
        passed_over.append(np.mean(lengths > DETOUR * detour))
    if not orders:
        return False
    x, y = np.concatenate(orders), np.concatenate(shared)
    correlation = -(x @ y) / (np.sqrt((x @ x) * (y @ y)) or 1)
    is_sure = correlation > max(_LEAST_CORRELATION, _SIGMAS / np.sqrt(len(x)))
    return bool(is_sure and np.median(passed_over) < _MOST_PASSED_OVER)
