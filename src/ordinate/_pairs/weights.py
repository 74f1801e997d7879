"""The user's weights for pairs."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError
from ordinate._core.triangle import objects_at
from ordinate._inputs.ids import find_rows
from ordinate._inputs.objects import Objects, name_objects
from ordinate._metrics.precomputed import Precomputed, condense, read_matrix, worst_asymmetry


def read_weights(weights: Any, n: int, ids: Any) -> Floats | None:
    """Check a square or condensed array of weights and condense it. None if all are 1."""
    if weights is None:
        return None
    if isinstance(weights, pd.DataFrame):
        rows = find_rows(range(n) if ids is None else ids, weights.index, "weights")
        weights = read_matrix(weights, "weights").items[np.ix_(rows, rows)]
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
