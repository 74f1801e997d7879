"""Stress against the number of dimensions."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from ordinate._core.checks import check_number
from ordinate._core.errors import InputError, collected_warnings
from ordinate._core.progress import report
from ordinate._map.fitted import FittedMap
from ordinate._map.mapper import Mapper
from ordinate._map.restricted import allows
from ordinate._pairs.pairs import Pairs
from ordinate.diagnostics._fit import Fit
from ordinate.diagnostics._refits import refit

_MOST_BY_DEFAULT = 6


def stress_by_dimension(
    model: Mapper, X: Any = None, *, dimensions: Iterable[int] | None = None, weights: Any = None
) -> pd.DataFrame:
    """Refit the model in each number of dimensions.

    Parameters
    ----------
    model : fitted model, STOPS or LandmarkMDS
    X, weights
        What was passed to `fit`. Only precomputed dissimilarities must be given again.
    dimensions : list of int, optional
        By default 1 to 6, and the model's own number and the next, as far as the objects allow.

    Returns
    -------
    DataFrame
        By dimension: `stress`, `current` (whether it is the model's own), and `note`, which holds
        the refit's warnings. Classical scaling and Isomap also have the axes' share of the
        positive eigenvalues, as `explained_variance_ratio` and as `share`.
    """
    fit = Fit.of(model)
    return dimension_table(fit.map, fit.measure(X, weights).pairs, dimensions)


def dimension_table(
    fitted: FittedMap, pairs: Pairs, dimensions: Iterable[int] | None, **changes: Any
) -> pd.DataFrame:
    """`changes` are to the parameters of the refits."""
    own = fitted.coordinates.shape[1]
    if dimensions is None:
        usual = {*range(1, _MOST_BY_DEFAULT + 1), own, own + 1}
        most = pairs.most_axes
        dimensions = [count for count in usual if count <= most and allows(fitted.layout, count)]
    counts = list(dimensions) if isinstance(dimensions, Iterable) else []
    if not counts:
        raise InputError(f"dimensions must list numbers, such as range(1, 7), not {dimensions!r}.")
    for count in counts:
        check_number("Each of dimensions", count, at_least=1, at_most=pairs.n - 1, whole=True)

    rows = {}
    for count in sorted(set(counts)):
        is_at_hand = count == own and pairs.n == len(fitted.coordinates)
        with collected_warnings() as warnings:
            other = fitted if is_at_hand else refit(fitted, pairs, n_components=count, **changes)
        row = {"stress": other.stress}
        if other.layout.axes is not None:
            row["explained_variance_ratio"] = row["share"] = other.layout.axes.shares.sum()
        rows[count] = row | {"current": count == own, "note": " ".join(map(str, warnings))}
        report("Dimension", len(rows), len(set(counts)))
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("dimensions")
