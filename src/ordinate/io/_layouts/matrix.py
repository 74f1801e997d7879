"""Recognising a square matrix or a triangle in a table, with or without labels on either side."""

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError, listing
from ordinate._inputs.dataset import Dataset
from ordinate._inputs.ids import Matcher
from ordinate.io._layouts import triangles
from ordinate.io._limits import check_matrix
from ordinate.io._request import Request, SeveralSubjectsError
from ordinate.io._tables.annotations import annotations
from ordinate.io._tables.columns import Columns, sort_columns
from ordinate.io._tables.labels import are_placeholders, numbered
from ordinate.io._tables.numbers import EMPTY, NUMBER, TEXT
from ordinate.io._tables.table import Table

_ADVICE = " If the columns are features, pass --kind features."
_UNDECIDED = (
    "The table is square and may be a matrix, but nothing shows that its rows and columns are the "
    "same objects. Pass --kind features, dissimilarity or similarity."
)


def read_matrix(table: Table, request: Request) -> Dataset | None:
    """The matrix in a table, or None if it holds something else."""
    if n_stacked := count_stacked(table):
        raise SeveralSubjectsError(
            f"It holds {n_stacked:,} stacked matrices, which read_subjects reads.{_ADVICE}"
        )
    if len(table) > 2 * table.width + 10:
        return None
    columns = sort_columns(table, request, first_is_id=_first_labels_rows(table))
    labels = None if columns.id is None else table.labels(columns.id)
    body = table.columns(_matrix_columns(table, columns, labels))
    if not body.width:
        return None
    names = body.names if table.has_header else None
    n_rows = _before_footer(body, labels, names)
    body, labels = body.rows(slice(n_rows)), labels and labels[:n_rows]
    values = triangles.right_aligned(body.values, body.contents != EMPTY)

    found = _by_labels(values, labels, names, request) or _by_shape(
        values, labels, names, table.heading.last_title, request
    )
    if found is None:
        return None
    ids, matrix = found
    check_matrix(len(ids))
    body.require_numbers()
    if "" in ids:
        raise InputError(f"Object {ids.index('') + 1:,} of the matrix has no label.")
    if n_rows < len(table):
        request.note(f"Skipped the text from {table.where(n_rows)} on, below the matrix.")
    matrix = triangles.completed(_by_rows(matrix), request)
    aside = [j for j in columns.aside if table.names[j] not in body.names]
    metadata = annotations(table.rows(slice(n_rows)), aside * (n_rows == len(ids)), request)
    return Dataset(ids, matrix, request.pairwise_kind, metadata)


