"""Dissimilarities that the user brings, as a square matrix or a condensed vector."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import squareform

from ordinate._core.arrays import Floats
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError, listing, warn
from ordinate._core.jit import kernel
from ordinate._core.threads import thread_map
from ordinate._core.triangle import row_blocks, row_chunks, side
from ordinate._inputs.ids import Matcher
from ordinate._inputs.objects import Objects, as_pandas, labels, object_array, row_labels
from ordinate._inputs.stacks import by_subject, united
from ordinate._metrics.features import as_numbers, select_columns
from ordinate._metrics.metric import Metric, safe_unit, storage_type

# Round-off, in single precision too: relative to the pair's value, and to the largest value.
PAIR_ROUND_OFF = 1e-5
ROUND_OFF = 1e-6
# Distances that come from dot products have a diagonal of about the square root of round-off.
_DIAGONAL_ROUND_OFF = 1e-3


@saved("precomputed")
@dataclass(frozen=True)
class Precomputed(Metric):
    """A new object is a row of dissimilarities, and a training object is the number of a column."""

    kind = "dissimilarity"

    def read(self, X: Any, like: Objects | None = None) -> Objects:
        if like is None and (parts := by_subject(X)) is not None:
            return self._mean_of(parts)
        # scikit-bio's DistanceMatrix, or our Dataset. A masked array has both names too.
        if hasattr(X, "ids") and hasattr(X, "data") and not isinstance(X, np.ndarray):
            if like is None:
                ids = object_array(X.ids)
                return Objects(read_matrix(X.data, "dissimilarities").items, ids, ids)
            if sparse.issparse(X.data):
                return _read_rows(X.data, like)
            X = pd.DataFrame(X.data if X.data.ndim == 2 else squareform(X.data), X.ids, X.ids)
        return read_matrix(X, "dissimilarities") if like is None else _read_rows(X, like)

    def _mean_of(self, parts: dict[Any, Any]) -> Objects:
        read = {name: self.read(part) for name, part in parts.items()}
        counts = {name: self.count(each) for name, each in read.items()}
        ids, places = united({name: each.ids for name, each in read.items()}, counts)
        n = len(places[0] if ids is None else ids)
        sums, known = np.zeros((2, n, n))
        for (name, each), rows in zip(read.items(), places, strict=True):
            if sparse.issparse(each.items):
                raise InputError("The matrices of subjects must be dense, with NaN for gaps.")
            matrix = each.items if each.items.ndim == 2 else squareform(each.items)
            if (matrix < 0).any() and not np.nan_to_num(matrix.diagonal()).any():
                warn(
                    f"Subject {name} has negative dissimilarities, which count in the mean. If "
                    "they are a code for 'missing', leave those cells empty."
                )
            sums[np.ix_(rows, rows)] += np.where(np.isnan(matrix), 0, matrix)
            known[np.ix_(rows, rows)] += ~np.isnan(matrix)
        warn(
            f"The map is that of the mean of {len(parts):,} subjects' matrices. IndividualMDS "
            "(--model indscal) would also show how they differ."
        )
        return Objects(np.divide(sums, known, np.full((n, n), np.nan), where=known > 0), ids, ids)

    def between(self, a: Any, b: Any) -> Floats:
        if not sparse.issparse(a):
            return a[:, b].astype(np.float64, copy=False)
        stored, values = a[:, b].tocoo(), np.full((a.shape[0], len(b)), np.nan)
        values[stored.row, stored.col] = stored.data
        return values

    def keep(self, objects: Objects) -> Objects:
        return Objects(np.arange(self.count(objects)), objects.ids, objects.columns)

    def count(self, objects: Objects) -> int:
        return side(len(objects)) if objects.items.ndim == 1 else len(objects)

    def condensed(self, objects: Objects, ignored: Any, n_jobs: int | None) -> tuple[Floats, float]:
        matrix = objects.items
        if matrix.ndim == 1:
            values: Floats = np.empty(len(matrix), storage_type(self.count(objects)))
            unit = safe_unit(matrix[: self.count(objects)], values.dtype)
            return np.divide(matrix, unit, out=values), unit
        if ignored is not None:
            matrix = np.where(squareform(ignored), np.nan, matrix)
        values, unit, gap = condense(matrix, n_jobs)
        if gap > 0 or matrix.diagonal().any():
            largest = unit * float(np.fmax.reduce(values))
            check_diagonal(objects, largest)
            if gap > ROUND_OFF * largest:
                raise InputError(
                    f"The matrix is not symmetric. {worst_asymmetry(matrix, objects)} To average "
                    "the two directions, use ordinate.prepare.symmetrize, or --symmetrize."
                )
        return values, unit


def read_matrix(X: Any, what: str) -> Objects:
    """A square or condensed array. A table's columns are put in the order of its rows."""
    ids = columns = None
    if isinstance(X := as_pandas(X), pd.DataFrame):
        X = _align(X)
        ids, columns = row_labels(X), labels(X.columns)
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(float), np.nan)
    X = np.asarray(X) if isinstance(X, np.matrix) else X
    matrix = _stored(X) if sparse.issparse(X) else as_numbers(X, ensure_2d=False)
    n = side(matrix.shape[0])
    if matrix.ndim == 1 and n * (n - 1) // 2 != len(matrix):
        raise InputError(
            f"A condensed vector of {what} has n (n − 1) / 2 values, and {len(matrix):,} is no "
            "such number. Pass a square matrix, or all pairs in the order of SciPy's pdist."
        )
    if matrix.ndim == 2 and matrix.shape[0] != matrix.shape[1]:
        raise InputError(
            f"A matrix of {what} must be square, but this one has {matrix.shape[0]:,} rows and "
            f"{matrix.shape[1]:,} columns."
        )
    return Objects(matrix, columns if ids is None else ids, ids if columns is None else columns)


