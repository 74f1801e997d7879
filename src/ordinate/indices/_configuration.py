"""A checked map, and the work that several indices on it have in common."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.errors import InputError
from ordinate._core.sampling import sample_rows

T = TypeVar("T")

_LARGEST = 1e100  # Sums of squares stay finite up to here, and above zero down to its inverse.
_FLAT = 1e-6  # A column whose range is this share of the widest one's holds rounding noise.


class UndefinedIndexError(InputError):
    """The input is sound, but this index has no value on it."""


class SharedWork:
    """Remembers what has been computed from an object that does not change."""

    def __init__(self) -> None:
        self._results: dict[Hashable, Any] = {}

    def shared(self, function: Callable[..., T], *args: Hashable) -> T:
        """`function(self, *args)`, computed once."""
        key = (function, args)
        if key not in self._results:
            self._results[key] = function(self, *args)
        return self._results[key]


class Configuration(SharedWork):
    """n points with finite coordinates.

    `columns` has each axis contiguous, and `varies` tells which of them are not constant.
    """

    def __init__(self, X: Any) -> None:
        super().__init__()
        self.points = _checked_points(X)
        self.n, self.n_columns = self.points.shape
        self.labels = getattr(X, "index", None) if hasattr(X, "columns") else None
        self.columns = self.points.T.copy()
        if np.abs(self.columns).max() > _LARGEST:
            raise InputError(f"Rescale X: it has coordinates beyond ±{_LARGEST:g}.")
        self.ranges = np.ptp(self.columns, axis=1)
        if 0 < self.ranges.max() < 1 / _LARGEST:
            raise InputError(f"Rescale X: it spans less than {1 / _LARGEST:g}.")
        self.varies = self.ranges > _FLAT * self.ranges.max()

    @classmethod
    def of(cls, X: Any) -> "Configuration":
        """Wrap coordinates. A configuration passes through, with what it remembers."""
        return X if isinstance(X, cls) else cls(X)

    @cached_property
    def orders(self) -> Ints:
        """For each column, the rows in ascending order."""
        return np.argsort(self.columns, axis=1)

    def standardized(self, column: int) -> Floats:
        """A column that varies, with mean 0 and mean square 1."""
        centered = self.columns[column] - self.columns[column].mean()
        return centered / np.sqrt(np.mean(centered**2))

    def require_two_columns(self) -> None:
        if self.n_columns < 2:
            raise UndefinedIndexError("This index compares columns, and X has only one.")

    def at_most(self, size: int) -> "Configuration":
        """This map, or a sample of `size` rows that is the same for every map of n rows."""
        return self if self.n <= size else self.shared(_sample, size)


def _sample(configuration: Configuration, size: int) -> Configuration:
    return Configuration(configuration.points[sample_rows(configuration.n, size)])


def real_array(name: str, values: Any) -> Floats:
    """Convert to floats, with NaN for what is missing. float32 is not copied."""
    try:
        if isinstance(values, np.ma.MaskedArray):
            values = np.ma.filled(values.astype(float), np.nan)
        array = np.asarray(values)
        if array.dtype == object and hasattr(values, "to_numpy"):  # It may hold pandas.NA.
            array = values.astype("Float64").to_numpy(dtype=float, na_value=np.nan)
        if array.dtype.kind in "cmM":
            raise TypeError(f"its type is {array.dtype}")
        return array if array.dtype == np.float32 else array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a dense array of real numbers: {error}.") from error


def _checked_points(X: Any) -> Floats:
    points = np.array(real_array("X", X), dtype=float, order="C")
    if points.ndim != 2 or points.shape[1] == 0:
        raise InputError(
            f"X must have a row for each object and a column for each axis, not the shape "
            f"{points.shape}."
        )
    if len(points) < 3:
        raise InputError(f"An index needs at least 3 points, and X has {len(points)}.")
    if not np.isfinite(points).all():
        row, column = np.argwhere(~np.isfinite(points))[0]
        raise InputError(f"X must be finite, but X[{row}, {column}] is {points[row, column]}.")
    return points
