"""What each column of a raw table is for, judged from its name and from all its cells.

Nothing here depends on the order of the rows or columns, or on the letter case of a name.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._core.errors import InputError, listing
from ordinate._inputs.cells import date_formats, days_in, look_like_dates, matches
from ordinate._inputs.columns import Cells, Column
from ordinate._inputs.scales import ranks_of

_SEP = r"[ _.\-]"
_LABEL = re.compile(
    rf"(?:(?:true|pred|predicted|actual|target){_SEP}?class|class(?:es)?|outcome|leiden|louvain"
    rf"|(?:.*{_SEP})?(?:target|label|cluster)s?|y{_SEP}?(?:true|pred))"
    rf"(?:{_SEP}?(?:id|names?|labels?|value|variable))?"
)
_KEY = re.compile(
    rf".*id|id{_SEP}.*|index|row{_SEP}?(?:names?|num(?:ber)?)?|unnamed: \d+|\.\.\.\d|#|no\.?|nr\.?"
    rf"|(?:.*{_SEP})?(?:key|ticket|serial|isbn|ssn|(?:tele)?phone)"
    rf"|(?:ticket|serial|phone|account|case|record|order|invoice|customer|sample|row){_SEP}?"
    r"(?:no\.?|nr\.?|num|number)"
)
_ENDS_IN_ID = re.compile(
    r".*(?:paid|acid|lipid|humid|solid|liquid|fluid|grid|hybrid|rapid|valid|oid|covid|bid"
    r"|aphid|squid|orchid|chironomid|salmonid|cyprinid|cichlid|carabid|annelid|arachnid"
    r"|(?<![a-z])(?:aid|mid|kid))"
)
# Whole numbers under such a name are ids if they are all different.
OBJECT_NAME = (
    "name|sample|site|plot|station|subject|participant|case|specimen|object|item|person|respondent"
    "|rater|judge|consumer|panell?ist|assessor|observer|patient|individual|student|user|customer"
    "|voter"
)
_SURE_KEY = re.compile(rf"(?:.*{_SEP}|{OBJECT_NAME})?id|id{_SEP}.*|index|unnamed: \d+")
_CODE = re.compile(
    rf"(?:.*(?<!{_SEP}of){_SEP})?(?:zip|plz|fips|(?:zip|post|postal|area|country)?{_SEP}?code)"
)
_SETTING = re.compile(
    r"(?:month|week|day|season|visit|transect|block|quadrat|treatment|lat|latitude|lon|long"
    rf"|longitude|depth|altitude|elevation|ph|temp|temperature|salinity)(?:{_SEP}\(?(?:m|c|no)\)?)?"
)
_BATCH = re.compile(
    rf"(?:year|yr|batch|wave|run|plate|lane|replicate|rep)(?:{_SEP}?(?:no|number))?"
)
_STAMP = re.compile(
    rf"timestamp|(?:created|updated|modified|recorded|submitted){_SEP}?(?:at|on|date|time)"
)
_MOST_BATCHES = 12
_MOST_LEVELS = 30  # Of a scale in words.
_RARE = 0.03  # A word on no scale is an accident, if no more than this share of the rows has it.
_MOSTLY_DIFFERENT = 0.7  # With this many values for each row, a column names and does not group.
FEWEST_BESIDE_TEXT = 3  # A table with fewer other columns has little else than its texts.
_FEWEST_WORDS = 4  # In a sentence, on average. Names and addresses have fewer.
_MANY_WORDS, _FEWEST_LONG = 5, 0.15  # Titles may mostly be short, but names are hardly ever long.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
_NINES = re.compile(r"-?9{2,}[78]?(?:\.9*)?|-9\.9+")


def find_column(cells: Cells, stated: Any = None) -> Column:
    """`stated` is a role that the user gave, or a list of the column's levels in rising order."""
    name, folded = cells.name, cells.name.strip().casefold()
    if stated is not None:
        return _as_stated(cells, stated)
    if _LABEL.fullmatch(folded):
        return Column(name, "label", "named like a label")
    if getattr(cells.column.dtype, "ordered", False):
        return _varied(cells) or _ordered(cells, list(cells.column.dtype.categories))
    column = _varied(cells) or _by_cells(cells, folded)
    is_batch = _BATCH.fullmatch(folded) and len(cells.text) <= _MOST_BATCHES
    if column.role != "ignored" and (is_batch or _STAMP.fullmatch(folded)):
        return Column(name, "ignored", "says when, or in which batch, a row was recorded")
    return column


