"""What every metric offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from scipy.spatial.distance import squareform

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel
from ordinate._core.progress import report
from ordinate._core.threads import thread_map
from ordinate._inputs.objects import Objects

# Above this many objects, dissimilarities are kept in single precision to halve their memory.
SINGLE_PRECISION_ABOVE = 8000
_TILE = 512


class Metric(ABC):
    """Reads one kind of input, and measures the dissimilarities between its objects."""

    kind: ClassVar[str]
    thread_safe: ClassVar[bool] = True
    is_one_set: ClassVar[bool] = True  # Whether it gives one dissimilarity for any two objects.

    @abstractmethod
    def read(self, X: Any, like: Objects | None = None) -> Objects:
        """Give `X` the form that `between` takes, without copying a large array.

        `like` are the training objects, if `X` holds new ones.
        """

    @abstractmethod
    def between(self, a: Any, b: Any) -> Floats:
        """The len(a) × len(b) dissimilarities between two runs of items."""

    def to_partners(self, items: Any, others: Any, partners: Ints) -> Floats:
        """Row i holds the dissimilarities from `items[i]` to `others[partners[i]]`."""
        values = np.empty(partners.shape)
        for i, theirs in enumerate(partners):
            values[i] = self.between(items[i : i + 1], others[theirs])[0]
        return values

    def as_points(self, sample: Any) -> tuple[Callable[[Any], Floats], bool] | None:
        """A shortcut for a neighbour search among items like `sample`, if the metric has one.

        It is a function from items to points whose Euclidean distances rank pairs about as the
        metric does, and whether they rank them exactly so.
        """
        return None

    @property
    def allows_gaps(self) -> bool:
        """Whether a row of features may hold NaN."""
        return not self.is_one_set

    def threads(self, n_jobs: int | None) -> int | None:
        """How many threads may measure at once."""
        return n_jobs if self.thread_safe else 1

    def is_list(self, objects: Objects) -> bool:
        """Whether the input is a sparse matrix, which lists the known pairs."""
        return self.kind == "dissimilarity" and sparse.issparse(objects.items)

    def check(self, objects: Objects) -> None:  # noqa: B027
        """Refuse objects on which the metric is undefined."""

    def learn(self, objects: Objects) -> Self:
        """The metric with every setting that depends on the data fixed."""
        return self

    def keep(self, objects: Objects) -> Objects:
        """What a fitted model must remember of its objects, safe from the caller's changes."""
        return Objects(objects.items.copy(), objects.ids, objects.columns)

    def count(self, objects: Objects) -> int:
        return len(objects)

    def within(self, items: Any) -> Floats:
        """The square matrix of a few items. Only its upper triangle is used."""
        return self.between(items, items)

    def condensed(self, objects: Objects, ignored: Any, n_jobs: int | None) -> tuple[Floats, float]:
        """A new condensed array of all pairs, and the unit in which it is given.

        `ignored` is None, or marks the pairs whose values need not be valid.
        """
        self.check(objects)
        n, items = len(objects), objects.items
        if n <= _TILE:
            return squareform(self.within(items), checks=False).astype(np.float64), 1.0
        values: Floats = np.empty(n * (n - 1) // 2, storage_type(n))
        unit = safe_unit(self.between(items[:1], items[:_TILE]), values.dtype)

        def fill(corner: tuple[int, int]) -> None:
            a, b = (items[first : first + _TILE] for first in corner)
            tile = self.within(a) if corner[0] == corner[1] else self.between(a, b)
            _copy_tile(np.ascontiguousarray(tile, np.float64), *corner, n, unit, values)
            report("Measuring", corner[0], n)

        corners = [(i, j) for i in range(0, n, _TILE) for j in range(i, n, _TILE)]
        thread_map(fill, corners, self.threads(n_jobs))
        return values, unit


def storage_type(n: int) -> type:
    return np.float32 if n > SINGLE_PRECISION_ABOVE else np.float64


def safe_unit(sample: Floats, dtype: Any) -> float:
    """A power of two that brings values like these into the range of `dtype`."""
    if dtype == np.float64:
        return 1.0
    return float(np.ldexp(1.0, np.frexp(np.abs(sample[np.isfinite(sample)]).max(initial=0))[1] - 1))


@kernel
def _copy_tile(tile: Floats, top: int, left: int, n: int, unit: float, values: Floats) -> None:
    for row in range(tile.shape[0]):
        i = top + row
        first = max(0, i + 1 - left)
        source = tile[row, first:]
        target = values[i * n - i * (i + 1) // 2 + left + first - i - 1 :]
        for column in range(len(source)):
            target[column] = source[column] / unit
