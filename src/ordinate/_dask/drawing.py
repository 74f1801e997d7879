"""The sample of a Dask collection that a fit takes in its place.

One pass counts the rows of each partition, and a second fetches the rows that were drawn among
them all. So every row has the same chance, and the sample does not depend on the partitions.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._core.arrays import Ints
from ordinate._core.checks import Seed, draw_seed
from ordinate._core.errors import InputError, warn
from ordinate._core.sampling import sample_rows
from ordinate._inputs.objects import Objects, object_array

# The rows that are drawn for a model that takes all pairs, and for one that samples them.
FOR_ALL_PAIRS, FOR_SAMPLED_PAIRS = 5000, 20_000
_CHANGED = (
    "The Dask collection has other rows each time that it is computed. Seed whatever is random in "
    "it, or call its persist()."
)


def draw(X: Any, size: int, random_state: Seed) -> Any:
    """About `size` rows in their order, labelled by the index or else by their row numbers."""
    import dask

    seed = 0 if random_state is None else draw_seed(random_state)
    parts = _partitions(X)
    lengths, gaps = _survey(X, parts)
    starts, n = np.cumsum([0, *lengths]), sum(lengths)
    if not n:
        raise InputError("The Dask collection has no rows.")
    if n > size and len(getattr(X, "columns", ())) == n:
        raise InputError(
            "The Dask DataFrame is square, and a sample of a matrix's rows is no matrix. Call its "
            "compute(), or pass its to_dask_array() if the columns are features."
        )
    # A table's metric takes missing values only if the fit has seen one.
    with_gap = [start + gap for start, gap in zip(starts, gaps, strict=False) if gap is not None]
    rows = np.union1d(sample_rows(n, size, seed), np.array(with_gap[:1], int))
    shares = np.split(rows, np.searchsorted(rows, starts[1:-1]))
    taken = [
        dask.delayed(_take)(part, share - start, length)
        for part, share, start, length in zip(parts, shares, starts, lengths, strict=False)
        if len(share)
    ]
    sample = _joined(X, dask.delayed(taken).compute(), rows)
    if len(rows) < n:
        warn(
            f"A sample is fitted: {len(rows):,} of the Dask collection's {n:,} rows. embedding_, "
            "the saved map and the report hold those alone, and ids_ names them. transform and "
            "fit_transform place all rows."
        )
    return sample


def _partitions(X: Any) -> list[Any]:
    """A task for each run of whole rows."""
    from dask import array, bag

    if isinstance(X, array.Array):
        if X.ndim in (1, 2):
            return list(X.rechunk({1: -1} if X.ndim == 2 else {}).to_delayed().ravel())
    elif is_table(X) or isinstance(X, bag.Bag):
        return list(X.to_delayed())
    raise InputError("A Dask collection must be an array of rows, a DataFrame or a bag.")


def _survey(X: Any, parts: list[Any]) -> tuple[list[int], list[int | None]]:
    """Each partition's number of rows, and its first row with a missing value if it is a table."""
    import dask
    from dask import array

    if isinstance(X, array.Array) and not np.isnan(X.shape[0]):
        return list(X.chunks[0]), []
    found = dask.delayed([dask.delayed(_length_and_gap)(part) for part in parts]).compute()
    return [length for length, _ in found], [gap for _, gap in found]


def is_table(X: Any) -> bool:
    """Whether a collection is a DataFrame or a Series. A scalar of one has most of its methods."""
    return hasattr(type(X), "dropna")


def count_rows(part: Any) -> int:
    return int(part.shape[0]) if hasattr(part, "shape") else len(part)


def _length_and_gap(part: Any) -> tuple[int, int | None]:
    gaps = np.flatnonzero(part.isna().any(axis=1) if isinstance(part, pd.DataFrame) else [])
    return count_rows(part), int(gaps[0]) if len(gaps) else None


def _take(part: Any, rows: Ints, length: int) -> Any:
    if count_rows(part) != length:
        raise InputError(_CHANGED)
    if isinstance(part, pd.DataFrame | pd.Series):
        return part.iloc[rows]
    if sparse.issparse(part):
        return sparse.csr_array(part)[rows]
    return part[rows] if hasattr(part, "shape") else object_array([part[row] for row in rows])


def _joined(X: Any, pieces: list[Any], rows: Ints) -> Any:
    if sparse.issparse(pieces[0]):
        return Objects(sparse.vstack(pieces, "csr"), rows.astype(object))
    if not isinstance(pieces[0], pd.DataFrame | pd.Series):
        values = np.concatenate(pieces)
        return (pd.Series if values.ndim == 1 else pd.DataFrame)(values, rows)
    from dask.dataframe.dispatch import concat

    table = concat(pieces)  # Unlike that of pandas, it unites the partitions' categories.
    # Dask numbers the rows of each file from 0, and such numbers name nothing.
    is_counted = table.index.name is None and table.index.dtype.kind in "iu"
    return table.set_axis(rows) if is_counted and not X.known_divisions else table
