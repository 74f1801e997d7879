"""Reading a whole file: its format leads to a table or to strings, and a table to its layout."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from ordinate._core.errors import InputError, listing
from ordinate._core.files import PathLike
from ordinate.io import _delimited, _npy
from ordinate.io._dataset import Dataset, Request, count
from ordinate.io._features import count_axes, read_features
from ordinate.io._formats import binary_tables, text_layout
from ordinate.io._labels import repeated
from ordinate.io._matrix import read_matrix
from ordinate.io._ordination import read_ordination
from ordinate.io._pairs import read_pairs
from ordinate.io._phylip import read_phylip
from ordinate.io._source import Source, name_of, opened
from ordinate.io._strings import gathered, read_column, read_fasta, read_lines
from ordinate.io._table import Table, joined
from ordinate.io._text import Lines


def read(
    source: PathLike,
    *,
    kind: str | None = None,
    layout: str | None = None,
    id: str | None = None,
    ignore: Iterable[str] = (),
    set_aside: Iterable[str] = (),
    sheet: str | int | None = None,
    column: str | None = None,
    absent: str | float | None = None,
    header: bool | None = None,
    diagonal: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Read features, a matrix, a list of pairs or strings, as other tools wrote them.

    The format and the layout are recognised from the content. Where they are ambiguous, an
    `InputError` names the option that settles it: `--sheet` there is `sheet` here, and
    `--no-header` is `header=False`. Values are returned as written, and checked by the models.

    Parameters
    ----------
    source : path, or "-" for standard input
    kind : {"dissimilarity", "similarity", "features", "strings"}, optional
        Similarities are never assumed, and are not converted: see `ordinate.prepare`.
    layout : {"table", "matrix", "pairs", "phylip", "lines", "fasta"}, optional
    id : str, optional
        The column of ids. Without a header, the columns are V1, V2 and so on.
    ignore : names of columns to drop
    set_aside : names of columns to move to the metadata. One that is absent is no error.
    sheet : str or int, optional
        The name of a workbook's sheet, or its number from 1. By default, the first with numbers.
    column : str, optional
        The column of strings, or that of the values in a list of pairs.
    absent : "far", "missing" or float, optional
        What a pair that a list leaves out is: as far as the farthest listed, unknown, or a value.
    header : bool, optional
        Whether the first row after any title names the columns.
    diagonal : bool, optional
        Whether an unlabelled triangle includes its diagonal.
    separator : "comma", "semicolon", "tab", "space" or one character, optional
    decimal : "point" or "comma", optional
    encoding : str, optional
        Needed only for text that is neither Unicode nor Western European.
    """
    dialect = header, diagonal, separator, decimal, encoding
    request = Request(kind, layout, id, ignore, set_aside, sheet, column, absent, *dialect)
    with opened(source) as stream:
        if sheet is not None and stream.format != "excel":
            raise InputError("--sheet needs a workbook.")
        try:
            dataset = _read(stream, request)
        except InputError as error:
            if stream.format != "excel":
                raise
            raise InputError(" ".join([str(error), *request.notes])) from None  # Which sheet?
    ids, metadata = dataset.ids, dataset.metadata
    if dataset.kind != "strings" and (twice := repeated(ids)):
        request.note(f"Used as an id more than once: {listing(twice)}.")
    metadata = metadata.set_axis(ids) if metadata.shape[1] else pd.DataFrame(index=ids)
    summary = f"Read {_summary(dataset)} from {name_of(source)}."
    return replace(dataset, metadata=metadata, notes=[summary, *request.notes])


def _read(source: Source, request: Request) -> Dataset:
    if source.format == "npy":
        array = _npy.load(source)
        return _npy.read_array(array, request) or _from_table(
            joined(_npy.read_tables(array)), request
        )
    if source.format != "text":
        return _from_table(joined(binary_tables(source, request)), request)
    lines = Lines(source, request)
    match text_layout(lines, source, request):
        case "phylip":
            return read_phylip(lines, request)
        case "ordination":
            return read_ordination(lines)
        case "fasta":
            return gathered(read_fasta(lines))
        case "lines":
            request.note("Each line is one string.")
            return gathered(read_lines(lines))
    return _from_table(joined(_delimited.read_tables(lines, request)), request)


def _from_table(table: Table, request: Request) -> Dataset:
    dataset = _by_layout(table, request)
    skipped = table.heading.titles
    if dataset.ids[0] == table.heading.last_title:
        skipped = skipped[:-1]
    if skipped:
        places = ", ".join(map(str, skipped[:5])) + ", …" * (len(skipped) > 5)
        request.note(f"Skipped the text above the data, on {table.heading.unit} {places}.")
    return dataset


def _by_layout(table: Table, request: Request) -> Dataset:
    if request.allows_pairwise and (request.wants_pairwise or not count_axes(table)):
        # A column picks the values of a list, or else the strings of a table.
        is_matrix = request.layout != "pairs" and request.column is None
        dataset = read_matrix(table, request) if is_matrix else None
        if dataset is None and request.layout != "matrix":
            dataset = read_pairs(table, request)
        if dataset is not None:
            return dataset
    if request.wants_pairwise:
        n_numeric = int(table.number_columns().sum())
        raise InputError(
            f"With {count(len(table), 'row')} and {count(n_numeric, 'column')} of numbers, it is "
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
        return count(n, "string")
    if dataset.kind == "features":
        return f"{count(n, 'object')} with {count(dataset.data.shape[1], 'feature')}"
    return f"the {dataset.kind[:-1]}ies of {count(n, 'object')}"
