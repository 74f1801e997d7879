"""The dissimilarities of data, measured when they are needed if all pairs would be too many."""

from typing import Any

import numpy as np
from scipy import sparse

from ordinate._core.arrays import Floats, Ints
from ordinate._core.triangle import objects_at, row_chunks
from ordinate._metrics.input import take_apart
from ordinate._metrics.lookup import MatrixLookup
from ordinate._pairs.entries import listed_pairs
from ordinate._pairs.listed import ListedPairs
from ordinate._pairs.pairs import ZERO, check_range
from ordinate._pairs.population import Population
from ordinate._pairs.reference import prepared
from ordinate._pairs.training import check_count, measure
from ordinate.indices._dissimilarities import Dissimilarities, RowByRow

_MOST_TO_HOLD = 2000


def dissimilarities_of(data: Any, name: Any, params: Any, prepare: Any) -> Dissimilarities:
    """Read `data` as a model with this metric and these steps would."""
    given = take_apart(data, name, params, prepare)
    metric, objects = given.metric, prepared(given.objects, given.metric, given.steps)[1]
    check_count(n := metric.count(objects), 2)
    metric = metric.learn(objects)
    if n <= _MOST_TO_HOLD:
        held = Dissimilarities(measure(metric, objects, None, None, 1, None))
        held.labels = objects.ids
        return held
    if metric.kind != "dissimilarity":
        metric.check(objects)
        return _ByMetric(Population(metric, objects))
    if sparse.issparse(objects.items):
        return _Listed(listed_pairs(objects, None))
    everyone = Population.of(metric, objects)
    # A part of the matrix shows whether it is symmetric and has a diagonal of zeros.
    Dissimilarities(everyone.as_input(everyone.sample(_MOST_TO_HOLD, np.random.default_rng(0))).X)
    return _ByMetric(everyone)


class _ByMetric(RowByRow):
    def __init__(self, everyone: Population) -> None:
        items = everyone.objects.items
        self._metric, self._objects = everyone.metric, everyone.objects
        width = items.size // len(everyone)
        super().__init__(len(everyone), everyone.objects.ids, width, everyone.metric.thread_safe)

    def rows(self, objects: Ints) -> Floats:
        items, values = self._objects.items, np.empty((len(objects), self.n))
        own = items[objects]
        for run in row_chunks(self.n, max(32, self.width), 2**18):
            if isinstance(self._metric, MatrixLookup):  # It reads the rows of its second argument.
                values[:, run] = self._metric.between(items[run], own).T
            else:
                values[:, run] = self._metric.between(own, items[run])
        values[np.arange(len(objects)), objects] = 0
        return self._checked(values, objects[:, None], np.arange(self.n))

    def some_pairs(self, count: int) -> tuple[Floats, Ints, Ints]:
        drawn = np.random.default_rng(0).choice(self.n * (self.n - 1) // 2, count, replace=False)
        items, (i, j) = self._objects.items, objects_at(np.sort(drawn), self.n)
        runs = row_chunks(count, self.width)
        parts = [self._metric.to_partners(items[i[run]], items, j[run, None]) for run in runs]
        values = self._checked(np.concatenate(parts).ravel(), i, j)
        known = ~np.isnan(values)
        return values[known], i[known], j[known]

    def _checked(self, values: Floats, i: Ints, j: Ints) -> Floats:
        def ends(at: int) -> tuple[Any, Any]:
            first, second = np.broadcast_arrays(i, j)
            return first.flat[at], second.flat[at]

        flat = values.ravel()
        low, high = float(np.fmin.reduce(flat)), float(np.fmax.reduce(flat))
        check_range(flat, low, high, 1.0, self.labels, ends)
        if low <= ZERO * high:  # As in a fit, the round-off of 0 is 0.
            values[values <= ZERO * high] = 0
        return values


class _Listed(RowByRow):
    def __init__(self, pairs: ListedPairs) -> None:
        super().__init__(pairs.n, pairs.ids, 1, True)
        self._pairs, self.are_nearest = pairs, pairs.are_nearest

    def rows(self, objects: Ints) -> Floats:
        values = self._pairs.between(objects).astype(np.float64, copy=False)
        values[np.arange(len(objects)), objects] = 0
        return values

    def some_pairs(self, count: int) -> tuple[Floats, Ints, Ints]:
        at = self._pairs.drawn(count)
        return self._pairs.values[at].astype(float), *self._pairs.ends(at)
