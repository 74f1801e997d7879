"""A map's objects and new ones as one input: the old first, and a known id in its old place."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import squareform

from ordinate._core.arrays import Floats, Ints
from ordinate._core.errors import InputError, listing
from ordinate._inputs.dataset import Dataset
from ordinate._inputs.ids import Matcher
from ordinate._inputs.objects import Objects, as_pandas, labels, object_array
from ordinate._metrics.features import dense
from ordinate._metrics.input import Input
from ordinate._metrics.lookup import MatrixLookup, among
from ordinate._pairs.pairs import Pairs
from ordinate._pairs.reference import Reference, prepared
from ordinate._pairs.widening import widened

_WHOLE = "Pass the whole square matrix, of the old objects and the new ones."


@dataclass(frozen=True)
class Arrivals:
    """`new` objects, as `reader` read them, take these `rows` among all n, which have `ids`.

    `source` holds all objects as they are measured, unless the map did not keep the old ones.
    """

    reader: Reference
    new: Objects
    rows: Ints
    ids: Any
    n: int
    source: Input | None

    def among(self, old: Any, new: Any) -> Any:
        """One array of a row for each object, from those of the old and of the new ones."""
        return _merged(old, new, self.rows)

    def dressed(self, reference: Reference) -> Reference:
        """A reference of measured objects, able to read raw ones as the map always did."""
        return replace(reference, preparation=self.reader.preparation, encoder=self.reader.encoder)


def arrivals(reader: Reference, ids: Any, n: int, X: Any, kept: Pairs | None) -> Arrivals:
    """`X` joins n objects with these `ids`. A small map of a matrix has `kept` all its pairs."""
    if (is_matrix := reader.metric.kind == "dissimilarity") and not _are_rows(X := as_pandas(X), n):
        return _of_whole_matrix(reader, ids, n, X)
    if is_matrix:
        return _of_rows(reader, ids, n, X, kept)
    if reader.encoder is not None:
        reader = replace(reader, encoder=widened(reader.encoder, reader.raw(X), n))
    new, old, source = reader.read(X), reader.objects, None
    reader.metric.check(new)
    is_clash = ids is not None and _may_number_rows(X) and numbers_clash(new.ids, ids)
    rows, ids = _places(ids, n, replace(new, ids=None) if is_clash else new)
    if len(old) == n:
        everyone = Objects(_merged(old.items, new.items, rows), ids, old.columns)
        source = Input(None, "", reader.metric, everyone)
    return Arrivals(reader, new, rows, ids, n + int((rows >= n).sum()), source)


def _may_number_rows(X: Any) -> bool:
    """Whether its labels have no name, like the row numbers that filtering or sorting leaves."""
    if isinstance(X, Dataset):
        return not X.id_column
    is_pandas = isinstance(X, pd.DataFrame | pd.Series)
    return is_pandas and X.index.name is None and pd.api.types.is_integer_dtype(X.index)


def numbers_clash(new: Iterable[Any] | None, old: Iterable[Any]) -> bool:
    """Whether the `new` ids are all plain numbers, and any of them is among the `old`."""
    names = pd.Index([] if new is None else list(map(str, new)), dtype=object)
    return bool(names.str.fullmatch("0|[1-9][0-9]*").all() and names.isin(map(str, old)).any())


def _merged(old: Any, new: Any, rows: Ints) -> Any:
    n = old.shape[0]
    if sparse.issparse(old):
        both = sparse.vstack([old, sparse.csr_array(new)], "csr")
    else:
        both = np.concatenate([old, dense(new)])
    order = np.arange(n + (rows >= n).sum())
    order[rows] = n + np.arange(len(rows))
    return both if len(order) == both.shape[0] else both[order]


def _places(ids: Any, n: int, new: Objects) -> tuple[Ints, Any]:
    """Each new object's row, and the ids of all.

    A replaced object is lost, so only the very same id counts: no respelling, and no row number.
    """
    after = np.arange(n, n + len(new))
    if ids is None and new.ids is None:
        return after, None
    names = pd.Index(list(map(str, range(n) if ids is None else ids)))
    if new.ids is None:
        first = max([n - 1, *(int(name) for name in names if name.isdecimal())]) + 1
        return after, object_array([*ids, *range(first, first + len(new))])
    given = pd.Index(list(map(str, new.ids)))
    if ids is None:
        are_distinct = given.is_unique and not given.isin(names).any()
        return after, object_array([*range(n), *new.ids]) if are_distinct else None
    is_unclear = given.duplicated() | given.isin(names[names.duplicated()])
    if is_unclear.any():
        raise InputError(
            f"Several objects have the id {listing(given[is_unclear].unique())}. An update "
            "replaces the object of a known id, so each id must name one."
        )
    rows = pd.Series(range(n), names)[~names.duplicated()].reindex(given, fill_value=-1).to_numpy()
    is_added = rows < 0
    return np.where(is_added, n + is_added.cumsum() - 1, rows), np.append(ids, new.ids[is_added])


def _are_rows(X: Any, n: int) -> bool:
    """Whether `X` has a row for each new object, and is not the matrix of all."""
    if sparse.issparse(X) or hasattr(X, "ids") or np.ndim(X) != 2:
        return False
    height, width = np.shape(X)
    return height != width or (height == n and bool(np.nan_to_num(np.diagonal(X)).any()))


def _of_whole_matrix(reader: Reference, ids: Any, n: int, X: Any) -> Arrivals:
    metric = reader.metric
    objects = prepared(metric.read(X), metric, reader.preparation)[1]
    if metric.is_list(objects):
        raise InputError("A map cannot grow by a sparse matrix. Fit all objects, with init=.")
    matrix, total, names = objects.items, metric.count(objects), objects.ids
    if total < n:
        raise InputError(f"The matrix has {total:,} objects, and the map {n:,}. {_WHOLE}")
    rows = np.arange(n, total)
    if ids is not None and names is not None:
        if (old := Matcher(names).positions(ids)).min() < 0:
            try:  # For its list of names, which scikit-learn's checks ask for.
                reader.read(X)
            except InputError as error:
                raise InputError(f"{error} {_WHOLE}") from None
            raise InputError(f"The matrix lacks {listing(ids[old < 0])}. {_WHOLE}")
        if (old != np.arange(n)).any():
            order = np.append(old, np.delete(np.arange(total), old))
            matrix, names = among(matrix, order, total), names[order]
    elif ids is not None:
        names = _places(ids, n, Objects(rows))[1]
    new = Objects(
        MatrixLookup(matrix).between(rows, np.arange(n)), names if names is None else names[n:]
    )
    source = Input(None, "", metric, Objects(matrix, names, names))
    return Arrivals(reader, new, rows, names, total, source)


def _of_rows(reader: Reference, ids: Any, n: int, X: Any, kept: Pairs | None) -> Arrivals:
    """Rows to the old objects, and perhaps to the new ones. Pairs that they lack are missing."""
    is_labelled = isinstance(X, pd.DataFrame) and labels(X.columns) is not None and ids is not None
    values, count = np.asarray(X), len(X)
    within: Floats = np.full((count, count), np.nan)
    if is_labelled and (own := Matcher(X.columns).positions(X.index)).min() >= 0:
        within = values[:, own]
    elif values.shape[1] == n + count:
        within, X = values[:, n:], X.iloc[:, :n] if isinstance(X, pd.DataFrame) else values[:, :n]
    new = reader.read(X)
    if kept is None or kept.n != n:
        raise InputError(f"This map did not keep all its dissimilarities. {_WHOLE}")
    rows, ids = _places(ids, n, new)
    to_old, total = reader.dissimilarities(new), n + int((rows >= n).sum())
    matrix = np.full((total, total), np.nan)
    matrix[:n, :n] = squareform(kept.values * kept.unit)
    matrix[rows, :n], matrix[:n, rows] = to_old, to_old.T
    matrix[np.ix_(rows, rows)] = reader.preparation.on_new(within.astype(np.float64))
    np.fill_diagonal(matrix, 0)
    source = Input(None, "", reader.metric, Objects(matrix, ids, ids))
    return Arrivals(reader, new, rows, ids, total, source)
