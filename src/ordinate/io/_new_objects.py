"""Reading new objects for a saved map, a run of rows at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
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
from ordinate.io._features import Totals, is_remark, overlong_rows, row_ids
from ordinate.io._formats import binary_tables, text_layout
from ordinate.io._labels import Matcher, are_placeholders, repeated
from ordinate.io._new_pairs import is_pair_list, rows_from_pairs
from ordinate.io._numbers import EMPTY, TEXT
from ordinate.io._source import Source, name_of, opened
from ordinate.io._strings import read_fasta, read_lines, string_columns, string_faults
from ordinate.io._table import Table
from ordinate.io._text import Lines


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
    n_told = 0
    with opened(source) as stream:
        for run in _runs(stream, expected, request, allow_missing):
            if on_note is not None:
                for note in request.notes[n_told:]:
                    on_note(note)
                n_told = len(request.notes)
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

    first = next(tables, None)
    if first is None:
        return
    tables = (table.widened(first.names) for table in chain([first], tables))
    if request.id is None and expected.id_column and _has(first, expected.id_column):
        request = replace(request, id=expected.id_column)
    if expected.kind == "strings":
        if request.column is None and expected.column and _has(first, expected.column):
            request = replace(request, column=expected.column)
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
            head = _delimited.head_of(lines)
            cells = {cell.strip(' "') for cell in head[0].translate(_TO_TABS).split("\t")}
            if expected.column in cells:
                request.column = request.column or expected.column
        return text_layout(lines, source, request)
    if (layout := text_layout(lines, source, request)) != "cells":
        raise InputError(
            f"It is laid out as {layout}, and this map places the rows of a table"
            + (" or a list of pairs." if expected.kind in PAIRWISE else ".")
        )
    _delimited.wait_for_numbers(lines, request)
    return layout


_TO_TABS = str.maketrans(",;|", "\t\t\t")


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
    totals, done = Totals(), 0
    for table in tables:
        if (remarks := is_remark(table))[-1]:
            n_rows = 0 if remarks.all() else len(table) - int(remarks[::-1].argmin())
            request.note(f"Skipped the text on {table.where(n_rows)}, which has no numbers.")
            table = table.rows(slice(n_rows))
        ids = row_ids(table, id_column, done)
        done += len(table)
        if ids and totals.find(ids, table.values[:, chosen])[-1]:
            request.note(f"Skipped {table.where(-1)}, which holds the totals of the columns.")
            table, ids = table.rows(slice(-1)), ids[:-1]
        body = table.columns(chosen)
        faults = _number_faults(body, allow_missing) | overlong_rows(table)
        if not table.has_header:
            faults |= _wider_than(table, first)
        faults |= {row: f"{table.where(row).capitalize()} has no id." for row in _blanks(ids)}
        yield _Run(ids, np.ascontiguousarray(body.values), table.lines, faults)


def _blanks(ids: list[str]) -> list[int]:
    return [row for row, name in enumerate(ids) if not name] if "" in ids else []


def _wider_than(table: Table, first: Table) -> dict[int, str]:
    width = int(np.flatnonzero((first.contents != EMPTY).any(axis=0))[-1]) + 1
    return {
        int(row): f"{table.where(row).capitalize()} has more cells than the first rows' {width:,}."
        for row in np.flatnonzero((table.contents[:, width:] != EMPTY).any(axis=1))
    }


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
