"""Matrices whose first line is their size: PHYLIP, mothur, `mash triangle` and Orange's .dst.

The file does not say which triangle it holds or how its names end. Each reading is tried, and the
count of values rules out the wrong ones within a few lines.
"""

import re
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError
from ordinate._core.memory import check_memory
from ordinate._core.words import plural
from ordinate._inputs.dataset import Dataset
from ordinate.io._layouts.triangles import completed, has_null_diagonal, has_top_diagonal
from ordinate.io._limits import check_matrix
from ordinate.io._request import Request
from ordinate.io._tables.labels import numbered, repeated
from ordinate.io._tables.numbers import is_number, numbers_in
from ordinate.io._text import Lines

_FLAG = r"labell?ed|a?symmetric|row_labels|col_labels|axis=[0-9]|[LUR]"
_SIZE = re.compile(rf"\s*([0-9]{{1,30}})((?:\s+(?:{_FLAG}))*)\s*")

# A row that is short of values is given up if that is rare, and its object has other pairs.
_ROWS_PER_SHORT = 50
_ENOUGH_PAIRS = 10

_NameStyle = Callable[[str], tuple[str, str]]  # Divides a line into its name and the rest.
_Shape = Callable[[int, int], range]  # The columns that row i of n holds.

_SHAPES: list[_Shape] = [
    lambda i, n: range(n),
    lambda i, n: range(i),
    lambda i, n: range(i + 1),
    lambda i, n: range(i + 1, n),
    lambda i, n: range(i, n),
]


def _split_at_tab(line: str) -> tuple[str, str]:
    name, _, rest = line.partition("\t")
    return name, rest


def _split_at_space(line: str) -> tuple[str, str]:
    name, *rest = line.split(None, 1)
    return name, "".join(rest)


def _split_before_numbers(line: str) -> tuple[str, str]:
    found = re.search(r"\s-?[0-9]*\.[0-9]", line)
    return (line[: found.start()], line[found.start() :]) if found else (line, "")


def _no_name(line: str) -> tuple[str, str]:
    return "", line


_NAME_STYLES: list[_NameStyle] = [
    _no_name,
    _split_at_space,
    _split_at_tab,
    lambda line: (line[:10], line[10:]),  # Strict PHYLIP.
    _split_before_numbers,
]


class _Failure(NamedTuple):
    n_rows: int
    n_values: int
    message: str


class _Reading(NamedTuple):
    ids: list[str]
    matrix: Floats
    short_rows: list[str]


def starts_with_size(head: list[str]) -> bool:
    """Whether the first line is the number of objects."""
    size = _SIZE.fullmatch(head[0])
    if size is None or int(size[1]) < 2:
        return False
    rows = [re.split(r"[\s,;]+", line.strip(" \t,;")) for line in head[1:6] if line.strip()]
    if not rows or not all(is_number(cell) for row in rows for cell in row):
        return True
    # A column of numbers, or a triangle of them, may start with a whole number too.
    lengths = [len(row) for row in rows]
    is_triangle = lengths == list(range(2, len(rows) + 2))
    return max(lengths) > 1 and not (is_triangle and any(row[-1].strip("0.") for row in rows))


def read_phylip(lines: Lines, request: Request) -> Dataset:
    size = _SIZE.fullmatch(next(iter(lines)))
    if size is None:
        raise InputError("The first line of a PHYLIP matrix must be the number of objects.")
    n = int(size[1])
    check_matrix(n)
    rows = [(lines.number, line) for line in lines if line.strip() and line[:3] != "```"]
    column_ids = rows.pop(0)[1].strip().split("\t") if "col_labels" in size[2] and rows else None
    if n < 2 or len(rows) < n - 1:
        raise InputError(f"Its first line promises {n:,} objects, and {len(rows):,} lines follow.")
    reading = _best_reading(rows, n)
    ids, matrix = reading.ids, reading.matrix
    for message in reading.short_rows:
        request.note(
            f"{message} Nothing shows which is lacking, so the whole line was read as missing, "
            "and the object's other pairs place it."
        )
    if not any(ids):
        ids = column_ids if column_ids and len(column_ids) == n else numbered(n)
    if request.kind != "similarity" and (failed := matrix == -1).any():
        matrix[failed] = np.nan
        request.note("Read −1, which marks a distance that could not be computed, as missing.")
    return Dataset(ids, completed(matrix, request), request.pairwise_kind)


def _best_reading(rows: list[tuple[int, str]], n: int) -> _Reading:
    failures, doubtful = [], []
    for split, shape in product(_NAME_STYLES, _SHAPES):
        result = _attempt(rows, n, split, shape)
        if isinstance(result, _Failure):
            failures.append(result)
            continue
        # A number at the end of each name can pass for one more value, but not for a diagonal.
        has_diagonal = has_null_diagonal(result.matrix) or has_top_diagonal(result.matrix)
        has_names = split is _no_name or not repeated(result.ids)
        if has_diagonal and has_names and not result.short_rows:
            return result
        doubtful.append(((not has_diagonal, not has_names, len(result.short_rows)), result))
    if not doubtful:
        raise InputError(max(failures).message)
    return min(doubtful, key=lambda entry: entry[0])[1]


def _attempt(
    rows: list[tuple[int, str]], n: int, split: _NameStyle, shape: _Shape
) -> _Reading | _Failure:
    ids, values, short_rows = [], [], list[str]()
    is_named, position = split is not _no_name, 0
    may_wrap = len(rows) > n or not is_named
    for row in range(n):
        wanted, name, first = len(shape(row, n)), "", position
        numbers: list[float] = []
        while (position == first and is_named) or (may_wrap and len(numbers) < wanted):
            if position == len(rows):
                message = f"It ends in row {row + 1:,} of the {n:,} that its first line promises."
                return _Failure(row, len(numbers), message)
            number, line = rows[position]
            if position == first:
                name, line = split(line)
            try:
                numbers += numbers_in(line.split())
            except ValueError as error:
                if position > first:  # The next row has begun.
                    break
                return _Failure(row, 0, f"Line {number} holds {error} where a distance should be.")
            position += 1
        if is_named and not name.strip():
            return _Failure(row, 0, f"Line {rows[first][0]} has no name.")
        if len(numbers) != wanted:
            message = (
                f"Row {name.strip() or row + 1!r} on line {rows[first][0]} has "
                f"{plural(len(numbers), 'value')} and should have {wanted:,}."
            )
            is_spare = n - 1 - wanted >= _ENOUGH_PAIRS and len(short_rows) < n // _ROWS_PER_SHORT
            if len(numbers) > wanted or not is_spare:
                return _Failure(row, min(len(numbers), wanted), message)
            short_rows.append(message)
            numbers = [np.nan] * wanted
        ids.append(name.strip())
        values.append(np.array(numbers))
    if position < len(rows):
        message = f"Line {rows[position][0]} follows the {n:,} rows that the first line promises."
        return _Failure(n, 0, f"{message} A file may hold only one matrix.")

    check_memory(12 * n * n, f"A matrix of {n:,} objects")
    matrix = np.full((n, n), np.nan)
    for row, written in enumerate(values):
        matrix[row, shape(row, n).start : shape(row, n).stop] = written
    return _Reading(ids, matrix, short_rows)
