"""Matrices whose first line is their size: PHYLIP, mothur, `mash triangle` and Orange's .dst.

The file does not say which triangle it holds or how its names end. Each reading is tried, and the
count of values rules out the wrong ones within a few lines.
"""

import re
from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError
from ordinate.io._dataset import Dataset, Request, count
from ordinate.io._labels import numbered, repeated
from ordinate.io._limits import check_matrix, check_memory
from ordinate.io._numbers import MISSING_WORDS, is_number
from ordinate.io._text import Lines
from ordinate.io._triangles import completed, has_null_diagonal, has_top_diagonal

_FLAG = r"labell?ed|a?symmetric|row_labels|col_labels|axis=[0-9]|[LUR]"
_SIZE = re.compile(rf"\s*([0-9]{{1,30}})((?:\s+(?:{_FLAG}))*)\s*")

# The columns that row i of n holds.
_SHAPES: list[Callable[[int, int], range]] = [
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


_NAME_STYLES = [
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


def starts_with_size(head: list[str]) -> bool:
    """Whether the first line is a count, and not the first of a column of numbers."""
    rest = [line.strip() for line in head[1:] if line.strip()]
    return bool(_SIZE.fullmatch(head[0])) and not (rest and all(map(is_number, rest)))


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
    ids, matrix = _best_reading(rows, n)
    if not any(ids):
        ids = column_ids if column_ids and len(column_ids) == n else numbered(n)
    if request.kind != "similarity" and (failed := matrix == -1).any():
        matrix[failed] = np.nan
        request.note("Read −1, which marks a distance that could not be computed, as missing.")
    return Dataset(ids, completed(matrix, request), request.pairwise_kind)


def _best_reading(rows: list[tuple[int, str]], n: int) -> tuple[list[str], Floats]:
    failures, doubtful = [], []
    for split, shape in product(_NAME_STYLES, _SHAPES):
        result = _attempt(iter(rows), n, split, shape)
        if isinstance(result, _Failure):
            failures.append(result)
            continue
        ids, values = result
        check_memory(12 * n * n, f"A matrix of {n:,} objects")
        matrix = np.full((n, n), np.nan)
        for row, numbers in enumerate(values):
            matrix[row, shape(row, n).start : shape(row, n).stop] = numbers
        # A number at the end of each name can pass for one more value, but not for a diagonal.
        if (has_null_diagonal(matrix) or has_top_diagonal(matrix)) and (
            split is _no_name or not repeated(ids)
        ):
            return ids, matrix
        doubtful.append((ids, matrix))
    if not doubtful:
        raise InputError(max(failures).message)
    return doubtful[0]


def _attempt(
    rows: Iterator[tuple[int, str]],
    n: int,
    split: Callable[[str], tuple[str, str]],
    shape: Callable[[int, int], range],
) -> tuple[list[str], list[Floats]] | _Failure:
    ids: list[str] = []
    values: list[Floats] = []
    for row in range(n):
        wanted, name = len(shape(row, n)), None
        numbers: list[float] = []
        while len(numbers) < wanted or (name is None and split is not _no_name):
            number, line = next(rows, (0, ""))
            if not number:
                message = (
                    f"It ends within row {row + 1:,} of the {n:,} that its first line promises."
                )
                return _Failure(row, len(numbers), message)
            is_continued = name is not None
            if name is None:
                name, line = split(line)
            for word in line.split():
                try:
                    numbers.append(_number(word))
                except ValueError:
                    message = f"Line {number} holds {word[:60]!r} where a distance should be."
                    if is_continued:
                        message += f" Row {row + 1:,} needs {count(wanted, 'value')}."
                    return _Failure(row, len(numbers), message)
            if len(numbers) > wanted:
                message = f"Line {number} brings row {row + 1:,} to more than {wanted:,} values."
                return _Failure(row, wanted, message)
        if split is not _no_name and not (name or "").strip():
            return _Failure(row, 0, f"Row {row + 1:,} has no name.")
        ids.append((name or "").strip())
        values.append(np.array(numbers))
    if extra := next(rows, None):
        message = f"Line {extra[0]} follows the {n:,} rows that the first line promises."
        return _Failure(n, 0, f"{message} A file may hold only one matrix.")
    return ids, values


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return np.nan if word.lower() in (*MISSING_WORDS, "?") else float(word.replace(",", "."))
