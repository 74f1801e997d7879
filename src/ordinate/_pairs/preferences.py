"""A table of people × items, as the pairs between two sets of objects."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from ordinate._core.arrays import Floats, Ints
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError, listing
from ordinate._inputs.dataset import unpacked
from ordinate._inputs.objects import Objects, object_array
from ordinate._metrics.features import FeatureMetric
from ordinate._pairs.listed import ListedPairs, make_listed


@saved("preferences")
@dataclass(frozen=True)
class Preferences(FeatureMetric):
    """A row holds a person's dissimilarities to the items, or `top` less those if it is set."""

    name: str = "unfolding"
    params: Any = None
    top: float | None = None
    is_one_set = False

    def read(self, X: Any, like: Objects | None = None) -> Objects:
        X = unpacked(X)
        if sparse.issparse(X.items if isinstance(X, Objects) else X):
            raise InputError("Unfolding takes no sparse matrix. Pass a table with NaN for gaps.")
        return super().read(X, like)

    def check(self, objects: Objects) -> None:
        self._refuse_cells(objects, np.isinf(objects.items), "an infinite value")
        if (is_empty := np.isnan(objects.items).all(axis=1)).any():
            raise InputError(f"The row of {objects.names(np.flatnonzero(is_empty))} is empty.")
        if self.top is None and (is_negative := objects.items < 0).any():
            advice = " Negative values in data need ratings=True (--ratings), if high means liked."
            self._refuse_cells(objects, is_negative, "a negative value", advice)

    def of_ratings(self, table: Floats) -> Self:
        """Turn the scale round, so that 1 to 5 becomes 5 to 1."""
        known = table[np.isfinite(table)]
        return replace(self, top=float(known.max() + max(known.min(), 0)) if len(known) else 0.0)

    def between(self, a: Any, b: Any) -> Floats:
        """From the people `a` to the items. A rating above any in the fit counts as the top one."""
        table = np.array(a, np.float64)
        return table if self.top is None else np.maximum(self.top - table, 0)


@dataclass(frozen=True, kw_only=True)
class TablePairs(ListedPairs):
    """The known cells of a `table`, which is in the input's units."""

    table: Floats
    is_one_set = False

    @property
    def most_axes(self) -> int:
        return self.table.shape[1] - 1

    @property
    def row_starts(self) -> Ints:
        return self.starts[: len(self.table) + 1]


def table_pairs(kept: Objects) -> TablePairs:
    """The people come first, and then the items. A person's pairs rise, and twins have one row."""
    table, (n, m) = kept.items, kept.items.shape
    ids, known = joint_ids(kept), ~np.isnan(table)
    if not (is_rated := known.any(axis=0)).all():
        raise InputError(f"Nobody has a value for the item {listing(ids[n:][~is_rated])}.")
    order = np.argsort(table, axis=1, kind="stable")
    listed = np.take_along_axis(known, order, axis=1)
    values = np.take_along_axis(table, order, axis=1)[listed]
    counts = np.concatenate([known.sum(axis=1), np.zeros(m, int)])
    pairs = make_listed(values, 1.0, counts, (order[listed] + n).astype(np.int32), ids)
    groups = np.unique(row_keys(table), return_inverse=True)[1]
    twins = np.concatenate([groups, groups.max() + 1 + np.arange(m)])
    return pairs.extended(TablePairs, table=table, twins=twins if groups.max() + 1 < n else None)


def row_keys(table: Floats) -> Any:
    """Values that are equal where rows are, gaps included."""
    cells = np.ascontiguousarray(np.where(np.isnan(table), -1, table + 0.0))
    return cells.view(f"V{cells.itemsize * cells.shape[1]}").ravel()


def joint_ids(kept: Objects) -> Any:
    """The labels of the people, and then of the items."""
    n, m = kept.items.shape
    items = [f"item {j}" for j in range(m)] if kept.columns is None else kept.columns
    return object_array([*(range(n) if kept.ids is None else kept.ids), *items])
