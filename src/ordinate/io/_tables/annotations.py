"""Columns of metadata, each with its type: numbers, dates or text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ordinate._core.arrays import Bools
from ordinate._core.errors import listing
from ordinate._inputs.cells import GAP_WORDS, date_formats, days_in, look_like_dates, matches
from ordinate._inputs.columns import Cells
from ordinate.io._request import Request
from ordinate.io._tables.labels import distinct
from ordinate.io._tables.numbers import NUMBER, TEXT
from ordinate.io._tables.table import Table

_BLANKS = {"", *GAP_WORDS}  # "None" and "-" can be the levels of a factor.
_INSDC = {"not applicable", "missing", "not collected", "not provided", "restricted access"}


def annotations(table: Table, columns: Sequence[Any], request: Request) -> pd.DataFrame:
    frame = pd.DataFrame({j: _typed(table, j, request) for j in columns}, range(len(table)))
    return frame.set_axis(unique_names(table, columns), axis="columns")


def unique_names(table: Table, columns: Sequence[int]) -> list[str]:
    return distinct(list(map(table.name, columns)))


def categorical(table: Table) -> Bools:
    """The columns that QIIME's row of types declares to hold groups."""
    types = [table.heading.declares("types", column) for column in range(table.width)]
    return np.array(types, str) == "categorical"


def words(table: Table, column: int) -> pd.Series:
    """A column as text, with its gaps as missing values."""
    text = pd.Series(table.strings(column))
    # In a column that is declared to hold groups, NA is one: North America, or sodium.
    blanks = {""} if table.heading.declares("types", column) == "categorical" else _BLANKS
    blanks = blanks | (_INSDC if "insdc" in table.heading.declares("missing", column) else set())
    return text.mask(text.str.lower().isin(blanks))


def _typed(table: Table, column: int, request: Request) -> pd.Series:
    contents, values = table.contents[:, column], table.values[:, column]
    name, declared = table.name(column), table.heading.declares("types", column)
    text = words(table, column)
    if declared == "categorical":
        return text
    numbers, odd = text[contents == NUMBER], text[contents == TEXT].dropna()
    # 007 and TRUE name groups, and so do 1, 2 and 3 beside `control`.
    is_code = numbers.str.match(r"0\d|\d{16,}$|[A-HJ-Za-hj-z]").any()
    is_measured = numbers.nunique() > len(odd) or numbers.str.contains("[.,]").any()
    if declared == "numeric" or (
        not is_code and (odd.empty or (len(numbers) > len(odd) and is_measured))
    ):
        _note_odd(table, name, odd, "numbers", request)
        is_whole = (np.abs(values) < 2**53).all() and (values == np.round(values)).all()
        return pd.Series(values.astype(np.int64 if is_whole else float))
    if not odd[:200].str.contains(r"\d").any():  # Words, as most text is.
        return text
    cells = Cells(text.rename(name))
    if 2 * cells.counts[look_like_dates(cells.text)].sum() > text.count():
        return _dated(table, cells, request)
    if 2 * matches(cells.text[:200], "[%$€£¥]").sum() > len(cells.text[:200]):
        amounts = cells.amounts.values(cells.amounts.decimal_mark(), "")
        return text if np.isnan(amounts).any() else pd.Series(cells.by_row(amounts))
    return text


def _dated(table: Table, cells: Cells, request: Request) -> pd.Series:
    text, forms = cells.column, date_formats(cells.text)
    days, *others = (cells.by_row(days_in(cells.text, form)) for form in forms)
    if any(not np.array_equal(days, other, equal_nan=True) for other in others):
        request.note(f"Column {cells.name!r} is left as text: its day or its month may come first.")
    elif forms != [""] and 2 * np.isfinite(days).sum() > text.count():  # "" is a time of day.
        _note_odd(table, cells.name, text[np.isnan(days)].dropna(), "dates", request)
        return pd.Series(np.rint(days * 86_400_000).astype("datetime64[ms]"))
    return text


def _note_odd(table: Table, name: str, odd: pd.Series, what: str, request: Request) -> None:
    if len(odd):
        request.note(
            f"Column {name!r} holds {what}, so these are missing, from {table.where(odd.index[0])} "
            f"on: {listing(odd.unique())}."
        )
