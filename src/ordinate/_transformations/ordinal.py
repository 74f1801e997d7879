"""The ordinal level: isotonic regression of distances on dissimilarities (Kruskal, 1964)."""

from typing import Any

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel
from ordinate._core.triangle import row_chunks
from ordinate._pairs.graphs import TIED
from ordinate._transformations.disparities import Curve, Level
from ordinate._transformations.pooling import Pooling
from ordinate._transformations.thresholds import Thresholds

_HEAVY_TIES = 16  # With this many pairs for each distinct value, sorting the ties is too slow.


class OrdinalLevel(Level):
    """With `primary` ties, equal dissimilarities may get different disparities."""

    def __init__(self, values: Floats, weights: Floats | None, primary: bool) -> None:
        super().__init__(values, weights)
        order: Ints = values.argsort().astype(np.uint32 if len(values) < 2**32 else np.int64)
        if weights is not None:
            order, weights = order[weights[order] > 0], weights.astype(np.float64, copy=False)
        self._values, self._order, self._starts = values, order, _run_starts(values, order)
        self._latest = values
        self._regression: Pooling | Thresholds
        if primary and len(order) >= _HEAVY_TIES * np.count_nonzero(self._starts):
            self._regression = Thresholds(order, self._starts, weights, len(values))
        else:
            self._regression = Pooling(order, self._starts, weights, primary)

    def fit_in_place(self, values: Floats) -> None:
        self._regression(values, self.sum_of_squares)
        self._latest = values

    def for_compiled_fit(self, targets: Floats) -> Pooling | None:
        """The regression, if a kernel can run it. `curve` then reads its result from `targets`."""
        if not (isinstance(self._regression, Pooling) and self._regression.is_compiled):
            return None
        self._latest = targets
        return self._regression

    def curve(self) -> Curve:
        """The mean disparity at each dissimilarity, without the inner points of flat stretches."""
        pairs, means = _corners(self._latest, self._order, self._starts)
        return Curve(self._values[pairs].astype(np.float64), means.copy())


def _run_starts(values: Floats, order: Ints) -> Any:
    """Whether each pair in `order` is the first with its dissimilarity."""
    starts = np.ones(len(order), bool)
    for run in row_chunks(len(order) - 1, 1, 2**18):
        ranked = values[order[run.start : run.stop + 1]]
        np.greater(ranked[1:], ranked[:-1] * (1 + TIED), out=starts[1:][run])
    return starts


@kernel
def _corners(disparities: Floats, order: Ints, starts: Any) -> tuple[Ints, Floats]:
    """A pair and the mean disparity of each run of ties that begins or ends a flat stretch."""
    pairs, means = np.empty(len(order), np.int64), np.empty(len(order))
    count, first, total = 0, 0, 0.0
    for at in range(len(order)):
        total += disparities[order[at]]
        if at + 1 == len(order) or starts[at + 1]:
            mean = total / (at + 1 - first)
            if count > 1 and mean - means[count - 2] <= 1e-12 * mean:
                count -= 1
            pairs[count], means[count] = order[first], mean
            count, first, total = count + 1, at + 1, 0.0
    return pairs[:count], means[:count]
