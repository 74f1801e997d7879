"""Reading a whole file: its format leads to a table or to strings, and a table to its layout."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import pandas as pd

from ordinate._core.errors import InputError, listing
from ordinate._core.files import PathLike
from ordinate._core.words import plural
from ordinate._inputs.dataset import Dataset
from ordinate.io._formats import Part, read_parts
from ordinate.io._formats.communities import is_shared, read_shared
from ordinate.io._ids import read_ids
from ordinate.io._layouts.features import count_axes, read_features
from ordinate.io._layouts.long import is_long_for, read_long
from ordinate.io._layouts.matrix import read_matrix
from ordinate.io._layouts.pairs import as_matrix, pair_list
from ordinate.io._layouts.strings import gathered, read_column
from ordinate.io._request import Request, Run
from ordinate.io._source import Source, name_of, opened
from ordinate.io._tables.labels import are_placeholders, repeated
from ordinate.io._tables.margins import without_totals
from ordinate.io._tables.orientation import should_turn, turned
from ordinate.io._tables.table import Table, joined


def read(
    source: PathLike,
    *,
    kind: str | None = None,
    layout: str | None = None,
    id: str | None = None,
    ignore: Iterable[str] = (),
    set_aside: Iterable[str] = (),
    sheet: str | int | None = None,
    column: str | Sequence[str] | None = None,
    feature: str | None = None,
    absent: str | float | None = None,
    header: bool | None = None,
    diagonal: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    transpose: bool | None = None,
    ids: PathLike | None = None,
    mixed: bool = False,
    on_unknown: Callable[[str], None] | None = None,
) -> Dataset:
    """Read features, a matrix, a list of pairs or strings, as other tools wrote them.

    The format and the layout are recognised from the content. Where they are ambiguous, an
    `InputError` names the option that settles it: `--sheet` there is `sheet` here, and
    `--no-header` is `header=False`. Values are returned as written, and checked by the models.

    Parameters
    ----------
    source : path, or "-" for standard input
    kind : {"dissimilarity", "similarity", "features", "strings"}, optional
        Similarities are assumed only where the format says so. `ordinate.prepare` converts them.
    layout : {"table", "long", "matrix", "pairs", "phylip", "lines", "fasta"}, optional
    id : str, optional
        The column of ids. Without a header, the columns are V1, V2 and so on.
    ignore : names of columns to drop
    set_aside : names of columns to move to the metadata. One that is absent is no error.
    sheet : str or int, optional
        The name of a workbook's sheet, or its number from 1. By default, the first with numbers.
    column : str or list of str, optional
        The column of strings (several are joined), or
        that of the values in a list of pairs or a long table.
    feature : str, optional
        The column of a long table that names the features.
    absent : "far", "missing" or float, optional
        What a pair that a list leaves out is: as far as the farthest listed, unknown, or a value.
    header : bool, optional
        Whether the first row after any title names the columns.
    diagonal : bool, optional
        Whether an unlabelled triangle includes its diagonal.
    separator : "comma", "semicolon", "tab", "space" or one character, optional
    decimal : "point" or "comma", optional
    encoding : str, optional
        Needed only where the code page is not recognised. Text in UTF-8 is read as such.
    transpose : bool, optional
        Whether the objects are the table's columns. By default, only in formats such as BIOM.
    ids : path, optional
        A file of ids for data that have none: one on each line, or PLINK's .id file.
    mixed : bool
        Keep columns of words among the features, as the metric "gower" takes them.
    on_unknown : function, optional
        It is given each name in `ignore` that is no column, which is otherwise an error.
    """
    dialect = header, diagonal, separator, decimal, encoding, transpose, mixed, feature
    request = Request(kind, layout, id, ignore, set_aside, sheet, column, absent, *dialect)
    request.on_unknown = on_unknown
    request.ids = [] if ids is None else read_ids(ids, request)
    with opened(source, as_text=kind == "strings" or layout == "lines") as stream:
        try:
            dataset = _with_ids(_read(stream, request), request.ids)
        except InputError as error:
            if stream.format != "excel":
                raise
            error.args = (" ".join([str(error), *request.notes]),)  # Which sheet?
            raise
    names, metadata = dataset.ids, dataset.metadata
    index = dataset.data.index if isinstance(dataset.data, pd.DataFrame) else pd.Index(names)
    is_numbered = dataset.kind == "features" and dataset.id_column is None and ids is None
    if dataset.kind != "strings" and not is_numbered and (twice := repeated(names)):
        request.note(f"Used as an id more than once: {listing(twice)}.")
    metadata = metadata.set_axis(index) if metadata.shape[1] else pd.DataFrame(index=index)
    notes = [f"Read {_summary(dataset)} from {name_of(source)}.", *request.notes]
    return replace(
        dataset,
        metadata=metadata,
        notes=notes,
        transposed=request.is_turned,
        # An array is points, in a file as in Python.
        table=None if stream.format == "npy" else dataset.table,
        is_abundance=request.is_abundance,
        fault=dataset.fault and f"{name_of(source)}: {dataset.fault}",
    )


def recognised(source: Source, request: Request) -> tuple[Part | None, Iterator[Any]]:
    """The first part of a file, and the rest. A table has its objects in rows.

    It is whole, unless the request is `streaming` and its rows can be taken as they come.
    """
    parts: Iterator[Any] = read_parts(source, request)
    first = next(parts, None)
    if not isinstance(first, Table):
        if first is not None and request.transpose and not request.is_turned:
            raise InputError("--transpose needs a table.")
        return first, parts
    # The more rows there are to judge by, the surer are the roles of the columns.
    more = int(not source.is_pipe) if request.streaming else None
    table = joined(chain([first], islice(parts, more)))
    if request.layout == "long" or is_long_for(table, request):
        return read_long(joined(chain([table], parts)), request), parts
    if is_shared(table):
        table, request.is_abundance = read_shared(joined(chain([table], parts)), request), True
    if should_turn(table, request):
        table = turned(joined(chain([table], parts)), request)
    return table, (part.widened(table.width) for part in parts)


def _read(source: Source, request: Request) -> Dataset:
    first, rest = recognised(source, request)
    if first is None:
        raise InputError("It is empty, or has no rows of data.")
    if isinstance(first, Run):
        return gathered(chain([first], rest))
    if isinstance(first, Dataset) and request.kind not in (None, first.kind):
        raise InputError(f"Its format holds {first.kind}, and not --kind {request.kind}.")
    return first if isinstance(first, Dataset) else from_table(first, request)


def _with_ids(dataset: Dataset, ids: list[str]) -> Dataset:
    if not ids:
        return dataset
    if len(ids) != len(dataset.ids):
        raise InputError(
            f"It has {plural(len(dataset.ids), 'object')}, for {plural(len(ids), 'id')}."
        )
    if dataset.kind != "strings" and dataset.ids != ids and not are_placeholders(dataset.ids):
        raise InputError(f"--ids is for data without ids, and it has {listing(dataset.ids, 3)}.")
    data = dataset.data.set_axis(ids) if isinstance(dataset.data, pd.DataFrame) else dataset.data
    table = None if dataset.table is None else dataset.table.set_axis(ids)
    return replace(dataset, ids=ids, data=data, table=table)


def from_table(table: Table, request: Request) -> Dataset:
    dataset = _by_layout(without_totals(table, request), request)
    skipped = table.heading.titles
    if dataset.ids[0] == table.heading.last_title:
        skipped = skipped[:-1]
    if skipped:
        unit = table.heading.unit.replace("column", "row")
        places = ", ".join(map(str, skipped[:5])) + ", …" * (len(skipped) > 5)
        request.note(f"Skipped the text above the data, on {unit} {places}.")
    return dataset


def _by_layout(table: Table, request: Request) -> Dataset:
    if request.allows_pairwise and (request.wants_pairwise or not count_axes(table)):
        # A column picks the values of a list, or else the strings of a table.
        is_matrix = request.layout != "pairs" and request.column is None
        dataset = read_matrix(table, request) if is_matrix else None
        if dataset is None and request.layout != "matrix" and (pairs := pair_list(table, request)):
            dataset = as_matrix(pairs, request)
        if dataset is not None:
            return dataset
    if request.wants_pairwise:
        n_numeric = int(table.number_columns().sum())
        raise InputError(
            f"With {plural(len(table), 'row')} and {plural(n_numeric, 'column')} of numbers, it is "
            "no square matrix, triangle or list of pairs. For features, pass --kind features."
        )
    is_one_list = table.width == 1 and table.text_columns()[0]
    if request.kind == "strings" or (
        request.kind is None and (request.column is not None or is_one_list)
    ):
        return read_column(table, request)
    return read_features(table, request)


def _summary(dataset: Dataset) -> str:
    n = len(dataset.ids)
    if dataset.kind == "strings":
        return plural(n, "string")
    if dataset.table is not None and set(dataset.table) - {*dataset.data, *dataset.roles}:
        return f"{plural(n, 'object')} with {plural(dataset.table.shape[1], 'column')}"
    if dataset.kind == "features":
        return f"{plural(n, 'object')} with {plural(dataset.data.shape[1], 'feature')}"
    return f"the {dataset.kind[:-1]}ies of {plural(n, 'object')}"
