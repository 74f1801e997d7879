"""A table whose rows are objects and whose columns of numbers are their features."""

import re
import shlex
from dataclasses import replace
from itertools import takewhile

import numpy as np
import pandas as pd
import pyarrow as pa

from ordinate._core.errors import InputError, listing, warn
from ordinate._core.words import plural
from ordinate._inputs.dataset import Dataset
from ordinate.io._layouts.long import refuse_long
from ordinate.io._request import Request, refuse
from ordinate.io._tables.addresses import address_column
from ordinate.io._tables.annotations import annotations, unique_names, words
from ordinate.io._tables.columns import Columns, holds_amounts, holds_dates, sort_columns
from ordinate.io._tables.labels import repeated
from ordinate.io._tables.lists import with_lists_spread
from ordinate.io._tables.margins import TOTAL, without_footer
from ordinate.io._tables.numbers import NUMBER, TEXT, is_number
from ordinate.io._tables.raw import as_written
from ordinate.io._tables.table import Table, joined

_TAXON = re.compile(r"(z?otu|asv)[ _.-]?\d+|[0-9a-f]{32}|[ACGT]{50,}", re.IGNORECASE)
COUNTS_ROWS = "Column {!r} counts the rows. If it is no feature, pass --id or --ignore."
_ADVICE = " Mend it, or pass --ignore for a column that is no feature, or --id for the ids."


def read_features(table: Table, request: Request) -> Dataset:
    table = with_lists_spread(joined(without_footer([table], request)), request)
    refuse(table.overlong_rows())
    refuse_long(table, request)
    table = table.with_distinct_names(request.ignore)
    columns = sort_columns(table, request)
    if n_axes := count_axes(table):
        extra = {j: "label" for j in columns.text + columns.numeric if j > n_axes}
        numeric = [j for j in columns.numeric if j <= n_axes]
        columns = columns._replace(numeric=numeric, text=[], set_aside=columns.set_aside | extra)
    undeclared = [j for j in columns.text if not table.heading.declares("types", j)]
    spoiled = [j for j in undeclared if holds_amounts(table, j)]
    nominal = [j for j in _nominal(table, columns) if j not in spoiled] if request.mixed else []
    body, measured = table.columns(columns.numeric), sorted(columns.numeric + spoiled)
    if not (columns.numeric or columns.text):
        raise InputError(_no_numbers(table))
    _refuse_rows_of_words(body)
    fault = None if measured or nominal else _no_numbers(table)
    if table.tally(TEXT)[measured].any():
        fault = table.columns(measured).first_word(_ADVICE)
    cells = row_ids(table, columns.id)
    if (blank := cells.index("").as_py()) >= 0:
        body.require_numbers(_ADVICE)
        raise InputError(f"{table.where(blank).capitalize()} has no id. See --id.")
    ids = np.asarray(cells).tolist()

    names = list(map(table.name, measured))
    if twice := repeated([*names, *map(table.name, nominal)]):
        raise InputError(
            f"The header uses {listing(twice)} more than once. Rename the columns, or pass "
            "--no-header if the first row is data."
        )
    _describe(table, body, columns, request)
    if request.transpose is None and all(map(_TAXON.fullmatch, ids[:20])):
        warn(
            f"The rows ({listing(ids, 2)}) look like taxa, and are the objects. To map the samples "
            "pass --transpose, or --no-transpose to go on as it is."
        )
    index = pd.Index(cells.to_pandas())
    features = as_written(table, measured).set_axis(names, axis=1).set_axis(index)
    for column in nominal:
        features[table.name(column)] = words(table, column).to_numpy(object)
    if nominal:
        request.note(f"Features that are words: {listing(map(table.name, nominal))}.")
    metadata = annotations(table, [j for j in columns.aside if j not in nominal], request)
    id_name = None if columns.id is None else table.names[columns.id]
    raw, roles = _raw(table, columns)
    dataset = Dataset(ids, features, "features", metadata, id_column=id_name, fault=fault)
    dataset = replace(dataset, table=raw.set_axis(index), roles=roles)
    if name := address_column(dataset):
        request.note(
            f"Column {name!r} holds e-mail addresses. As ids they would be in every output, so "
            f"that takes --id {shlex.quote(name)}."
        )
    return dataset


