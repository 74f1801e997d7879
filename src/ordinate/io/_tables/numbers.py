"""From cells to numbers, as people and spreadsheets write them."""

import re
from itertools import pairwise, starmap

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError
from ordinate._inputs.cells import FALSE, GAP_MARKS, GAP_WORDS, TRUE, matches

# What a cell holds.
EMPTY, MISSING, NUMBER, TEXT = range(4)
Contents = NDArray[np.uint8]

_TRUE, _FALSE = pa.array(TRUE), pa.array(FALSE)
_MISSING = pa.array([*GAP_WORDS, *GAP_MARKS, "none"])
_PIECE = 2**15  # Cells converted together. One word among them sends all the slower way.
_NARROW = {code + 0xFEE0: code for code in range(33, 127)}
_SPACES = " \u00a0\u202f'’"
_GROUP_MARKS = {".": "," + _SPACES, ",": "." + _SPACES}


def _pattern(decimal: str) -> str:
    mark = re.escape(decimal)
    grouped = f"[1-9][0-9]{{0,2}}(?:[{_GROUP_MARKS[decimal]}][0-9]{{3}})+"
    digits = f"(?:(?:[0-9]+|{grouped})(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:e[-+−]?[0-9]+)?"
    return f"(?i)^[-+−]?(?:{digits}|inf|infinity)$"


_NUMBER = {decimal: _pattern(decimal) for decimal in ".,"}
_EITHER = "(?i)" + "|".join(pattern.removeprefix("(?i)") for pattern in _NUMBER.values())
_START = "(?i)^([-+−－＋.,0-9０-９]|inf|true|fa[lu]|wahr|vrai)"
_MATCH = re.compile(_EITHER, re.ASCII).match


def is_number(cell: str) -> bool:
    """Whether a stripped cell is a number with either decimal mark."""
    return _MATCH(cell if cell.isascii() else cell.translate(_NARROW)) is not None


def contents_of(cells: list[str]) -> Contents:
    """What each stripped cell holds, with either decimal mark."""
    array = _as_digits(pa.array(cells, pa.string()))
    return np.where(matches(array, _EITHER), NUMBER, _non_numbers(array)).astype(np.uint8)


def numbers_in(words: list[str]) -> list[float]:
    """The values of a format that has no thousands' marks. A `ValueError` quotes the odd word."""
    try:
        return list(map(float, words))
    except ValueError:
        return list(map(_number, words))


def _number(word: str) -> float:
    is_missing = word.lower() in (*GAP_WORDS, "none", "?", "n/c")
    try:
        return np.nan if is_missing else float(word.replace(",", "."))
    except ValueError:
        raise ValueError(repr(word[:60])) from None


class NumberParser:
    """Converts the cells of one file. The first cells to show a decimal mark settle it."""

    def __init__(self, decimal: str | None, separator: str | None = None) -> None:
        self.decimal = decimal
        self._separator = separator

    def parse(self, cells: pa.Array, n_rows: int) -> tuple[Floats, Contents]:
        """The value of each cell of some columns, NaN if it has none, and what it holds."""
        if self.decimal is None:
            self.decimal = self._find_decimal(cells, n_rows)
        values, contents = np.empty(len(cells)), np.empty(len(cells), np.uint8)
        # The first column is usually words, and is kept apart so that it slows no numbers down.
        bounds = sorted({*range(0, len(cells), _PIECE), n_rows, len(cells)})
        for piece in starmap(slice, pairwise(bounds)):
            values[piece], contents[piece] = _convert(cells[piece], self.decimal or ".")
        return values, contents

    def _find_decimal(self, cells: pa.Array, n_rows: int) -> str | None:
        marked = pc.utf8_trim_whitespace(cells.filter(pc.match_substring_regex(cells, "[.,]")))
        if len(marked) > _PIECE:
            marked = marked.take(np.linspace(0, len(marked) - 1, _PIECE).astype(int))
        point, comma = (matches(marked, _NUMBER[decimal]) for decimal in ".,")
        if (point != comma).any():
            return "," if (comma & ~point).sum() > (point & ~comma).sum() else "."
        # All that is left reads both ways, like 1,234 and 1.234.
        doubtful = [cell for cell in marked.filter(point).to_pylist() if "," in cell]
        suspect = doubtful[0] if doubtful and self._separator != ";" else None
        if not suspect and point.any() and self._separator != ",":
            suspect = _like_thousands(cells, n_rows)
        if suspect:
            raise InputError(
                f"The {'comma' if ',' in suspect else 'point'} in {suspect!r} may mark decimals or "
                "thousands. Pass --decimal comma or --decimal point."
            )
        return "," if doubtful else "." if point.any() else None


