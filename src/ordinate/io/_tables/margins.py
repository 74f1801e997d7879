"""What closes a table without being data: a row or a column of totals, and a remark."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import Any

import numpy as np

from ordinate.io._request import Request
from ordinate.io._tables.numbers import EMPTY, NUMBER, TEXT
from ordinate.io._tables.table import Table, joined

TOTAL = re.compile(r"(grand |column |row )?(totals?|sum|summe|gesamt|all):?", re.IGNORECASE)


def sums_up(totals: Any, parts: Any, earlier: Any = 0.0) -> bool:
    """Whether most totals are the sums of the rows `parts`, up to the rounding of a report."""
    with np.errstate(all="ignore"):
        agreeing = np.isclose(totals, earlier + np.nansum(parts, axis=0), rtol=1e-2)
    return bool(agreeing.sum() > 0.75 * (~np.isnan(totals)).sum())


def without_totals(table: Table, request: Request, earlier: Any = 0.0) -> Table:
    """Without the last row of numbers, if it is called a total and is the sum of the rest."""
    last = len(table) - 1 - int((table.contents[::-1][:50] == NUMBER).any(axis=1).argmax())
    words = np.flatnonzero(table.contents[last] == TEXT)[:3]
    if not any(TOTAL.fullmatch(table.cell(last, j)) for j in words):
        return table
    if not (last or np.any(earlier)) or not sums_up(
        table.values[last], table.values[:last], earlier
    ):
        return table
    request.note(f"Skipped {table.where(last)}, which holds the totals of the columns.")
    return table.rows(np.arange(len(table)) != last)


def without_footer(tables: Iterable[Table], request: Request) -> Iterator[Table]:
    """Rows that are a phrase and nothing else are held back, and are skipped if none follows."""
    held: list[Table] = []
    for run in tables:
        table = joined([*held, run])
        end = len(table)
        while end and table.width > 1 and (table.contents[end - 1, 1:] == EMPTY).all():
            end -= 1
        lone = table.rows(slice(end, None)).strings(0) if end < len(table) else []
        end = len(table) - len(list(takewhile(re.compile("[ :]").search, reversed(lone))))
        held = [table.rows(slice(end, None))] if end < len(table) else []
        if end:
            yield table.rows(slice(end))
    for table in held:
        request.note(f"Skipped the text from {table.where(0)} on, below the table.")
