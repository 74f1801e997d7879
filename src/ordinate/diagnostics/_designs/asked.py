"""The arguments that the public tests share, turned into dissimilarities and a design.

A column that is tested must not also make the dissimilarities, which would then confirm it.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._core.errors import InputError, listing, warn
from ordinate._inputs.dataset import column_in, table_in, without_columns
from ordinate._inputs.objects import as_pandas
from ordinate._metrics.input import Input, take_apart
from ordinate.diagnostics._designs.formula import parse_formula
from ordinate.diagnostics._designs.measured import Measured, check_is_data, measure_input
from ordinate.diagnostics._designs.terms import Design, read_design
from ordinate.prepare._preparation import Preparation, Steps

_ECOLOGICAL = {"missing_as_zero", "relative", "sqrt", "wisconsin"}


def measured_design(
    X: Any,
    groups: Any,
    measuring: tuple[Any, Any, Steps],
    n_jobs: int | None,
    missing: str,
    *,
    numbers: bool = False,
    strata: Any = None,
    units: Any = None,
    formula: str | None = None,
) -> tuple[Measured, Design]:
    """`measuring` holds the metric, its parameters and the steps of `prepare`."""
    check_is_data(X)
    metric, params, prepare = measuring
    names = None if formula is None else list(parse_formula(formula).names)
    if groups is None and names is None:
        raise InputError("Give the groups, or a formula of columns of X.")
    groups = _from_columns(X, names if groups is None else groups)
    strata, units = _from_columns(X, strata), _from_columns(X, units)
    if metric != "precomputed" and (table := table_in(X)) is not None:
        tested = [*_own(table, groups, names), *_own(table, strata), *_own(table, units)]
        if tested:
            X, params = without_columns(X, tested), _without(params, tested)
    steps = set(dict(Preparation.of(prepare).named()))
    if metric == "auto" and steps and steps <= _ECOLOGICAL:
        metric = "braycurtis"
    given = take_apart(
        X, "precomputed" if hasattr(X, "condensed_form") else metric, params, prepare
    )
    if metric == "auto" and not (steps or params):
        _warn_of_counts(given)
    measured = measure_input(given, n_jobs)
    design = read_design(
        measured.ids, groups, strata, missing, numbers=numbers, units=units, formula=formula
    )
    return measured, design


def _from_columns(X: Any, given: Any) -> Any:
    """The columns of `X` that `given` names, if it is a name or a short list of names."""
    names = [given] if isinstance(given, str) else given
    table = table_in(X)
    if table is None or not isinstance(names, list | tuple) or not 0 < len(names) < len(table):
        return given
    if not all(isinstance(name, str) for name in names):
        return given
    columns = {name: column_in(X, name) for name in names}
    unknown = [name for name, column in columns.items() if column is None]
    if unknown and (len(unknown) < len(columns) or len(columns) == len(names)):
        raise InputError(f"X has no column {listing(unknown)}. It has {listing(table, 12)}.")
    return given if unknown else pd.DataFrame(columns).reset_index(drop=True)


def _own(table: pd.DataFrame, given: Any, only: list[str] | None = None) -> list[Any]:
    """The columns of `table` that are also in `given`, by name or else by their values."""
    if not pd.api.types.is_list_like(given):
        return []
    found = []
    for name, column in pd.DataFrame(as_pandas(given)).items():
        if only is not None and str(name) not in only:
            continue
        if isinstance(name, str) and name in table:
            found.append(name)
        elif len(column) == len(table):
            found += _copies(table, column)
    return found


def _copies(table: pd.DataFrame, column: pd.Series) -> list[Any]:
    for rows in slice(20), slice(None):  # The first rows rule out most columns.
        cells = table.iloc[rows].to_numpy(object).astype(str)
        table = table.loc[:, (column.to_numpy(object)[rows].astype(str) == cells.T).all(axis=1)]
    return list(table.columns)


def _without(params: Any, names: list[Any]) -> Any:
    """A model's `metric_params` may give a role to a column that is tested."""
    if not isinstance(params, Mapping):
        return params
    by_column = [key for key in ("roles", "importance") if isinstance(params.get(key), Mapping)]
    kept = {key: {k: v for k, v in params[key].items() if k not in names} for key in by_column}
    return {**params, **kept}


def _warn_of_counts(given: Input) -> None:
    """Other packages test counts by Bray-Curtis, and a test has no map to show the difference."""
    items, encoder = given.objects.items, given.encoder
    if given.metric.kind != "features":
        return
    if encoder is not None:
        if encoder.metric not in ("euclidean", "mixed"):
            return
        features = given.X.iloc[:, encoder.used]
        if any(kind.kind not in "iuf" for kind in features.dtypes):
            return
        items = features.to_numpy(np.float64, na_value=np.nan)
    values = items.data if sparse.issparse(items) else items
    has_zeros = sparse.issparse(items) or (values == 0).mean() > 0.1
    is_whole = not (values % 1 > 0).any()
    totals = items.sum(axis=1)
    are_shares = any(np.allclose(totals, whole, rtol=0.02) for whole in (1, 100))
    # Named columns were judged already, and are not doubted unless they are sparse counts.
    is_like = (has_zeros or is_whole) if encoder is None else (has_zeros and is_whole)
    if (is_like or are_shares) and items.shape[1] > 2 and not (values < 0).any():
        name = "euclidean" if encoder is None else encoder.metric
        warn(
            f"X looks like abundances, and is tested by the {name} metric. For Bray-Curtis, pass "
            f"metric='braycurtis'. To go on as it is, pass metric={name!r}."
        )
