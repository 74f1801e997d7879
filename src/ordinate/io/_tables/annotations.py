"""Columns of metadata, each with its type: numbers, dates or text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ordinate._core.arrays import Bools
from ordinate._core.errors import listing
from ordinate.io._request import Request
from ordinate.io._tables.labels import distinct
from ordinate.io._tables.numbers import MISSING_WORDS, NUMBER, TEXT
from ordinate.io._tables.table import Table

_BLANKS = {"", *MISSING_WORDS} - {"none"}  # "None" and "-" can be the levels of a factor.
_INSDC = {"not applicable", "missing", "not collected", "not provided", "restricted access"}
_DATES = {
    r"\d{4}([-/])\d\d?\1\d\d?([ T]\d\d:\d\d\S*)?": ["ISO8601"],
    r"\d\d?\.\d\d?\.\d{4}": ["%d.%m.%Y"],
    r"\d\d?/\d\d?/\d{4}": ["%d/%m/%Y", "%m/%d/%Y"],
}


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
    for pattern, forms in _DATES.items():
        if not odd[:50].str.fullmatch(pattern).any():
            continue
        dated = text.where(text.str.fullmatch(pattern, na=False))
        readings = [pd.to_datetime(dated, format=f, errors="coerce", utc=True) for f in forms]
        best, *others = sorted(readings, key=lambda dates: -dates.count())
        if any(other.count() == best.count() and not other.equals(best) for other in others):
            request.note(f"Column {name!r} is left as text: its day or its month may come first.")
        elif 2 * best.count() > text.count():
            _note_odd(table, name, text[best.isna()].dropna(), "dates", request)
            return best.dt.tz_localize(None)
    return text


def _note_odd(table: Table, name: str, odd: pd.Series, what: str, request: Request) -> None:
    if len(odd):
        request.note(
            f"Column {name!r} holds {what}, so these are missing, from {table.where(odd.index[0])} "
            f"on: {listing(odd.unique())}."
        )
