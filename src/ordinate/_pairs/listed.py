"""Dissimilarities of some pairs only: those that are known, or a sample that stands for all."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import singledispatch
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._core.jit import kernel
from ordinate._core.memory import TooManyObjectsError, check_memory
from ordinate._core.triangle import objects_at, position, row_chunks, row_start
from ordinate._metrics.metric import storage_type
from ordinate._pairs.pairs import (
    ZERO,
    Pairs,
    check_linked,
    check_range,
    make_pairs,
    rescale,
)

_TYPICAL = 200_000


@dataclass(frozen=True, kw_only=True)
class ListedPairs(Pairs):
    """Object i is paired with `partners[starts[i]:starts[i + 1]]`, and no value is missing.

    Pairs that the user gave are listed once, and have no `masses`. In a sample, each object lists
    its own partners from the nearest to the farthest, and a pair's mass is the number of pairs
    that it stands for. `weights` are then the masses, times the user's `given_weights`.

    `guide` is a rough map with the shape (axes, n), if sampling gave one. A sample can look up the
    pairs that it lacks: in the `source` that it was drawn from, or else by calling
    `measure(rows, columns)`. In that case `resample(rows)` draws a new sample among some objects.
    """

    starts: Ints
    partners: Ints
    masses: Floats | None = None
    given_weights: Floats | None = None
    guide: Floats | None = None
    source: Pairs | None = None
    measure: Callable[[Ints, Ints], Floats] | None = None
    resample: Callable[[Ints], "ListedPairs"] | None = None
    is_listed = True

    @property
    def n(self) -> int:
        return len(self.starts) - 1

    @property
    def is_weighted_by_counts(self) -> bool:
        return self.masses is not None and self.given_weights is None

    @property
    def known_share(self) -> float:
        if self.source is not None:
            return self.source.known_share
        ends = 2 * len(self.values) if self.masses is None else self.masses.sum(dtype=float)
        return min(1.0, round(ends / (self.n * (self.n - 1)), 4))

    def ends(self, positions: Ints) -> tuple[Ints, Ints]:
        return owners(self.starts, positions), self.partners[positions]

    def ends_of(self, run: slice) -> tuple[Ints, Ints]:
        first, last = owners(self.starts, np.array([run.start, run.stop - 1]))
        counts = np.diff(self.starts[first : last + 2].clip(run.start, run.stop))
        return np.arange(first, last + 1).repeat(counts), self.partners[run]

    def typical_values(self) -> Floats:
        return self.values[self.typical_positions()]

    def typical_positions(self) -> Ints:
        return self.shared("typical", lambda: self.drawn(_TYPICAL))

    def drawn(self, count: int) -> Ints:
        """The positions of up to `count` pairs, as if drawn evenly from all that are known."""
        rng = np.random.default_rng(0)
        if self.masses is None:
            return np.sort(rng.choice(len(self.values), min(count, len(self.values)), False))
        # A step shorter than the largest mass would draw that pair twice.
        step = max(float(self.masses.sum(dtype=float)) / count, float(self.masses.max()))
        return _one_from_each_step(self.masses, step, rng.random(count + 1))

    def matrix(self, values: Any) -> Any:
        """The sparse n × n array of a value for each listed pair."""
        return sparse.csr_array((values, self.partners, self.starts), (self.n, self.n))

    def linked_groups(self, links: Bools) -> Ints:
        ends = self.ends(np.flatnonzero(links))
        graph = sparse.coo_array((np.ones(len(ends[0]), bool), ends), (self.n, self.n))
        return connected_components(graph, directed=False)[1]

    def between(self, rows: Ints, columns: Ints | None = None) -> Floats:
        if self.source is not None:
            return self.source.between(rows, columns)
        columns = np.arange(self.n) if columns is None else columns
        if self.measure is not None:
            values = self.measure(rows, columns) / self.unit
        else:
            places = self.matrix(np.arange(1, len(self.values) + 1))
            at = (places[rows][:, columns] + places[columns][:, rows].T).toarray()
            values = np.where(at, self.values[at - 1], np.nan)
        values[rows[:, None] == columns] = np.nan
        return values

    def among(self, rows: Ints) -> Pairs:
        if self.source is not None:
            return self.source.among(rows)
        some = make_pairs(squareform(self.between(rows, rows), checks=False), self.unit, None)
        return replace(some, constraints=self.constraints.take(rows))

    def whole(self, purpose: str, copies: int = 3) -> Pairs:
        if self.source is not None:
            return self.source
        size = self.n * (self.n - 1) // 2 * np.dtype(storage_type(self.n)).itemsize
        what = f"{purpose} needs all pairs of the {self.n:,} objects, which"
        check_memory(size * (copies + 1), what, "", TooManyObjectsError)
        return self._with_gaps() if self.measure is None else self._measured(self.measure)

    def _measured(self, measure: Callable[[Ints, Ints], Floats]) -> Pairs:
        values, everyone = np.empty(self.n * (self.n - 1) // 2), np.arange(self.n)
        for run in row_chunks(self.n - 1, self.n):
            block = measure(everyone[run], everyone)
            start, stop = row_start(run.start, self.n), row_start(run.stop, self.n)
            values[start:stop] = block[everyone[run, None] < everyone]
        return make_pairs(values, 1.0, None, self.ids)

    def _with_gaps(self) -> Pairs:
        """As condensed arrays, in which the pairs that are not listed are missing."""
        n, size = self.n, self.n * (self.n - 1) // 2
        dtype = np.dtype(storage_type(n))
        at = position(*self.ends(np.arange(len(self.values))), n)
        values, weights = np.full(size, np.nan, dtype), np.zeros(size, dtype)
        values[at] = self.values
        weights[at] = 1 if self.given_weights is None else self.given_weights
        n_missing = int(np.isnan(values).sum())
        kept = weights if n_missing or self.given_weights is not None else None
        facts = self.unit, self.least, n_missing, self.has_zeros, self.twins
        more = {"ids": self.ids, "constraints": self.constraints, "are_nearest": self.are_nearest}
        return Pairs(values, kept, *facts, **more)

    def in_unit(self, unit: float) -> "ListedPairs":
        factor = self.unit / unit
        return replace(self, values=self.values * factor, unit=unit, least=self.least * factor)

    def with_twins(self, are_twins: Bools) -> "ListedPairs":
        """`are_twins` marks pairs of identical objects."""
        groups = self.linked_groups(are_twins)
        return replace(self, twins=groups) if groups.max() + 1 < self.n else self


def make_listed(
    values: Floats,
    unit: float,
    counts: Ints,
    partners: Ints,
    ids: Any,
    is_linked: bool = False,
    is_cut: bool = False,
) -> ListedPairs:
    """Check pairs, of which each object lists `counts`, and take over the array of their values."""
    starts = np.concatenate([[0], counts.cumsum()])
    pairs = ListedPairs(
        values, None, unit, 0, starts=starts, partners=partners, ids=ids, are_nearest=is_cut
    )
    if not is_linked:
        check_linked(pairs.linked_groups(np.ones(len(values), bool)), ids, is_cut)
    low, high = float(values.min()), float(values.max())
    check_range(values, low, high, unit, ids, pairs.ends)
    least = rescale(values, low, high)
    return replace(pairs, unit=high * unit, least=least, has_zeros=low <= ZERO * high)


@singledispatch
def known_pairs(pairs: Pairs) -> ListedPairs:
    """As a list, which has weights only if they differ."""
    known = np.flatnonzero(~np.isnan(pairs.values))
    i, j = objects_at(known, pairs.n)
    given = None if pairs.weights is None else pairs.weights[known]
    given = given if given is not None and np.ptp(given) else None
    rows = {"starts": np.searchsorted(i, np.arange(pairs.n + 1)), "partners": j.astype(np.int32)}
    changes = {"values": pairs.values[known], "weights": given, "given_weights": given}
    return pairs.extended(ListedPairs, **rows, **changes, n_missing=0)


known_pairs.register(ListedPairs, lambda pairs: pairs)


def owners(starts: Ints, positions: Ints) -> Ints:
    """The objects that list the pairs at these positions."""
    return np.searchsorted(starts, positions, side="right") - 1


def row_runs(starts: Ints, pairs: int = 2**18) -> list[slice]:
    """Runs of objects that list about so many pairs."""
    return row_chunks(len(starts) - 1, -(-int(starts[-1]) // (len(starts) - 1)), pairs)


@kernel
def _one_from_each_step(masses: Floats, step: float, draws: Floats) -> Ints:
    """Lay the masses end to end, and take the one at a random point of each step."""
    taken = np.empty(len(draws), np.int64)
    size, passed, total = 0, 0, 0.0
    for at in range(len(masses)):
        total += masses[at]
        if passed < len(draws) and (passed + draws[passed]) * step < total:
            taken[size] = at
            size += 1
            while passed < len(draws) and (passed + draws[passed]) * step < total:
                passed += 1
    return taken[:size]
