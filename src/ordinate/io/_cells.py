"""From rows of cells, in text or on a sheet, to tables."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordinate._core.arrays import Ints
from ordinate.io._heading import Start
from ordinate.io._numbers import EMPTY, NUMBER, NumberParser
from ordinate.io._table import Table, blank_column, check_padding, column_names


class Block(NamedTuple):
    """A run of rows, padded to one width."""

    cells: pa.Array  # Column after column.
    lines: Ints

    @classmethod
    def from_rows(cls, rows: Sequence[list[str]], lines: Sequence[int]) -> "Block":
        check_padding(len(rows), max(map(len, rows), default=0), sum(map(len, rows)))
        cells = list(chain.from_iterable(zip_longest(*rows, fillvalue="")))
        return cls(pa.array(cells, pa.string()), np.array(lines, dtype=np.intp))


def holds_something(row: list[str]) -> bool:
    """False for an empty row, and for the fence around text that was copied from Markdown."""
    return any(cell.strip() for cell in row) and not row[0].startswith("```")


def tables(blocks: Iterator[Block], start: Start, parser: NumberParser) -> Iterator[Table]:
    for block in blocks:
        if len(block.lines) and len(table := _table(block, start, parser)):
            yield table


def _table(block: Block, start: Start, parser: NumberParser) -> Table:
    n_rows = len(block.lines)
    cells = block.cells[start.margin * n_rows :]
    names = column_names(start.heading, max(1, len(cells) // n_rows))
    if lacking := len(names) * n_rows - len(cells):
        cells = pa.concat_arrays([cells, blank_column(lacking)])
    values, contents = parser.parse(cells, n_rows)
    values, contents = values.reshape(-1, n_rows).T, contents.reshape(-1, n_rows).T

    def text(column: int) -> pa.Array:
        return cells[column * n_rows : (column + 1) * n_rows]

    table = Table(start.heading, names, values, contents, block.lines, text)
    keep = (contents != EMPTY).any(axis=1)
    # A row that starts with # is a comment unless it holds numbers, since an id may start so too.
    for row in np.flatnonzero(pc.starts_with(text(0), "#")):
        is_directive = text(0)[int(row)].as_py().startswith(("#q2:", "# "))
        is_lone = (contents[row, 1:] == EMPTY).all()
        keep[row] = (contents[row] == NUMBER).any() or not (is_directive or is_lone)
    return table.rows(keep)
