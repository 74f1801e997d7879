"""The loss of an unfolding whose level is fitted: stress, with a penalty on equal disparities.

Stress alone would be 0 for a useless map, in which each person is equally far from all items.
After Busing, Groenen and Heiser (2005), Avoiding degeneracy in multidimensional unfolding by
penalizing on the coefficient of variation. Each part of the table, a row or all of it, has the
distances d and their projection p on the level's cone. With s = ‖d − p‖² / ‖d‖², and v the square
of p's coefficient of variation, the loss is

    mean(s) × mean(1 + ω (0.1 / v)²)

It is 0 for a perfect fit, and grows without bound as a person gets equally far from all items.
Unlike theirs, this penalty fades once v is well above 0.1, so nothing is gained by putting one item
far away to raise v.

An ordinal fit can also lower its stress by giving most items one disparity. So it is "steadied":
half of its s is that of a straight line through the ranks, unless the order can be met exactly.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel
from ordinate._kernels.sums import inner
from ordinate._transformations.disparities import Level

ROW_LEVELS = ("ratio", "interval", "ordinal")
_LEAST_VARIATION, _AMPLE = 1e-4, 0.1
_SHARE_OF_LINE = 0.5
Projection = Callable[[Floats], Floats]


class PartFits(NamedTuple):
    """For each part of the table: s, v, Σ d², Σ d and the number of its pairs."""

    stresses: Floats
    variations: Floats
    squares: Floats
    totals: Floats
    sizes: Ints

    @classmethod
    def of(cls, distances: Floats, projected: Floats, starts: Ints) -> "PartFits":
        residuals, squares, totals = _sums(distances, projected, starts)
        sizes = np.diff(starts)
        variation = np.maximum(sizes * (squares - residuals) / totals**2 - 1, 0)
        return cls(
            np.maximum(residuals, 0) / squares, variation + _LEAST_VARIATION, squares, totals, sizes
        )

    @property
    def flatness(self) -> Floats:
        return (_AMPLE / self.variations) ** 2

    def slopes(self, distances: Floats, projected: Floats, pull: float) -> Floats:
        """The derivative of each part's s + `pull` × flatness by each of its distances."""
        s, variations, squares, totals, sizes = self
        bend = 4 * pull * self.flatness / variations * sizes / totals**2
        slopes = (2 * (1 - s) / squares).repeat(sizes) * distances
        slopes -= (2 / squares + bend).repeat(sizes) * projected
        slopes += (bend * squares * (1 - s) / totals).repeat(sizes)
        return slopes


class Penalised(Level):
    """Lets the solver descend the loss above: it sets targets at which stress has that gradient."""

    def __init__(
        self, values: Floats, weights: None, starts: Ints, project: Projection, penalty: float
    ) -> None:
        super().__init__(values, weights)
        self._starts, self._project, self._penalty = starts, project, penalty
        self.pull = 0.0  # At the latest fit, the gradient is that of s + pull × flatness, scaled.

    def fit_in_place(self, values: Floats) -> float:
        distances = values.astype(np.float64)
        projected = self._project(distances)
        parts = PartFits.of(distances, projected, self._starts)
        stress, factor = parts.stresses.mean(), 1 + self._penalty * parts.flatness.mean()
        scale = self.sum_of_squares * factor
        self.pull = float(self._penalty * stress / factor)
        slopes = parts.slopes(distances, projected, self.pull)
        values[:] = distances - slopes * (scale / len(parts.sizes) / 2)
        # If all distances are equal, s is 0 and so is the product. That map is charged apart.
        is_trivial = self._penalty and np.median(parts.variations) < 10 * _LEAST_VARIATION
        return float(scale * (stress + is_trivial))


def steadied(project: Projection, ranks: Floats, starts: Ints) -> Projection:
    """An ordinal projection, mixed with that on a line through the `ranks` of each part."""
    order = np.argsort(ranks) if len(starts) == 2 else slice(None)  # Rows come in order.
    on_line = by_row("interval", ranks[order], starts)

    def mixed(distances: Floats) -> Floats:
        projected = project(distances) * (1 - _SHARE_OF_LINE)
        projected[order] += on_line(distances[order]) * _SHARE_OF_LINE
        return projected

    return mixed


