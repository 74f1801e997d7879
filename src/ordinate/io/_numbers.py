"""From cells to numbers, as people and spreadsheets write them."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ordinate._core.arrays import Bools, Floats
from ordinate._core.errors import InputError

# What a cell holds.
EMPTY, MISSING, NUMBER, TEXT = range(4)
Contents = NDArray[np.uint8]

MISSING_WORDS = ("na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "null", "none")
_MISSING = frozenset([*MISSING_WORDS, "?", ".", "-", "--", "–", "—"])
_PIECE = 2**14  # Cells converted together. One word among them sends all the slower way.
_SPACES = " \u00a0\u202f'’"
_GROUP_MARKS = {".": "," + _SPACES, ",": "." + _SPACES}


def _pattern(decimal: str) -> str:
    mark = re.escape(decimal)
    grouped = f"[1-9][0-9]{{0,2}}(?:[{_GROUP_MARKS[decimal]}][0-9]{{3}})+"
    digits = f"(?:(?:[0-9]+|{grouped})(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:e[-+−]?[0-9]+)?"
    return f"(?i)^[-+−]?(?:{digits}|inf|infinity)$"


_PATTERNS = {decimal: _pattern(decimal) for decimal in ".,"}
_MATCHERS = [re.compile(pattern, re.ASCII).match for pattern in _PATTERNS.values()]


def is_number(cell: str) -> bool:
    """Whether a cell is a number with either decimal mark."""
    return any(match(cell) for match in _MATCHERS)


def contents_of(cells: Iterable[str]) -> list[int]:
    """What each of a few stripped cells holds, with either decimal mark."""
    return [
        (NUMBER if is_number(cell) else MISSING if cell.lower() in _MISSING else TEXT)
        if cell
        else EMPTY
        for cell in cells
    ]


class NumberParser:
    """Converts the cells of one file, and settles its decimal mark at the first cells to show it."""

    def __init__(self, decimal: str | None, separator: str | None = None) -> None:
        self.decimal = decimal
        self._separator = separator

    def parse(self, cells: pa.Array) -> tuple[Floats, Contents]:
        """The value of each cell, NaN if it has none, and what it holds."""
        if self.decimal is None:
            self.decimal = self._find_decimal(cells)
        values, contents = np.empty(len(cells)), np.empty(len(cells), np.uint8)
        for start in range(0, len(cells), _PIECE):
            piece = slice(start, start + _PIECE)
            values[piece], contents[piece] = _convert(cells[piece], self.decimal or ".")
        return values, contents

    def _find_decimal(self, cells: pa.Array) -> str | None:
        marked = cells.filter(
            pc.or_(pc.match_substring(cells, "."), pc.match_substring(cells, ","))
        )
        marked = pc.utf8_trim_whitespace(marked)
        if len(marked) > _PIECE:
            marked = marked.take(np.linspace(0, len(marked) - 1, _PIECE).astype(int))
        point, comma = (_matches(marked, decimal) for decimal in ".,")
        if (point != comma).any():
            return "," if (comma & ~point).sum() > (point & ~comma).sum() else "."
        # All that is left reads both ways, like 1,234 and 1.234.
        doubtful = [cell for cell in marked.filter(point).to_pylist() if "," in cell]
        if doubtful and self._separator != ";":
            raise InputError(
                f"The comma in {doubtful[0]!r} may mark decimals or thousands. "
                "Pass --decimal comma or --decimal point."
            )
        return "," if doubtful else "." if point.any() else None


def _convert(cells: pa.Array, decimal: str) -> tuple[Floats, Contents]:
    if decimal == ".":
        try:
            values = pc.cast(cells, pa.float64()).to_numpy()
            return values, np.where(np.isnan(values), MISSING, NUMBER).astype(np.uint8)
        except pa.ArrowInvalid:
            pass
    cells = pc.utf8_trim_whitespace(cells)
    numeric = _matches(cells, decimal)
    values, contents = np.full(len(cells), np.nan), np.full(len(cells), NUMBER, np.uint8)
    values[numeric] = _plain(cells.filter(numeric), decimal)
    others = pc.ascii_lower(cells.filter(~numeric))
    missing = pc.is_in(others, pa.array(_MISSING)).to_numpy(zero_copy_only=False)
    filled = pc.binary_length(others).to_numpy() > 0
    contents[~numeric] = np.where(missing, MISSING, np.where(filled, TEXT, EMPTY))
    return values, contents


def _matches(cells: pa.Array, decimal: str) -> Bools:
    return pc.match_substring_regex(cells, _PATTERNS[decimal]).to_numpy(zero_copy_only=False)


def _plain(numbers: pa.Array, decimal: str) -> Floats:
    if decimal == ",":
        numbers = pc.replace_substring(pc.replace_substring(numbers, ".", ""), ",", ".")
    try:
        return pc.cast(numbers, pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        numbers = pc.replace_substring_regex(numbers, f"[,{_SPACES}]|^\\+", "")
        return pc.cast(pc.replace_substring(numbers, "−", "-"), pa.float64()).to_numpy()