def _stored(matrix: Any) -> Any:
    """Compressed rows with just the stored entries. SciPy would add up one that is repeated."""
    if matrix.format in ("bsr", "dia") or matrix.ndim != 2:
        raise InputError(
            "Sparse dissimilarities must be a matrix in the format COO, CSR or CSC, which store "
            "only the entries that they were given."
        )
    entries = sparse.coo_array(matrix, copy=True)
    entries.data = as_numbers(entries.data, ensure_2d=False, dtype=np.float64)
    keys = entries.row.astype(np.int64) * matrix.shape[1] + entries.col
    _, firsts, copies = np.unique(keys, return_index=True, return_inverse=True)
    values = entries.data[firsts]
    differ = ~np.isclose(entries.data, values[copies], PAIR_ROUND_OFF, 0, equal_nan=True)
    if differ.any():
        at = differ.argmax()
        raise InputError(
            f"Row {entries.row[at]}, column {entries.col[at]} of the sparse matrix is stored "
            f"twice, as {values[copies[at]]:g} and as {entries.data[at]:g}. Keep one value."
        )
    return sparse.csr_array((values, (entries.row[firsts], entries.col[firsts])), matrix.shape)


def _align(table: Any) -> Any:
    rows, in_place = table.index, np.arange(len(table))
    positions = Matcher(table.columns).positions(rows)
    if len(rows) != table.shape[1] or (positions == in_place).all():
        return table
    if (np.sort(positions) == in_place).all():
        return table.iloc[:, positions]
    if all(labels(axis) is not None for axis in table.axes):
        misplaced = rows[(positions >= 0) & (positions != in_place)]
        if len(misplaced):
            raise InputError(
                "The rows and columns of the matrix are not the same objects: "
                f"{listing(misplaced)} stand at different places, and other labels do not match."
            )
    return table


def _read_rows(X: Any, like: Objects) -> Objects:
    if isinstance(X := as_pandas(X), pd.DataFrame):
        # Columns may be labelled like the training rows, or like the training columns.
        by_id = like.ids is not None and Matcher(X.columns).positions(like.ids).min() >= 0
        names = like.ids if by_id else like.columns
        if names is None and set(map(str, X.columns)) == set(map(str, range(len(like)))):
            names = np.arange(len(like))
        X = select_columns(X, Objects(like.items, columns=names))
    rows = _stored(X) if sparse.issparse(X) else as_numbers(X)
    if rows.shape[1] != len(like):
        raise InputError(
            f"X has {rows.shape[1]} features, but transform is expecting {len(like)} features as "
            "input: the dissimilarities from each new object to each training object."
        )
    return Objects(rows, row_labels(X))


