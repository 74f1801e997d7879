"""Text with separators. Arrow splits the body, and Python's csv module the head and odd rows."""

import csv
import re
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ordinate._core import limits
from ordinate._core.arrays import Ints
from ordinate._core.errors import InputError
from ordinate.io._request import Request
from ordinate.io._tables.annotations import categorical
from ordinate.io._tables.cells import from_rows, holds_something, without_remarks
from ordinate.io._tables.heading import FEWEST_ROWS, HEAD_ROWS, TableStart, find_start
from ordinate.io._tables.numbers import EMPTY, TEXT, NumberParser, is_number
from ordinate.io._tables.separator import best_separator, records
from ordinate.io._tables.table import Table, check_padding, from_numbers, from_text
from ordinate.io._text import Lines

_UNDIVIDED = "\x1f"  # The unit separator, which no text holds: each line is one cell.
_LONG_LINE = 4000  # Characters. A few such lines show as much as many short ones.
_COLUMN_BYTES = 2**13  # Arrow has a cost for each column of each block, which so many outweigh.


def head_of(lines: Lines) -> list[str]:
    """The first lines, and enough of them to get past the comments that some tools begin with."""
    head = lines.peek(HEAD_ROWS)
    if head and head[0].startswith(("#", "%")):
        head = lines.peek(20 * HEAD_ROWS)
        head = head[: next((i for i, x in enumerate(head) if x[:1] not in "#%"), 0) + HEAD_ROWS]
    long = [i for i, line in enumerate(head) if len(line) > _LONG_LINE]
    return head[: long[FEWEST_ROWS + 2]] if len(long) > FEWEST_ROWS + 2 else head


