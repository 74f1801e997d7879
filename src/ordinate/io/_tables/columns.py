"""What each column of a table is for."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordinate._inputs.cells import look_like_dates, matches
from ordinate._inputs.ids import Matcher
from ordinate._inputs.roles import FEWEST_BESIDE_TEXT, is_prose
from ordinate.io._request import Request
from ordinate.io._tables.addresses import are_addresses, are_personal_numbers
from ordinate.io._tables.annotations import categorical
from ordinate.io._tables.labels import (
    find_column,
    is_id_name,
    is_index_name,
    is_key_name,
    may_name_ids,
)
from ordinate.io._tables.margins import TOTAL, sums_up
from ordinate.io._tables.numbers import NUMBER
from ordinate.io._tables.table import Table

# Numbers with a sign of their own, a unit of money, the other decimal mark, or other digits.
_NEARLY_NUMBER = (
    r"(?i)^(?:[-+<>≤≥]? ?[$€£¥]? ?-?\pN[\pN ]*[.,．]\pN+(e-?\d+)? ?[-%$€£¥]?|[$€£¥]?\(\d[\d.,]*\)"
    r"|-?[<>≤≥$€£¥] ?-?\d[\d.,]*|-?\d[\d.,]* ?[-%$€£¥]|-?\d{1,3}([.,\s\pZ]\d{3})+[.,]\d+)$"
)


class Columns(NamedTuple):
    id: int | None
    numeric: list[int]
    text: list[int]
    blank: list[int]
    set_aside: dict[int, str]  # With the role of each.

    @property
    def aside(self) -> list[int]:
        return sorted([*self.text, *self.set_aside])


def sort_columns(table: Table, request: Request, *, first_is_id: bool = False) -> Columns:
    ignored = request.ignored_among(table.names)
    named = Matcher(table.names, any_case=True).positions(request.set_aside)
    set_aside = dict.fromkeys(set(named.tolist()) - {-1} - ignored, "label")
    if first_is_id and request.id is None and 0 not in ignored:
        id_column: int | None = 0
    else:
        id_column = find_id_column(table, request, ignored, set(set_aside))
    is_text, has_numbers = table.text_columns(), table.tally(NUMBER) > 0
    is_text |= categorical(table) & ~has_numbers & table.filled_columns()
    rest = sorted(set(range(table.width)) - ignored - set(set_aside) - {id_column})
    set_aside |= {j: "id" for j in rest if is_text[j] and are_addresses(table.text(j))}
    rest = [j for j in rest if j not in set_aside]
    numeric = [j for j in rest if has_numbers[j] and not is_text[j]]
    set_aside |= (labels := _numeric_labels(table, numeric))
    return Columns(
        id_column,
        numeric=[j for j in numeric if j not in labels],
        text=[j for j in rest if is_text[j]],
        blank=[j for j in rest if not has_numbers[j] and not is_text[j]],
        set_aside=set_aside,
    )


def _numeric_labels(table: Table, numeric: list[int]) -> dict[int, str]:
    """The columns of numbers that measure nothing: row numbers, further ids, groups and totals."""
    if not table.has_header:
        return {}
    names, values = table.names, table.values

    def is_whole(column: int) -> bool:
        return not (values[:, column] % 1 > 0).any()

    def is_index(j: int) -> bool:
        if not names[j]:
            return not any(names[:j]) and any(names) and table.tally(NUMBER)[j] == len(table)
        is_named = is_index_name(names[j]) or (j == 0 and may_name_ids(names[j]))
        if is_index_name(names[j]) and len(table) > 4 and np.mean(np.diff(values[:, j]) == 1) > 0.8:
            return True  # It may start again in each group.
        return is_named and is_whole(j) and table.variety(j) == len(table)

    keys = {j for j in numeric if is_key_name(names[j]) and is_whole(j)}
    keys = keys if 2 * len(keys) <= len(numeric) + 1 else set()  # Else they name samples.
    found = dict.fromkeys(keys | {j for j in numeric[:8] if is_index(j)}, "id")
    is_declared = categorical(table)
    found |= {j: "group" for j in numeric if is_declared[j]}
    for total in (j for j in numeric[:1] + numeric[-1:] if TOTAL.fullmatch(names[j])):
        parts = [j for j in numeric if j != total and j not in found]
        if len(parts) > 1 and sums_up(values[:, total], values[:, parts].T):
            found[total] = "ignored"
    return found if len(found) < len(numeric) else {}


def holds_amounts(table: Table, column: int) -> bool:
    """Whether text is prices, percentages, or measurements beside "<0.1"."""
    cells = _head(table, column)
    return bool(3 * matches(cells, _NEARLY_NUMBER).sum() > len(cells))


def holds_dates(table: Table, column: int) -> bool:
    cells = _head(table, column)
    return bool(2 * look_like_dates(cells).sum() > len(cells))


def _holds_prose(table: Table, column: int) -> bool:
    return len(cells := _head(table, column)) > 0 and is_prose(cells)


def _head(table: Table, column: int) -> pa.Array:
    cells = pc.utf8_trim_whitespace(table.text(column)[:200])
    return cells.filter(pc.not_equal(cells, ""))


def find_id_column(
    table: Table, request: Request, excluded: set[int], set_aside: set[int]
) -> int | None:
    """The column that is asked for, or else the likeliest, unless that holds e-mail addresses."""
    if request.id is not None:
        return find_column(table.names, request.id, "--id")
    found = _likeliest_ids(table, excluded, set_aside)
    is_own_output = table.names[:2] == ["id", "dim1"]  # Its ids were asked for once.
    if found is not None and _holds_personal_numbers(table, found):
        return find_id_column(table, request, excluded | {found}, set_aside)
    if found is None or is_own_output or not _holds_addresses(table, found):
        return found
    keys = (j for j in range(table.width) if j not in excluded and is_key_name(table.names[j]))
    unique = (j for j in keys if table.variety(j) == len(table))
    return next((j for j in unique if not _holds_addresses(table, j)), None)


def _holds_personal_numbers(table: Table, column: int) -> bool:
    """Under a heading such as `id`, or under none, they are the ids whatever they look like."""
    name = table.names[column]
    return bool(name) and not is_id_name(name) and are_personal_numbers(name, table.text(column))


def _holds_addresses(table: Table, column: int) -> bool:
    return bool(table.text_columns()[column]) and are_addresses(table.text(column))


def _likeliest_ids(table: Table, excluded: set[int], set_aside: set[int]) -> int | None:
    """The column named as ids, else the first if it can be, else the first of distinct words."""
    is_filled = table.filled_columns()
    candidates = [j for j in range(table.width) if j not in excluded and is_filled[j]]
    if not candidates:
        return None

    def is_distinct(column: int) -> bool:
        head = table.rows(slice(1000))
        return head.variety(column) == len(head) and table.variety(column) == len(table)

    def may_name(column: int) -> bool:
        """Amounts are features, and so are sentences where there is little else."""
        if not is_text[column] or may_name_ids(name := table.names[column]):
            return bool(is_text[column])
        others = [j for j in candidates if j != column and j not in set_aside]
        is_content = len(others) < FEWEST_BESIDE_TEXT and _holds_prose(table, column)
        return not (is_content or (name and holds_amounts(table, column)))

    first, is_text = candidates[0], table.text_columns()
    has_no_name = table.has_header and first == 0 and not table.names[0]
    if has_no_name and is_text[first]:
        return first
    for column in candidates:
        if is_id_name(table.names[column]) and not is_index_name(table.names[column]):
            return column
    has_no_name |= table.has_header and first == 0 and is_id_name(table.names[0])
    if has_no_name or ((may_name(first) or _holds_codes(table, first)) and is_distinct(first)):
        return first
    for column in candidates:
        # Among a few rows, the levels of a factor are all different by chance.
        is_free = is_text[column] and column not in set_aside and len(table) > 3
        if is_free and is_distinct(column) and may_name(column) and not holds_dates(table, column):
            return column
    # An id may be repeated by mistake, but the levels of a factor mostly are.
    may_be = may_name(first) and first not in set_aside and not holds_dates(table, first)
    return first if may_be and 4 * table.variety(first) > 3 * len(table) else None


def _holds_codes(table: Table, column: int) -> bool:
    """Whether numbers are names: whole ones under a heading like `site`, or ones like 007."""
    numbers = table.values[table.contents[:, column] == NUMBER, column]
    name = table.names[column]
    # R calls its row names X when it reads them back, but so are coordinates called.
    is_from_r = name == "X" and "Y" not in table.names and (np.diff(numbers) > 0).all()
    is_named = (
        may_name_ids(name) or (name and is_index_name(name)) or (is_from_r and 1 in numbers[:1])
    )
    if is_named and (numbers == np.round(numbers)).all():
        return True
    cells = table.rows(slice(1000)).strings(column)
    return all(map(str.isdigit, cells)) and any(cell[0] == "0" and cell[1:] for cell in cells)
