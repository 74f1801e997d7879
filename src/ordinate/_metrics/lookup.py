"""Reading parts of a precomputed matrix, which may be memory-mapped and larger than memory."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.triangle import position, side
from ordinate._metrics.precomputed import Precomputed


@dataclass(frozen=True)
class MatrixLookup(Precomputed):
    """A metric whose objects are the row numbers of a square or condensed `matrix`."""

    matrix: Any

    def between(self, a: Any, b: Any) -> Floats:
        if self.matrix.ndim == 1:
            at = position(a[:, None], b, side(len(self.matrix)))
            values = self.matrix.take(at, mode="clip").astype(np.float64, copy=False)
        else:
            values = self._from_square(a, b)
        values[a[:, None] == b] = 0
        return values

    def _from_square(self, a: Any, b: Any) -> Floats:
        # The rows of the few `b` lie together on disk, while their columns touch every page.
        matrix = self.matrix.T if self.matrix.flags.f_contiguous else self.matrix
        values = np.ascontiguousarray(matrix[np.ix_(b, a)].T, np.float64)
        i, j = np.nonzero(np.isnan(values))
        values[i, j] = matrix[a[i], b[j]]  # A pair may be given in one direction only.
        return values


def among(matrix: Any, rows: Ints, n: int) -> Any:
    """The part of a square or condensed matrix that concerns some objects, in the same form."""
    if matrix.ndim == 2:
        return matrix[np.ix_(rows, rows)]
    return np.concatenate([matrix[position(row, rows[at + 1 :], n)] for at, row in enumerate(rows)])
