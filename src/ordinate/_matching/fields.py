"""Which columns are evidence, and their cells as words that can be compared."""

import re
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._core.jit import kernel
from ordinate._inputs.cells import date_formats, days_in, look_like_dates, matches
from ordinate._inputs.columns import Cells
from ordinate._inputs.roles import is_key

_ROW_KEY = re.compile(
    r"(?:(?:rec|record|row|unique|source|entity|cluster|true|match)[ _.\-]?)?(?:u?u?id|key|index)"
    r"|(?:rec|record|row)[ _.\-]?(?:no\.?|nr\.?|num|number|names?)|entity|cluster"
    r"|unnamed: \d+|\.\.\.\d|#"
)
_COUNTER = re.compile(r"^(?P<stem>\D*)(?P<count>\d{1,15})$")
_COUNTED = 0.9  # Of the rows. A few may lack their number, or repeat one.
_SAMPLE = 300
_SELDOM = 0.015  # Of all pairs of records.
_MOST_WORDS = 60  # The start of a longer text stands for it.
# Without their marks, 1.5 would be 15, −5 would be 5, and blood group A+ would be A−.
_MARKED = r"^(-\d+|-?\d*\.\d+|-?\d+,\d\d?|[a-z]{1,2}[+#-]+)$"
_SPELLINGS = (
    (r"[\x{0300}-\x{036f}'’`]", ""),  # Accents, once they stand apart, and apostrophes.
    ("ß", "ss"),
    ("æ", "ae"),
    ("ø", "o"),
    ("ł", "l"),
    ("ı", "i"),
    (r"([\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}])", r" \1 "),  # These have no spaces.
)


def is_row_key(column: pd.Series) -> bool:
    """Whether a column only labels the rows of its own list, so that agreement on it is chance.

    Its name says so, or it counts them: 1, 2, 3 or `k1`, `k2`, `k3`, in any order.
    """
    name = str(column.name).strip().casefold()
    if _ROW_KEY.fullmatch(name):
        return True
    head = {str(cell).strip().removesuffix(".0") for cell in column.array[:_SAMPLE]}
    least = max(5, _COUNTED * min(_SAMPLE, len(column)))
    if sum(bool(_COUNTER.match(cell)) for cell in head) < least:
        return False
    parts = pc.extract_regex(Cells(column).text, _COUNTER.pattern).drop_null()
    if len(parts) < _COUNTED * len(column) or len(parts.field("stem").unique()) > 1:
        return False
    span = np.ptp(parts.field("count").cast(pa.int64()).to_numpy())
    return bool(span < len(column) * (10 if is_key(name) else 1))  # Rows may have been deleted.


class Words(NamedTuple):
    """Cell c has the words from `first[c]`, and word w has the `letters` from `start[w]`."""

    first: Ints
    start: Ints
    letters: Ints
    keys: Ints
    has_digit: Bools


