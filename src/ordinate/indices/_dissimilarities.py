"""The dissimilarities that a map is compared with."""

from typing import Any

import numpy as np

from ordinate._core import triangle
from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError
from ordinate.indices._configuration import Configuration, SharedWork, real_array

_ROUNDING = 1e-6  # Relative to the largest entry. It allows for matrices computed in float32.


class Dissimilarities(SharedWork):
    """Condensed dissimilarities, with NaN for missing pairs."""

    def __init__(self, dissimilarities: Any) -> None:
        super().__init__()
        values = real_array("dissimilarities", dissimilarities)
        self.n = _count_objects(values)
        self.labels = None
        if hasattr(dissimilarities, "columns"):
            self.labels = dissimilarities.index
            _check_order(self.labels, dissimilarities.columns, "rows and columns")
        if values.ndim == 2:
            values = _condense(values)
        self.values = np.ascontiguousarray(values)
        self.has_missing = bool(np.isnan(self.values.min()))
        low, high = np.fmin.reduce(self.values), np.fmax.reduce(self.values)
        if np.isnan(low):
            raise InputError("Every dissimilarity is missing.")
        if low < 0 or np.isinf(high):
            raise InputError(
                f"dissimilarities must be finite and not negative, but one is "
                f"{low if low < 0 else high:g}. Use NaN for a missing pair."
            )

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


def _check_order(labels: Any, others: Any, what: str) -> None:
    first, second = list(map(str, labels)), list(map(str, others))
    if first != second and set(first) == set(second):
        raise InputError(f"The dissimilarities' {what} have the same labels in different orders.")


def _count_objects(values: Floats) -> int:
    n = triangle.side(len(values)) if values.ndim == 1 else len(values) if values.ndim else 0
    if n < 3 or values.shape not in ((n, n), (n * (n - 1) // 2,)):
        raise InputError(
            "dissimilarities must be a square matrix or its condensed upper triangle, of at "
            f"least 3 objects, not an array of shape {values.shape}."
        )
    return n


def _condense(square: Floats) -> Floats:
    n = len(square)
    tolerance = _ROUNDING * np.fmax.reduce(square, axis=None)
    if (np.abs(square.diagonal()) > tolerance).any():
        raise InputError("dissimilarities must have zeros on the diagonal. Are they similarities?")
    values = np.empty(n * (n - 1) // 2, square.dtype)
    for rows in triangle.row_chunks(n, n):
        upper, lower = square[rows], square[:, rows].T
        differs = (upper > lower + tolerance) | (lower > upper + tolerance)
        if differs.any():
            i, j = np.argwhere(differs)[0] + (rows.start, 0)
            raise InputError(
                f"dissimilarities must be symmetric, but [{i}, {j}] is {square[i, j]:g} and "
                f"[{j}, {i}] is {square[j, i]:g}."
            )
        above = np.arange(n) > np.arange(n)[rows, None]
        start, stop = triangle.row_start(rows.start, n), triangle.row_start(rows.stop, n)
        values[start:stop] = np.where(np.isnan(upper), lower, upper)[above]
    return values
