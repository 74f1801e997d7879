"""Columns whose cells are lists of numbers, such as embeddings: each place is a feature."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordinate.io._request import Request
from ordinate.io._tables.numbers import NumberParser
from ordinate.io._tables.table import Heading, Table, from_numbers, side_by_side


def spread(name: str, lists: Any, lines: Any, request: Request) -> Table | None:
    """A column for each place in the lists, if they are wanted, and are numbers of one length."""
    lengths, items = pc.list_value_length(lists).drop_null().unique(), lists.flatten()
    is_wanted = request.allows_features and name not in (*request.ignore, *request.set_aside)
    if not is_wanted or len(lengths) != 1 or not len(items) or not is_numeric(items.type):
        return None
    values = np.full((len(lists), lengths[0].as_py()), np.nan, order="F")
    numbers = np.asarray(items.cast(pa.float64(), safe=False))
    values[np.asarray(lists.is_valid())] = numbers.reshape(-1, values.shape[1])
    request.note(f"Column {name!r} holds lists, whose {values.shape[1]:,} places are features.")
    names = [f"{name}[{place}]" for place in range(values.shape[1])]
    return from_numbers(values, lines).headed(Heading(names))


def with_lists_spread(table: Table, request: Request) -> Table:
    """The same for lists that are written out, as `[0.1, 0.2]` or NumPy's `[0.1 0.2]`."""
    for column in np.flatnonzero(table.text_columns())[::-1]:
        if table.text(column)[0].as_py()[:1] != "[" or not table.has_header:
            continue
        inner = pc.utf8_trim(table.text(column), "[] \n")
        words = pc.split_pattern_regex(pc.if_else(pc.equal(inner, ""), None, inner), r"[,\s]+")
        values = NumberParser(".").parse(words.flatten(), 0)[0]
        lists = pa.ListArray.from_arrays(words.offsets, values, mask=words.is_null())
        if np.isnan(values).mean() < 0.5 and (
            places := spread(table.names[column], lists, table.lines, request)
        ):
            before, after = map(table.columns, (range(column), range(column + 1, table.width)))
            table = side_by_side([before, places, after]).renamed(table.heading)
    return table


def is_numeric(dtype: pa.DataType) -> bool:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean)
    return any(test(dtype) for test in tests)
