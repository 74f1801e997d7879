"""Outside variables on a map: numbers as arrows, and categories as centroids."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats, Ints
from ordinate._core.checks import Seed, check_number, draw_seed
from ordinate._core.errors import InputError, listing, warn
from ordinate.diagnostics._circular import made_from
from ordinate.diagnostics._shuffles import (
    Statistic,
    p_value,
    share_between_groups,
    under_permutation,
)
from ordinate.diagnostics._tables import (
    aligned,
    aligned_column,
    categories,
    chosen_axes,
    coordinates,
    measurements,
)


@dataclass(frozen=True, eq=False)
class FittedVariables:
    """How closely outside variables follow a map. `n` counts the objects that have a value.

    Attributes
    ----------
    arrows : DataFrame
        By numeric variable: the unit vector along which it rises fastest, `r2` of its regression
        on the axes, `p_value` and `n`.
    factors : DataFrame
        By categorical variable: `r2`, the share of the map's variance that lies between its
        levels, `p_value` and `n`.
    centroids : DataFrame
        By variable and level: the mean position, and `n`.
    made_from : list
        The variables that the map was made from. Their `p_value` is NaN.
    """

    arrows: pd.DataFrame
    factors: pd.DataFrame
    centroids: pd.DataFrame = field(repr=False)
    made_from: list[Any] = field(default_factory=list)


def untested(fitted: FittedVariables, names: Sequence[Any]) -> FittedVariables:
    """Without the p-values of the variables that the map was made from."""
    arrows, factors = (
        table.assign(p_value=table["p_value"].mask(table.index.isin(names)))
        for table in (fitted.arrows, fitted.factors)
    )
    return replace(fitted, arrows=arrows, factors=factors, made_from=list(names))


def worth_drawing(fitted: FittedVariables, table: pd.DataFrame, max_p: float) -> pd.DataFrame:
    """The significant rows of `table`, and the untested ones that the map was made from."""
    return table[(table["p_value"] <= max_p) | table.index.isin(fitted.made_from)]


def fit_variables(
    map: Any,
    variables: Any,
    *,
    dims: Sequence[int] | None = None,
    n_permutations: int = 999,
    strata: Any = None,
    random_state: Seed = None,
) -> FittedVariables:
    """Fit each variable to the map on its own, as vegan's `envfit` does.

    Parameters
    ----------
    map : fitted estimator, DataFrame or array
        An estimator knows its features and the variables of its restriction, which get no p-value.
    variables : DataFrame, Series, dict or array
        Rows are matched by id if both sides have ids. Numbers and dates become arrows. Text,
        booleans and pandas categories become centroids. A gap leaves the object out of that
        variable's fit alone.
    dims : list of int, optional
        The axes to use, counted from 1. By default, all.
    n_permutations : int
    strata : Series or array, optional
        Blocks of the design. Values are shuffled only within a block.
    random_state : int, Generator or RandomState, optional
    """
    check_number("n_permutations", n_permutations, at_least=0, whole=True)
    frame = coordinates(map)
    frame = frame if dims is None else chosen_axes(frame, dims)
    table = aligned(frame.index, variables, "variables")
    if table.columns.has_duplicates:
        twice = table.columns[table.columns.duplicated()]
        raise InputError(f"variables has more than one column named {listing(twice)}.")
    blocks = None if strata is None else _blocks(frame.index, strata)
    points, seed = frame.to_numpy(), draw_seed(random_state)

    def tested(statistic: Statistic, known: Any) -> list[Any]:
        n = int(known.sum())
        r2 = min(1.0, float(statistic(np.arange(n)[None])[0]))
        within = None if blocks is None else blocks[known]
        return [r2, p_value(r2, under_permutation(statistic, n, n_permutations, seed, within)), n]

    arrows, factors, centroids = {}, {}, {}
    for name, column in table.items():
        values = measurements(column)
        if values is not None:
            known = ~np.isnan(values)
            if _can_fit(points[known], values[known], points.shape[1] + 1):
                direction, statistic = _regression(points[known], values[known])
                arrows[name] = [*direction, *tested(statistic, known)]
            continue
        codes, levels = categories(column)
        known = codes >= 0
        if _can_fit(points[known], codes[known], len(levels)):
            statistic = share_between_groups(_centred(points[known]), codes[known])
            factors[name] = tested(statistic, known)
            groups = frame[known].groupby(codes[known])
            for (code, mean), size in zip(groups.mean().iterrows(), groups.size(), strict=True):
                centroids[name, levels[code]] = [*mean, size]
    if unfit := [name for name in table.columns if name not in arrows and name not in factors]:
        warn(
            f"Left out {listing(unfit)}: a variable must vary, and have more values than its fit "
            "has coefficients (its levels, or the map's axes and a mean)."
        )
    index = pd.MultiIndex.from_tuples(list(centroids), names=["variable", "level"])
    fitted = FittedVariables(
        _by_variable(arrows, [*frame.columns, "r2", "p_value", "n"]),
        _by_variable(factors, ["r2", "p_value", "n"]),
        pd.DataFrame(list(centroids.values()), index, [*frame.columns, "n"]),
    )
    return untested(fitted, made_from(map, table))


def _by_variable(rows: dict[Any, list[Any]], columns: list[Any]) -> pd.DataFrame:
    index = pd.Index(list(rows), name="variable", tupleize_cols=False)
    return pd.DataFrame(list(rows.values()), index, columns)


def _blocks(ids: pd.Index, strata: Any) -> Ints:
    column = aligned_column(ids, strata, "strata")
    if column.isna().any():
        raise InputError("strata must have a block for every object.")
    return categories(column)[0]


def _can_fit(points: Floats, values: Any, n_coefficients: int) -> bool:
    return (
        len(values) > n_coefficients and bool(np.ptp(values)) and bool(np.ptp(points, axis=0).any())
    )


def _centred(values: Floats) -> Floats:
    values = values - values.mean(axis=0)
    return values / np.abs(values).max()


def _regression(points: Floats, values: Floats) -> tuple[Floats, Statistic]:
    values = _centred(values)
    values /= np.linalg.norm(values)
    basis, sizes, turn = np.linalg.svd(_centred(points), full_matrices=False)
    kept = sizes > 1e-10 * sizes[0]  # An axis of zeros explains nothing.
    basis = basis[:, kept]
    slopes = (values @ basis / sizes[kept]) @ turn[kept]
    direction = slopes / (np.linalg.norm(slopes) or 1)
    return direction, lambda orders: np.sum((values[orders] @ basis) ** 2, axis=1)
