"""A table whose rows are objects and whose columns of numbers are their features."""

import re
import shlex
from itertools import takewhile

import numpy as np
import pandas as pd
import pyarrow as pa

from ordinate._core.errors import InputError, listing, warn
from ordinate._inputs.dataset import Dataset
from ordinate.io._request import Request, count, refuse
from ordinate.io._tables.addresses import address_column
from ordinate.io._tables.annotations import annotations, words
from ordinate.io._tables.columns import Columns, sort_columns
from ordinate.io._tables.labels import may_name_ids, repeated
from ordinate.io._tables.lists import with_lists_spread
from ordinate.io._tables.margins import TOTAL, without_footer
from ordinate.io._tables.numbers import NUMBER, is_number
from ordinate.io._tables.table import Table, joined

_TAXON = re.compile(r"(z?otu|asv)[ _.-]?\d+|[0-9a-f]{32}|[ACGT]{50,}", re.IGNORECASE)
# Numbers with a sign of their own, a unit of money, the other decimal mark, or other digits.
_NEARLY_NUMBER = re.compile(
    r"[-+<>≤≥]? ?[$€£¥]? ?-?\d[\d ]*[.,．]\d+(e-?\d+)? ?[-%$€£¥]?|\(\d[\d.,]*\)"
    r"|[<>≤≥$€£¥] ?-?\d[\d.,]*|-?\d[\d.,]* ?[-%$€£¥]|-?\d{1,3}([.,\s]\d{3})+[.,]\d+",
    re.IGNORECASE,
)
_ADVICE = " Mend it, or pass --ignore for a column that is no feature, or --id for the ids."


def read_features(table: Table, request: Request) -> Dataset:
    table = with_lists_spread(joined(without_footer([table], request)), request)
    refuse(table.overlong_rows())
    columns = sort_columns(table, request)
    if n_axes := count_axes(table):
        extra = [j for j in columns.numeric if j > n_axes]
        numeric = [j for j in columns.numeric if j <= n_axes]
        columns = columns._replace(numeric=numeric, set_aside=columns.set_aside + extra)
    _refuse_spoiled_features(table, columns, request)
    nominal = _nominal(table, columns) if request.mixed else []
    columns = columns._replace(text=[j for j in columns.text if j not in nominal])
    if not (columns.numeric or nominal):
        raise InputError(
            "It has no column of numbers. To map strings, pass --column with the name of one of "
            f"{listing(table.names)}, or --layout lines if each whole line is a string."
        )
    body = table.columns(columns.numeric)
    body.require_numbers(_ADVICE)
    cells = row_ids(table, columns.id)
    if (blank := cells.index("").as_py()) >= 0:
        raise InputError(f"{table.where(blank).capitalize()} has no id. See --id.")
    ids = np.asarray(cells).tolist()

    names = list(map(table.name, columns.numeric))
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
    features = pd.DataFrame(
        body.values, index=pd.Index(cells.to_pandas()), columns=names, copy=False
    )
    for column in nominal:
        features[table.name(column)] = words(table, column).to_numpy(object)
    if nominal:
        request.note(f"Features that are words: {listing(map(table.name, nominal))}.")
    metadata = annotations(table, columns.aside, request)
    id_name = None if columns.id is None else table.names[columns.id]
    dataset = Dataset(ids, features, "features", metadata, id_column=id_name)
    if name := address_column(dataset):
        request.note(
            f"Column {name!r} holds e-mail addresses. As ids they would be in every output, so "
            f"that takes --id {shlex.quote(name)}."
        )
    return dataset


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


def _refuse_spoiled_features(table: Table, columns: Columns, request: Request) -> None:
    """A column of percentages, or of measurements and "<0.1", must not pass as text."""
    suspects = [j for j in columns.text if not table.heading.declares("types", j)]
    if columns.id is not None and request.id is None:
        name = table.names[columns.id]
        suspects += [columns.id] * bool(name and not may_name_ids(name))
    head = table.rows(slice(200))
    for column in suspects:
        cells = [cell for cell in head.strings(column) if cell]
        if 3 * sum(bool(_NEARLY_NUMBER.fullmatch(cell)) for cell in cells) > len(cells):
            table.columns([column]).require_numbers(_ADVICE)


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
    if columns.aside:
        request.note(f"Set aside as metadata: {names(columns.aside)}.")
    if blank := [j for j in columns.blank if table.has_header and table.names[j]]:
        request.note(f"Left out, for having no values: {names(blank)}.")
    if flags := [name for name in table.heading.flags if name in body.names]:
        request.note(f"True and false are features of 1 and 0, unless --ignore: {listing(flags)}.")
    if gaps := int((is_gap := body.contents != NUMBER).sum()):
        row, column = divmod(int(is_gap.argmax()), body.width)
        request.note(
            f"Missing: {count(gaps, 'value')}, starting at {body.where(row)}, "
            f"column {body.names[column]!r}."
        )
    if not body.width:
        return
    if len(body) > 4 and (body.values[:, 0] == body.values[0, 0] + np.arange(len(body))).all():
        request.note(f"Column {body.names[0]!r} counts the rows. If it is no feature, pass --id.")
    if TOTAL.fullmatch(body.names[-1]):
        request.note(f"Column {body.names[-1]!r} is a feature. If it is a sum, pass --ignore.")
