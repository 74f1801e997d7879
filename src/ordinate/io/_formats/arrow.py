"""Parquet and Feather, whose columns have types: text stays text, even text like a number."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from ordinate._core.memory import check_memory
from ordinate.io._limits import check_claim, check_objects, check_repeated_text
from ordinate.io._request import Request
from ordinate.io._source import Source, by_library
from ordinate.io._tables.lists import is_numeric, spread
from ordinate.io._tables.table import Heading, Table, from_numbers, from_text, side_by_side

_BATCH_CELLS = 2**23
_FRAME_MARKS = (0x184D2204, 0xFD2FB528)  # How LZ4's and Zstandard's frames begin.


def read_parquet(source: Source, request: Request) -> Iterator[Table]:
    with by_library("It cannot be read as Parquet"):
        file = pyarrow.parquet.ParquetFile(stream := source.seekable())
        size = file.metadata
        if not request.streaming:
            check_objects(size.num_rows)
            check_memory(18 * sum(chunk.num_values for chunk in _chunks(size)), "The table")
        _check_text(stream, size, request)
        yield from _tables(file.iter_batches(_batch_rows(file.schema_arrow)), request)


def read_feather(source: Source, request: Request) -> Iterator[Table]:
    with by_library("It cannot be read as Feather"):
        data = pa.py_buffer(b"".join(source.blocks()))
        # Each packed buffer starts with its full length, which Arrow would take on trust.
        words = np.frombuffer(data, "<u8", data.size // 8)
        claims = words[:-1][np.isin(words.view("<u4")[2::2], _FRAME_MARKS)]
        check_claim(sum(claims[claims < 2**56].tolist()), data.size)
        table = pa.ipc.open_file(data).read_all()
        table.validate(full=True)
        check_objects(len(table))
        check_claim(len(table) * table.num_columns, data.size)
        lengths = (_length(chunk) for column in table.columns for chunk in column.chunks)
        check_repeated_text(sum(lengths), data.size)
        yield from _tables(table.to_batches(_batch_rows(table.schema)), request)


def _batch_rows(schema: pa.Schema) -> int:
    return min(2**16, max(1, _BATCH_CELLS // max(1, len(schema))))


def _tables(batches: Iterable[pa.RecordBatch], request: Request) -> Iterator[Table]:
    done = 0
    for batch in batches:
        batch.validate(full=True)
        index = (batch.schema.pandas_metadata or {}).get("index_columns", [])
        rows = np.arange(done, done := done + len(batch))
        yield typed_table(_with_index(batch, index, rows, request), rows + 1, request)


def typed_table(columns: list[tuple[str, pa.Array]], rows: Any, request: Request) -> Table:
    parts = [_column(name, cells, rows, request) for name, cells in columns]
    return side_by_side(parts).renamed(Heading(unit="row"))


def as_arrow(values: Any) -> pa.Array:
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError):  # Mixed types.
        return pa.array([None if pd.isna(value) is True else str(value) for value in values])


def _chunks(metadata: Any) -> Iterator[Any]:
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        yield from map(group.column, range(group.num_columns))


def _check_text(stream: Any, metadata: Any, request: Request) -> None:
    """Measure the text of the cells while each string that they repeat is still held once."""
    file_size, length = stream.seek(0, os.SEEK_END), 0
    widths = {column.path: column.length for column in metadata.schema}
    coded, by_prefix = set(), set()
    for chunk in _chunks(metadata):
        path = chunk.path_in_schema
        if chunk.physical_type == "FIXED_LEN_BYTE_ARRAY":
            length += chunk.num_values * widths[path]
        elif chunk.physical_type == "BYTE_ARRAY":
            length += chunk.total_uncompressed_size
            if "DELTA_BYTE_ARRAY" in chunk.encodings:
                by_prefix.add(path)
            elif chunk.has_dictionary_page:
                coded.add(path)
    check_repeated_text(length, file_size)
    coded -= by_prefix
    file = pyarrow.parquet.ParquetFile(stream, metadata=metadata, read_dictionary=list(coded))
    # A string that is stored as its difference from the last must be spelled out: a few at a time.
    for paths, n_rows in (coded, 2**16), (by_prefix, 64):
        for batch in file.iter_batches(n_rows, columns=list(paths)) if paths else ():
            check_repeated_text(length := length + sum(map(_length, batch.columns)), file_size)
    if not request.streaming:
        check_memory(length, "Its text")


def _length(cells: Any) -> int:
    """The bytes of an array, with a dictionary's strings counted wherever they are used."""
    if isinstance(cells, pa.DictionaryArray) and not is_numeric(cells.dictionary.type):
        return pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0
    if isinstance(cells, pa.StructArray):
        return sum(map(_length, cells.flatten()))
    return _length(cells.values) if pa.types.is_nested(cells.type) else cells.nbytes


def _with_index(batch: Any, index: list[Any], rows: Any, request: Request) -> list[tuple[str, Any]]:
    """The columns, after pandas' index, which is never a feature. A range is only described."""
    named = zip(batch.schema.names, batch.columns, strict=True)
    levels, columns = [], [(name.strip(), cells) for name, cells in named if name not in index]
    for level in index:
        if isinstance(level, str):
            unnamed = "" if len(index) == 1 else r"level_\1"
            levels.append((re.sub(r"__index_level_(\d+)__", unnamed, level), batch[level]))
        elif level["name"] is not None or (level["start"], level["step"]) != (0, 1):
            levels.append(
                (str(level["name"] or ""), pa.array(level["start"] + level["step"] * rows))
            )
    if len(levels) == 1 and levels[0][0]:
        return [(levels[0][0], _text(levels[0][1])), *columns]
    numeric = [name for name, cells in levels if name and is_numeric(cells.type)]
    request.set_aside = (*request.set_aside, *(set(numeric) - set(request.set_aside)))
    return levels + columns


def _column(name: str, cells: Any, rows: Any, request: Request) -> Table:
    if is_numeric(cells.type):
        values = np.asarray(cells.cast(pa.float64(), safe=False))[:, None]
        return from_numbers(values, rows, lambda _: _text(cells)).headed(Heading([name]))
    is_list = isinstance(cells, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray)
    places = spread(name, cells, rows, request) if is_list else None
    return places or from_text([_text(cells)], rows, None).headed(Heading([name]))


def _text(cells: Any) -> pa.Array:
    try:
        return cells.cast(pa.string()).fill_null("")
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # Lists, structures and raw bytes.
        return pa.array(["" if cell is None else f"{cell!s:.200}" for cell in cells.to_pylist()])
