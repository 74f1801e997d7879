"""How straight the Shepard diagram is."""

from typing import Any, NamedTuple

import numpy as np

from ordinate._core import triangle
from ordinate._core.arrays import Floats, Ints
from ordinate._core.errors import InputError
from ordinate._core.sampling import sample_rows
from ordinate._transformations.shepard import Shepard, kept_shepard
from ordinate.indices._configuration import Configuration, UndefinedIndexError
from ordinate.indices._dissimilarities import Dissimilarities, RowByRow
from ordinate.indices._loess import loess
from ordinate.indices._options import options

_MOST_PAIRS = 20_000
_ROUNDING = 1e-9


class _Diagram(NamedTuple):
    """Pairs of a Shepard diagram, with those fields of `Shepard` that the index reads."""

    transformed: Floats
    disparities: Floats
    fitted: Floats
    weights: Floats
    through_origin: bool


@options()
def shepardness(X: Any, dissimilarities: Any = None, model: Any = None) -> float:
    """How closely the trend of the Shepard diagram follows the model's line, from −1 to 1.

    It is the correlation of two fits to the map's distances: a loess on the dissimilarities, and
    a line on the disparities. Both are taken after the model's powers and with its weights, over
    a fixed sample of at most 20,000 pairs. It is 0 if the distances show no trend.

    Parameters
    ----------
    X : array of shape (n, n_components), or a fitted model
    dissimilarities : array of shape (n, n) or (n(n − 1)/2,), optional
        Judge X as a ratio model of these. NaN marks a missing pair.
    model : fitted model, optional
        Judge this model's own map. It takes precedence over `dissimilarities`.
    """
    if model is None and hasattr(X, "fit"):
        model = X
    if model is not None:
        return _straightness(_diagram_of(model))
    if dissimilarities is None:
        raise InputError("shepardness needs a fitted model, or the dissimilarities of the map.")

    configuration = Configuration.of(X)
    values, i, j = Dissimilarities.of(dissimilarities, configuration).shared(_sample_pairs)
    distances = np.sqrt(sum((column[i] - column[j]) ** 2 for column in configuration.columns))
    return _straightness(_Diagram(values, values, distances, np.ones(len(values)), True))


def _diagram_of(model: object) -> Shepard:
    # scikit-learn's searches stand for their best model, as ours do.
    if (diagram := kept_shepard(getattr(model, "best_estimator_", model))) is None:
        raise InputError(
            f"shepardness cannot read a {type(model).__name__}. Give it one of ordinate's fitted "
            "models, or the coordinates and their dissimilarities."
        )
    return diagram


def _sample_pairs(data: Dissimilarities) -> tuple[Floats, Ints, Ints]:
    """Known dissimilarities, and the two objects of each."""
    if isinstance(data, RowByRow):
        return data.some_pairs(_MOST_PAIRS)
    chunks = triangle.row_chunks(len(data.values), 1)
    counts = [np.count_nonzero(~np.isnan(data.values[chunk])) for chunk in chunks]
    bounds = np.cumsum([0, *counts])
    ranks = sample_rows(bounds[-1], _MOST_PAIRS)
    parts = np.split(ranks, np.searchsorted(ranks, bounds[1:-1]))
    positions = np.concatenate(
        [
            chunk.start + np.flatnonzero(~np.isnan(data.values[chunk]))[part - first]
            for chunk, part, first in zip(chunks, parts, bounds[:-1], strict=True)
        ]
    )
    return data.values[positions].astype(float), *triangle.objects_at(positions, data.n)


def _is_constant(values: Floats) -> bool:
    return not len(values) or np.ptp(values) <= _ROUNDING * np.abs(values).max()


def _straightness(diagram: _Diagram | Shepard) -> float:
    fields = np.array(
        [diagram.transformed, diagram.disparities, diagram.fitted, diagram.weights], dtype=float
    )
    fields = fields.compress(fields[3] > 0, axis=1)
    if not np.isfinite(fields).all():
        raise UndefinedIndexError("The Shepard diagram has values that are not finite.")
    if _is_constant(fields[0]):
        raise UndefinedIndexError("The dissimilarities are all equal, so there is no trend to fit.")
    sizes = np.abs(fields).max(axis=1, keepdims=True)
    transformed, disparities, fitted, weights = fields / np.where(sizes > 0, sizes, 1)

    trend = loess(transformed, fitted, weights)
    if _is_constant(trend) or _is_constant(disparities):
        return 0.0
    # A line's correlation with anything is that of its predictor, times the sign of its slope.
    origin = 0 if diagram.through_origin else np.average(disparities, weights=weights)
    slope = (weights * (disparities - origin)) @ fitted
    return float(np.sign(slope) * np.corrcoef(trend, disparities)[0, 1])
