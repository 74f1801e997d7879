"""Reading new objects for a saved map, a run of rows at a time."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._core.arrays import Bools, Ints
from ordinate._core.checks import check_number
from ordinate._core.errors import InputError, listing
from ordinate._core.files import PathLike
from ordinate._core.words import plural
from ordinate._inputs.columns import Cells, Column
from ordinate._inputs.dataset import PAIRWISE, Dataset
from ordinate._inputs.ids import Matcher
from ordinate.io._ids import read_ids
from ordinate.io._layouts.features import row_ids
from ordinate.io._layouts.strings import string_columns, string_run
from ordinate.io._layouts.triangles import completed
from ordinate.io._new_arrays import array_runs, note_zeros
from ordinate.io._new_pairs import is_pair_list, rows_from_pairs
from ordinate.io._reading import recognised
from ordinate.io._request import Request, Run
from ordinate.io._source import Source, name_of, opened
from ordinate.io._tables.annotations import words
from ordinate.io._tables.columns import find_id_column, sort_columns
from ordinate.io._tables.labels import are_placeholders, repeated
from ordinate.io._tables.lists import with_lists_spread
from ordinate.io._tables.margins import without_footer, without_totals
from ordinate.io._tables.numbers import NUMBER, TEXT
from ordinate.io._tables.raw import as_written
from ordinate.io._tables.table import Table, from_numbers, side_by_side

_SPARSE_ROWS = 2000


@dataclass(frozen=True)
class Expected:
    """What a map was fitted on, and how that was laid out."""

    kind: str
    columns: Sequence[str] | None = None  # The names of the features.
    n_columns: int | None = None  # The number of features, or of training objects.
    ids: Sequence[str] | None = None  # Of the training objects, for a map of a matrix.
    id_column: str | None = None
    column: str | Sequence[str] | None = None  # Of the strings.
    transposed: bool = False
    nominal: Sequence[int] = ()  # The places of the features that are words.
    # Where the metric was chosen: how each feature is read, and the names of all columns.
    features: Sequence[Column] = ()
    header: Sequence[str] = ()
    not_ids: Sequence[str] = ()  # Among a few new rows, even a group's values may all differ.
    is_sparse: bool = False

    @property
    def string_columns(self) -> Sequence[str]:
        return [self.column] if isinstance(self.column, str) else self.column or []


class Chunk(NamedTuple):
    ids: list[str]
    data: Any  # Strings, an array of new × training values, or features: named if they were.
    lines: Ints
    has_named_ids: bool = False  # Ids from a column without a name may only number the rows.


def read_new(
    source: PathLike,
    expected: Expected,
    *,
    chunk_size: int = 10_000,
    on_bad_row: Callable[[str], None] | None = None,
    on_note: Callable[[str], None] | None = None,
    allow_missing: bool = False,
    ids: PathLike | None = None,
    **options: Any,
) -> Iterator[Chunk]:
    """Yield new objects in chunks of at most `chunk_size`, and from a pipe as they arrive.

    A bad row is skipped after `on_bad_row` gets its message. Without that function it raises an
    `InputError`, once the rows before it have been yielded. A missing feature makes a row bad
    unless `allow_missing`. `options` are those of `read`, and `on_note` gets its notes.
    """
    check_number("chunk_size", chunk_size, at_least=1, whole=True)
    request = Request(expected.kind, streaming=True, was_turned=expected.transposed, **options)
    request.on_note, request.ids = on_note, [] if ids is None else read_ids(ids, request)
    request.known = expected.columns or expected.string_columns
    with opened(source, as_text=expected.kind == "strings") as stream:
        for run in _runs(stream, expected, request, allow_missing):
            first, size = 0, chunk_size
            if expected.is_sparse and sparse.issparse(run.data):  # Its width takes no memory.
                size = max(chunk_size, _SPARSE_ROWS)
            for end in [*sorted(run.faults), len(run.ids)]:
                for start in range(first, end, size):
                    yield _chunk(run, slice(start, min(start + size, end)), expected, request)
                if end in run.faults:
                    if on_bad_row is None:
                        raise InputError(run.faults[end])
                    on_bad_row(f"{name_of(source)}: {run.faults[end]}")
                first = end + 1


def _chunk(run: Run, rows: slice, expected: Expected, request: Request) -> Chunk:
    ids, data = run.ids[rows], run.data[rows]
    if expected.kind == "features" and sparse.issparse(data) and not expected.is_sparse:
        data = data.toarray()
    if expected.kind == "features" and expected.columns and isinstance(data, np.ndarray):
        data = pd.DataFrame(data, index=ids, columns=list(expected.columns), copy=False)
    return Chunk(ids, data, np.asarray(run.lines[rows]), bool(request.id or request.ids))


def _runs(
    source: Source, expected: Expected, request: Request, allow_missing: bool
) -> Iterator[Run]:
    first, rest = recognised(source, request)
    if isinstance(first, Dataset):
        if first.kind != "features" or expected.kind == "strings":
            raise InputError(f"It is a whole matrix of {first.kind}, which this map cannot place.")
        wanted = expected.ids if expected.kind in PAIRWISE else expected.columns
        width = len(wanted or ()) or expected.n_columns or 0
        yield from array_runs(chain([first], rest), wanted, width, request)
        return
    if isinstance(first, Run) and expected.kind != "strings":
        raise InputError("It holds strings, and this map places rows of numbers.")
    if not isinstance(first, Table):
        yield from chain([first] if first else [], rest)
        return
    names = Matcher(first.names, any_case=True)
    if expected.id_column and names.positions([expected.id_column])[0] >= 0:
        request.id = request.id or expected.id_column
    if (names.positions(expected.string_columns) >= 0).any():
        request.choose(request.columns or expected.string_columns)
    tables = chain([first], rest)
    if expected.kind == "strings":
        columns = string_columns(first, request)
        yield from (string_run(table, *columns) for table in tables)
    elif expected.kind in PAIRWISE and is_pair_list(first, expected.ids, request):
        yield from rows_from_pairs(first, tables, expected.ids, request)
    else:
        yield from _number_runs(
            tables, expected, request, allow_missing or expected.kind in PAIRWISE
        )


def _number_runs(
    tables: Iterator[Table], expected: Expected, request: Request, allow_missing: bool
) -> Iterator[Run]:
    done, sums = 0, 0.0
    for table in without_footer(tables, request):
        table = with_lists_spread(table, request)
        if expected.kind == "features" and not repeated(expected.columns or ()):
            table = table.with_distinct_names(request.ignore)
        table = _with_absent_taxa(table, request)
        if not done:
            id_column, chosen = _pick_columns(table, expected, request)
            width = int(np.flatnonzero(table.filled_columns())[-1]) + 1
        earlier = np.zeros(table.width)
        earlier[chosen] = sums
        table = without_totals(table, request, earlier)
        body = table.columns(chosen)
        values: Any = np.array(body.values, order="C")
        ids = request.ids_for(row_ids(table, id_column, done).to_pylist(), done)
        with np.errstate(all="ignore"):
            done, sums = done + len(table), sums + np.nansum(values, axis=0)
        bad = (body.contents == TEXT) | np.isinf(values) if allow_missing else ~np.isfinite(values)
        if expected.nominal:
            bad[:, expected.nominal], values = False, values.astype(object)
            for column in expected.nominal:
                values[:, column] = words(body, column)
        if expected.features:
            values = _raw_features(body, expected.features, ids, bad, allow_missing)
        rows = np.flatnonzero(bad.any(axis=1)).tolist()
        faults = {row: body.not_a_number(row, int(bad[row].argmax())) for row in rows}
        faults |= table.overlong_rows(width)
        faults |= {
            i: f"{table.where(i).capitalize()} has no id." for i, x in enumerate(ids) if not x
        }
        if expected.kind in PAIRWISE and expected.ids is not None and ids == list(expected.ids):
            values = completed(values, request)  # The training matrix itself may be a triangle.
        yield Run(ids, values, table.lines, faults)


def _raw_features(
    body: Table, features: Sequence[Column], ids: list[str], bad: Bools, allow_missing: bool
) -> pd.DataFrame:
    """The cells as they were written. Those that the map can read are no longer marked as `bad`."""
    is_whole = body.tally(NUMBER) == len(body)  # Else a group such as "None" would be a gap.
    words = [j for j, each in enumerate(features) if each.role != "quantity" and not is_whole[j]]
    raw = as_written(body, range(body.width), words)
    if allow_missing or features[0].role == "text":
        bad[:] = False
    for j in np.flatnonzero(bad.any(axis=0)).tolist():
        bad[:, j] = ~np.isfinite(features[j].values(Cells(raw[j]), is_new=False))
    return raw.set_axis([each.name for each in features], axis=1).set_axis(ids)


def _with_absent_taxa(table: Table, request: Request) -> Table:
    """A table of abundances lists only the taxa that were found in it."""
    if not request.fills_zeros:
        return table
    found = Matcher(table.names).positions(request.known)
    taken, present = set(found.tolist()), set(table.names)
    absent = [n for n, at in zip(request.known, found, strict=True) if at < 0 and n not in present]
    if len(absent) == len(request.known):
        return table
    novel = [j for j in sort_columns(table, request).numeric if j not in taken]
    note_zeros(len(absent), len(novel), request)
    zeros = replace(from_numbers(np.zeros((len(table), len(absent))), table.lines), names=absent)
    return side_by_side([table, zeros]).renamed(table.heading)


def _refuse_longer_lists(table: Table, known: set[str]) -> None:
    """An embedding of another length is in another space, even in the places that both have."""
    for name in set(table.names) - known:
        if (place := re.fullmatch(r"(.+)\[\d+\]", name)) and f"{place[1]}[0]" in known:
            raise InputError(f"The lists in column {place[1]!r} are longer than the map's.")


def _pick_columns(
    table: Table, expected: Expected, request: Request
) -> tuple[int | None, list[int]]:
    """The column of ids, and the map's columns in the map's order."""
    is_pairwise = expected.kind in PAIRWISE
    wanted = expected.ids if is_pairwise else expected.columns
    noun = "training object" if is_pairwise else "feature"
    if wanted is not None and table.has_header:
        positions = Matcher(table.names, any_case=not is_pairwise).positions(wanted)
        if (positions >= 0).all():
            chosen = positions.tolist()
            _refuse_longer_lists(table, {*wanted, *expected.header, *request.ignore})
            excluded = {*chosen, *request.ignored_among(table.names)}
            excluded.update(Matcher(table.names, any_case=True).positions(expected.not_ids))
            return find_id_column(table, request, excluded, set()), chosen
        if list(table.names[-len(wanted) :]) == list(wanted):  # The same order settles namesakes.
            first = table.width - len(wanted)
            return (0 if first else None), list(range(first, table.width))
        if not are_placeholders(wanted) or (positions >= 0).any():
            lacking = [name for name, at in zip(wanted, positions, strict=True) if at < 0]
            twice = set(repeated(table.names)).intersection(lacking)
            problem = "more than one column" if twice else "no column"
            raise InputError(
                f"It has {problem} for {plural(len(twice or lacking), noun)} of the map: "
                f"{listing(sorted(twice) or lacking, 10)}."
            )

    header = list(expected.header)
    if wanted and not table.has_header and table.width == len(header) > len(wanted):
        request.note("The columns were taken to be those of the map's table, in the same order.")
        ids = header.index(expected.id_column) if expected.id_column in header else None
        return ids, list(map(header.index, wanted))

    n_columns = expected.n_columns if wanted is None else len(wanted)
    columns = sort_columns(table, request)
    others = sorted([*columns.numeric, *columns.blank, *columns.text])
    for chosen in (columns.numeric, sorted([*columns.numeric, *columns.blank]), others):
        if chosen and n_columns in (None, len(chosen)):
            request.note(f"The columns were taken to be the map's {noun}s, in the same order.")
            return columns.id, chosen
    # The map may have left out a last column, such as a label. With more, these are other vectors.
    is_longer = sum(table.names[j] not in (wanted or ()) for j in columns.numeric[-2:]) == 2
    if wanted is not None and not (is_pairwise or is_longer) and set(wanted) <= set(table.names):
        request.note(f"The columns {listing(wanted)} were taken, as they were for the map.")
        return columns.id, list(map(table.names.index, wanted))
    raise InputError(
        f"The map has {plural(n_columns or 0, noun)}, and this has "
        f"{plural(len(columns.numeric), 'column')} of numbers with no names to match them by. "
        "--id and --ignore take columns out."
    )
