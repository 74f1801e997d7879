"""Text that states the types of its values: JSON records, JSON Lines and Weka's ARFF."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._core.errors import InputError, listing
from ordinate._core.memory import check_memory
from ordinate._inputs.objects import Objects
from ordinate.io._formats.arrow import as_arrow, typed_table
from ordinate.io._formats.npy import from_array
from ordinate.io._layouts.arrays import as_features
from ordinate.io._request import Request
from ordinate.io._source import by_library
from ordinate.io._tables.cells import from_grid
from ordinate.io._tables.table import Heading, Table, from_text
from ordinate.io._text import Lines

JSON = r'\{\s*"|\[\s*([{"]|[-\d.e]+,|\[\s*([-\d"\[\]]|null|true|false|nan))'
_ONE_RECORD = re.compile(r"\s*(\{.*\}|\[[^\[{]*\])\s*")
_ATTRIBUTE = r"""(?im)^[ \t]*@attribute\s+('[^'\n]*'|"[^"\n]*"|[^\s{]+)\s*(date\b.*|integer\b)?"""


def read_json(lines: Lines, request: Request) -> Iterator[Any]:
    """A nested field is the column `outer.inner`. The first run of lines settles the columns."""
    first, *more = lines.peek(3)
    may_go_on = lines.is_live and not re.match(r'\s*\[\s*"', first)  # That is a list of strings.
    is_lines = bool(_ONE_RECORD.fullmatch(first) and (any(more) or may_go_on))
    fields, names, done = None, None, 0
    for batch in lines.batches() if is_lines else [iter(lines)]:
        with by_library(lambda: "It is not sound JSON" + f" by line {lines.number}" * is_lines):
            if is_lines:
                records = list(map(json.loads, filter(str.strip, batch)))
            else:
                records = _listed(json.loads("\n".join(batch)), request)
            if not all(isinstance(record, dict) for record in records):
                if not done and isinstance(records[0], list) and str in map(type, records[0]):
                    # A header or labels: the rows are read as those of a sheet are, all at once.
                    records += map(json.loads, filter(str.strip, lines))
                    yield from_grid(records, request)
                else:
                    yield from _unnamed(records, done, request)
                done += len(records)
                continue
            records = [dict(_flattened(record)) for record in records]
            fields = fields or list(dict.fromkeys(chain.from_iterable(records)))
            check_memory(32 * len(records) * len(fields), f"A table of {len(fields):,} fields")
            table = _table(pd.DataFrame(records, columns=fields), done, request)
        if table.names != (names := names or table.names):
            raise InputError(f"The lists from {table.where(0)} on have another length.")
        done += len(records)
        yield table


def _unnamed(rows: list[Any], done: int, request: Request) -> Iterator[Any]:
    if not isinstance(rows[0], str):
        return from_array(np.array(rows, float), request, done)
    table = from_text([as_arrow(rows).fill_null("")], np.arange(len(rows)) + 1, None)
    return iter([table.headed(Heading(unit="row"))])


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _listed(document: Any, request: Request) -> list[Any]:
    """The records, also from inside a wrapper such as {"data": […]}. One alone can be placed."""
    if not isinstance(document, dict):
        return document
    lists = [x for x in document.values() if isinstance(x, list) and x]
    lists = [x for x in lists if isinstance(x[0], dict | list)]
    is_wrapper = len(lists) == 1 and isinstance(lists[0][0], dict)
    if not (is_wrapper or request.streaming):
        raise InputError('It is JSON, but no list of records. In pandas, use orient="records".')
    return lists[0] if is_wrapper and not document.keys() & request.known else [document]


def _table(frame: pd.DataFrame, done: int, request: Request) -> Table:
    columns = [(name, as_arrow(cells)) for name, cells in frame.items()]
    return typed_table(columns, done + np.arange(len(frame)) + 1, request)


def read_arff(lines: Lines, request: Request) -> Iterator[Any]:
    """The label is the attribute `class`, or else, as in Weka, the last one if it is nominal."""
    import arff

    def plainly(found: re.Match[str]) -> str:  # The library refuses dates, and cuts off fractions.
        kind = {"d": "string", "i": "real"}.get((found[2] or "")[:1].lower(), "")
        return f"@attribute {found[1]} {kind}"

    text = re.sub(_ATTRIBUTE, plainly, "\n" * lines.number + "\n".join(lines))
    is_sparse = re.search(r"(?im)^[ \t]*@data\s*+(%.*\s*+)*+\{", text)
    with by_library("It cannot be read as ARFF"):
        found = arff.loads(text, return_type=arff.LOD if is_sparse else arff.DENSE)
        rows, kinds = found["data"], dict(found["attributes"])
        names, nominal = list(kinds), [name for name in kinds if isinstance(kinds[name], list)]
        label = [name for name in names if name.lower() == "class"] or {names[-1]} & set(nominal)
    request.set_aside = (*request.set_aside, *label)
    if not is_sparse:
        table = _table(pd.DataFrame(rows, columns=names), 0, request)
        types = {"#q2:types": ["categorical" * (name in nominal) for name in names]}
        yield table.headed(replace(table.heading, directives=types))
        return
    # A cell that is left out is 0, which for a nominal attribute is its first level.
    numeric = [name for name in names if kinds[name] in ("NUMERIC", "REAL")]
    binary = [name for name in nominal if len(kinds[name]) == 2 and name not in label]
    is_kept = np.isin(names, numeric + binary)
    about = {
        name: [row.get(j, kind[0] if isinstance(kind, list) else None) for row in rows]
        for j, (name, kind) in enumerate(kinds.items())
        if not is_kept[j]
    }
    if words := [name for name in about if name not in label]:
        request.note(f"Set aside, since sparse features are numbers: {listing(words)}.")
    codes = {(name, level): k for name in binary for k, level in enumerate(kinds[name])}
    cells = [
        (codes.get((names[j], x), x), i, j)
        for i, row in enumerate(rows)
        for j, x in row.items()
        if is_kept[j]
    ]
    values, *places = np.array(cells, float).reshape(-1, 3).T
    matrix = sparse.csr_array((values, np.array(places, int)), (len(rows), len(names)))
    yield as_features(Objects(matrix[:, is_kept], None, np.array(names)[is_kept]), request, about)
