"""Turning a table whose objects are its columns, as those of microbiome tools are."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from ordinate._core.errors import InputError, listing
from ordinate._inputs.ids import Matcher
from ordinate.io._formats.communities import finest_rank, holds_taxa_in_rows
from ordinate.io._request import Request
from ordinate.io._tables.columns import sort_columns
from ordinate.io._tables.numbers import NUMBER, TEXT
from ordinate.io._tables.table import Table


def should_turn(table: Table, request: Request) -> bool:
    """As asked, or else as the format demands, or as the map's own data were."""
    if request.transpose is not None or not request.allows_features:
        return bool(request.transpose)
    known = Matcher(table.names, any_case=True).positions(request.known)
    if table.has_header and (known >= 0).any():
        return False
    if found := holds_taxa_in_rows(table):
        request.kind, request.fills_zeros, request.is_abundance = "features", True, True
        request.note(f"{found} holds samples in columns, so it was turned. See --no-transpose.")
    elif request.was_turned and table.has_header:
        request.note("Turned the table, as the map's data were. See --no-transpose.")
    else:
        return False
    return True


def turned(table: Table, request: Request) -> Table:
    """The columns of numbers as objects. Other columns describe the features, and are left out."""
    table = finest_rank(table, request)
    # These options name rows of the file, but may name its columns too.
    own = [name for name in request.ignore if name in table.names]
    request.ignore = [name for name in request.ignore if name not in own]
    stated, request.id = (request.id, None) if request.id in table.names else (None, request.id)
    data = table.rows((table.contents[:, 1:] == NUMBER).any(axis=1))
    is_labelled = bool(holds_taxa_in_rows(table))
    roles = sort_columns(data, Request(id=stated, ignore=own), first_is_id=is_labelled)
    if not roles.numeric:
        raise InputError("It has no column of numbers, so --transpose leaves no objects.")
    if left_out := [table.names[j] for j in roles.aside + roles.blank if table.names[j]]:
        request.note(f"Set aside, since they are not objects: {listing(left_out)}.")
    request.transpose = request.is_turned = True
    return transposed(table, roles.id, roles.numeric)


def transposed(table: Table, labels: int | None, chosen: list[int]) -> Table:
    """The chosen columns as rows, under a header made of the column `labels`."""
    body, skip = table.columns(chosen), int(table.has_header)
    padding = [(0, 0), (skip, 0)]

    def text(column: int) -> pa.Array:
        if column < skip:
            return pa.array(body.names, pa.string())
        return pa.array([body.text(j)[int(column) - skip].as_py() for j in range(body.width)])

    values = np.pad(body.values.T, padding, constant_values=np.nan)
    contents = np.pad(body.contents.T, padding, constant_values=TEXT)
    names = None if labels is None else [""] * skip + table.labels(labels)
    heading = replace(table.heading, names=names, unit="column", directives={})
    return Table(heading, [], values, contents, np.array(chosen) + 1, text).headed(heading)
