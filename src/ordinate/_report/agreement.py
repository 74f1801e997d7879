"""How well the map that is shown agrees with the data, by measures that suit every model.

Some objects, the probes, are compared with all others. A landmark map is thus judged as a whole,
and not by the sample that it was fitted on.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from ordinate._core.arrays import Floats, Ints
from ordinate._core.errors import InputError
from ordinate._core.threads import thread_map
from ordinate._core.triangle import row_chunks
from ordinate._dissimilarity.input import input_like
from ordinate._dissimilarity.pairs import Pairs
from ordinate._dissimilarity.population import Population
from ordinate._report.sampling import sample_rows
from ordinate.diagnostics._fit import Fit
from ordinate.diagnostics._residuals import monotone_fit

_MOST_PROBES = 500
_LANDMARK_PROBES = (20, 200)  # No more work than placing the objects was.
_MOST_CELLS = 50_000_000
_MOST_RANKED = 400_000
_NEAR = 0.1  # The share of the pairs that count as near.


@dataclass(frozen=True)
class Agreement:
    """`kept` is the share of an object's nearest in the map that are so in the data too.

    `by_chance` is that of a random map. `order` is the rank correlation of the distances with the
    dissimilarities, and `far_order` that among all but the nearest pairs. `order_stress` is
    Kruskal's stress about the best rising curve. A correlation is NaN if all pairs tie.
    """

    n_probes: int
    n_neighbors: int
    kept: float
    by_chance: float
    order: float
    far_order: float
    order_stress: float


def of_pairs(points: Floats, pairs: Pairs) -> Agreement:
    probes = sample_rows(pairs.n, int(np.clip(_MOST_CELLS // pairs.n, 20, _MOST_PROBES)))
    return _compared(points, probes, pairs.between(probes))


def of_landmarks(fit: Fit, X: Any, pairs: Pairs) -> Agreement:
    """`X` holds all objects, and `pairs` are those of the sample that was fitted."""
    points, model = fit.mapper.embedding_, fit.model
    if X is None:
        raise InputError("A landmark map does not keep all its objects. Pass them as X.")
    everyone = Population.read(input_like(fit.map.reference, X))[1]
    if len(everyone) != len(points) or not _holds_the_sample(everyone, fit.rows, pairs):
        raise InputError("X is not what the map was fitted on. Pass the same X as to fit.")
    probes = sample_rows(len(points), int(np.clip(_MOST_CELLS // len(points), *_LANDMARK_PROBES)))
    reference, values = everyone.reference(probes), np.empty((len(probes), len(points)), np.float32)

    def measure(rows: slice) -> None:
        values[:, rows] = reference.dissimilarities(everyone.objects.take(rows)).T / pairs.unit

    chunks = row_chunks(len(points), len(probes), 2**18)
    thread_map(measure, chunks, model.n_jobs if everyone.metric.thread_safe else 1)
    values[np.arange(len(probes)), probes] = np.nan
    return _compared(points, probes, values)


def _holds_the_sample(everyone: Population, rows: Any, pairs: Pairs) -> bool:
    first = everyone.reference(rows[:1]).dissimilarities(everyone.objects.take(rows[1:]))[:, 0]
    return np.allclose(first / pairs.unit, pairs.values[: pairs.n - 1], 1e-4, 1e-6, equal_nan=True)


def _compared(points: Floats, probes: Ints, values: Any) -> Agreement:
    """`values` has a row for each probe, with NaN for itself and for the missing pairs."""
    n, points = len(points), points / (np.abs(points).max() or 1)
    count = int(np.clip(n // 5, 1, 10))
    kept, by_chance = [], []
    for probe, row in zip(probes, values, strict=True):
        known = np.flatnonzero(np.isfinite(row))
        if not (size := min(count, len(known))):
            continue
        # All that tie with the last of the nearest are as near as it is.
        is_near = row[known] <= np.partition(row[known], size - 1)[size - 1]
        distances = cdist(points[[probe]], points)[0, known]
        kept.append(is_near[np.argpartition(distances, size - 1)[:size]].mean())
        by_chance.append(is_near.mean())

    is_dense = np.isfinite(values[0]).mean() > _NEAR
    others = (
        np.arange(n)
        if not is_dense
        else sample_rows(n, max(2, _MOST_RANKED // len(probes)), seed=1)
    )
    x, y = values[:, others].ravel().astype(float), cdist(points[probes], points[others]).ravel()
    x, y = x[np.isfinite(x)], y[np.isfinite(x)]
    is_far = x > np.quantile(x, _NEAR)
    return Agreement(
        len(probes),
        count,
        float(np.mean(kept)),
        float(np.mean(by_chance)),
        _rank_correlation(x, y),
        _rank_correlation(x[is_far], y[is_far]),
        float(np.sqrt(max(0, 1 - monotone_fit(x, y, np.ones(len(x)))[0]))),
    )


def _rank_correlation(x: Floats, y: Floats) -> float:
    if len(x) < 2 or np.ptp(x) < 1e-9 or np.ptp(y) < 1e-9:
        return np.nan
    return float(np.corrcoef(rankdata(x), rankdata(y))[0, 1])
