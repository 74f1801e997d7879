"""Near objects under any metric: indexes propose candidates, and the metric itself ranks them."""

import math
from collections.abc import Callable, Sequence
from threading import Lock
from typing import Any

import numpy as np
from scipy import sparse

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._core.jit import kernel
from ordinate._core.threads import thread_map
from ordinate._core.triangle import row_chunks
from ordinate._metrics.metric import Metric
from ordinate._neighbors.sketches import make_sketch
from ordinate._neighbors.tables import nearest_first
from ordinate._neighbors.term_index import Grams, TermIndex
from ordinate._neighbors.vector_index import VectorIndex

_SAMPLE = 2000
# A search of effort 1 scans so many cells of the vector index, and entries of the term index.
_PROBES, _ENTRIES = 3, 2500
_FEWEST_FOR_TERMS = 1000  # In a smaller group, even the nearest objects may share no term.


class Finder:
    """Searches among `items`, or among groups of them.

    Every object gets a short vector, its sketch, by which an index finds likely neighbours. Strings
    and sparse rows are also indexed by their terms (q-grams or columns), which find close matches
    that a sketch blurs. A search returns dissimilarities, in rising rows, and positions.
    """

    def __init__(self, metric: Metric, items: Any, n_jobs: int | None) -> None:
        self._metric, self._items, self._n_jobs = metric, items, n_jobs
        self._measuring_jobs = metric.threads(n_jobs)
        n = items.shape[0]
        self._shuffled = np.random.default_rng(0).permutation(n)
        sample = items[self._shuffled[:_SAMPLE]]
        self._sketch = make_sketch(metric, sample)
        self._vectors = np.empty((n, self._sketch.width), np.float32)

        def describe(run: slice) -> None:
            self._vectors[run] = self._sketch(items[run])

        thread_map(describe, chunks_of(items, n, 1), self._measuring_jobs)
        self._terms_of: Callable[[Any], Any] | None = None
        if metric.kind == "strings":
            self._terms_of = Grams.suited_to(sample.tolist())
        elif sparse.issparse(items):
            self._terms_of = sparse.csr_array
        self._terms = None if self._terms_of is None else self._terms_of(items)
        self._indexes: dict[int, tuple[VectorIndex, TermIndex | None]] = {}
        self._building = Lock()

    def __len__(self) -> int:
        return len(self._vectors)

    def within(self, groups: Sequence[Ints], count: int, effort: int) -> tuple[Floats, Ints]:
        """Each object's `count` nearest others in its group. The groups are in random order."""
        n, width = len(self._vectors), self._candidates(count) + 1
        has_terms = self._terms is not None and len(groups[0]) >= _FEWEST_FOR_TERMS
        width = min(width, min(map(len, groups)))
        candidates = np.empty((n, width * (1 + has_terms)), np.int32)

        def propose(members: Ints) -> None:
            index = VectorIndex(self._vectors[members], _PROBES * effort, self._n_jobs)
            found = index.search_own(width, self._n_jobs)
            candidates[members, :width] = _positions(found, members)
            if has_terms:
                assert self._terms is not None
                table = self._terms[members]
                terms = TermIndex(table, _ENTRIES * effort)
                runs = row_chunks(len(members), 1, 4096)
                parts = thread_map(lambda run: terms.search(table[run], width), runs, self._n_jobs)
                candidates[members, width:] = _positions(np.vstack(parts), members)

        thread_map(propose, groups, self._n_jobs)
        values, nearest = np.empty((n, count)), np.empty((n, count), np.int32)

        def rank(run: slice) -> None:
            own = np.arange(run.start, run.stop)
            values[run], nearest[run] = self._ranked(self._items[run], candidates[run], own, count)

        thread_map(rank, chunks_of(self._items, n, candidates.shape[1]), self._measuring_jobs)
        return values, nearest

    def leading_axes(self, count: int) -> tuple[Floats, Floats]:
        """Up to `count` principal components, of shape (axes, n), and their shares of variance."""
        sample = self._vectors[self._shuffled[: 10 * _SAMPLE]].astype(np.float64)
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(sample.T)))
        top = slice(None, -count - 1, -1)
        points = np.einsum("nc,ac->an", self._vectors, axes.T[top].astype(np.float32, order="C"))
        return np.ascontiguousarray(points), variances[top] / max(variances.sum(), 1e-300)

    def look_alike(self, i: Ints, j: Ints) -> Bools:
        """Whether the objects of each pair have the same sketch, up to round-off."""
        runs, vectors = row_chunks(len(i), self._sketch.width), self._vectors
        gaps = [np.abs(vectors[i[run]] - vectors[j[run]]).max(axis=1) for run in runs]
        return np.concatenate(gaps) <= 1e-5

    def nearest(
        self, new: Any, count: int, stride: int = 1, *, is_rough: bool = False
    ) -> tuple[Floats, Ints]:
        """The `count` nearest to each of a few new objects, among one in `stride` of all.

        A search that `is_rough` may miss one in twenty, which a map does not show.
        """
        members = self._shuffled[: round(len(self) / stride)]
        with self._building:
            if stride not in self._indexes:
                self._indexes[stride] = self._index(members, is_thorough=stride == 1)
        vectors, terms = self._indexes[stride]
        width = min(self._candidates(count), len(members))
        if is_rough and self._sketch.is_exact:
            found = vectors.search(self._sketch(new), width, 1)
        else:  # The more cells there are, the more of them a neighbourhood reaches into.
            probes = max(16, math.isqrt(len(members)) // 20) * (stride == 1 and terms is None)
            found = vectors.search(self._sketch(new), width + 8, 1, probes)
        if terms is not None:
            assert self._terms_of is not None
            found = np.hstack([found, terms.search(self._terms_of(new), 2 * width + 24)])
        return self._ranked(new, _positions(found, members), np.full(len(found), -1), count)

    def at_random(self, new: Any, count: int, seeds: Ints) -> tuple[Floats, Ints]:
        """`count` of the objects for each new one. Equal `seeds` give the same objects."""
        rows = self._shuffled.take(seeds[:, None] + np.arange(count), mode="wrap")
        return self._ranked(new, rows.astype(np.int32), np.full(len(rows), -1), count)

    def _index(self, members: Ints, is_thorough: bool) -> tuple[VectorIndex, TermIndex | None]:
        vectors = self._vectors[members]
        if self._terms is None or len(members) < _FEWEST_FOR_TERMS:
            return VectorIndex(vectors, (2 if is_thorough else 1) * _PROBES, self._n_jobs), None
        terms = TermIndex(self._terms[members], (6 if is_thorough else 1) * _ENTRIES)
        return VectorIndex(vectors, _PROBES, self._n_jobs), terms

    def _candidates(self, count: int) -> int:
        return count * (1 if self._sketch.is_exact else 3 if self._terms is None else 2)

    def _ranked(self, items: Any, candidates: Ints, own: Ints, count: int) -> tuple[Floats, Ints]:
        candidates = _distinct(candidates, own, count, len(self._vectors))
        values = self._metric.to_partners(items, self._items, candidates)
        return nearest_first(values, candidates, count=count)


def chunks_of(items: Any, n: int, partners: int) -> list[slice]:
    """Runs of n objects like `items`, few enough to be measured against `partners` each at once."""
    cells = items.size // items.shape[0]
    return row_chunks(n, max(32, partners) * max(cells, 32), 2**21)


def _positions(found: Ints, members: Ints) -> Ints:
    return np.append(members, -1).astype(np.int32)[found]


@kernel
def _distinct(candidates: Ints, own: Ints, least: int, n: int) -> Ints:
    """Rows without gaps, repeats or the object itself, filled with other objects to one length."""
    width = max(least, min(candidates.shape[1] - (own[0] >= 0), n - 1))
    rows, seen = np.empty((len(candidates), width), np.int32), np.zeros(n, np.bool_)
    for i in range(len(rows)):
        size, at, spare = 0, 0, max(0, own[i])
        while size < width:
            if at < candidates.shape[1]:
                j, at = candidates[i, at], at + 1
            else:
                j = spare = (spare + 1) % n
            if j >= 0 and j != own[i] and not seen[j]:
                seen[j], rows[i, size] = True, j
                size += 1
        for j in rows[i]:
            seen[j] = False
    return rows