def check_diagonal(objects: Objects, largest: float) -> None:
    diagonal = np.nan_to_num(objects.items.diagonal().astype(np.float64))
    row = int(np.abs(diagonal).argmax())
    if abs(diagonal[row]) > _DIAGONAL_ROUND_OFF * abs(largest):
        # The wrong option would turn the map inside out, so only the likely one is named.
        part = objects.items if sparse.issparse(objects.items) else objects.items[:500, :500]
        others = part.data if sparse.issparse(part) else part[~np.eye(len(part), dtype=bool)]
        others = np.abs(np.nan_to_num(others.astype(np.float64)))
        advice = (
            "It is larger than the rest, as that of similarities is. Convert them with "
            "ordinate.prepare.from_similarity, or --kind similarity."
            if diagonal.mean() > others.mean()
            else "To set it to 0, use ordinate.prepare.ignore_diagonal, or --ignore-diagonal."
        )
        # scikit-learn's checks ask for these words.
        start = "Negative values in data. " if diagonal[row] < 0 else ""
        raise InputError(
            f"{start}The diagonal must be zero, but object {objects.names([row])} has the value "
            f"{diagonal[row]:g} with itself. {advice}"
        )


def worst_asymmetry(matrix: Floats, objects: Objects) -> str:
    """A sentence on the pair whose two directions differ most."""
    worst = (0.0, 0, 0)
    for rows in row_chunks(len(matrix), len(matrix)):
        with np.errstate(invalid="ignore"):
            gaps = np.nan_to_num(np.abs(matrix[rows].astype(np.float64) - matrix[:, rows].T))
        i, j = divmod(int(gaps.argmax()), len(matrix))
        if gaps[i, j] > worst[0]:
            worst = (gaps[i, j], rows.start + i, j)
    _, i, j = worst
    return (
        f"The worst pair is {objects.names([i])} and {objects.names([j])}, with "
        f"{matrix[i, j]:g} one way and {matrix[j, i]:g} the other."
    )


def condense(matrix: Any, n_jobs: int | None) -> tuple[Floats, float, float]:
    """The mean of each pair's known directions, their unit, and the largest gap between the two.

    The gap is what remains after the pair's own round-off.
    """
    n = len(matrix)
    matrix = matrix.T if matrix.flags.f_contiguous else matrix
    dtype = np.float32 if matrix.dtype == np.float32 or matrix.itemsize <= 2 else np.float64
    matrix = np.ascontiguousarray(matrix, dtype).view()
    matrix.flags.writeable = False  # One type for the kernel, so that it is compiled once.
    values: Floats = np.empty(n * (n - 1) // 2, storage_type(n))
    unit = safe_unit(matrix[0], values.dtype)
    bounds = row_blocks(n).tolist()
    gaps = thread_map(
        lambda at: _condense_rows(matrix, bounds[at], bounds[at + 1], 1 / unit, values),
        range(len(bounds) - 1),
        n_jobs,
    )
    return values, unit, max(gaps)


@kernel
def _condense_rows(matrix: Floats, first: int, stop: int, factor: float, values: Floats) -> float:
    n, band = len(matrix), 16
    mirror, gaps = np.empty((band, n)), np.zeros(n)
    for top in range(first, stop, band):
        height = min(band, stop - top)
        for j in range(top, n):  # Columns are read a band at a time, to use whole cache lines.
            source = matrix[j, top:]
            for row in range(height):
                mirror[row, j] = source[row]
        for i in range(top, top + height):
            upper, lower = matrix[i, i + 1 :], mirror[i - top, i + 1 :]
            target = values[i * n - i * (i + 1) // 2 :]
            for j in range(len(upper)):
                a, b = np.float64(upper[j]), lower[j]
                a = b if a != a else a
                b = a if b != b else b
                target[j] = (a if a == b else 0.5 * a + 0.5 * b) * factor
                gap = abs(a - b) - PAIR_ROUND_OFF * abs(a)
                gaps[j] = gap if gap > gaps[j] else gaps[j]
    worst = 0.0
    for gap in gaps:
        worst = max(worst, gap)
    return worst
