"""How well the map that is shown agrees with the data, by measures that suit every model.

Some objects, the probes, are compared with all others. A landmark map is thus judged as a whole,
and not by the sample that it was fitted on.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from ordinate._core.arrays import Floats, Ints
from ordinate._core.errors import InputError
from ordinate._core.sampling import sample_rows
from ordinate._core.threads import thread_map
from ordinate._core.triangle import row_chunks
from ordinate._neighbors.tables import reach_of
from ordinate._pairs.listed import known_pairs
from ordinate._pairs.listed_graph import by_object
from ordinate._pairs.pairs import Pairs
from ordinate._pairs.population import Population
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
    Kruskal's stress about the best rising curve. A correlation is NaN if all pairs tie, or if
    only the nearest are known.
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
    if not pairs.are_nearest:
        return _compared(points, probes, pairs.between(probes))
    # A graph of k neighbours also lists the pairs of those whose neighbour an object is.
    counts = np.diff(by_object(known_pairs(pairs)).starts)
    sure = int(max(counts.min(), np.median(counts) // 2, 1))
    found = _compared(points, probes, pairs.between(probes), listed=sure)
    return replace(found, order=np.nan, far_order=np.nan)  # Nothing is known of the far pairs.


def of_landmarks(fit: Fit, X: Any, pairs: Pairs) -> Agreement:
    """`X` holds all objects, and `pairs` are those of the sample that was fitted."""
    points, model = fit.mapper.embedding_, fit.model
    if X is None:
        raise InputError("A landmark map does not keep all its objects. Pass them as X.")
    everyone = Population.read(fit.map.reference.as_input(X))[1]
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


def _compared(points: Floats, probes: Ints, values: Any, listed: int | None = None) -> Agreement:
    """`values` has a row for each probe, with NaN for itself and for the missing pairs.

    If about the `listed` nearest of each object are known, the missing pairs are far.
    """
    n, points = len(points), points / (np.abs(points).max() or 1)
    count = int(np.clip(n // 5, 1, min(10, listed or 10)))
    kept, by_chance = [], []
    for probe, row in zip(probes, values, strict=True):
        known = np.flatnonzero(np.isfinite(row))
        # A list that was cut short may have been filled up with its largest value.
        nearer = np.count_nonzero(row[known] < row[known].max(initial=0))
        if not (size := min(count, nearer if listed is None and nearer else len(known))):
            continue
        # All that tie with the last of the nearest are as near as it is.
        last = reach_of(row[known], size)
        rivals = known if listed is None else np.delete(np.arange(n), probe)
        is_near, distances = row[rivals] <= last, cdist(points[[probe]], points)[0, rivals]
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