def is_about_sampling(name: str, values: Floats) -> bool:
    """Whether a column is named for where or when a sample was taken, and so is no species."""
    folded = name.strip().casefold()
    patterns = OBJECT_NAME, _SURE_KEY, _CODE, _BATCH, _SETTING
    return any(re.fullmatch(pattern, folded) for pattern in patterns) and not _is_count(values)


def _is_count(values: Floats) -> bool:
    """A column that is often 0 counts something, such as a species or a word, whatever its name."""
    return bool(np.mean(values == 0) > 0.25)


def is_prose(text: pa.Array, counts: Ints | None = None) -> bool:
    """Whether strings are sentences. Two characters of a script without spaces count as a word."""
    spaces = pc.count_substring(text, " ").to_numpy(zero_copy_only=False)
    words = np.zeros(len(text))
    if _are_wordy(spaces + 1, counts):
        words += pc.count_substring_regex(text, r"\pL{2,}").to_numpy(zero_copy_only=False)
    if not pc.all(pc.string_is_ascii(text)).as_py():
        words += pc.count_substring_regex(text, _UNSPACED).to_numpy(zero_copy_only=False) / 2
    return _are_wordy(words, counts)


def _are_wordy(words: Floats, counts: Ints | None) -> bool:
    mean = np.average(words, weights=counts)
    long = np.average(words >= _MANY_WORDS, weights=counts)
    is_uneven = np.average((words - mean) ** 2, weights=counts) > mean  # Addresses are all alike.
    return bool(mean >= _FEWEST_WORDS or (long >= _FEWEST_LONG and is_uneven))


def _varied(cells: Cells) -> Column | None:
    """The column as ignored, if it does not vary."""
    if (numbers := cells.numbers) is not None:
        low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
        variety = 0 if np.isnan(low) else 1 + (low < high)
    else:
        variety = len(cells.text)
    reason = ("empty", "constant")[variety] if variety < 2 else None
    return None if reason is None else Column(cells.name, "ignored", reason)


def _by_cells(cells: Cells, folded: str) -> Column:
    name, kind = cells.name, cells.column.dtype.kind
    if kind == "M":
        return Column(name, "date")
    if cells.numbers is not None:
        return _of_numbers(cells, Column(name, "quantity"), cells.numbers, folded)
    rows = cells.counts.sum()
    if cells.counts[look_like_dates(cells.text)].sum() > 0.8 * rows and (date := _dated(cells)):
        return date
    if cells.column.dtype.name == "category":
        return _of_words(cells, folded)
    if cells.counts[matches(cells.text, r"^[^\pL]*\d|^[A-Z]{0,3}[$€£ ]")].sum() > 0.5 * rows:
        column, values = _amounts(cells)
        if _are_strays(cells, np.isnan(values)):
            return _of_numbers(cells, column, cells.by_row(values), folded)
    return _of_words(cells, folded)


def _amounts(cells: Cells) -> tuple[Column, Floats]:
    decimal, unit = cells.amounts.decimal_mark(), cells.amounts.usual_unit()
    values = cells.amounts.values(decimal, unit)
    reason = _taken_for_gaps(cells, np.isnan(values))
    return Column(cells.name, "quantity", reason, decimal, unit), values


def _taken_for_gaps(cells: Cells, is_odd: Bools) -> str:
    odd = sorted(cells.text.filter(is_odd).to_pylist())
    return f"{listing(odd, 3)} taken for a gap" if odd else ""


