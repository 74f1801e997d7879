"""Near vectors by Euclidean distance, from Faiss's inverted file of k-means cells.

Faiss runs on one thread here, in chunks that the caller's threads share, so that no result depends
on `n_jobs` and no OpenMP pool is left to hang a forked process.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel
from ordinate._core.threads import thread_map
from ordinate._core.triangle import row_chunks

_MOST_WITHOUT_CELLS = 1000
_CELL = 100
_CHUNK = 2048


@contextmanager
def _faiss() -> Iterator[Any]:
    import faiss

    threads = faiss.omp_get_max_threads()  # OpenMP keeps this for each calling thread.
    faiss.omp_set_num_threads(1)
    try:
        yield faiss
    finally:
        faiss.omp_set_num_threads(threads)


class VectorIndex:
    """An index of float32 `vectors` in random order. A search scans the `probes` nearest cells."""

    def __init__(self, vectors: Floats, probes: int, n_jobs: int | None) -> None:
        n, width = vectors.shape
        self._vectors, self._index = vectors, None
        if n <= max(_MOST_WITHOUT_CELLS, 2 * probes * _CELL):
            return
        count = min(n // _CELL, 3 * math.isqrt(n))
        with _faiss() as faiss:
            self._index = index = faiss.index_factory(width, f"IVF{count},Flat")
            index.cp.niter, index.cp.min_points_per_centroid, index.nprobe = 3, 1, probes
            index.train(vectors[: 16 * count])
            self._centres = index.quantizer.reconstruct_n(0, count)
        runs = row_chunks(n, 1, _CHUNK)
        self._cells = np.vstack(thread_map(lambda run: self._probed(vectors[run]), runs, n_jobs))
        with _faiss() as faiss:
            homes = self._cells[:, 0].astype(np.int64)
            index.add_core(n, faiss.swig_ptr(vectors), None, faiss.swig_ptr(homes))

    def search(self, queries: Floats, count: int) -> Ints:
        """The rows of about the `count` nearest to each query, with −1 where too few were found."""
        if self._index is None:
            return _nearest_rows(queries, self._vectors, count)
        return self._search(
            queries, _nearest_rows(queries, self._centres, self._index.nprobe), count
        )

    def search_own(self, count: int, n_jobs: int | None) -> Ints:
        """`search` for the indexed vectors themselves, which mostly find themselves too."""
        if self._index is None:
            return self._search(self._vectors, None, count)
        found = np.empty((len(self._vectors), count), np.int32)
        order = np.argsort(self._cells[:, 0], kind="stable")  # Its cells then stay in the cache.

        def fill(run: slice) -> None:
            rows = order[run]
            found[rows] = self._search(self._vectors[rows], self._cells[rows], count)

        thread_map(fill, row_chunks(len(order), 1, _CHUNK), n_jobs)
        return found

    def _probed(self, queries: Floats) -> Ints:
        assert self._index is not None
        with _faiss():
            return self._index.quantizer.search(queries, self._index.nprobe)[1].astype(np.int32)

    def _search(self, queries: Floats, cells: Ints | None, count: int) -> Ints:
        with _faiss() as faiss:
            if self._index is None or cells is None:
                return faiss.knn(queries, self._vectors, count)[1].astype(np.int32)
            unused = np.zeros(cells.shape, np.float32)  # The distances to the cells' centres.
            found = self._index.search_preassigned(queries, count, cells.astype(np.int64), unused)
        return found[1].astype(np.int32)


def _nearest_rows(queries: Floats, table: Floats, count: int) -> Ints:
    """Faiss would take small and large batches by different routes, whose round-off differs."""
    count = min(count, len(table))
    return np.argpartition(_squared_distances(queries, table), count - 1)[:, :count]


@kernel
def _squared_distances(queries: Floats, table: Floats) -> Floats:
    squares, columns = np.zeros((len(queries), len(table)), np.float32), table.T.copy()
    for i in range(len(queries)):
        sums = squares[i]
        for axis in range(len(columns)):
            x, others = queries[i, axis], columns[axis]
            for j in range(len(sums)):
                sums[j] += (x - others[j]) * (x - others[j])
    return squares
