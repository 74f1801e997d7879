"""Gower's dissimilarity: the mean difference over the columns that both objects have.

Gower (1971), A general coefficient of similarity and some of its properties. Numbers differ by
their share of the column's range, and words by 1 unless they are the same.
"""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError, listing
from ordinate._inputs.objects import Objects, as_pandas, labels, row_labels
from ordinate._metrics.features import check_width, dense, select_columns
from ordinate._metrics.metric import Metric


@dataclass(frozen=True)
class _Ranked(Objects):
    """`orders` holds the levels of the columns whose categories were turned into ranks."""

    orders: dict[int, list[str]] = field(default_factory=dict)


@saved("gower_metric")
@dataclass(frozen=True)
class GowerMetric(Metric):
    """Cells are floats, or else text in a column whose range is NaN. A gap is NaN."""

    ranges: Floats | None = None
    orders: dict[int, list[str]] = field(default_factory=dict)
    kind = "features"
    name = "gower"
    allows_gaps = True

    @property
    def nominal(self) -> list[int]:
        """The columns that hold words."""
        extents = () if self.ranges is None else self.ranges
        return [j for j, extent in enumerate(extents) if np.isnan(extent) or j in self.orders]

    def read(self, X: Any, like: Objects | None = None) -> Objects:
        table = select_columns(as_pandas(dense(X)), like)
        if np.ndim(table) != 2:
            raise InputError("The gower metric needs a table of objects × columns.")
        frame = pd.DataFrame(table).infer_objects()
        if like is not None:
            check_width(frame, like.items.shape[1])
        orders = dict(self.orders)
        cells = [self._cells(frame.iloc[:, j], j, orders) for j in range(frame.shape[1])]
        columns = labels(getattr(table, "columns", None))
        return _Ranked(np.column_stack(cells), row_labels(X), columns, orders)

    def _cells(self, column: pd.Series, j: int, orders: dict[int, list[str]]) -> Any:
        is_learnt = self.ranges is not None
        if not is_learnt and getattr(column.dtype, "ordered", False):
            orders[j] = list(map(str, column.cat.categories))
        words = column.astype(object).map(_word, na_action="ignore")
        if j in orders:
            ranks = pd.Index(orders[j]).get_indexer(words)
            if len(unknown := words[(ranks < 0) & words.notna()]):
                raise InputError(
                    f"Column {column.name!r} had no level {listing(unknown.unique())}."
                )
            return np.where(ranks < 0, np.nan, ranks)
        if column.dtype.kind == "M":
            column = (column.dt.tz_localize(None) - pd.Timestamp(0)) / pd.Timedelta(days=1)
        is_number = pd.api.types.is_numeric_dtype(column) or column.isna().all()
        if np.isnan(self.ranges[j]) if self.ranges is not None else not is_number:
            return (
                words.astype(object).where(words.notna() & (words != ""), np.nan).to_numpy(object)
            )
        if not is_number:
            raise InputError(f"Column {column.name!r} held numbers in the fit, and now has text.")
        return column.astype("Float64").to_numpy(np.float64, na_value=np.nan)

    def check(self, objects: Objects) -> None:
        if (is_empty := pd.isna(objects.items).all(axis=1)).any():
            raise InputError(f"Object {objects.names(np.flatnonzero(is_empty))} has no values.")
        if (is_wild := ((objects.items == np.inf) | (objects.items == -np.inf)).any(axis=1)).any():
            raise InputError(
                f"Object {objects.names(np.flatnonzero(is_wild))} has an infinite value."
            )

    def learn(self, objects: Objects) -> Self:
        self.check(objects)
        if self.ranges is not None:
            return self
        ranges = np.array([_range(column) for column in objects.items.T])
        return replace(self, ranges=ranges, orders=getattr(objects, "orders", {}))

    def between(self, a: Any, b: Any) -> Floats:
        assert self.ranges is not None
        sums, counts = np.zeros((2, len(a), len(b)))
        for ours, theirs, extent in zip(a.T, b.T, self.ranges, strict=True):
            values = np.concatenate([ours, theirs])
            if np.isnan(extent):
                codes = pd.factorize(values)[0]
                values = np.where(codes < 0, np.nan, codes)
            values = values.astype(np.float64)
            gaps = np.abs(values[: len(a), None] - values[len(a) :])
            counts += gaps == gaps
            sums += np.fmax(np.minimum(gaps, 1) if np.isnan(extent) else gaps / extent, 0)
        return np.divide(sums, counts, np.full(sums.shape, np.nan), where=counts > 0)


def _word(value: object) -> str:
    """pandas turns whole numbers into floats beside a gap."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _range(column: Any) -> float:
    """NaN for words. A constant column never differs, whatever it is divided by."""
    known = column[~pd.isna(column)]
    if len(known) and isinstance(known[0], str):
        return np.nan
    return (float(np.ptp(known.astype(np.float64))) if len(known) else 0) or np.inf
