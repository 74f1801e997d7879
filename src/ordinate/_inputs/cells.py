"""What the text in a column means: gaps, amounts and dates, as people type them.

Each function takes the different cells of one column, without spaces around them.
"""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordinate._core.arrays import Bools, Floats

# "None" is not among them, since it is often an answer.
GAP_WORDS = ("na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "null")
GAP_MARKS = ("?", ".", "-", "--", "–", "—")
_ERRORS = ("#div/0!", "#value!", "#ref!", "#num!", "#null!")
_GAPS = ["", "nat", "missing", *GAP_WORDS, *GAP_MARKS, *_ERRORS]
TRUE, FALSE = ("true", "wahr", "vrai"), ("false", "falsch", "faux")  # As spreadsheets write them.

_SPACE = " \u00a0\u202f'’"
_MONEY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|SEK|NOK|DKK|PLN)"
_LEAD = rf"(?:[-+−(<>≤≥=~{_SPACE}]|{_MONEY})*"
_AMOUNT = (
    rf"^(?P<lead>{_LEAD})(?P<digits>[.,]?\d(?:[\d.,{_SPACE}]*\d)?\.?)(?P<power>[eE][-+]?\d+)?"
    rf"[{_SPACE}]*(?P<unit>[%‰$€£¥₹₩₽]?|[°µ\pL][\pL/²³.]{{0,7}})[{_SPACE}]*(?P<tail>[-)]?)$"
)
_ACCOUNTING_ZERO = rf"^(?:{_MONEY}[{_SPACE}]*[-–]|[-–][{_SPACE}]*{_MONEY})$"
_DIGITS = {
    mark: rf"^(?:\d*|[1-9]\d{{0,2}}(?:[{other}{_SPACE}]\d{{2,3}})*[{other}{_SPACE}]\d{{3}})"
    rf"(?:[{mark}]\d*)?$"
    for mark, other in (".,", ",.")
}
_MULTIPLES = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9, "bn": 1e9}

_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_DATES = {
    r"^\d{4}[-/]\d\d?(?:[-/]\d\d?(?:[ T]\d\d?:\d\d.*)?)?$": ["ISO8601"],
    r"^\d\d?\.\d\d?\.\d{4}": ["%d.%m.%Y"],
    r"^\d\d?/\d\d?/\d{4}": ["%m/%d/%Y", "%d/%m/%Y"],
    r"^\d\d?/\d\d?/\d\d(?: |$)": ["%m/%d/%y", "%d/%m/%y"],
    r"^\d\d?-\d\d?-\d{4}": ["%m-%d-%Y", "%d-%m-%Y"],
    r"^\d\d?-\pL{3}-\d\d": ["%d-%b-%Y", "%d-%b-%y"],
    r"^\d\d? \pL{3,9} \d{4}": ["%d %b %Y", "%d %B %Y"],
    r"^\pL{3,9} \d\d?, \d{4}": ["%b %d, %Y", "%B %d, %Y"],
    r"^\pL{3,9}[ -]\d{4}$": ["%b %Y", "%B %Y", "%b-%Y"],
    r"^\d\d?:\d\d(?::\d\d)?(?: [AaPp][Mm])?$": [""],
}
_ANY_DATE = "|".join(_DATES)


def matches(cells: pa.Array, pattern: str) -> Bools:
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)


def are_gaps(cells: pa.Array) -> Bools:
    return pc.is_in(pc.ascii_lower(cells), pa.array(_GAPS)).to_numpy(zero_copy_only=False)


