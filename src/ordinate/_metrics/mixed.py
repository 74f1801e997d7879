"""The mixed metric: the sum of two objects' differences over columns of any kind.

A quantity differs by |z − z′|, where z = asinh((x − median) / sd) is scaled to a standard deviation
of 1, so that neither its unit nor a long tail decides. A group differs by its weight or not at all.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple, Self

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.encoding import saved
from ordinate._core.errors import warn
from ordinate._core.jit import fast_kernel
from ordinate._inputs.objects import Objects
from ordinate._metrics.metric import Metric

# Sums of multiples of this are exact, so ties stay ties in any unit and any order of the columns.
_GRAIN = 2.0**-24
_WILD = 3  # A value this many ranges beyond the bulk of its column has no say in the scale.
# The weight of a group that is unrelated to all other columns, and of one that goes with another.
_LONE_GROUP, _RELATED_GROUP, _STRONG_RELATION = 0.4, 1.6, 0.7
_MOST_TO_RELATE = 64  # Among more columns than this, no single group can split the map.


def on_grain(values: Any) -> Any:
    return np.rint(values * (1 / _GRAIN)) * _GRAIN


@saved("taming")
class Taming(NamedTuple):
    """Takes x to factor · asinh((x − centre) / spread), once x is clipped to `low` and `high`."""

    centre: float
    spread: float
    factor: float
    low: float
    high: float

    @classmethod
    def of(cls, ordered: Floats, weight: float) -> Self:
        """From the known values in rising order."""
        steps = ordered[np.append(True, ordered[1:] > ordered[:-1])]
        cut = max(1, len(steps) // 50) if len(steps) > 4 else 0
        margin = _WILD * (steps[-1 - cut] - steps[cut])
        low, high = steps[cut] - margin, steps[-1 - cut] + margin
        bulk = ordered[np.searchsorted(ordered, low) : np.searchsorted(ordered, high, "right")]
        centre = float(bulk[(len(bulk) - 1) // 2] / 2 + bulk[len(bulk) // 2] / 2)
        spread = float(((bulk - centre) / (margin or 1)).std() * margin) or 1.0
        size = float(np.arcsinh((bulk - centre) / spread).std()) or 1.0
        return cls(centre, spread, weight / size, float(low), float(high))

    def __call__(self, values: Floats) -> Floats:
        offsets = (np.clip(values, self.low, self.high) - self.centre) / self.spread
        return on_grain(self.factor * np.arcsinh(offsets))


def mean_difference(ordered: Floats) -> float:
    """The mean of |x − x′| over all pairs of these values, which are in rising order."""
    n = len(ordered)
    return float(2 * (ordered @ np.arange(1 - n, n, 2.0)) / n**2) if n else 0.0


def mean_mismatch(codes: Floats) -> float:
    """The share of all pairs that are in different groups."""
    counts = np.bincount(codes[codes == codes].astype(np.intp))
    return float(1 - ((counts / max(1, counts.sum())) ** 2).sum())


def group_weights(groups: list[Floats], quantities: list[Floats]) -> list[float]:
    """A group counts for more, the more it has to do with some other column.

    One that has nothing to do with the rest, at full weight, would only cut the map into a copy of
    itself for each of its values. The relation is the correlation ratio, or Cramér's V.
    """
    if not groups or len(groups) + len(quantities) > _MOST_TO_RELATE:
        return [_RELATED_GROUP] * len(groups)
    codes = [np.nan_to_num(group + 1).astype(np.intp) for group in groups]  # 0 is a gap.
    counts = [np.bincount(each) for each in codes]
    squares = np.zeros(len(groups))
    for values in quantities:
        centred = np.nan_to_num(values - np.nanmean(values))
        total = centred @ centred or 1.0
        for k, (own, sizes) in enumerate(zip(codes, counts, strict=True)):
            explained = (np.bincount(own, centred)[1:] ** 2 / np.maximum(sizes[1:], 1)).sum()
            squares[k] = max(squares[k], explained / total - (len(sizes) - 2) / len(own))
    for k, other in combinations(range(len(groups)), 2):
        square = _cramer_square(codes[k], codes[other], len(counts[k]), len(counts[other]))
        squares[[k, other]] = np.maximum(squares[[k, other]], square)
    strengths = np.minimum(1, np.sqrt(squares) / _STRONG_RELATION)
    return list(_LONE_GROUP + (_RELATED_GROUP - _LONE_GROUP) * strengths)


def _cramer_square(first: Ints, second: Ints, height: int, width: int) -> float:
    """V², less what chance gives."""
    if height * width > 4 * len(first):  # Most cells would be empty, and tell nothing.
        return 0.0
    table = np.bincount(first * width + second, minlength=height * width)
    table = table.reshape(height, width)[1:, 1:]
    table = table[table.any(axis=1)][:, table.any(axis=0)].astype(np.float64)
    if min(table.shape) < 2:
        return 0.0
    inertia = (table**2 / np.outer(table.sum(axis=1), table.sum(axis=0))).sum() - 1
    by_chance = (len(table) - 1) * (table.shape[1] - 1) / table.sum()
    return float((inertia - by_chance) / (min(table.shape) - 1))


@saved("mixed_metric")
@dataclass(frozen=True)
class MixedMetric(Metric):
    """Σ min(|a − b|, cap) over the columns of an encoded table, in which a gap is NaN.

    A group's codes lie its cap apart, and a quantity has no cap. `typical` is each column's mean
    difference. A column that either object lacks counts as that, times how the two compare in the
    columns that both have. That ratio starts at 1, so that a single column cannot make twins.
    """

    caps: Floats
    typical: Floats
    kind = "features"
    allows_gaps = True
    name = "mixed"

    def read(self, X: Any, like: Objects | None = None) -> Objects:
        return Objects(np.asarray(X, np.float64))

    def between(self, a: Any, b: Any) -> Floats:
        rows, columns = np.ascontiguousarray(a), np.ascontiguousarray(b.T)
        return _between(rows, columns, self.caps, self.typical)

    def to_partners(self, items: Any, others: Any, partners: Ints) -> Floats:
        sides = np.ascontiguousarray(items), np.ascontiguousarray(others)
        return _to_partners(*sides, partners, self.caps, self.typical)

    def check(self, objects: Objects) -> None:
        if (is_empty := np.isnan(objects.items).all(axis=1)).any():
            warn(
                f"Object {objects.names(np.flatnonzero(is_empty))} has no value in any column "
                "that shapes the map, so its position means nothing."
            )


@fast_kernel
def _filled(known: float, lacking: float, total: float, a: Floats, b: Floats) -> float:
    """`known` sums the differences that there are, and `lacking` the typical ones of the rest."""
    is_copy = known == 0
    for c in range(len(a) if is_copy else 0):
        is_copy &= (a[c] == a[c]) == (b[c] == b[c])
    prior = total / len(a)
    return 0.0 if is_copy else known + lacking * (known + prior) / (total - lacking + prior)


@fast_kernel
def _between(a: Floats, b_by_column: Floats, caps: Floats, typical: Floats) -> Floats:
    width, m = b_by_column.shape
    values, lacking, total = np.zeros((len(a), m)), np.empty(m), typical.sum()
    for i in range(len(a)):
        sums = values[i]
        lacking[:] = 0.0
        for c in range(width):
            x, others, cap, usual = a[i, c], b_by_column[c], caps[c], typical[c]
            for j in range(m):
                gap = abs(x - others[j])
                sums[j] += min(gap, cap) if gap == gap else 0.0
                lacking[j] += 0.0 if gap == gap else usual
        for j in range(m):
            if lacking[j] > 0:
                sums[j] = _filled(sums[j], lacking[j], total, a[i], b_by_column[:, j])
    return values


@fast_kernel
def _to_partners(a: Floats, b: Floats, partners: Ints, caps: Floats, typical: Floats) -> Floats:
    values, total = np.empty(partners.shape), typical.sum()
    for i in range(len(a)):
        for k in range(partners.shape[1]):
            other, known, lacking = b[partners[i, k]], 0.0, 0.0
            for c in range(len(other)):
                gap = abs(a[i, c] - other[c])
                known += min(gap, caps[c]) if gap == gap else 0.0
                lacking += 0.0 if gap == gap else typical[c]
            values[i, k] = _filled(known, lacking, total, a[i], other) if lacking > 0 else known
    return values