def _are_strays(cells: Cells, is_odd: Bools) -> bool:
    """Whether the cells that are no numbers are accidents in a quantity, not codes or groups."""
    if matches(cells.text, r"^0\d+$").any():  # As 007 is.
        return False
    if not is_odd.any():
        return True
    share = cells.counts[is_odd].sum() / cells.counts.sum()
    if len(cells.text) <= _MOST_LEVELS and ranks_of(cells.words):  # 0, 1, 2, 3+
        return False
    n_codes = matches(cells.text.filter(is_odd), r"\d").sum()
    if n_codes > 2 and share > 0.03:
        return False
    if share < 0.5 and matches(cells.text.filter(~is_odd), r"[.,]\d*[1-9]").mean() > 0.2:
        return True  # Fractions are measured, however few.
    # 1, 2, 3 and "control" are groups, unless the word is rare.
    return bool(share < 0.1 or (share < 0.5 and (~is_odd).sum() > max(8, 2 * is_odd.sum())))


def _of_numbers(cells: Cells, column: Column, values: Floats, folded: str) -> Column:
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    counts_rows = len(values) >= 20 and low in (0, 1) and high == low + len(values) - 1
    is_suspect = (
        counts_rows
        or _follows_row_numbers(cells, values)
        or re.fullmatch(OBJECT_NAME, folded)
        or is_key(folded)
        or _CODE.fullmatch(folded)
    )
    if is_suspect and np.array_equal(values, np.round(values), equal_nan=True):
        variety = len(np.unique(known := values[values == values]))
        if _holds_keys(folded, variety, len(known), _is_count(known)):
            return Column(column.name, "id", "named like an id")
        if _CODE.fullmatch(folded):
            return _grouped(cells, "named like a code")
        if variety == len(values):
            return Column(column.name, "id", "numbers the rows")
        if re.fullmatch(OBJECT_NAME, folded) and not _is_count(known):
            return _grouped(cells, "named like a code")
    return column


def _follows_row_numbers(cells: Cells, values: Floats) -> bool:
    """A sample of a table may still carry the numbers that its rows had there."""
    rows = cells.column.index
    if len(rows) < 20 or rows.name is not None or rows.dtype.kind not in "iu":
        return False
    return any(np.array_equal(values, rows.to_numpy() + first) for first in (0, 1))


def is_key(folded: str) -> bool:
    return bool(_KEY.fullmatch(folded)) and not _ENDS_IN_ID.fullmatch(folded)


def _holds_keys(folded: str, variety: int, n: int, is_count: bool = False) -> bool:
    """`has_phone`, nitric oxide's `NO` and a song's `key` are only named like keys."""
    if not is_key(folded) or _SURE_KEY.fullmatch(folded):
        return is_key(folded)
    fewest = _MOSTLY_DIFFERENT * n if folded in ("no", "key") else 2
    return variety > fewest and not is_count


def _of_words(cells: Cells, folded: str) -> Column:
    if _holds_keys(folded, len(cells.text), cells.counts.sum()):
        return Column(cells.name, "id", "named like an id")
    # Two words have no order that matters, and numbers that were kept as words are codes.
    may_be_scale = 2 < len(cells.text) <= _MOST_LEVELS and not matches(cells.text, r"^\d+$").all()
    if may_be_scale and (column := _on_scale(cells)):
        return column
    if len(cells.text) > 0.3 * cells.counts.sum() and is_prose(cells.text, cells.counts):
        return Column(cells.name, "text")
    return _grouped(cells)


def _grouped(cells: Cells, reason: str = "") -> Column:
    if len(cells.text) > max(3, _MOSTLY_DIFFERENT * cells.counts.sum()):
        return Column(cells.name, "id", "all or nearly all different")
    return as_group(cells, reason)


def as_group(cells: Cells, reason: str = "") -> Column:
    levels = {word: float(code) for code, word in enumerate(sorted(set(cells.words)))}
    return Column(cells.name, "group", reason, levels=levels)


def _on_scale(cells: Cells) -> Column | None:
    words = sorted(set(cells.words))
    if (scores := ranks_of(words) or _ranks_beside_strays(cells, words)) is None:
        return None
    steps = sorted({score for score in scores if score == score})
    levels = {
        w: float(steps.index(s)) if s == s else np.nan for w, s in zip(words, scores, strict=True)
    }
    reason = _taken_for_gaps(cells, np.isnan([levels[word] for word in cells.words]))
    return Column(cells.name, "ordered", reason, levels=levels)