def _like_thousands(cells: pa.Array, n_rows: int) -> str | None:
    """A cell like 3.313 in a column that also has larger whole numbers, like 817."""
    for first in range(0, len(cells), n_rows):
        column = pc.utf8_trim_whitespace(cells[first : first + n_rows])
        if not (whole := column.filter(matches(column, "^[1-9][0-9]{1,2}$")).to_pylist()):
            continue
        marked = column.filter(matches(column, "^[1-9][0-9]{0,2}[.,][0-9]{3}$")).to_pylist()
        if marked and max(map(int, whole)) > 2 * np.median(numbers_in(marked)):
            return marked[0]
    return None


def _convert(cells: pa.Array, decimal: str) -> tuple[Floats, Contents]:
    """Each step is slower than the one before, and sees only what that one could not convert."""
    if (values := _cast(cells, decimal)) is not None:
        return values, np.where(np.isnan(values), np.uint8(MISSING), np.uint8(NUMBER))
    values = np.full(len(cells), np.nan)
    if not (filled := pc.binary_length(cells).to_numpy() > 0).all():
        contents = np.full(len(cells), EMPTY, np.uint8)
        values[filled], contents[filled] = _convert(cells.filter(filled), decimal)
        return values, contents
    cells = pc.utf8_trim_whitespace(cells)
    if not matches(cells, _START).any():  # Names, as most text is.
        return values, _non_numbers(cells)
    cells = _as_digits(cells)
    contents = _non_numbers(cells)
    numeric = contents == TEXT
    if (found := _cast(cells.filter(numeric), decimal)) is None:
        numeric = matches(cells, _NUMBER[decimal])
        plain = pc.replace_substring_regex(cells.filter(numeric), f"[{_GROUP_MARKS[decimal]}]", "")
        found = _cast(pc.utf8_ltrim(pc.replace_substring(plain, "−", "-"), "+"), decimal)
    values[numeric], contents[numeric] = found, NUMBER
    return values, contents


def _as_digits(cells: pa.Array) -> pa.Array:
    """Plain digits for full-width ones, and for TRUE and FALSE."""
    if (is_wide := matches(cells, "[０-９]")).any():
        cells = pc.if_else(is_wide, pc.utf8_normalize(cells, "NFKC"), cells)
    lower = pc.ascii_lower(cells)
    return pc.if_else(pc.is_in(lower, _TRUE), "1", pc.if_else(pc.is_in(lower, _FALSE), "0", cells))


def _cast(cells: pa.Array, decimal: str) -> Floats | None:
    """The values, if every cell is a plain number."""
    try:
        for part in (cells[:8], cells[-8:], cells):  # To fail is slow, so fail early.
            if decimal == ",":
                if pc.any(pc.match_substring(part, ".")).as_py():
                    return None
                part = pc.replace_substring(part, ",", ".")
            values = pc.cast(part, pa.float64())
    except pa.ArrowInvalid:
        return None
    return values.to_numpy()


def _non_numbers(cells: pa.Array) -> Contents:
    missing = pc.is_in(pc.ascii_lower(cells), _MISSING).to_numpy(zero_copy_only=False)
    filled = pc.binary_length(cells).to_numpy() > 0
    return np.where(missing, MISSING, np.where(filled, TEXT, EMPTY)).astype(np.uint8)