class Amounts:
    """The cells as numbers with their trimmings: `$(1,250.00)`, `11.7%`, `<0.1`, `12 kg`."""

    def __init__(self, cells: pa.Array) -> None:
        self._cells = cells
        parts = pc.extract_regex(cells, _AMOUNT)
        self._rows = np.flatnonzero(parts.is_valid().to_numpy(zero_copy_only=False))
        self._lead, self._digits, self._power, self._unit, self._tail = parts.drop_null().flatten()

    def decimal_mark(self) -> str:
        """A point, unless more cells can be read with a comma. So 1,234 alone is a thousand."""
        if not matches(self._digits, ",").any():
            return "."
        point, comma = (matches(self._digits, _DIGITS[mark]).sum() for mark in ".,")
        return "," if comma > point else "."

    def usual_unit(self) -> str:
        """The letters that follow most of the numbers, such as `kg`."""
        counts = pc.value_counts(self._units()).to_pylist()
        return max(((each["counts"], each["values"]) for each in counts), default=(0, ""))[1]

    def _units(self) -> pa.Array:
        return pc.replace_substring_regex(self._unit, rf"^(?:[%‰]|{_MONEY})$", "")

    def values(self, decimal: str, unit: str) -> Floats:
        """NaN for a cell that is no amount, or that is in another unit than `unit`."""
        digits = self._digits
        digits = pc.if_else(pa.array(matches(digits, _DIGITS[decimal])), digits, None)
        plain = pc.replace_substring_regex(digits, rf"[^\d{decimal}]", "")
        plain = pc.replace_substring(plain, ",", ".")
        plain = pc.binary_join_element_wise(plain, self._power, pa.scalar("", plain.type))
        numbers = pc.cast(plain, pa.float64()).to_numpy(zero_copy_only=False)
        is_negative = matches(self._lead, "[-−(]") | matches(self._tail, "-")
        units = self._units().dictionary_encode()
        factors = [_factor(each, unit) for each in units.dictionary.to_pylist()]
        values = np.full(len(self._cells), np.nan)
        values[self._rows] = (
            np.where(is_negative, -numbers, numbers) * np.array(factors)[units.indices.to_numpy()]
        )
        rest = np.flatnonzero(np.isnan(values))
        values[rest[matches(self._cells.take(rest), _ACCOUNTING_ZERO)]] = 0
        return values


def _factor(found: str, usual: str) -> float:
    """In a column of 950, 12K and 1.5M the letters multiply. Elsewhere they must all agree."""
    if found in _MULTIPLES and (usual in _MULTIPLES or not usual):
        return _MULTIPLES[found]
    is_singular = len(found) > 1 and f"{found}s" == usual  # 1 day, 2 days
    return 1.0 if is_singular or found.casefold() in ("", usual.casefold()) else np.nan


def look_like_dates(cells: pa.Array) -> Bools:
    return matches(cells, _ANY_DATE)


def date_formats(cells: pa.Array) -> list[str]:
    """The formats that read most of these dates. There are two if day and month may be swapped."""
    pattern = max(_DATES, key=lambda each: matches(cells, each).sum())
    if len(formats := _DATES[pattern]) > 1:
        counts = [np.isfinite(days_in(cells, each)).sum() for each in formats]
        formats = [each for each, n in zip(formats, counts, strict=True) if n == max(counts)]
    return formats


def days_in(cells: pa.Array, day_format: str) -> Floats:
    """The cells as days since 1970, or NaN. Each may have a time of day."""
    text, days = cells.to_pandas(), np.full(len(cells), np.nan)
    is_dated = look_like_dates(cells)
    clocks = () if day_format == "ISO8601" else _CLOCKS
    for form in (*filter(None, ((day_format + clock).strip() for clock in clocks)), "ISO8601"):
        if (rest := np.isnan(days) & is_dated).any():
            days[rest] = as_days(pd.to_datetime(text[rest], format=form, errors="coerce", utc=True))
    return days


def as_days(times: Any) -> Floats:
    """A column of dates or of durations."""
    if times.dtype.kind == "M":
        times = pd.to_datetime(times, utc=True) - pd.Timestamp(0, tz="UTC").as_unit("s")
    return times.dt.total_seconds().to_numpy(np.float64, na_value=np.nan) / 86_400
