"""A table about the objects, joined to them by id."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ordinate._core.errors import InputError, listing
from ordinate._core.files import PathLike
from ordinate._core.words import plural
from ordinate._inputs.ids import Matcher
from ordinate.io._formats import read_parts
from ordinate.io._request import Request, refuse
from ordinate.io._source import name_of, opened
from ordinate.io._tables.annotations import annotations
from ordinate.io._tables.labels import find_column, is_id_name
from ordinate.io._tables.numbers import EMPTY
from ordinate.io._tables.orientation import transposed
from ordinate.io._tables.table import Table, joined


def read_metadata(
    source: PathLike,
    ids: Sequence[str],
    *,
    id: str | None = None,
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> tuple[pd.DataFrame, list[str]]:
    """Read a table with a header, and join it to `ids`.

    Its own ids are in the column `id`, or else in the one that matches the most. The other
    options are those of `read`.

    Returns
    -------
    metadata : DataFrame
        One row for each of `ids`, in their order, with NaN where the table has none.
    notes : list of str
        What was read, and the ids on either side that found no match.
    """
    dialect: dict[str, Any] = {"separator": separator, "decimal": decimal, "encoding": encoding}
    request = Request("strings", "table", id, sheet=sheet, header=True, **dialect)
    ids = list(map(str, ids))
    wanted, matcher = set(ids), Matcher(dict.fromkeys(ids))
    with opened(source) as stream:
        table = joined(part for part in read_parts(stream, request) if isinstance(part, Table))
        refuse(table.overlong_rows())
        key = _key_column(table, matcher) if id is None else find_column(table.names, id, "--id")
        is_turned = 2 * _matches(table.names, matcher) > len(ids)
        if is_turned and not _matches(table.labels(key), matcher):
            request.note("Its columns are named by the ids, so it was turned.")
            table, key = transposed(table, 0, list(range(1, table.width))), 0
        is_remark = [label[:1] == "#" and label not in wanted for label in table.labels(key)]
        table = table.rows((table.contents[:, key] != EMPTY) & ~np.array(is_remark))
        others = [j for j in np.flatnonzero(table.filled_columns()) if j != key]
        frame = annotations(table, others, request)
        frame = _one_row_each(frame.set_axis(table.labels(key)), matcher)
        keys = list(frame.index)
        positions = Matcher(keys).positions(ids)
        if (positions < 0).all():
            raise InputError(
                f"None of its ids ({listing(keys, 3)}) is among the data's ({listing(ids, 3)})."
            )

    name = name_of(source)
    notes = [f"Read {plural(frame.shape[1], 'column')} of metadata from {name}.", *request.notes]
    if respelled := [a for a, at in zip(ids, positions, strict=True) if at >= 0 and keys[at] != a]:
        notes.append(f"Matched despite another spelling in {name}: {listing(respelled)}.")
    if lacking := [ids[row] for row in np.flatnonzero(positions < 0)]:
        notes.append(f"{name} has no row for {plural(len(lacking), 'id')}: {listing(lacking)}.")
    if unused := [keys[row] for row in np.setdiff1d(np.arange(len(keys)), positions)]:
        notes.append(f"The data lack {plural(len(unused), 'id')} of {name}: {listing(unused)}.")
    return frame.reset_index(drop=True).reindex(positions).set_axis(ids), notes


def _matches(labels: Sequence[str], matcher: Matcher) -> int:
    return int((matcher.positions(set(labels)) >= 0).sum())


def _key_column(table: Table, matcher: Matcher) -> int:
    def merit(column: int) -> tuple[bool, bool, int]:
        matches = _matches(table.labels(column), matcher)
        is_named = is_id_name(table.names[column])
        return is_named and matches > 0, matches > 0 and column == 0, matches or is_named

    # A column of counts matches numbered rows by chance, so the usual places for ids come first.
    is_text = table.text_columns()
    plausible = [
        j for j in range(table.width) if j == 0 or is_text[j] or "id" in table.names[j].lower()
    ]
    return max(plausible, key=merit)


def _one_row_each(frame: pd.DataFrame, matcher: Matcher) -> pd.DataFrame:
    if frame.index.is_unique:
        return frame
    frame = frame[~frame.reset_index(allow_duplicates=True).duplicated().to_numpy()]
    is_wanted = matcher.positions(frame.index) >= 0
    if len(clashing := frame.index[frame.index.duplicated() & is_wanted].unique()):
        raise InputError(f"It has rows that differ for the same id: {listing(clashing)}.")
    return frame[~frame.index.duplicated()]
