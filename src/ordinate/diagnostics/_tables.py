"""Coordinates and outside variables as labelled tables, matched row to row."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types
from sklearn.utils.validation import check_is_fitted

from ordinate._core.arrays import Floats, Ints
from ordinate._core.checks import check_number
from ordinate._core.errors import InputError, listing
from ordinate._core.words import axis_names
from ordinate._inputs.ids import find_rows
from ordinate._inputs.objects import as_pandas, labels
from ordinate._inputs.scales import calendar_ranks, ranks_of
from ordinate._map.mapper import Mapper
from ordinate._metrics.features import as_numbers
from ordinate.diagnostics._fit import map_ids

_MOST_RANKED = 30


def coordinates(map: Any) -> pd.DataFrame:
    """The coordinates of a fitted estimator, a DataFrame or an array, checked and labelled."""
    if isinstance(map, Mapper):
        check_is_fitted(map, "embedding_")
        return pd.DataFrame(map.embedding_, map_ids(map), axis_names(map.embedding_.shape[1]))
    if hasattr(map, "fit"):
        raise InputError(
            f"Pass one of ordinate's fitted estimators or coordinates, not a {type(map).__name__}."
        )
    points = as_numbers(map, ensure_2d=False, dtype=np.float64)
    points = points.reshape(len(points), -1)
    index = map.index if isinstance(map, pd.DataFrame | pd.Series) else None
    named = isinstance(map, pd.DataFrame) and labels(map.columns) is not None
    frame = pd.DataFrame(points, index, map.columns if named else axis_names(points.shape[1]))
    if (bad := ~np.isfinite(points).all(axis=1)).any():
        raise InputError(
            f"Coordinates must be finite, and those of {listing(frame.index[bad])} are not."
        )
    return frame


def chosen_axes(frame: pd.DataFrame, dims: Sequence[int]) -> pd.DataFrame:
    """Some axes of a map, by their numbers from 1."""
    if np.ndim(dims) != 1 or not len(dims) or len(set(dims)) < len(dims):
        raise InputError(f"dims must list different axes, such as (1, 2), not {dims!r}.")
    for dim in dims:
        check_number("Each of dims", dim, at_least=1, at_most=frame.shape[1], whole=True)
    return frame.iloc[:, [dim - 1 for dim in dims]]


def aligned(ids: pd.Index, table: Any, name: str) -> pd.DataFrame:
    """A table or a column with one row for each id, which is empty where it had none."""
    if not types.is_list_like(table):
        hint = f" Pass the column itself, as table[{table!r}]." * isinstance(table, str)
        raise InputError(f"{name} must have a value for each object, not be {table!r}.{hint}")
    frame = pd.DataFrame(as_pandas(table))
    has_index = isinstance(table, pd.DataFrame | pd.Series | dict)
    rows = find_rows(ids, frame.index if has_index else range(len(frame)), name, "warn")
    return frame.reset_index(drop=True).reindex(rows).set_axis(ids).infer_objects()


def aligned_column(ids: pd.Index, given: Any, name: str) -> pd.Series:
    """`aligned`, for an argument that must be one column. Its name is None if it came with none."""
    table = aligned(ids, given, name)
    if table.shape[1] != 1:
        raise InputError(f"{name} must be one column, not {table.shape[1]}.")
    is_named = getattr(given, "name", None) is not None or labels(table.columns) is not None
    return table.iloc[:, 0].rename(table.columns[0] if is_named else None)


def measurements(column: pd.Series) -> Floats | None:
    """A column of numbers or dates (days from 1970) with NaN for gaps. None for categories."""
    if types.is_datetime64_any_dtype(column):
        column = column.dt.tz_localize(None) - pd.Timestamp(0)
    if types.is_timedelta64_dtype(column):
        column = column / pd.Timedelta(days=1)
    if types.is_bool_dtype(column) or not types.is_any_real_numeric_dtype(column):
        return None
    values = column.to_numpy(np.float64, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def are_codes(values: Floats) -> bool:
    """Whether numbers look like the codes of groups: few, whole and repeated."""
    distinct = pd.unique(values[~np.isnan(values)])
    return len(distinct) <= min(12, len(values) / 2) and not (distinct % 1).any()


def categories(column: pd.Series) -> tuple[Ints, list[Any]]:
    """Each row's code, −1 for a gap, and the levels: sorted, unless the column has an order."""
    if types.is_object_dtype(column):  # Its values may not be comparable, or even hashable.
        column = column.map(str, na_action="ignore")
    codes, found = pd.factorize(column, sort=True)
    levels = list(found)
    if isinstance(column.dtype, pd.CategoricalDtype) or not types.is_string_dtype(found):
        return codes, levels
    order = sorted(range(len(levels)), key=lambda code: _padded(levels[code]))
    if ranks := word_ranks(levels):
        order.sort(key=np.nan_to_num(ranks, nan=np.inf).__getitem__)
    places = np.append(np.argsort(order), -1)
    return places[codes], [levels[code] for code in order]


def word_ranks(levels: Sequence[str]) -> Sequence[float] | None:
    """The order of seasons, or of the answers on a scale. "Don't know" has NaN."""
    if not 1 < len(levels) <= _MOST_RANKED or all(level[:1].isdigit() for level in levels):
        return None
    return calendar_ranks(levels) or ranks_of(levels)


def _padded(name: str) -> str:
    """A key by which "day 2" comes before "day 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())
