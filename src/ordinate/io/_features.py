"""A table whose rows are objects and whose columns of numbers are their features."""

import re
from itertools import takewhile

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError, listing
from ordinate.io._columns import Columns, sort_columns
from ordinate.io._dataset import Dataset, Request, count
from ordinate.io._labels import may_name_ids, numbered, repeated
from ordinate.io._numbers import EMPTY, NUMBER, is_number
from ordinate.io._table import Table

_TOTAL = re.compile(r"(grand |column |row )?(totals?|sum|summe|gesamt|all):?", re.IGNORECASE)
# Numbers with a sign of their own, a unit of money, the other decimal mark, or other digits.
_NEARLY_NUMBER = re.compile(
    r"[-+<>≤≥]? ?[$€£¥]? ?-?\d[\d ]*[.,．]\d+(e-?\d+)? ?[-%$€£¥]?|\(\d[\d.,]*\)"
    r"|[<>≤≥$€£¥] ?-?\d[\d.,]*|-?\d[\d.,]* ?[-%$€£¥]|-?\d{1,3}([.,\s]\d{3})+[.,]\d+",
    re.IGNORECASE,
)
_ADVICE = " Mend it, or pass --ignore for a column that is no feature, or --id for the ids."


def read_features(table: Table, request: Request) -> Dataset:
    table = without_footer(table, request)
    if faults := overlong_rows(table):
        raise InputError(faults[min(faults)])
    columns = sort_columns(table, request)
    if n_axes := count_axes(table):
        extra = [j for j in columns.numeric if j > n_axes]
        numeric = [j for j in columns.numeric if j <= n_axes]
        columns = columns._replace(numeric=numeric, set_aside=columns.set_aside + extra)
    if not columns.numeric:
        raise InputError(
            "It has no column of numbers. To map strings, pass --column with the name of one of "
            f"{listing(table.names)}, or --layout lines if each whole line is a string."
        )
    body = table.columns(columns.numeric)
    body.require_numbers(_ADVICE)
    _refuse_spoiled_features(table, columns, request)
    ids = row_ids(table, columns.id)
    if columns.id is not None and len(ids) > 1 and Totals().ends(ids, body.values):
        request.note(f"Skipped {table.where(-1)}, which holds the totals of the columns.")
        table, body, ids = table.rows(slice(-1)), body.rows(slice(-1)), ids[:-1]
    if "" in ids:
        raise InputError(f"{table.where(ids.index('')).capitalize()} has no id. See --id.")

    names = [table.names[j] or f"V{j + 1}" for j in columns.numeric]
    if twice := repeated(names):
        raise InputError(
            f"The header uses {listing(twice)} more than once. Rename the columns, or pass "
            "--no-header if the first row is data."
        )
    _describe(table, body, columns, request)
    features = pd.DataFrame(body.values, index=ids, columns=names, copy=False)
    id_name = None if columns.id is None else table.names[columns.id]
    return Dataset(ids, features, "features", table.frame(columns.aside), id_column=id_name)


def count_axes(table: Table) -> int:
    """How many axes there are, if the header is the one that `write` gives coordinates."""
    axes = takewhile(lambda j: table.names[j] == f"dim{j}", range(1, table.width))
    return len(list(axes)) if table.names[0] == "id" else 0


def row_ids(table: Table, column: int | None, after: int = 0) -> list[str]:
    return numbered(len(table), after) if column is None else table.labels(column)


def count_footer(table: Table) -> int:
    """How many of the last rows are a phrase and nothing else, in a table wider than that."""
    n_rows = len(table)
    while n_rows and table.width > 1 and (table.contents[n_rows - 1, 1:] == EMPTY).all():
        n_rows -= 1
    if n_rows == len(table):
        return 0
    last = reversed(table.rows(slice(n_rows, None)).strings(0))
    return len(list(takewhile(lambda cell: " " in cell or ":" in cell, last)))


def without_footer(table: Table, request: Request) -> Table:
    n_rows = len(table) - count_footer(table) or len(table)
    if n_rows < len(table):
        request.note(f"Skipped the text from {table.where(n_rows)} on, below the table.")
    return table.rows(slice(n_rows))


def overlong_rows(table: Table, width: int | None = None) -> dict[int, str]:
    """A message for each row with more cells than the header, so that its cells may be shifted."""
    width = (width or table.width) if table.heading.names is None else len(table.heading.names)
    return {
        int(row): f"{table.where(row).capitalize()} has more cells than the table's {width:,} "
        "columns. A cell that holds the separator must be in quotation marks."
        for row in np.flatnonzero((table.contents[:, width:] != EMPTY).any(axis=1))
    }


class Totals:
    """Watches runs of rows for a last one that is called a total, and is the sum of the rest."""

    def __init__(self) -> None:
        self._sums: Floats | float = 0.0

    def ends(self, ids: list[str], values: Floats) -> bool:
        given = ~np.isnan(values[-1])
        with np.errstate(all="ignore"):
            before = self._sums + np.nansum(values[:-1], axis=0)
            self._sums = before + np.nan_to_num(values[-1])
            agreeing = np.isclose(values[-1], before, rtol=1e-2).sum()
        return bool(_TOTAL.fullmatch(ids[-1]) and agreeing > 0.75 * given.sum())


def _refuse_spoiled_features(table: Table, columns: Columns, request: Request) -> None:
    """A column of percentages, or of measurements and "<0.1", must not pass as text."""
    suspects = list(columns.text)
    if columns.id is not None and request.id is None:
        name = table.names[columns.id]
        suspects += [columns.id] * bool(name and not may_name_ids(name))
    head = table.rows(slice(200))
    for column in suspects:
        cells = [cell for cell in head.strings(column) if cell]
        if 3 * sum(bool(_NEARLY_NUMBER.fullmatch(cell)) for cell in cells) > len(cells):
            table.columns([column]).require_numbers(_ADVICE)


def _describe(table: Table, body: Table, columns: Columns, request: Request) -> None:
    def names(chosen: list[int]) -> str:
        return listing(table.names[j] or f"V{j + 1}" for j in chosen)

    if not table.has_header and table.heading.unit == "line":
        request.note("Found no header. If the first row names the columns, pass --header.")
    if table.has_header and request.header is None and any(map(is_number, body.names)):
        request.note("The header holds numbers. If it is a row of data, pass --no-header.")
    if columns.id is None:
        request.note("Found no ids, so the rows are numbered from 1. --id names their column.")
    elif table.names[columns.id]:
        request.note(f"The ids are in column {names([columns.id])}.")
    if columns.aside:
        request.note(f"Set aside as metadata: {names(columns.aside)}.")
    if blank := [j for j in columns.blank if table.has_header and table.names[j]]:
        request.note(f"Left out, for having no values: {names(blank)}.")
    if gaps := int((is_gap := body.contents != NUMBER).sum()):
        row, column = divmod(int(is_gap.argmax()), body.width)
        request.note(
            f"Missing: {count(gaps, 'value')}, starting at {body.where(row)}, "
            f"column {body.names[column]!r}."
        )
    if len(body) > 4 and (body.values[:, 0] == body.values[0, 0] + np.arange(len(body))).all():
        request.note(f"Column {body.names[0]!r} counts the rows. If it is no feature, pass --id.")
    if _TOTAL.fullmatch(body.names[-1]):
        request.note(f"Column {body.names[-1]!r} is a feature. If it is a sum, pass --ignore.")
