"""A table's columns as they were written, for the library to read as prices, dates or groups."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordinate._inputs.cells import Amounts, matches
from ordinate.io._tables.numbers import NUMBER, TEXT
from ordinate.io._tables.table import Table

_SAMPLE = 200


def as_written(table: Table, chosen: Sequence[int], words: Sequence[int] = ()) -> pd.DataFrame:
    """A column of nothing but numbers and gaps is one of floats, unless it is among `words`."""
    is_text = table.tally(TEXT) > 0
    is_text[list(words)] = True
    numeric = [j for j in chosen if not is_text[j]]
    numbers = pd.DataFrame(table.columns(numeric).values, columns=numeric, copy=False)
    if len(numeric) == len(chosen):
        return numbers
    text = pd.DataFrame({j: _text(table, j).to_pandas() for j in chosen if is_text[j]})
    return pd.concat([numbers, text], axis=1)[list(chosen)]


def _text(table: Table, column: int) -> pa.Array:
    """Among numbers that the file's decimal comma has settled, such as 1,250, a point marks it."""
    cells = table.text(column)
    if table.text_columns()[column] or not table.tally(NUMBER)[column]:
        return cells
    rows = np.flatnonzero(matches(cells, "[.,]") & (table.contents[:, column] == NUMBER))[:_SAMPLE]
    by_comma = Amounts(pc.utf8_trim_whitespace(cells.take(rows))).values(",", "")
    if not len(rows) or not np.allclose(by_comma, table.values[rows, column]):
        return cells
    return pc.replace_substring(pc.replace_substring(cells, ".", ""), ",", ".")
