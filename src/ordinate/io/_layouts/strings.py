"""Strings: one on each line, FASTA, or a column of a table."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ordinate._core.errors import InputError, listing
from ordinate._inputs.dataset import Dataset
from ordinate._inputs.ids import Matcher
from ordinate.io._limits import check_objects, check_string
from ordinate.io._request import Request, Run, refuse
from ordinate.io._tables.addresses import are_addresses
from ordinate.io._tables.annotations import annotations
from ordinate.io._tables.labels import find_column, is_id_name, may_name_ids
from ordinate.io._tables.table import Table
from ordinate.io._text import Lines


def read_lines(lines: Lines) -> Iterator[Run]:
    while lines.ready or lines.fetch():
        first, batch = lines.number + 1, [line.strip() for line in lines.arrived.split("\n")[:-1]]
        lines.skip_arrived(len(batch))
        numbers = [first + i for i, line in enumerate(batch) if line and line[:3] != "```"]
        if strings := [batch[number - first] for number in numbers]:
            longest = max(strings, key=len)
            check_string(len(longest), f"line {first + batch.index(longest)}")
            yield Run(strings, strings, numbers, {})


def read_fasta(lines: Lines) -> Iterator[Run]:
    """Each record's id is the first word after its `>`. It is complete when the next one starts."""
    done, parts, length = Run([], [], [], {}), [""], 0
    name, start = None, 0

    def finish() -> None:
        if name is not None:
            if not length:
                raise InputError(f"The record {name!r} on line {start} has no sequence.")
            done.ids.append(name)
            done.data.append("".join(parts))
            done.lines.append(start)

    for line in map(str.strip, lines):
        if line.startswith(">"):
            finish()
            if not line[1:].strip():
                raise InputError(f"The record on line {lines.number} has no name.")
            name, start, parts, length = line[1:].split()[0], lines.number, [], 0
        elif line and not line.startswith((";", "```")):
            if name is None:
                raise InputError(
                    f"Line {lines.number} comes before the first '>' of the FASTA file."
                )
            parts.append("".join(line.split()))
            length += len(parts[-1])
            check_string(length, f"line {start}")
        if done.ids and not lines.ready:
            yield done
            done = Run([], [], [], {})
    finish()
    if done.ids:
        yield done


def gathered(runs: Iterable[Run]) -> Dataset:
    ids: list[str] = []
    strings: list[str] = []
    for run in runs:
        refuse(run.faults)
        ids += run.ids
        strings += run.data
        check_objects(len(ids))
    return Dataset(ids, strings, "strings")


def string_columns(table: Table, request: Request) -> tuple[int | None, list[int]]:
    """The column of ids, if there is one, and those that are joined to give the strings."""
    excluded = request.ignored_among(table.names)
    is_filled, is_text = table.filled_columns(), table.text_columns()
    filled = [j for j in range(table.width) if is_filled[j] and j not in excluded]
    chosen = [find_column(table.names, name, "--column") for name in request.columns]
    if request.id is not None:
        id_column: int | None = find_column(table.names, request.id, "--id")
    else:
        named = [j for j in filled if is_id_name(table.names[j]) or not (j or table.names[j])]
        if chosen and 0 in filled and 0 not in chosen and may_name_ids(table.names[0]):
            named += [0] * (table.variety(0) == len(table))
        id_column = named[0] if named and len(filled) > 1 else None
        if id_column is not None and are_addresses(table.text(id_column)):
            filled.remove(id_column)
            id_column = None
    if chosen:
        return id_column, chosen
    set_aside = set(Matcher(table.names, any_case=True).positions(request.set_aside).tolist())
    others = [j for j in filled if j != id_column and j not in set_aside]
    choices = [j for j in others if is_text[j]] or others
    if len(choices) != 1:
        raise InputError(
            f"It is a table with the columns {listing(table.names, 12)}. Pass --column to name "
            "the one with the strings, or --layout lines if each whole line is a string."
        )
    return id_column, choices


def string_run(table: Table, id_column: int | None, columns: list[int]) -> Run:
    strings, *others = map(table.strings, columns)
    if others:
        strings = [" ".join(filter(None, cells)) for cells in zip(strings, *others, strict=True)]
    names = listing(table.names[j] for j in columns)
    longest = max(strings, key=len)
    check_string(len(longest), table.where(strings.index(longest)))
    empty = {
        row: f"{table.where(row).capitalize()} has no string in column {names}."
        for row, string in enumerate(strings)
        if not string
    }
    ids = list(strings) if id_column is None else table.labels(id_column)
    return Run(ids, strings, table.lines, empty | table.overlong_rows())


def read_column(table: Table, request: Request) -> Dataset:
    id_column, columns = string_columns(table, request)
    ids, strings, _, faults = string_run(table, id_column, columns)
    refuse(faults)
    name: Any = table.names[columns[0]] if table.has_header else None
    if len(columns) > 1:
        name = [table.names[j] for j in columns]
        request.note(f"The strings are the columns {listing(name, 12)}, joined.")
    elif name:
        request.note(f"The strings are in column {name!r}. If it has no header, pass --no-header.")
    else:
        request.note(f"The first string is {strings[0][:60]!r}. If it is a header, pass --header.")
    unused = request.ignored_among(table.names) | {id_column, *columns}
    others = [j for j in np.flatnonzero(table.filled_columns()) if j not in unused]
    metadata = annotations(table, others, request)
    id_name = None if id_column is None else table.names[id_column]
    return Dataset(ids, strings, "strings", metadata, id_column=id_name, column=name)
