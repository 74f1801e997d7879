"""The ordinal level: isotonic regression of distances on dissimilarities (Kruskal, 1964)."""

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel
from ordinate._dissimilarity.graphs import TIED
from ordinate._solver.disparities import Curve, Level

_LONG_TIE = 128  # Longer runs of ties are sorted by NumPy, and shorter ones by insertion.


class OrdinalLevel(Level):
    """With `primary` ties, equal dissimilarities may get different disparities.

    Each fit starts from the order and the blocks of the one before, which late in a descent are
    nearly right.
    """

    def __init__(self, values: Floats, weights: Floats | None, primary: bool) -> None:
        super().__init__(values, weights)
        order = np.argsort(values)
        self._order = order if weights is None else order[weights[order] > 0]
        self._weights = None if weights is None else weights.astype(np.float64, copy=False)
        ranked = values[self._order]
        rises = np.flatnonzero(ranked[1:] > ranked[:-1] * (1 + TIED)) + 1
        self._ties = np.concatenate([[0], rises, [len(ranked)]])  # The bounds of runs of equals.
        self._levels = ranked[self._ties[:-1]].astype(np.float64)
        self._primary = primary

        lengths = np.diff(self._ties)
        runs = np.column_stack([self._ties[:-1], self._ties[1:]])
        self._short_ties = runs[(lengths > 1) & (lengths <= _LONG_TIE)]
        self._long_ties = [slice(*run) for run in runs[lengths > _LONG_TIE].tolist()]
        # The regression's units are single pairs, or else whole runs of ties.
        self._units = np.arange(len(ranked) + 1) if primary else self._ties
        self._ranked = np.empty(len(ranked))
        self._sums = np.zeros(len(ranked) + 1)
        self._masses = np.arange(len(ranked) + 1.0)
        self._corners = np.array([0, len(self._units) - 1])
        self._heights = np.zeros(1)

    def fit(self, distances: Floats, disparities: Floats) -> None:
        order, ranked = self._order, self._ranked
        np.take(distances, order, out=ranked, mode="wrap")
        if self._primary:
            _sort_runs(self._short_ties, ranked, order)
            for run in self._long_ties:
                within = np.argsort(ranked[run])
                ranked[run], order[run] = ranked[run][within], order[run][within]
        _accumulate(ranked, order, self._weights, self._sums, self._masses)

        masses, sums = self._masses, self._sums
        if not self._primary:
            masses, sums = masses[self._units], sums[self._units]
        self._corners = _lower_hull(masses, sums, self._corners)
        widths, totals = np.diff(masses[self._corners]), np.diff(sums[self._corners])
        means = np.divide(totals, widths, out=np.zeros(len(widths)), where=widths > 0)
        self._heights = means * np.sqrt(self.sum_of_squares / max((means * totals).sum(), 1e-300))
        _scatter(self._heights, self._units[self._corners], order, disparities)

    def curve(self) -> Curve:
        """The mean disparity at each dissimilarity, without the inner points of flat stretches."""
        fitted = np.repeat(self._heights, np.diff(self._units[self._corners]))
        means = np.add.reduceat(fitted, self._ties[:-1]) / np.diff(self._ties)
        rises = np.diff(means) > 1e-12 * means[1:]
        kept = np.append(rises, True) | np.append(True, rises)
        return Curve(self._levels[kept], means[kept])


@kernel
def _sort_runs(runs: Ints, ranked: Floats, order: Ints) -> None:
    for run in range(len(runs)):
        first = runs[run, 0]
        for at in range(first + 1, runs[run, 1]):
            value = ranked[at]
            if value < ranked[at - 1]:
                pair, hole = order[at], at
                while hole > first and value < ranked[hole - 1]:
                    ranked[hole], order[hole] = ranked[hole - 1], order[hole - 1]
                    hole -= 1
                ranked[hole], order[hole] = value, pair


@kernel
def _accumulate(
    ranked: Floats, order: Ints, weights: Floats | None, sums: Floats, masses: Floats
) -> None:
    total = mass = 0.0
    for at in range(len(ranked)):
        if weights is None:
            total += ranked[at]
        else:
            total += weights[order[at]] * ranked[at]
            mass += weights[order[at]]
            masses[at + 1] = mass
        sums[at + 1] = total


@kernel
def _lower_hull(x: Floats, y: Floats, guess: Ints) -> Ints:
    """The corners of the greatest convex minorant, whose slopes are the isotonic regression.

    A point above the chord between two others is no corner, so the guessed corners rule out most
    points before the scan, whose branches are hard to predict.
    """
    corners = np.empty(len(x), np.int64)
    corners[0], count = 0, 1
    for block in range(len(guess) - 1):
        first, last = guess[block], guess[block + 1]
        run, rise = x[last] - x[first], y[last] - y[first]
        for at in range(first + 1, last + 1):
            if at < last and (y[at] - y[first]) * run >= rise * (x[at] - x[first]):
                continue
            while count > 1:
                a, b = corners[count - 2], corners[count - 1]
                if (y[b] - y[a]) * (x[at] - x[b]) < (y[at] - y[b]) * (x[b] - x[a]):
                    break
                count -= 1
            corners[count] = at
            count += 1
    return corners[:count]


@kernel
def _scatter(heights: Floats, bounds: Ints, order: Ints, disparities: Floats) -> None:
    for block in range(len(heights)):
        for pair in order[bounds[block] : bounds[block + 1]]:
            disparities[pair] = heights[block]