def count_stacked(table: Table) -> int:
    """How many matrices of one size lie one below the other, or 0 unless several do."""
    numeric = np.flatnonzero(table.number_columns())
    if len(table) < 2 * len(numeric) - 6 or len(table) > 10_000 * len(numeric):
        return 0
    rows = np.flatnonzero((table.contents[:, numeric] == NUMBER).any(axis=1))
    # Columns of numbers on the left, or one on the right, may give the subject and the object.
    for chosen in (numeric, numeric[1:], numeric[2:], numeric[:-1]):
        if (n := len(chosen)) < 3 or len(rows) % n or len(rows) < 2 * n:
            continue
        blocks = table.values[np.ix_(rows[: 20 * n], chosen)].reshape(-1, n, n)
        if all(map(triangles.is_surely_pairwise, blocks)):
            return len(rows) // n
    if table.has_header and len(table) < 1000 * table.width:
        names = set(filter(None, table.names[1:]))
        for column in np.flatnonzero(table.text_columns())[:3]:
            labels = [label for label in table.labels(column) if label in names]
            n = len(set(labels))
            if n > 2 and len(labels) >= 2 * n and labels == labels[:n] * (len(labels) // n):
                return len(labels) // n
    return 0


def _by_rows(matrix: Floats) -> Floats:
    """A copy that lies row after row. Narrow strips keep the transposition in the cache."""
    copy = np.empty(matrix.shape)
    for first in range(0, len(matrix), 64):
        copy[:, first : first + 64] = matrix[:, first : first + 64]
    return copy


def _first_labels_rows(table: Table) -> bool:
    """Whether the first column repeats the header, which makes labels even of numbers."""
    if not table.has_header or not 2 < table.width <= len(table) + 1 <= 2 * table.width:
        return False
    labels = table.labels(0)
    return (
        len(set(labels)) == len(labels)
        and (Matcher(table.names[1:]).positions(labels) >= 0).mean() > 0.75
        and not (are_placeholders(table.names) and table.width == len(table))
    )


def _matrix_columns(table: Table, columns: Columns, labels: list[str] | None) -> list[int]:
    """A triangle has a column with nothing in it, which counts if it has a name."""
    named = set(labels or ())
    blank = [column for column in columns.blank if table.has_header and table.names[column]]
    spoiled = [column for column in columns.aside if table.names[column] in named]
    unnamed = [] if table.has_header else [j for j in columns.blank if table.filled_columns()[j]]
    return sorted([*columns.numeric, *blank, *spoiled, *unnamed])


def _before_footer(body: Table, labels: list[str] | None, names: list[str] | None) -> int:
    """The number of rows above any closing text. An upper triangle ends with a bare label."""
    n_rows = len(body)
    has_cells = (body.contents != EMPTY).any(axis=1)
    if labels is None:
        has_cells = ~(body.contents == TEXT).any(axis=1) | (body.contents == NUMBER).any(axis=1)
    if not has_cells.any():
        return n_rows
    written = n_rows - int(has_cells[::-1].argmax())
    if written == n_rows or labels is None:
        return written
    if names is not None:
        return min(n_rows, max(written, len(names)))
    first = body.values[0][body.contents[0] == NUMBER]
    lacks_diagonal = (body.contents[written - 1] != EMPTY).sum() == 1 and len(first) and first[0]
    return written + bool(lacks_diagonal)


def _by_labels(
    values: Floats, labels: list[str] | None, names: list[str] | None, request: Request
) -> tuple[list[str], Floats] | None:
    """A matrix whose rows and columns name the same objects."""
    if labels is None or names is None:
        return None
    positions = Matcher(names, any_case=True).positions(labels)
    positions[np.array(labels) == ""] = -1
    if len(labels) == len(names) and sorted(positions) == list(range(len(names))):
        if (positions == np.arange(len(names))).all():
            is_shown = request.wants_pairwise or triangles.looks_pairwise(values)
            if are_placeholders(names) and not is_shown:
                raise InputError(_UNDECIDED)
            return labels, values
        request.note("Put the columns in the order of the rows.")
        return labels, values[:, positions]

    # A triangle without its diagonal may leave out its empty row and column, labels and all.
    half = triangles.unwritten_half(values, zeros=False) if len(labels) == len(names) else None
    if half == "upper" and list(positions) == [*range(1, len(names)), -1]:
        return [names[0], *labels], triangles.with_diagonal(values, half)
    if half == "lower" and list(positions) == [-1, *range(len(names) - 1)]:
        return [*labels, names[-1]], triangles.with_diagonal(values, half)
    square = triangles.squared(values) if len(labels) != len(names) else None
    if square is not None and (positions >= 0).sum() == min(values.shape):
        # A lower triangle has nothing in its first row and its last column.
        is_lower = triangles.unwritten_half(square, zeros=False) == "upper"
        shift = (len(names) - len(labels)) * ((len(labels) < len(names)) == is_lower)
        if ((positions == np.arange(len(labels)) + shift) | (positions < 0)).all():
            return max(labels, names, key=len), square

    # Rows a, b, c and columns A, B, C, D are more likely sites and species than a broken matrix.
    positions[Matcher(names).positions(labels) < 0] = -1
    shared = np.flatnonzero(positions >= 0)
    if 2 * len(shared) < max(3, min(values.shape)):
        return None
    diagonal = np.nan_to_num(values[shared, positions[shared]])
    if are_placeholders(names) and (len(shared) < 3 or diagonal.any()):
        return None  # Rows and columns that are both numbered share their labels by chance.
    if len(labels) == len(names) and (positions[shared] == shared).all():
        return None  # Some labels are spelled differently, and the shape decides.
    only_rows = [label for label, at in zip(labels, positions, strict=True) if at < 0]
    only_columns = [names[at] for at in sorted(set(range(len(names))) - set(positions))]
    faults = [f"no column for {listing(only_rows)}"] * bool(only_rows)
    faults += [f"no row for {listing(only_columns)}"] * bool(only_columns)
    raise InputError(
        "The rows and columns name mostly the same objects, but there is "
        f"{' and '.join(faults) or 'a label that is used twice'}.{_ADVICE}"
    )


def _by_shape(
    values: Floats,
    labels: list[str] | None,
    names: list[str] | None,
    title: str | None,
    request: Request,
) -> tuple[list[str], Floats] | None:
    """A matrix that only its values show to be one."""
    square = triangles.squared(values)
    if square is not None and square is not values and len(square) > 3:
        edge = np.fmax(square.diagonal(1), square.diagonal(-1))
        if not edge.any() or (edge == np.nanmax(square)).all():
            raise InputError(f"Its triangle has a diagonal, but lacks a row or a column.{_ADVICE}")
    if square is None or not (request.wants_pairwise or triangles.looks_pairwise(square)):
        return None
    half = triangles.unwritten_half(square)
    is_evident = triangles.is_symmetric(square) or (
        half is not None
        and (triangles.has_null_diagonal(square) or triangles.unwritten_half(square, zeros=False))
    )
    if not (is_evident or request.wants_pairwise) and ((labels and names) or half):
        raise InputError(_UNDECIDED)
    if request.diagonal is None and request.ids and not (labels or names):
        request.diagonal = len(request.ids) == len(square)
    may_lack_a_row = names is None and (labels is None or (title and half == "upper"))
    if half and may_lack_a_row and not triangles.includes_diagonal(square, request):
        square = triangles.with_diagonal(square, half)
        labels = labels and [str(title), *labels]
        request.note(f"Read a triangle of {len(square):,} objects without its diagonal.")
    choices = [each for each in (labels, names) if each and len(each) == len(square)]
    if (labels or names) and not choices:
        return None
    if len(choices) == 2:
        request.note("The rows and columns have different labels, and were paired by position.")
    return min(choices, key=are_placeholders, default=numbered(len(square))), square
