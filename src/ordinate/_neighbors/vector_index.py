"""Near vectors by Euclidean distance, from an inverted file of k-means cells.

A search finds the cells whose centres are nearest, and scans those. The centres have such an index
too, so the cost of a search hardly grows with the number of vectors. Each query is worked alone, so
no result depends on its batch or on `n_jobs`.
"""

import numpy as np
from scipy import sparse

from ordinate._core.arrays import Floats, Ints
from ordinate._core.threads import thread_map
from ordinate._core.triangle import row_chunks
from ordinate._neighbors.tiles import Tiles

_CELL = 100  # Vectors in a cell, on average.
_FEWEST_CELLS = 12  # With fewer, a search would scan most of them.
_SAMPLE_PER_CELL, _ROUNDS = 16, 2
_CHUNK = 2048


class VectorIndex:
    """An index of float32 `vectors` in random order. A search scans the `probes` nearest cells."""

    def __init__(self, vectors: Floats, probes: int, n_jobs: int | None) -> None:
        self._probes, count = probes, len(vectors) // _CELL
        self._probed: Ints
        if count < max(_FEWEST_CELLS, 2 * probes):
            self._centres, self._probed = None, np.zeros((len(vectors), 1), np.int32)
        else:
            centres = _k_means(vectors[: _SAMPLE_PER_CELL * count], count, n_jobs)
            self._centres = VectorIndex(centres, max(probes, 8), n_jobs)
            self._probed = self._centres.search(vectors, probes, n_jobs)
        self._vectors, self._tiles = vectors, Tiles(vectors, self._probed[:, 0], max(count, 1))

    def search(self, queries: Floats, count: int, n_jobs: int | None, probes: int = 0) -> Ints:
        """The rows of about the `count` nearest to each query, in order, or −1 past those found.

        It scans so many `probes` in place of the usual number, or more if `count` needs them.
        """
        if self._centres is None:
            return self._scan(queries, np.zeros((len(queries), 1), np.int32), count, n_jobs)
        probes = max(probes or self._probes, 4 * count // _CELL)
        return self._scan(queries, self._centres.search(queries, probes, n_jobs), count, n_jobs)

    def search_own(self, count: int, n_jobs: int | None) -> Ints:
        """`search` for the indexed vectors themselves, which mostly find themselves too."""
        return self._scan(self._vectors, self._probed, count, n_jobs)

    def _scan(self, queries: Floats, cells: Ints, count: int, n_jobs: int | None) -> Ints:
        found, order = np.empty((len(queries), count), np.int32), self._side_by_side(cells[:, 0])

        def fill(run: slice) -> None:
            self._tiles.find_nearest(queries, order[run], cells, found)

        thread_map(fill, row_chunks(len(order), 1, _CHUNK), n_jobs)
        return found

    def _side_by_side(self, homes: Ints) -> Ints:
        """An order in which queries of near cells are together, so that those stay in the cache."""
        if self._centres is None:
            return np.arange(len(homes))
        return np.lexsort((homes, self._centres.homes[homes]))

    @property
    def homes(self) -> Ints:
        """The cell of each vector."""
        return self._probed[:, 0]


def _k_means(sample: Floats, count: int, n_jobs: int | None) -> Floats:
    """A few rounds of Lloyd's algorithm. A centre that no vector is nearest to is dropped."""
    centres, everyone = sample[:count], np.arange(len(sample) + 1)
    for _ in range(_ROUNDS):
        homes = VectorIndex(centres, 4, n_jobs).search(sample, 1, n_jobs)[:, 0]
        members = sparse.csc_array((np.ones(len(sample), np.float32), homes, everyone))
        sizes = np.bincount(homes).astype(np.float32)
        centres = (members @ sample)[sizes > 0] / sizes[sizes > 0, None]
    return centres
