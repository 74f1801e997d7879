"""Reading new objects for a saved map, a run of rows at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats, Ints
from ordinate._core.checks import check_number
from ordinate._core.errors import InputError, listing
from ordinate._core.files import PathLike
from ordinate.io import _delimited
from ordinate.io._columns import find_id_column, ignored_columns, sort_columns
from ordinate.io._dataset import PAIRWISE, Request, count
from ordinate.io._features import Totals, count_footer, overlong_rows, row_ids
from ordinate.io._formats import binary_tables, text_layout
from ordinate.io._labels import Matcher, are_placeholders, repeated
from ordinate.io._new_pairs import is_pair_list, rows_from_pairs
from ordinate.io._numbers import TEXT
from ordinate.io._separator import records
from ordinate.io._source import Source, name_of, opened
from ordinate.io._strings import read_fasta, read_lines, string_columns, string_faults
from ordinate.io._table import Table, joined
from ordinate.io._text import Lines
from ordinate.io._triangles import completed


@dataclass(frozen=True)
class Expected:
    """What a map was fitted on."""

    kind: str
    columns: Sequence[str] | None = None  # The names of the features.
    n_columns: int | None = None  # The number of features, or of training objects.
    ids: Sequence[str] | None = None  # Of the training objects, for a map of a matrix.
    id_column: str | None = None
    column: str | None = None  # Of the strings.


class Chunk(NamedTuple):
    ids: list[str]
    data: Any  # Strings, an array of new × training values, or features: named if they were.
    lines: Ints


class _Run(NamedTuple):
    ids: list[str]
    data: Any
    lines: Any
    faults: dict[int, str]  # By row.


def read_new(
    source: PathLike,
    expected: Expected,
    *,
    chunk_size: int = 10_000,
    on_bad_row: Callable[[str], None] | None = None,
    on_note: Callable[[str], None] | None = None,
    allow_missing: bool = False,
    **options: Any,
) -> Iterator[Chunk]:
    """Yield new objects in chunks of at most `chunk_size`, and from a pipe as they arrive.

    A bad row is skipped after `on_bad_row` gets its message. Without that function it raises an
    `InputError`, once the rows before it have been yielded. A missing feature makes a row bad
    unless `allow_missing`. `options` are those of `read`, and `on_note` gets its notes.
    """
    check_number("chunk_size", chunk_size, at_least=1, whole=True)
    request = Request(kind=expected.kind, **options)
    request.on_note = on_note
    with opened(source) as stream:
        for run in _runs(stream, expected, request, allow_missing):
            first = 0
            for end in [*sorted(run.faults), len(run.ids)]:
                for start in range(first, end, chunk_size):
                    yield _chunk(run, slice(start, min(start + chunk_size, end)), expected)
                if end in run.faults:
                    if on_bad_row is None:
                        raise InputError(run.faults[end])
                    on_bad_row(f"{name_of(source)}: {run.faults[end]}")
                first = end + 1


def _chunk(run: _Run, rows: slice, expected: Expected) -> Chunk:
    ids, data = run.ids[rows], run.data[rows]
    if expected.kind == "features" and expected.columns is not None:
        data = pd.DataFrame(data, index=ids, columns=list(expected.columns), copy=False)
    return Chunk(ids, data, np.asarray(run.lines[rows]))


def _runs(
    source: Source, expected: Expected, request: Request, allow_missing: bool
) -> Iterator[_Run]:
    if source.format == "text":
        lines = Lines(source, request, streaming=True)
        if not lines.skip_blanks():
            return
        layout = _layout(lines, source, expected, request)
        if layout != "cells":
            runs = read_fasta(lines) if layout == "fasta" else read_lines(lines)
            yield from (_Run(*run, {}) for run in runs)
            return
        tables = _delimited.read_tables(lines, request)
    else:
        tables = binary_tables(source, request, streaming=True)

    # The more rows there are to judge by, the surer it is that columns get the roles `read` gives.
    head = list(islice(tables, 1 if source.is_pipe else 2))
    if not head:
        return
    first = joined(head)
    tables = (table.widened(first.names) for table in chain([first], tables))
    if request.id is None and expected.id_column and _has(first, expected.id_column):
        request.id = expected.id_column
    if expected.kind == "strings":
        if request.column is None and expected.column and _has(first, expected.column):
            request.column = expected.column
        yield from _string_runs(first, tables, request)
    elif expected.kind in PAIRWISE and is_pair_list(first, expected.ids, request):
        yield from (_Run(*run) for run in rows_from_pairs(first, tables, expected.ids, request))
    else:
        yield from _number_runs(first, tables, expected, request, allow_missing)


def _has(table: Table, name: str) -> bool:
    return table.has_header and Matcher(table.names).positions([name])[0] >= 0


def _layout(lines: Lines, source: Source, expected: Expected, request: Request) -> str:
    if expected.kind == "strings":
        if expected.column and request.layout is None and request.header is None:
            # The header of the training file, met again, is no string to be placed.
            headers = (next(records(lines.peek(1), separator)) for separator in ",;\t|")
            if any(cell.strip() == expected.column for cells in headers for cell in cells):
                request.column = request.column or expected.column
        return text_layout(lines, source, request)
    if (layout := text_layout(lines, source, request)) != "cells":
        raise InputError(
            f"It is laid out as {layout}, and this map places the rows of a table"
            + (" or a list of pairs." if expected.kind in PAIRWISE else ".")
        )
    _delimited.wait_for_numbers(lines, request)
    return layout


def _string_runs(first: Table, tables: Iterator[Table], request: Request) -> Iterator[_Run]:
    id_column, column = string_columns(first, request)
    for table in tables:
        strings = table.strings(column)
        ids = strings if id_column is None else table.labels(id_column)
        yield _Run(ids, strings, table.lines, string_faults(table, column, strings))


def _number_runs(
    first: Table, tables: Iterator[Table], expected: Expected, request: Request, allow_missing: bool
) -> Iterator[_Run]:
    id_column, chosen = _pick_columns(first, expected, request)
    allow_missing = allow_missing or expected.kind in PAIRWISE
    width = int(np.flatnonzero(first.filled_columns())[-1]) + 1
    totals, done = Totals(), 0
    for table in _without_footer(tables, request):
        ids = row_ids(table, id_column, done)
        done += len(table)
        if totals.ends(ids, table.values[:, chosen]) and done > 1:
            request.note(f"Skipped {table.where(-1)}, which holds the totals of the columns.")
            table, ids = table.rows(slice(-1)), ids[:-1]
        body = table.columns(chosen)
        faults = _number_faults(body, allow_missing) | overlong_rows(table, width)
        faults |= {row: f"{table.where(row).capitalize()} has no id." for row in _blanks(ids)}
        values = np.array(body.values, order="C")
        if expected.kind in PAIRWISE and expected.ids is not None and ids == list(expected.ids):
            values = completed(values, request)  # The training matrix itself may be a triangle.
        yield _Run(ids, values, table.lines, faults)


def _without_footer(tables: Iterator[Table], request: Request) -> Iterator[Table]:
    """Text at the end of a run is held back. It is a bad row if more rows follow."""
    held: list[Table] = []
    for run in tables:
        table = joined([*held, run])
        n_rows = len(table) - count_footer(table)
        held = [table.rows(slice(n_rows, None))] if n_rows < len(table) else []
        if n_rows:
            yield table.rows(slice(n_rows))
    for table in held:
        request.note(f"Skipped the text from {table.where(0)} on, below the table.")


def _blanks(ids: list[str]) -> list[int]:
    return [row for row, name in enumerate(ids) if not name] if "" in ids else []


def _number_faults(body: Table, allow_missing: bool) -> dict[int, str]:
    values: Floats = body.values
    bad = (body.contents == TEXT) | np.isinf(values) if allow_missing else ~np.isfinite(values)
    rows = np.flatnonzero(bad.any(axis=1))
    return {int(row): body.not_a_number(row, int(bad[row].argmax())) for row in rows}


def _pick_columns(
    table: Table, expected: Expected, request: Request
) -> tuple[int | None, list[int]]:
    """The column of ids, and the map's columns in the map's order."""
    is_pairwise = expected.kind in PAIRWISE
    wanted = expected.ids if is_pairwise else expected.columns
    noun = "training object" if is_pairwise else "feature"
    if wanted is not None and table.has_header:
        positions = Matcher(table.names).positions(wanted)
        if (positions >= 0).all():
            chosen = positions.tolist()
            excluded = {*chosen, *ignored_columns(table, request)}
            return find_id_column(table, request, excluded, set()), chosen
        if list(table.names[-len(wanted) :]) == list(wanted):  # The same order settles namesakes.
            first = table.width - len(wanted)
            return (0 if first else None), list(range(first, table.width))
        if not are_placeholders(wanted) or (positions >= 0).any():
            lacking = [name for name, at in zip(wanted, positions, strict=True) if at < 0]
            twice = set(repeated(table.names)).intersection(lacking)
            problem = "more than one column" if twice else "no column"
            raise InputError(
                f"It has {problem} for {count(len(twice or lacking), noun)} of the map: "
                f"{listing(sorted(twice) or lacking, 10)}."
            )

    n_columns = expected.n_columns if wanted is None else len(wanted)
    columns = sort_columns(table, request)
    others = sorted([*columns.numeric, *columns.blank, *columns.text])
    for chosen in (columns.numeric, sorted([*columns.numeric, *columns.blank]), others):
        if chosen and n_columns in (None, len(chosen)):
            request.note(f"The columns were taken to be the map's {noun}s, in the same order.")
            return columns.id, chosen
    raise InputError(
        f"The map has {count(n_columns or 0, noun)}, and this has "
        f"{count(len(columns.numeric), 'column')} of numbers with no names to match them by. "
        "--id and --ignore take columns out."
    )
