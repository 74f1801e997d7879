"""Whether a new object is like anything on a map.

Its novelty is the share of the map's own objects that are less isolated than it is. New objects of
the known kinds then have novelties that spread evenly from 0 to 1, on any data and by any metric.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats
from ordinate._core.threads import thread_map
from ordinate._core.triangle import row_chunks
from ordinate._core.words import axis_names
from ordinate._inputs.objects import Objects
from ordinate._metrics.catalogue import make_metric
from ordinate._pairs.isolation import NEAREST, distinct_rows, isolation, judged_rows
from ordinate._pairs.reference import MOST_TO_SCAN, Reference

FLAGGED_ABOVE = 0.99
_TIED = 1e-6


@dataclass(frozen=True)
class Familiar:
    """A map's objects, without repeats. Up to `same`, a dissimilarity is that of a copy."""

    reference: Reference
    same: float
    n_jobs: int | None

    @classmethod
    def of(cls, reference: Reference, twins: Any, same: float, n_jobs: int | None) -> Self:
        rows = distinct_rows(twins, len(reference.objects))
        is_whole = len(rows) == len(reference.objects)  # It then shares the index of placing.
        return cls(reference if is_whole else reference.take(rows), same, n_jobs)

    @classmethod
    def of_rows(cls, table: Floats, metric: str) -> Self:
        reference = Reference(make_metric(metric, None), Objects(np.unique(table, axis=0)))
        return cls(reference, 1e-6 * float(np.nanmax(np.abs(table))), 1)

    @cached_property
    def usual(self) -> Floats:
        """The isolation of its own objects, or of a sample of them, in rising order."""
        if (found := self.reference.isolation) is None:
            objects = self.reference.objects
            found = self._isolation(objects.take(judged_rows(len(objects))), is_own=True)
        return np.sort(found[found == found])

    def novelty(self, new: Objects) -> Floats:
        found = np.searchsorted(self.usual, self._isolation(new) * (1 - _TIED))
        return found / max(1, len(self.usual))

    def chance_of(self, n_flagged: int, n_placed: int) -> tuple[float, float]:
        """How many of `n_placed` familiar objects are flagged on average, and a p-value.

        The threshold is itself an estimate, so the count has a beta-binomial distribution.
        """
        from scipy.stats import betabinom

        below = int(FLAGGED_ABOVE * len(self.usual)) + 1
        counts = betabinom(n_placed, len(self.usual) + 1 - below, below)
        return float(counts.mean()), float(1 - counts.pmf(np.arange(n_flagged)).sum())

    def _isolation(self, new: Objects, *, is_own: bool = False) -> Floats:
        reference, n = self.reference, len(self.reference.objects)
        if n > MOST_TO_SCAN and reference.metric.kind != "dissimilarity":
            values = reference.nearest(new, 2 * NEAREST, self.n_jobs)[0]
            return isolation(values, self.same, is_own=is_own)

        def scan(run: slice) -> Floats:
            values = reference.metric.between(new.items[run], reference.objects.items)
            return isolation(values, self.same, is_own=is_own)

        threads = reference.metric.threads(self.n_jobs)
        return np.concatenate([[], *thread_map(scan, row_chunks(len(new), n, 2**18), threads)])


def placed_table(points: Floats, ids: Any, novelty: Floats, **more: Floats) -> pd.DataFrame:
    """What `place` returns."""
    columns = dict(zip(axis_names(points.shape[1]), points.T, strict=True))
    return pd.DataFrame(
        columns | more | {"novelty": novelty, "flagged": novelty > FLAGGED_ABOVE},
        None if ids is None else pd.Index(ids.tolist()),
    )
