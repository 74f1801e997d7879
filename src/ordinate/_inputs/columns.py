"""A column of a raw table: its role, and how its cells are read, now and in new objects."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordinate._core.arrays import Floats, Ints
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError, listing, warn
from ordinate._inputs.cells import FALSE, TRUE, Amounts, are_gaps, as_days, days_in
from ordinate._inputs.scales import ranks_of

MEASURED = ("quantity", "date", "ordered", "group", "text")
ROLES = (*MEASURED, "id", "label", "ignored")
_DECIMAL = re.compile(r"-?\d+\.\d+")
UNSEEN = -1.0  # The code of a group that no training object is in.


class Cells:
    """A column's values. Text is read once for each different cell, and not for each row."""

    def __init__(self, column: pd.Series, *, has_signs: bool = False) -> None:
        self._has_signs = has_signs
        try:
            self.column = column.infer_objects() if column.dtype == object else column
        except UnicodeEncodeError:
            self.column = encodable(column).infer_objects()
        self.name = str(column.name)

    def __len__(self) -> int:
        return len(self.column)

    @cached_property
    def numbers(self) -> Floats | None:
        """The values, if their type is one of numbers, truth values or times."""
        kind = self.column.dtype.kind
        if kind in "mM":
            return as_days(self.column)
        return self.column.to_numpy(np.float64, na_value=np.nan) if kind in "biuf" else None

    @cached_property
    def _factorised(self) -> tuple[Ints, pa.Array]:
        try:
            return self._factorise(self.column)
        except UnicodeEncodeError:
            return self._factorise(encodable(self.column))

    def _factorise(self, column: pd.Series) -> tuple[Ints, pa.Array]:
        try:
            codes, found = pd.factorize(column)
        except (TypeError, pa.ArrowNotImplementedError):
            raise InputError(
                f"Column {self.name!r} holds lists or other collections. Spread them over "
                "columns of their own, or give it the role 'ignored'."
            ) from None
        if pd.api.types.infer_dtype(found) != "string":
            found = [_as_text(value) for value in found]
        text = pa.array(pd.array(found, "string[pyarrow]"))
        text = text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
        text = pc.utf8_trim_whitespace(text)
        if pc.match_substring_regex(text, r"\p{Mn}").true_count:  # macOS stores accents apart.
            text = pa.array([normalize("NFC", cell) for cell in text.to_pylist()], text.type)
        is_known = ~are_gaps(text)
        if self._has_signs or pc.equal(text, "+").true_count:  # Beside "+", a dash is a minus.
            is_known |= pc.equal(text, "-").to_numpy(zero_copy_only=False)
        places = np.append(np.where(is_known, np.cumsum(is_known) - 1, -1), -1)
        return places[codes], text.filter(is_known)

    @property
    def text(self) -> pa.Array:
        """The different cells that are no gaps."""
        return self._factorised[1]

    @cached_property
    def counts(self) -> Ints:
        """How many rows hold each of `text`."""
        return np.bincount(self._factorised[0] + 1, minlength=len(self.text) + 1)[1:]

    @cached_property
    def amounts(self) -> Amounts:
        return Amounts(self.text)

    @cached_property
    def words(self) -> list[str]:
        """`text`, with the spellings of one group made the same."""
        return [_as_word(cell) for cell in self.text.to_pylist()]

    def by_row(self, values: Any, gap: Any = np.nan) -> Any:
        """From a value for each of `text` to a value for each row."""
        values = np.asarray(values)
        last = np.full((1, *values.shape[1:]), gap, values.dtype)
        return np.concatenate([values, last])[self._factorised[0]]


@saved("column")
@dataclass(frozen=True)
class Column:
    """`reason` says why it has this role, or what was mended, where that is worth saying.

    Amounts are read by `decimal` and `unit`, and dates by `day_format`. `levels` gives each word
    its rank or its group's code. `gap_codes` are numbers, such as −9999, that stand for a gap.
    `spellings` has the words that the table spelled in another way, such as with capitals.
    """

    name: str
    role: str
    reason: str = ""
    decimal: str = "."
    unit: str = ""
    day_format: str = "ISO8601"
    levels: dict[str, float] = field(default_factory=dict)
    gap_codes: tuple[float, ...] = ()
    spellings: dict[str, str] = field(default_factory=dict, compare=False)

    def spelled_as(self, cells: Cells) -> "Column":
        pairs = zip(cells.words, cells.text.to_pylist(), strict=True) if self.levels else ()
        return replace(self, spellings={w: c for w, c in sorted(pairs, reverse=True) if w != c})

    def level_names(self) -> dict[float, str]:
        """What each code or rank stands for, as the table spelled it."""
        return {code: self.spellings.get(w, w) for w, code in self.levels.items() if code == code}

    def values(self, cells: Cells, *, is_new: bool) -> Floats:
        """A number for each row, and NaN for a gap."""
        if self.role == "group":
            cells = Cells(cells.column, has_signs=True) if "-" in self.levels else cells
            return cells.by_row([self.levels.get(word, UNSEEN) for word in cells.words])
        if self.role == "ordered" and self.levels:
            found = self._ranks(cells.words)
        elif (numbers := cells.numbers) is not None:
            return self._without_codes(numbers)
        elif self.role == "date":
            found = days_in(cells.text, self.day_format)
        else:
            found = cells.amounts.values(self.decimal, self.unit)
        odd = cells.text.filter(np.isnan(found)).to_pylist() if is_new else []
        if odd := [cell for cell in odd if _as_word(cell) not in self.levels]:
            warn(f"Column {self.name!r} is of the role {self.role}, so {listing(odd)} is a gap.")
        return self._without_codes(cells.by_row(found))

    def _without_codes(self, values: Floats) -> Floats:
        return (
            np.where(np.isin(values, self.gap_codes), np.nan, values) if self.gap_codes else values
        )

    def _ranks(self, words: list[str]) -> Floats:
        """An answer that no training object gave falls between, or beside, those that they gave."""
        ranks = np.array([self.levels.get(word, np.nan) for word in words])
        known = [word for word, rank in self.levels.items() if rank == rank]
        for at in (at for at, word in enumerate(words) if word not in self.levels):
            if (scores := ranks_of([*known, words[at]])) and not np.isnan(scores[-1]):
                pairs = [(s, self.levels[w]) for s, w in zip(scores, known, strict=False)]
                below = [rank for score, rank in pairs if score <= scores[-1]]
                above = [rank for score, rank in pairs if score >= scores[-1]]
                low = max(below) if below else min(above) - 2
                ranks[at] = (low + min(above, default=low + 2)) / 2
        return ranks


def encodable(cells: Any) -> Any:
    """A column or table with "?" for each lone surrogate, as a file name or a cut emoji has."""
    return cells.map(lambda x: x.encode(errors="replace").decode() if isinstance(x, str) else x)


def _as_text(value: object) -> str:
    """pandas turns whole numbers into floats beside a gap."""
    is_whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return str(int(value) if is_whole else value)  # type: ignore[call-overload]


def _as_word(cell: str) -> str:
    """The same whether a file's reader took it for text or for a number or truth value."""
    folded = cell.casefold()
    if folded in TRUE or folded in FALSE:
        return "1" if folded in TRUE else "0"
    if (digits := cell.removesuffix(".0")).isascii() and digits.isdigit():
        return digits.lstrip("0") or "0"
    if _DECIMAL.fullmatch(cell):
        return cell.rstrip("0").removesuffix(".")
    # "Male" is "male", but the genotype "Aa" is not "aa".
    return folded if folded == "no" or len(set(folded)) > 2 else cell