def read_tables(lines: Lines, request: Request) -> Iterator[Table]:
    """The rows below the header, in runs as they arrive."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_STRING_LENGTH + 1))
    if declared := re.match(r'"?sep=([^"])', lines.peek(1)[0]):  # Excel's convention.
        next(iter(lines))
    stated = request.separator or (declared and declared[1])
    while True:
        head = head_of(lines)
        trial = None if stated else best_separator(head)
        separator = stated or (trial.separator if trial else _UNDIVIDED)
        if not lines.is_live or _reaches_data(head, separator, request) or not lines.fetch():
            break
    rows, numbers = _split(lines, separator, len(head))
    if not rows:
        return
    start = find_start(rows, numbers, "line", request)
    parser = NumberParser(request.decimal, separator)
    table = from_rows(rows[start.first_row :], numbers[start.first_row :], start, parser)
    lines.run_bytes += _COLUMN_BYTES * table.width
    while True:
        if parser.decimal == ",":
            request.note("Read commas in numbers as decimal marks.")
        if len(table := without_remarks(table)):
            yield table
        if not (lines.ready or lines.fetch()):
            return
        text = lines.arrived
        if split := _by_arrow(text, separator, start, parser, table, lines.number + 1):
            lines.skip_arrived(len(table := split))
        else:
            table = from_rows(*_split(lines, separator, text.count("\n")), start, parser)


def _reaches_data(head: list[str], separator: str, request: Request) -> bool:
    """Whether the lines that a pipe has delivered include the first row of data."""
    if request.kind == "strings" or len(head) >= HEAD_ROWS:
        return True
    if not (rows := [row for row in records(head, separator) if holds_something(row)]):
        return False
    first = find_start(rows, range(1, len(rows) + 1), "line", request).first_row
    data = [row for row in rows[first:] if row[0] and not row[0].startswith("# ")]
    return any(is_number(cell.strip()) for row in data for cell in row)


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
    fewest = 3 if separator == " " else 1  # A line of an address may end in a number or two.
    return any(len(part) >= fewest and all(map(is_number, part)) for part in parts)


def _by_arrow(
    text: str, separator: str, start: TableStart, parser: NumberParser, like: Table, first: int
) -> Table | None:
    """The rows of a run of lines, or None unless each line is plainly one row."""
    is_quoted = '"' in text
    if ("`" in text and "```" in text) or not separator.isascii():
        return None
    if is_quoted and (
        ("\\" in text and '\\"' in text)
        or (" " in text and (f'{separator} "' in text or "\n " in text or text[0] == " "))
        or (separator == " " and ("  " in text or "\t" in text))
        or text.count('"', text.rfind("\n", 0, -1) + 1) % 2
    ):
        return None
    data = text.encode()
    split = partial(_parsed, separator=separator, margin=start.margin)

    @cache
    def as_text() -> Any:
        found = split(data, [False] * like.width) if separator != " " or is_quoted else None
        if found is None:  # Short rows, as in a triangle, are filled up with empty cells.
            mark, rows = separator.encode(), data.split(b"\n")[:-1]
            if separator == " " and not is_quoted:
                rows = [b" ".join(row.split()) for row in rows]
            lengths = [row.count(mark) + 1 for row in rows]
            longest = max(start.margin + like.width, *lengths)
            check_padding(len(rows), longest, sum(lengths))
            padded = (row + mark * (longest - n) for row, n in zip(rows, lengths, strict=True))
            found = split(b"\n".join([*padded, b""]), [False] * (longest - start.margin))
        return found

    # The columns that have held only numbers so far are converted as they are split. The first
    # is not, since it may be wanted as ids.
    is_plain = (like.tally(TEXT) == 0) & (np.arange(like.width) > 0) & ~categorical(like)
    typed = split(data, is_plain, parser.decimal)
    if (batch := as_text() if typed is None else typed) is None:
        return None
    if is_quoted and len(batch) != data.count(b"\n"):
        return None
    places = first + np.arange(len(batch))
    table = typed and _from_batch(typed, np.flatnonzero(~is_plain), places, parser, as_text)
    if table and parser.decimal is None and "." in text and (table.values % 1 > 0).any():
        parser.decimal = "."
    # Between spaces, an empty cell is only a wider gap. In an empty row, it differs from NA.
    if table and (is_empty := table.contents == EMPTY).any():
        is_bare = is_plain.any() and is_empty[:, is_plain].all(axis=1).any()
        table = None if separator == " " or is_bare else table
    return (table or from_text(as_text().columns, places, parser)).headed(start.heading)


def _from_batch(batch: Any, words: Ints, lines: Ints, parser: NumberParser, as_text: Any) -> Table:
    """A table of columns that Arrow has converted to numbers, except for those in `words`."""
    cells = {int(j): batch.column(int(j)) for j in words}
    blank = pa.nulls(len(batch), pa.float64())
    columns = [blank if j in cells else column for j, column in enumerate(batch.columns)]
    tensor = pa.record_batch(columns, batch.schema.names).to_tensor(True, row_major=False)
    values = np.asarray(tensor)
    table = from_numbers(values, lines, lambda j: cells.get(j) or as_text()[int(j)], gap=EMPTY)
    parsed = from_text(list(cells.values()), lines, parser)
    table.values[:, words], table.contents[:, words] = parsed.values, parsed.contents
    return table


def _parsed(
    data: bytes,
    is_number: Any,
    decimal: str | None = None,
    *,
    separator: str,
    margin: int,
) -> Any:
    """A batch of columns of numbers and text, or None if the cells do not fit them."""
    kinds = [pa.float64() if each else pa.string() for each in [False] * margin + [*is_number]]
    names = list(map(str, range(len(kinds))))
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(
                use_threads=len(names) < 200,
                block_size=2**20 + _COLUMN_BYTES * min(len(names), 2**14),
                column_names=names,
            ),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict(zip(names, kinds, strict=True)),
                include_columns=names[margin:],
                null_values=["", "NA"],
                decimal_point=decimal or ".",
            ),
        )
    except pa.ArrowInvalid:
        return None
    return table.combine_chunks().to_batches()[0]
