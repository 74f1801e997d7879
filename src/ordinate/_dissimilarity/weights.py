"""The user's weights for pairs."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError, listing
from ordinate._core.triangle import objects_at
from ordinate._dissimilarity.objects import Objects, name_objects
from ordinate._dissimilarity.precomputed import Precomputed, condense, read_matrix, worst_asymmetry


def read_weights(weights: Any, n: int, ids: Any) -> Floats | None:
    """Check a square or condensed array of weights and condense it. None if all are 1."""
    if weights is None:
        return None
    if isinstance(weights, pd.DataFrame):
        weights = _in_order(weights, range(n) if ids is None else ids, strict=ids is not None)
    given = read_matrix(weights.toarray() if sparse.issparse(weights) else weights, "weights")
    if (count := Precomputed().count(given)) != n:
        raise InputError(
            f"weights must be {n:,} × {n:,}, one for each pair, not for {count:,} objects."
        )

    if given.items.ndim == 1:
        values = given.items.astype(np.float64)
    else:
        values, unit, gap = condense(given.items, 1)
        values *= unit
        if gap > 0:
            worst = worst_asymmetry(given.items, Objects(given.items, ids))
            raise InputError(f"weights must be symmetric. {worst}")
    if (bad := np.flatnonzero(~((values >= 0) & (values < np.inf)))).size:
        i, j = objects_at(bad[0], n)
        raise InputError(
            f"weights must be finite and not negative, but the pair of {name_objects(ids, [i])} "
            f"and {name_objects(ids, [j])} has the weight {values[bad[0]]:g}."
        )
    return None if (values == 1).all() else values


def _in_order(table: Any, ids: Any, strict: bool) -> Any:
    """A labelled table of weights, in the order of the objects."""
    rows, wanted = (pd.Index(list(map(str, names))) for names in (table.index, ids))
    if rows.is_unique and wanted.is_unique and set(rows) == set(wanted):
        matrix = read_matrix(table, "weights").items
        order = rows.get_indexer(wanted)
        return matrix[np.ix_(order, order)]
    if strict and not rows.equals(wanted) and not isinstance(table.index, pd.RangeIndex):
        unmatched = rows.symmetric_difference(wanted)
        raise InputError(
            f"The labels of weights are not those of the objects: {listing(unmatched)}."
        )
    return table
