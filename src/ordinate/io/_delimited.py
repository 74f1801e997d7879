"""Text with separators. Python's csv module splits it, and Arrow's reader the long regular runs."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ordinate._core import limits
from ordinate._core.errors import InputError
from ordinate.io._cells import Block, holds_something, tables
from ordinate.io._dataset import Request
from ordinate.io._heading import HEAD_ROWS, find_start
from ordinate.io._numbers import NumberParser, is_number
from ordinate.io._separator import best_separator, records
from ordinate.io._table import Table
from ordinate.io._text import Lines

_UNDIVIDED = "\x1f"  # The unit separator, which no text holds: each line is one cell.
_BLOCK_ROWS = 2**16
_WORTH_ARROW = 2**14  # Characters.


def head_of(lines: Lines) -> list[str]:
    """The first lines, and enough of them to get past the comments that some tools begin with."""
    head = lines.peek(20 * HEAD_ROWS)
    comments = next((i for i, line in enumerate(head) if not line.startswith("#")), 0)
    return head[: comments + HEAD_ROWS]


def read_tables(lines: Lines, request: Request) -> Iterator[Table]:
    """The rows below the header, in runs as they arrive."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_STRING_LENGTH + 1))
    separator = _separator(lines, request)
    rows, numbers = _split(lines, separator, len(head_of(lines)))
    if not rows:
        return
    start = find_start(rows, numbers, "line", request)
    head = Block.from_rows(rows[start.first_row :], numbers[start.first_row :])
    parser = NumberParser(request.decimal, separator)
    for table in tables(chain([head], _blocks(lines, separator)), start, parser):
        if parser.decimal == ",":
            request.note("Read commas in numbers as decimal marks.")
        yield table


def wait_for_numbers(lines: Lines, request: Request) -> None:
    """On a live pipe, wait until the lines that have arrived include the first row of data."""
    while lines.is_live and len(head := lines.peek(HEAD_ROWS)) < HEAD_ROWS:
        trial = best_separator(head)
        separator = request.separator or (trial.separator if trial else _UNDIVIDED)
        rows = [row for row in records(head, separator) if holds_something(row)]
        if rows:
            first = find_start(rows, range(1, len(rows) + 1), "line", request).first_row
            data = [row for row in rows[first:] if not row[0].startswith("# ")]
            if any(row[0] and is_number(cell.strip()) for row in data for cell in row):
                return
        if not lines.fetch():
            return


def _separator(lines: Lines, request: Request) -> str:
    declared = re.match(r'"?sep=([^"])', "".join(lines.peek(1)))  # Excel's convention.
    if declared:
        lines.take(1)
        return request.separator or declared[1]
    if request.separator:
        return request.separator
    trial = best_separator(head_of(lines))
    return trial.separator if trial else _UNDIVIDED


def _blocks(lines: Lines, separator: str) -> Iterator[Block]:
    while lines.ready or lines.fetch():
        batch = list(islice(lines.ready, _BLOCK_ROWS))
        cells = _split_regular(batch, separator)
        if cells is None:
            yield Block.from_rows(*_split(lines, separator, len(batch)))
        else:
            yield Block(cells, lines.number + 1 + np.arange(len(lines.take(len(batch)))))


def _split(lines: Lines, separator: str, n_lines: int) -> tuple[list[list[str]], list[int]]:
    """Rows and their line numbers. A quoted cell may carry the last row beyond `n_lines`."""
    rows, numbers = [], []
    last, first = lines.number + n_lines, lines.number + 1
    has_ended = False

    def feed() -> Iterator[str]:
        nonlocal has_ended
        for line in lines:
            # A quotation mark in a comment opens no cell.
            yield line.replace('"', "") if lines.number == first and line[:2] == "# " else line
        has_ended = True

    reader = records(feed(), separator)
    while first <= last:
        try:
            row = next(reader)
        except csv.Error as error:
            raise InputError(f"Line {first} cannot be split into cells: {error}.") from None
        if has_ended or (lines.number > first and _swallows_rows(row, separator)):
            raise InputError(f"Line {first} opens a quotation mark that its cell does not close.")
        if holds_something(row):
            rows.append(row)
            numbers.append(first)
        first = lines.number + 1
    return rows, numbers


def _swallows_rows(row: list[str], separator: str) -> bool:
    """Whether a cell of several lines is really rows between two stray quotation marks."""
    parts = [cell.split("\n")[0].split(separator)[1:] for cell in row if "\n" in cell]
    return separator != " " and any(part and all(map(is_number, part)) for part in parts)


def _split_regular(batch: list[str], separator: str) -> pa.Array | None:
    """The cells, column after column, if each line is one row and all are of one length."""
    text = "\n".join([*batch, ""])
    if len(text) < _WORTH_ARROW or not separator.isascii() or "`" in text:
        return None
    if '"' in text and (text.count('"') % 2 or (separator != " " and ' "' in text)):
        return None
    if separator == " " and any(gap in f"\n{text}" for gap in ("  ", "\t", "\n ", " \n")):
        return None
    data = text.encode()
    names = list(map(str, range(len(next(records(batch[:1], separator))) or 1)))
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                column_names=names, block_size=len(data) + 1, use_threads=False
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows != len(batch):
        return None
    return pa.concat_arrays([chunk for column in table.columns for chunk in column.chunks])
