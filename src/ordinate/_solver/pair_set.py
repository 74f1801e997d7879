"""Which pairs of objects a loss is summed over."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import singledispatch
from itertools import pairwise

import numpy as np
from scipy.spatial.distance import squareform

from ordinate._core.arrays import Floats, Ints
from ordinate._core.triangle import objects_at, row_blocks, row_chunks, row_start
from ordinate._kernels.distances import add_to_totals, fill_rows, map_distances
from ordinate._pairs.listed import ListedPairs, owners, row_runs
from ordinate._pairs.pairs import Pairs
from ordinate._solver.descent import Objective
from ordinate._solver.list_sum import ListSum, add_to_both_ends, fill_listed_distances
from ordinate._solver.pair_sum import PairSum, Summand


@dataclass(frozen=True)
class PairSet(ABC):
    """Pairs among `n` objects, in a fixed order, and the passes over them.

    Targets, weights and distances are flat arrays in that order, and coordinates have the shape
    (axes, n). `p` is Minkowski's exponent, or None for 2.
    """

    n: int

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def ends(self, positions: Ints) -> tuple[Ints, Ints]:
        """The two objects of the pairs at these positions."""

    @abstractmethod
    def distance_blocks(
        self, points: Floats, p: float | None = None
    ) -> Iterator[tuple[slice, Floats]]:
        """Runs of pairs with their distances, so that no temporary holds all of them."""

    @abstractmethod
    def summed(self, summand: Summand, axes: int, n_jobs: int | None) -> Objective:
        """The loss over these pairs and its gradient, as a function of the coordinates."""

    def distances(self, points: Floats, p: float | None = None) -> Floats:
        self.fill_distances(points, p, distances := np.empty(len(self)))
        return distances

    @abstractmethod
    def fill_distances(self, points: Floats, p: float | None, out: Floats) -> None: ...

    def runs(self) -> list[slice]:
        """The pairs in runs that are short enough for temporary arrays, as `totals` takes them."""
        return row_chunks(len(self), 1)

    @abstractmethod
    def totals(self, blocks: Iterable[Floats]) -> Floats:
        """For each object, the sum over its pairs of values that come in consecutive runs."""

    def masses_of(self, run: slice) -> Floats | float:
        """How many pairs each of a run stands for, which in a sample is more than one."""
        return 1.0

    def square(self, values: Floats) -> Floats:
        """The symmetric n × n matrix of a value for each pair, with 0 for those not in the set."""
        matrix = np.zeros((self.n, self.n))
        np.add.at(matrix, self.ends(np.arange(len(self))), values)
        return matrix + matrix.T

    @property
    def is_complete(self) -> bool:
        """Whether every object is paired once with every other."""
        return False


class Triangle(PairSet):
    """All pairs, in SciPy's condensed order."""

    def __len__(self) -> int:
        return self.n * (self.n - 1) // 2

    def ends(self, positions: Ints) -> tuple[Ints, Ints]:
        return objects_at(positions, self.n)

    def distance_blocks(
        self, points: Floats, p: float | None = None
    ) -> Iterator[tuple[slice, Floats]]:
        for run, rows in zip(self.runs(), pairwise(row_blocks(self.n).tolist()), strict=True):
            yield run, map_distances(points, p, slice(*rows))

    def summed(self, summand: Summand, axes: int, n_jobs: int | None) -> Objective:
        return PairSum(summand, (axes, self.n), n_jobs)

    def fill_distances(self, points: Floats, p: float | None, out: Floats) -> None:
        fill_rows(np.ascontiguousarray(points, out.dtype), p, 0, self.n, out)

    def runs(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise(row_start(row_blocks(self.n), self.n).tolist())]

    def totals(self, blocks: Iterable[Floats]) -> Floats:
        totals, row = np.zeros(self.n), 0
        for block in blocks:
            row = add_to_totals(block, row, totals)
        return totals

    def square(self, values: Floats) -> Floats:
        return squareform(values)

    @property
    def is_complete(self) -> bool:
        return True


@dataclass(frozen=True, eq=False)
class PartnerList(PairSet):
    """Object i is paired with `partners[starts[i]:starts[i + 1]]`. A pair may come up twice.

    A sample has `masses`. The `guide` is a rough map of shape (axes, n), if there is one.
    """

    starts: Ints
    partners: Ints
    masses: Floats | None = None
    guide: Floats | None = None

    def __len__(self) -> int:
        return len(self.partners)

    def ends(self, positions: Ints) -> tuple[Ints, Ints]:
        return owners(self.starts, positions), self.partners[positions]

    def distance_blocks(
        self, points: Floats, p: float | None = None
    ) -> Iterator[tuple[slice, Floats]]:
        rows = np.ascontiguousarray(points.T, np.float64)
        for run in row_runs(self.starts):
            starts = self.starts[run.start : run.stop + 1]
            if len(distances := np.empty(starts[-1] - starts[0])):
                fill_listed_distances(rows, p, run.start, starts, self.partners, distances)
                yield slice(starts[0], starts[-1]), distances

    def fill_distances(self, points: Floats, p: float | None, out: Floats) -> None:
        rows = np.ascontiguousarray(points.T, np.float64)
        fill_listed_distances(rows, p, 0, self.starts, self.partners, out)

    def summed(self, summand: Summand, axes: int, n_jobs: int | None) -> Objective:
        return ListSum(summand, self.starts, self.partners, axes, n_jobs)

    def totals(self, blocks: Iterable[Floats]) -> Floats:
        totals, first = np.zeros(self.n), 0
        for block in blocks:
            add_to_both_ends(block, first, self.starts, self.partners, totals)
            first += len(block)
        return totals

    def masses_of(self, run: slice) -> Floats | float:
        return 1.0 if self.masses is None else self.masses[run]


@singledispatch
def pair_set(pairs: Pairs) -> PairSet:
    """Which pairs these dissimilarities belong to."""
    return Triangle(pairs.n)


@pair_set.register
def _(pairs: ListedPairs) -> PairSet:
    return PartnerList(pairs.n, pairs.starts, pairs.partners, pairs.masses, pairs.guide)
