"""Parquet, whose columns have types: text stays text even where it looks like a number."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from ordinate._core.errors import InputError
from ordinate.io._limits import check_memory, check_objects
from ordinate.io._numbers import EMPTY, MISSING, NUMBER, TEXT
from ordinate.io._source import Source
from ordinate.io._table import Heading, Table, blank_column

_BATCH_CELLS = 2**23


def read_tables(source: Source, *, streaming: bool = False) -> Iterator[Table]:
    try:
        file = pyarrow.parquet.ParquetFile(source.seekable())
        names = file.schema_arrow.names
        if not streaming:
            check_objects(file.metadata.num_rows)
            check_memory(18 * file.metadata.num_rows * len(names), "The table")
        # pandas stores its index last. It holds the ids, unless it is made up of several columns.
        index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        order = sorted(range(len(names)), key=lambda column: [names[column]] != index)
        header = ["" if names[i] == "__index_level_0__" else names[i].strip() for i in order]
        heading, done = Heading(header, unit="row"), 0
        for batch in file.iter_batches(max(1, _BATCH_CELLS // max(1, len(names)))):
            batch.validate(full=True)
            columns = [batch.column(column) for column in order]
            yield _table(heading, header, columns, done, has_index=names[order[0]] in index)
            done += len(batch)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, AttributeError) as error:
        raise InputError(f"It cannot be read as Parquet ({error}).") from None


def _table(
    heading: Heading, names: list[str], columns: list[pa.Array], done: int, *, has_index: bool
) -> Table:
    n_rows = len(columns[0])
    values = np.full((n_rows, len(columns)), np.nan, order="F")
    contents = np.empty(values.shape, np.uint8, order="F")
    for position, column in enumerate(columns):
        if _is_numeric(column.type) and not (has_index and position == 0):
            numbers = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
            values[:, position] = numbers
            contents[:, position] = np.where(np.isnan(numbers), MISSING, NUMBER)
        else:
            contents[:, position] = np.where(pc.binary_length(_text(column)), TEXT, EMPTY)
    lines = np.arange(done + 1, done + n_rows + 1)
    return Table(heading, names, values, contents, lines, lambda column: _text(columns[column]))


def _is_numeric(dtype: pa.DataType) -> bool:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean)
    return any(test(dtype) for test in tests)


def _text(column: pa.Array) -> pa.Array:
    try:
        return column.cast(pa.string()).fill_null("")
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # Lists, structures and raw bytes.
        return blank_column(len(column))
