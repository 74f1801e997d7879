"""Text with separators. Python's csv module splits it, and Arrow the long, plain runs."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordinate._core import limits
from ordinate._core.errors import InputError
from ordinate.io._cells import Block, holds_something, tables
from ordinate.io._dataset import Request
from ordinate.io._heading import HEAD_ROWS, find_start
from ordinate.io._numbers import NumberParser, is_number
from ordinate.io._separator import best_separator, records
from ordinate.io._table import Table, check_padding
from ordinate.io._text import Lines

_UNDIVIDED = "\x1f"  # The unit separator, which no text holds: each line is one cell.
_BLOCK_ROWS = 2**16
_BLOCK_CHARACTERS = 2**23  # Little enough to be transposed within the cache.
_WORTH_ARROW = 2**14  # Characters.


def head_of(lines: Lines) -> list[str]:
    """The first lines, and enough of them to get past the comments that some tools begin with."""
    head = lines.peek(HEAD_ROWS)
    if not head or not head[0].startswith("#"):
        return head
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
        n_lines = min(_BLOCK_ROWS, 1 + _BLOCK_CHARACTERS // (len(lines.ready[0]) + 1))
        batch = list(islice(lines.ready, n_lines))
        cells = _split_quickly(batch, separator)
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


def _split_quickly(batch: list[str], separator: str) -> pa.Array | None:
    """The cells, column after column, or None unless each of many lines is one row.

    Beyond a line's last quotation mark every separator ends a cell, so Arrow can split there
    without a CSV grammar. On wide rows that is twice as fast as its own CSV reader.
    """
    if sum(map(len, batch)) < _WORTH_ARROW or any(line[:3] == "```" for line in batch):
        return None
    if any('"' in line for line in batch):
        unquoted = _without_quotes(batch, separator)
        if unquoted is None:
            return None
        batch, separator = unquoted, _UNDIVIDED
    lines = pa.array(batch, pa.string())
    if separator == " ":
        rows = pc.ascii_split_whitespace(pc.utf8_trim_whitespace(lines))
    else:
        rows = pc.split_pattern(lines, separator)
    starts = rows.offsets.to_numpy()
    lengths = np.diff(starts)
    check_padding(len(batch), int(lengths.max()), len(rows.values))
    columns = np.arange(lengths.max(), dtype=np.int32)[:, None]
    is_absent = (columns >= lengths).ravel()
    positions = pa.array(
        (starts[:-1] + columns).ravel(), mask=is_absent if is_absent.any() else None
    )
    return rows.values.take(positions).fill_null("")


def _without_quotes(batch: list[str], separator: str) -> list[str] | None:
    """The lines with their quoted cells resolved, and divided by a character that none holds."""
    ends = [line.find(separator, line.rfind('"') + 1) for line in batch]
    heads = [line if end < 0 else line[:end] for line, end in zip(batch, ends, strict=True)]
    try:
        rows = list(records([*heads, ""], separator))
    except csv.Error:
        return None
    if len(rows) <= len(batch):  # A quoted cell went on into the next line.
        return None
    tails = (line[len(head) :] for line, head in zip(batch, heads, strict=True))
    if separator == " ":
        return [_UNDIVIDED.join(row + tail.split()) for row, tail in zip(rows, tails, strict=False)]
    return [
        _UNDIVIDED.join(row) + tail.replace(separator, _UNDIVIDED)
        for row, tail in zip(rows, tails, strict=False)
    ]