class Field:
    """One column of one list. `cell` gives each row's place among the different cells, or −1.

    Dates that can be read in two ways are read as those of the field `like`.
    """

    day_format: str

    def __init__(self, column: pd.Series, like: "Field | None" = None) -> None:
        self.cells = cells = Cells(column)
        text, self.day_format = _with_plain_dates(cells.text, like.day_format if like else "")
        lists = pc.list_slice(pc.ascii_split_whitespace(_plain(text)), 0, _MOST_WORDS)
        words = lists.flatten()
        self.text = pc.binary_join(lists, pa.scalar("", words.type))  # Spaces are often mistyped.
        self.lengths = pc.utf8_length(self.text).to_numpy().astype(np.int64)
        self.strings = self.text.to_numpy(zero_copy_only=False)
        self.cell = cells.by_row(np.where(self.lengths, np.arange(len(lists)), -1), -1)
        first = np.append(0, pc.list_value_length(lists).to_numpy()).cumsum()
        start = np.append(0, pc.utf8_length(words).to_numpy()).cumsum()
        letters = np.frombuffer("".join(self.strings).encode("utf-32-le"), np.uint32)
        self.words = Words(first, start, letters, _keys(letters, start), matches(words, r"\d"))
        self.keys = _keys(letters, start[first])
        self.is_code = (np.diff(first) <= 2) & (self.lengths <= 8) | ~matches(self.text, r"\D")
        self.is_code |= np.diff(first) == 1

    @cached_property
    def is_measured(self) -> bool:
        """Whether the cells have decimals. Whole numbers are more often codes than quantities."""
        head = self.cells.text[:_SAMPLE]
        return bool(
            matches(head, r"^[^A-Za-z\d]*[\d,]*[.,]\d*[1-9]\d*\D{0,4}$").sum() > 0.2 * len(head)
        )

    @property
    def is_name(self) -> bool:
        """Whether it is text that two records seldom share, rather than a quantity or a class."""
        counts = np.bincount(self.cell + 1)[1:]
        is_rare = counts @ (counts - 1) < _SELDOM * counts.sum() ** 2
        return bool(is_rare and not self.is_measured and self.amounts is None)

    @cached_property
    def amounts(self) -> Floats | None:
        """The value of each cell, if nearly all are numbers."""
        found = self.cells.amounts
        values = found.values(found.decimal_mark(), found.usual_unit())
        return values if np.isfinite(values).sum() > 0.9 * len(values) else None


def _with_plain_dates(text: Any, usual: str) -> tuple[Any, str]:
    """A column of dates as 20241231, and the format that they had."""
    text, head = text.cast(pa.large_string()), text[:_SAMPLE]
    # The first test is only quicker: the pattern for all dates takes long to compile.
    is_dated = matches(head, r"^\d+[-/.]|\D \d{4}").sum() > 0.8 * len(head)
    is_dated = is_dated and look_like_dates(head).sum() > 0.8 * len(head)
    if not is_dated or not (formats := date_formats(text))[0]:
        return text, ""
    found = usual if usual in formats else formats[0]
    days = days_in(text, found)
    is_date = np.isfinite(days)
    times = np.where(is_date, days * 86_400, 0).round().astype("datetime64[s]")
    dates = pc.strftime(pa.array(times, mask=~is_date), "%Y%m%d %H%M").cast(text.type)
    return pc.coalesce(pc.replace_substring(dates, " 0000", ""), text), found


def _plain(text: Any) -> Any:
    """Cells in small letters, with a space for each run of punctuation."""
    is_ascii = pc.all(pc.string_is_ascii(text), min_count=0).as_py()
    text = pc.ascii_lower(text) if is_ascii else pc.utf8_lower(pc.utf8_normalize(text, "NFKD"))
    if matches(text, r"[^a-z0-9 ]").any():
        text = pc.replace_substring_regex(text, r"^(-?\d+)\.0+$|^(-?\d+\.\d*[1-9])0+$", r"\1\2")
        for pattern, plain in _SPELLINGS[: 1 if is_ascii else None]:
            text = pc.replace_substring_regex(text, pattern, plain)
        marks = r"[^a-z0-9]+" if is_ascii else r"[^\pL\pN\pM]+"
        spaced = pc.replace_substring_regex(text, marks, " ")
        kept = pc.replace_substring_regex(text, "[.,]", ". ")
        text = pc.if_else(matches(text, _MARKED), kept, spaced)
    # A spreadsheet drops the zeros that a code starts with.
    return pc.replace_substring_regex(pc.ascii_trim_whitespace(text), r"^0+(\d)", r"\1")


@kernel
def _keys(letters: Ints, bounds: Ints) -> Ints:
    """The FNV-1a hash of each run of letters. Lists that are read apart get the same keys."""
    keys = np.empty(len(bounds) - 1, np.int64)
    for i in range(len(keys)):
        key = np.uint64(0xCBF29CE484222325)
        for at in range(bounds[i], bounds[i + 1]):
            key = (key ^ np.uint64(letters[at])) * np.uint64(0x100000001B3)
        keys[i] = np.int64(key)
    return keys
