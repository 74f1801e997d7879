"""Turning the map of a sample so that any other sample of the same objects faces the same way."""

from dataclasses import replace

import numpy as np
from scipy.spatial.distance import squareform

from ordinate._core.arrays import Ints
from ordinate._map.fitted import FittedMap
from ordinate._map.frame import steady_turn, turned
from ordinate._pairs.isolation import judged_rows
from ordinate._pairs.population import Population
from ordinate._solver.classical import classical_start
from ordinate._solver.orientation import with_fixed_signs

_PROBES, _FEWEST = 300, 50


def steadied(
    fitted: FittedMap, everyone: Population, among: Ints, rows: Ints, n_jobs: int | None
) -> FittedMap:
    """The map of `rows`, turned like classical scaling of a few objects that no seed changes.

    Each of those is taken to lie where its nearest in the sample does.
    """
    # Half as many as the sample has, so that they cost about as many measurements as its fit did.
    if (count := min(_PROBES, len(rows) // 2)) < _FEWEST:
        return fitted
    items, metric = everyone.objects.items, everyone.metric
    probes, axes = items[among[judged_rows(len(among), count)]], fitted.coordinates.shape[1]
    values = squareform(metric.between(probes, probes), checks=False).astype(np.float64)
    is_known = np.isfinite(values)
    if not (largest := values.max(where=is_known, initial=0)) or axes >= probes.shape[0]:
        return fitted
    values = np.where(is_known, values / largest, np.mean(values[is_known] / largest))
    guide = with_fixed_signs(classical_start(values, axes, n_jobs)).T
    stride = 1 + len(rows) // 1000
    nearest = np.fmin(metric.between(probes, items[rows[::stride]]), np.inf).argmin(axis=1)
    turn = steady_turn(fitted.coordinates[::stride][nearest], guide)
    return replace(fitted, layout=turned(fitted.layout, turn))
