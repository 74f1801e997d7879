"""From rows of cells, in text or on a sheet, to tables."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordinate.io._tables.heading import TableStart
from ordinate.io._tables.numbers import EMPTY, NUMBER, NumberParser
from ordinate.io._tables.table import Table, check_padding, from_text


def holds_something(row: list[str]) -> bool:
    """False for an empty row, and for the fence around text that was copied from Markdown."""
    return any(cell.strip() for cell in row) and not row[0].startswith("```")


def from_rows(
    rows: Sequence[list[str]], lines: Sequence[int], start: TableStart, parser: NumberParser
) -> Table:
    check_padding(len(rows), max(map(len, rows), default=0), sum(map(len, rows)))
    columns = list(zip_longest(*rows, fillvalue=""))[start.margin :] or [("",) * len(rows)]
    cells = [pa.array(column, pa.string()) for column in columns]
    return from_text(cells, np.array(lines, np.intp), parser).headed(start.heading)


def without_remarks(table: Table) -> Table:
    """A row that starts with # is a comment unless it holds numbers, since an id may start so."""
    keep, first = (table.contents != EMPTY).any(axis=1), table.text(0)
    for row in np.flatnonzero(pc.starts_with(first, "#")):
        is_directive = f"{first[int(row)]} ".startswith(("#q2:", "# "))
        is_lone = (table.contents[row, 1:] == EMPTY).all()
        keep[row] = (table.contents[row] == NUMBER).any() or not (is_directive or is_lone)
    return table.rows(keep)