def ranks_within(values: Floats, starts: Ints) -> Floats:
    """Each value's rank as a share of its part."""
    parts = np.arange(len(starts) - 1).repeat(np.diff(starts))
    return pd.Series(values).groupby(parts).rank(pct=True).to_numpy(copy=True)


def spans_within(values: Floats, starts: Ints) -> Floats:
    """Each value's place between the least and the largest of its part, from 0.2 to 1."""
    low, high = (
        f.reduceat(values, starts[:-1]).repeat(np.diff(starts)) for f in (np.minimum, np.maximum)
    )
    return 0.2 + 0.8 * (values - low) / np.maximum(high - low, 1e-300)


def overall(level: Level) -> Projection:
    """One projection for the whole table. It undoes the level's scaling to a fixed Σ δ̂²."""

    def project(distances: Floats) -> Floats:
        direction = level.disparities(distances)
        return direction * (inner(direction, distances) / inner(direction, direction))

    return project


def by_row(level: str, values: Floats, starts: Ints) -> Projection:
    """Each row's own projection. The `values` rise within a row, and ties may come apart."""
    kind = ROW_LEVELS.index(level)
    return lambda distances: _project_rows(kind, values, starts, distances)


@kernel
def _sums(distances: Floats, projected: Floats, starts: Ints) -> Floats:
    sums = np.full((3, len(starts) - 1), 1e-100)
    for row in range(len(starts) - 1):
        for at in range(starts[row], starts[row + 1]):
            sums[0, row] += (distances[at] - projected[at]) * distances[at]
            sums[1, row] += distances[at] ** 2
            sums[2, row] += distances[at]
    return sums


@kernel
def _project_rows(kind: int, values: Floats, starts: Ints, distances: Floats) -> Floats:
    projected, widest = np.empty(len(values)), 0
    for row in range(len(starts) - 1):
        widest = max(widest, starts[row + 1] - starts[row])
    order, ends, means = np.empty(widest, np.int64), np.empty(widest, np.int64), np.empty(widest)
    for row in range(len(starts) - 1):
        first, stop = starts[row], starts[row + 1]
        x, d, p = values[first:stop], distances[first:stop], projected[first:stop]
        if kind == 2:
            _isotonic(x, d, p, order, ends, means)
        elif len(x):
            _linear(x, d, p, kind == 1)
    return projected


@kernel
def _linear(x: Floats, d: Floats, p: Floats, has_intercept: bool) -> None:
    """The best line that never falls and is never negative."""
    origin, count = x[0] if has_intercept else 0.0, len(x)
    sx = sd = xx = xd = 0.0
    for at in range(count):
        u = x[at] - origin
        sx, sd, xx, xd = sx + u, sd + d[at], xx + u * u, xd + u * d[at]
    slope = max(0.0, (xd - sx * sd / count) / (xx - sx * sx / count + 1e-100))
    intercept = (sd - slope * sx) / count
    if intercept < 0 or not has_intercept:
        slope, intercept = xd / (xx + 1e-100), 0.0
    for at in range(count):
        p[at] = intercept + slope * (x[at] - origin)


@kernel
def _isotonic(x: Floats, d: Floats, p: Floats, order: Ints, ends: Ints, means: Floats) -> None:
    for at in range(len(x)):
        hole = at
        while hole and x[order[hole - 1]] == x[at] and d[order[hole - 1]] > d[at]:
            order[hole], hole = order[hole - 1], hole - 1
        order[hole] = at
    count = 0
    for at in range(len(x)):
        mean, first = d[order[at]], at
        while count and means[count - 1] >= mean:
            count -= 1
            before = ends[count - 1] if count else 0
            mean += (means[count] - mean) * (first - before) / (at + 1 - before)
            first = before
        means[count], ends[count], count = mean, at + 1, count + 1
    block = 0
    for at in range(len(x)):
        block += at == ends[block]
        p[order[at]] = means[block]