def _ranks_beside_strays(cells: Cells, words: list[str]) -> list[float] | None:
    """The scale of the common words and of the rare ones that fit it, with NaN for the rest."""
    counts, n = Counter[str](), cells.counts.sum()
    for word, count in zip(cells.words, cells.counts.tolist(), strict=True):
        counts[word] += count
    common = [word for word in words if counts[word] > max(1, _RARE * n)]
    if len(words) > _MOST_LEVELS or all(map(str.isdigit, common)):
        return None
    kept = [word for word in words if word in common or ranks_of([*common, word])]
    if len(kept) < 3 or sum(map(counts.__getitem__, kept)) < 0.9 * n:
        return None
    found = dict(zip(kept, ranks_of(kept) or (), strict=False))
    return [found.get(word, np.nan) for word in words] if found else None


def _ordered(cells: Cells, order: Sequence[Any]) -> Column:
    given = Cells(type(cells.column)(list(order), dtype=object))
    levels = {word: float(rank) for rank, word in enumerate(given.words)}
    if unknown := sorted(set(cells.words) - set(levels)):
        raise InputError(f"The order given for column {cells.name!r} lacks {listing(unknown)}.")
    return Column(cells.name, "ordered", levels=levels)


def _dated(cells: Cells) -> Column | None:
    first, *others = date_formats(cells.text)
    days = days_in(cells.text, first)
    if cells.counts[np.isnan(days)].sum() > 0.2 * cells.counts.sum():
        return None
    for other in others:
        swapped = days_in(cells.text, other)
        # Dates that are all on the first of a month, or all in January, order alike both ways.
        if not np.array_equal(np.argsort(days, kind="stable"), np.argsort(swapped, kind="stable")):
            reason = "its day or its month may come first: write dates as 2024-12-31"
            return Column(cells.name, "ignored", reason)
        if _shortest_step(swapped) > _shortest_step(days):  # The first of each month is likelier.
            first, days = other, swapped
    return Column(cells.name, "date", _taken_for_gaps(cells, np.isnan(days)), day_format=first)


def _shortest_step(days: Floats) -> float:
    return float(np.diff(np.unique(np.floor(days[days == days]))).min(initial=np.inf))


def _as_stated(cells: Cells, role: Any) -> Column:
    name, is_typed = cells.name, cells.numbers is not None
    if not isinstance(role, str):
        return _ordered(cells, role)
    if role == "group":
        return as_group(cells)
    if role not in ("quantity", "date", "ordered") or is_typed:
        return Column(name, role, "" if is_typed and role == "quantity" else "as asked")
    if role == "quantity":
        column, values = _amounts(cells)
        found = column if np.isfinite(values).any() else None
    elif getattr(cells.column.dtype, "ordered", False) and role == "ordered":
        found = _ordered(cells, list(cells.column.dtype.categories))
    else:
        found = _dated(cells) if role == "date" else _on_scale(cells)
    if found is None:
        advice = " Give its levels, in rising order, in place of the role." * (role == "ordered")
        example = listing(cells.text[:3].to_pylist())
        raise InputError(f"Column {name!r} cannot be read as {role}: it holds {example}.{advice}")
    return found


def with_gap_codes(column: Column, values: Floats) -> tuple[Column, Floats]:
    """Numbers such as −9999 and 99999999 stand for gaps, if they lie far from all the others."""
    codes: list[float] = []
    while column.role == "quantity" and (code := _gap_code(values)) is not None:
        codes.append(code)
        values = np.where(values == code, np.nan, values)
    if codes:
        note = f"{', '.join(f'{code:.15g}' for code in codes)} taken for a gap"
        reason = "; ".join(filter(None, [column.reason, note]))
        column = replace(column, reason=reason, gap_codes=(*codes,))
    return column, values


def _gap_code(values: Floats) -> float | None:
    for end in np.fmin.reduce(values), np.fmax.reduce(values):
        if _NINES.fullmatch(f"{end:.15g}"):
            others = values[np.abs(values - end) > 2]  # 998 may stand beside 999.
            if len(others) and is_far(end, others.min(), others.max()):
                return float(end)
    return None


def is_far(code: float, low: float, high: float) -> bool:
    """Whether a number cannot be meant as one of those that run from `low` to `high`."""
    return low < high and (code < 0 <= low or max(low - code, code - high) > 3 * (high - low))
