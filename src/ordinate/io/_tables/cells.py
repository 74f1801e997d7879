"""From rows of cells, in text or on a sheet, to tables."""

import datetime
import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordinate._core.errors import InputError
from ordinate.io._request import Request
from ordinate.io._tables.heading import HEAD_ROWS, TableStart, find_start
from ordinate.io._tables.numbers import EMPTY, NUMBER, NumberParser
from ordinate.io._tables.table import Table, check_padding, from_text

_RULE = re.compile(r"\s*(:?-{3,}:?|:-+:?|-+:)?\s*")


def holds_something(row: list[str]) -> bool:
    """False for an empty row, and for Markdown's fence around text and its rule below a header."""
    is_rule = len(row) > 1 and all(map(_RULE.fullmatch, row))
    return any(map(str.strip, row)) and not (is_rule or row[0].startswith("```"))


def from_rows(
    rows: Sequence[list[str]], lines: Sequence[int], start: TableStart, parser: NumberParser
) -> Table:
    check_padding(len(rows), max(map(len, rows), default=0), sum(map(len, rows)))
    columns = list(zip_longest(*rows, fillvalue=""))[start.margin :] or [("",) * len(rows)]
    cells = [pa.array(column, pa.string()) for column in columns]
    return from_text(cells, np.array(lines, np.intp), parser).headed(start.heading)


def from_grid(cells: list[list[Any]], request: Request) -> Table:
    """Rows of numbers, dates and text, as on a sheet, among which a header is still to be found."""
    decimal = request.decimal or "."
    written = ([_as_text(cell, decimal) for cell in row] for row in cells)
    found = {number: row for number, row in enumerate(written, 1) if holds_something(row)}
    if not found:
        raise InputError("The sheet is empty.")
    rows, numbers = list(found.values()), list(found)
    start = find_start(rows[:HEAD_ROWS], numbers[:HEAD_ROWS], "row", request)
    # Where fractions are all stored as text, that text shows its own decimal mark.
    is_settled = any(isinstance(cell, float) and cell % 1 for row in cells for cell in row)
    parser = NumberParser(decimal if is_settled else request.decimal)
    table = from_rows(rows[start.first_row :], numbers[start.first_row :], start, parser)
    return without_remarks(table)


def _as_text(cell: Any, decimal: str) -> str:
    if isinstance(cell, float):
        is_whole = cell.is_integer() and abs(cell) < 1e16
        return str(int(cell)) if is_whole else repr(cell).replace(".", decimal)
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return "" if cell is None else str(cell)


def without_remarks(table: Table) -> Table:
    """A row that starts with # is a comment unless it holds numbers, since an id may start so."""
    keep, first = (table.contents != EMPTY).any(axis=1), table.text(0)
    for row in np.flatnonzero(pc.starts_with(first, "#")):
        is_directive = f"{first[int(row)]} ".startswith(("#q2:", "# "))
        is_lone = (table.contents[row, 1:] == EMPTY).all()
        keep[row] = (table.contents[row] == NUMBER).any() or not (is_directive or is_lone)
    return table.rows(keep)