def _no_numbers(table: Table) -> str:
    return (
        "It has no column of numbers. To map strings, pass --column with the name of one of "
        f"{listing(table.names)}, or --layout lines if each whole line is a string."
    )


def _refuse_rows_of_words(body: Table) -> None:
    """Such a row is a header, or describes the columns. Other stray words may be gaps."""
    if (is_word := body.contents == TEXT).any():
        is_header = not body.has_header and is_word[0].any() and not is_word[1:].any()
        if is_header or (body.width > 2 and is_word.all(axis=1).any()):
            body.require_numbers(_ADVICE)


def _raw(table: Table, columns: Columns) -> tuple[pd.DataFrame, dict[str, str]]:
    """Every named column that is not ignored, and the roles that are settled."""
    declared = [j for j in columns.text if table.heading.declares("types", j) == "categorical"]
    roles = {j: "group" for j in declared if is_number(table.cell(0, j))} | columns.set_aside
    blank = [j for j in columns.blank if table.has_header and table.names[j]]
    chosen = {*columns.numeric, *columns.aside, *blank}
    if columns.id is not None and table.names[columns.id]:
        chosen.add(columns.id)
        if not holds_dates(table, columns.id):  # Dates name the rows of a series, and measure them.
            roles[columns.id] = "id"
    names = dict(zip(sorted(chosen), unique_names(table, sorted(chosen)), strict=True))
    raw = as_written(table, list(names)).set_axis(list(names.values()), axis=1)
    return raw, {names[j]: role for j, role in roles.items() if j in names}


def _nominal(table: Table, columns: Columns) -> list[int]:
    """The columns of text that are not dates."""
    kinds = annotations(table, columns.text, Request()).dtypes
    return [j for j, kind in zip(columns.text, kinds, strict=True) if kind.kind != "M"]


def count_axes(table: Table) -> int:
    """How many axes there are, if the header is the one that `write` gives coordinates."""
    axes = takewhile(lambda j: table.names[j] == f"dim{j}", range(1, table.width))
    return len(list(axes)) if table.names[0] == "id" else 0


def row_ids(table: Table, column: int | None, after: int = 0) -> pa.Array:
    if column is None:
        return pa.array(np.arange(len(table)) + after + 1).cast(pa.string())
    return table.label_cells(column)


def _describe(table: Table, body: Table, columns: Columns, request: Request) -> None:
    def names(chosen: list[int]) -> str:
        return listing(map(table.name, chosen))

    if not table.has_header and table.heading.unit == "line":
        request.note("Found no header. If the first row names the columns, pass --header.")
    if table.has_header and request.header is None and any(map(is_number, body.names)):
        request.note("The header holds numbers. If it is a row of data, pass --no-header.")
    if columns.id is None:
        request.note("Found no ids, so the rows are numbered from 1. --id names their column.")
    elif table.names[columns.id]:
        request.note(f"The ids are in column {names([columns.id])}.")
    if flags := [name for name in table.heading.flags if name in body.names]:
        request.note(f"True and false are features of 1 and 0, unless --ignore: {listing(flags)}.")
    if gaps := int((is_gap := body.contents < NUMBER).sum()):
        row, column = divmod(int(is_gap.argmax()), body.width)
        request.note(
            f"Missing: {plural(gaps, 'value')}, starting at {body.where(row)}, "
            f"column {body.names[column]!r}."
        )
    if not body.width:
        return
    if len(body) > 4 and (body.values[:, 0] == body.values[0, 0] + np.arange(len(body))).all():
        request.note(COUNTS_ROWS.format(body.names[0]))
    if TOTAL.fullmatch(body.names[-1]):
        request.note(f"Column {body.names[-1]!r} is a feature. If it is a sum, pass --ignore.")
