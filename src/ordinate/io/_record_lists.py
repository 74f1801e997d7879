"""Reading records to be matched: every column as it was written, and a run of rows at a time."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

import pandas as pd

from ordinate._core.errors import InputError
from ordinate._core.files import PathLike
from ordinate._inputs.dataset import Dataset
from ordinate._matching.fields import is_row_key
from ordinate.io._reading import recognised
from ordinate.io._request import Request, Run, refuse
from ordinate.io._source import name_of, opened
from ordinate.io._tables.addresses import are_addresses
from ordinate.io._tables.labels import find_column, is_id_name, is_key_name, numbered
from ordinate.io._tables.table import Table


def read_records(
    source: PathLike,
    known: Sequence[str],
    paired: Sequence[str],
    on_note: Callable[[str], None],
    **options: Any,
) -> Iterator[pd.DataFrame]:
    """Tables of text, indexed by id: one for a file, and for a pipe one whenever rows arrive.

    `known` are the names of the other list's columns, which show where this one's header is.
    Those that are `paired` are evidence, whatever their names.
    """
    is_text = name_of(source).lower().removesuffix(".gz").endswith(".txt") or list(known) == [""]
    request = Request("strings" if is_text else None, transpose=False, known=known, **options)
    request.on_note = on_note
    with opened(source, as_text=is_text) as stream:
        request.streaming = stream.is_pipe
        first, rest = recognised(stream, request)
        if isinstance(first, Dataset):
            raise InputError(f"It holds {first.kind} in a format that has no records.")
        if isinstance(first, Run):
            runs = (pd.DataFrame({"": run.data}, run.ids) for run in chain([first], rest))
            yield from runs if stream.is_pipe else [pd.concat(runs)]
        elif first is not None:
            yield from _tables(first, rest, paired, request)


def _tables(
    first: Table, rest: Iterator[Table], paired: Sequence[str], request: Request
) -> Iterator[pd.DataFrame]:
    first = first.with_distinct_names(request.ignore)
    names, done = list(map(first.name, range(first.width))), 0
    unused = request.ignored_among(first.names)
    # Bare lines have no columns to choose from, so --column is meant for the other list.
    wanted = request.columns if first.has_header or first.width > 1 else []
    chosen = [find_column(first.names, name, "--column") for name in wanted]
    asked = [find_column(first.names, name, "--pair") for name in paired]
    free = [j for j in range(first.width) if j not in {*unused, *chosen, *asked}]
    ids = _id_column(first, free, request)
    chosen = [*chosen, *asked] if chosen else sorted({*free} - {ids} | {*asked})
    if not first.has_header:
        request.note("Found no header. If the first row names the columns, pass --header.")
    for table in chain([first], rest):
        refuse(table.overlong_rows())
        if ids is not None:
            index = pd.Index(table.labels(ids), name=names[ids])
        else:  # As everywhere, strings stand for themselves.
            index = table.labels(0) if first.width == 1 else numbered(len(table), done)
        if ids is not None and "" in index:
            raise InputError(f"{table.where(list(index).index('')).capitalize()} has no id.")
        done += len(table)
        cells = {names[j]: table.label_cells(j).to_pandas().array for j in chosen}
        yield pd.DataFrame(cells, index)


def _id_column(table: Table, free: list[int], request: Request) -> int | None:
    if request.id is not None:
        return find_column(table.names, request.id, "--id")
    for j in free if table.width > 1 else []:
        name, cells = table.names[j], table.label_cells(j)
        is_named = is_id_name(name) or (j == 0 and (not name or is_key_name(name)))
        is_key = is_named or (j == 0 and is_row_key(cells.to_pandas().rename(name)))
        # Row numbers in place of a column `id` with a repeat would pass for its ids.
        is_id = name.casefold() == "id" or (is_key and table.variety(j) == len(table))
        if is_id and not are_addresses(cells):
            return j
        if is_key:
            request.note(f"Column {name!r} does not give the ids. To use it, pass --id.")
    return None
