"""Short vectors whose Euclidean distances rank objects about as their metric does."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._metrics.metric import Metric

_MOST_AXES = 64
_PIVOTS = 96
_FAR = 1e15  # Squares of larger coordinates would overflow in single precision.


@dataclass(frozen=True)
class Sketch:
    """Takes objects to `(rows(items) − centre) @ axes`. If `is_exact`, it keeps their ranks."""

    rows: Callable[[Any], Floats]
    centre: Floats
    axes: Floats
    is_exact: bool

    def __call__(self, items: Any) -> Floats:
        offsets = np.nan_to_num(self.rows(items) - self.centre, posinf=_FAR, neginf=-_FAR)
        vectors = offsets * self.axes if self.axes.ndim == 1 else offsets @ self.axes
        return np.clip(vectors, -_FAR, _FAR).astype(np.float32, order="C")

    @property
    def width(self) -> int:
        return self.axes.shape[-1]


def make_sketch(metric: Metric, sample: Any) -> Sketch:
    """From a random sample of the objects."""
    if (shortcut := metric.as_points(sample)) is None:
        return _of_pivots(metric, sample[:_PIVOTS])
    rows, is_exact = shortcut
    return _of_features(rows, rows(sample), is_exact)


def _of_features(rows: Callable[[Any], Floats], sample: Floats, is_exact: bool) -> Sketch:
    """The rows themselves, or the leading principal components of wide ones."""
    centre = np.median(sample, axis=0)
    size = float(np.abs(sample - centre).max()) or 1.0
    if sample.shape[1] <= _MOST_AXES:
        return Sketch(rows, centre, np.full(len(centre), 1 / size), is_exact)
    from sklearn.utils.extmath import randomized_svd

    axes = randomized_svd((sample - centre) / size, _MOST_AXES, n_iter=2, random_state=0)[2]
    return Sketch(rows, centre, axes.T / size, False)


def _of_pivots(metric: Metric, pivots: Any) -> Sketch:
    """Classical scaling of a few objects, and Gower's formula for the rest.

    Many metrics that are not Euclidean become so as √δ, which ranks objects alike.
    """
    among = np.nan_to_num(metric.between(pivots, pivots), posinf=0)
    unit = float(among.max()) or 1.0
    for power in 2, 1:
        squares = np.abs(among / unit) ** power
        centre = squares.mean(axis=0)
        inner = -0.5 * (squares - centre - centre[:, None] + centre.mean())
        values, vectors = np.linalg.eigh(inner)
        if -values[values < 0].sum() <= 0.02 * values[values > 0].sum():
            break
    kept = np.argsort(-values)[:_MOST_AXES]
    kept = kept[: max(1, np.count_nonzero(values[kept] > 1e-9 * values.max()))]
    axes = -0.5 * vectors[:, kept] / np.sqrt(np.maximum(values[kept], 1e-30))
    return Sketch(partial(_to_pivots, metric, pivots, unit, power), centre, axes, False)


def _to_pivots(metric: Metric, pivots: Any, unit: float, power: int, items: Any) -> Floats:
    return np.abs(metric.between(items, pivots) / unit) ** power
