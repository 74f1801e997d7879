"""The dissimilarities that a map is compared with."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.errors import InputError
from ordinate._core.threads import thread_map
from ordinate._core.triangle import row_chunks
from ordinate._inputs.ids import Matcher
from ordinate.indices._configuration import Configuration, SharedWork

if TYPE_CHECKING:
    from ordinate._inputs.objects import Objects

T = TypeVar("T")


class Dissimilarities(SharedWork):
    """Condensed dissimilarities, with NaN for missing pairs, checked as the models check them.

    If the known pairs `are_nearest`, the missing ones count as farther than any of those.
    """

    are_nearest = False

    def __init__(self, dissimilarities: Any) -> None:
        # The checker brings pandas and scikit-learn, which the other indices do without.
        from ordinate._inputs.near_lists import known_are_nearest
        from ordinate._metrics.precomputed import Precomputed
        from ordinate._pairs.pairs import Pairs

        super().__init__()
        if isinstance(dissimilarities, Pairs):
            pairs = dissimilarities.whole("An index of the map")
            self.n, self.values, self.labels = pairs.n, pairs.values, None
            self.are_nearest = pairs.are_nearest
        else:
            objects = Precomputed().read(dissimilarities)
            self.n, self.labels = Precomputed().count(objects), objects.ids
            if self.labels is None and hasattr(dissimilarities, "columns"):
                self.labels = range(self.n)
            if self.n < 3:
                raise InputError(f"dissimilarities must be of at least 3 objects, not {self.n}.")
            self.values = _checked(objects)
            self.are_nearest = known_are_nearest(self.values)

    @classmethod
    def of(cls, dissimilarities: Any, configuration: Configuration) -> "Dissimilarities":
        """Wrap dissimilarities, if need be, and require that they fit the map."""
        if dissimilarities is None:
            raise InputError("This index needs the dissimilarities that the map was made from.")
        self = dissimilarities if isinstance(dissimilarities, cls) else cls(dissimilarities)
        if self.n != configuration.n:
            raise InputError(
                f"X has {configuration.n:,} rows, but the dissimilarities have {self.n:,}."
            )
        if self.labels is not None and configuration.labels is not None:
            _check_order(self.labels, configuration.labels, "rows and the rows of X")
        return self


class RowByRow(Dissimilarities, ABC):
    """Dissimilarities that are too many to hold, and are measured as needed instead of `values`.

    `width` is how many numbers describe an object, which decides the cost of a pair.
    """

    def __init__(self, n: int, labels: Any, width: int, is_thread_safe: bool) -> None:
        SharedWork.__init__(self)
        self.n, self.labels, self.width = n, labels, width
        self._n_jobs = None if is_thread_safe else 1

    @abstractmethod
    def rows(self, objects: Ints) -> Floats:
        """Those from a few objects to all."""

    @abstractmethod
    def some_pairs(self, count: int) -> tuple[Floats, Ints, Ints]:
        """The known ones in a fixed sample of pairs, and the two objects of each."""

    def each_run(self, function: Callable[[Floats, Ints], T], objects: Ints) -> list[T]:
        """Call `function` with the rows of a few of the objects at a time, and with those few."""
        runs = [objects[run] for run in row_chunks(len(objects), self.n, 2**21)]
        return thread_map(lambda run: function(self.rows(run), run), runs, self._n_jobs)


def _check_order(labels: Any, others: Any, what: str) -> None:
    rows = Matcher(others).positions(labels)
    if rows.min() >= 0 and (rows != np.arange(len(rows))).any():
        raise InputError(f"The dissimilarities' {what} have the same labels in different orders.")


def _checked(objects: "Objects") -> Floats:
    from scipy import sparse

    from ordinate._metrics.precomputed import Precomputed
    from ordinate._pairs.entries import listed_pairs
    from ordinate._pairs.pairs import check_range

    if sparse.issparse(objects.items):
        return listed_pairs(objects, None).whole("An index of the map").values
    values, unit = Precomputed().condensed(objects, None, None)
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if np.isnan(low):
        raise InputError("Every dissimilarity is missing.")
    check_range(values, low, high, unit, objects.ids)
    return np.maximum(values, 0, out=values)  # No index depends on their unit.
