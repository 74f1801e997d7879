"""Writing coordinates and other tables. A file is replaced only once it is complete."""

import csv
import gzip
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError, listing
from ordinate._core.files import PathLike, check_writable, replacing
from ordinate._core.triangle import row_chunks
from ordinate._core.words import axis_names
from ordinate.io._formats.arrow import as_arrow
from ordinate.io._formats.ordination import ordination_lines
from ordinate.io._tables.labels import guard

_FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".txt": "ordination",
    ".ordination": "ordination",
}
_Columns = Mapping[str, Any]


def write(
    path: PathLike,
    ids: Iterable[object],
    coordinates: Any,
    *,
    eigenvalues: Any = None,
    proportion_explained: Any = None,
    extra: Mapping[str, Any] | pd.DataFrame | None = None,
    items: pd.DataFrame | None = None,
    raw_ids: bool = False,
) -> None:
    """Write coordinates under the header `id,dim1,dim2,…`, in the format that `path` names.

    Parameters
    ----------
    path : path, or "-" for CSV on standard output
        It ends in .csv, .tsv, .parquet, or .txt or .ordination for QIIME's ordination format.
        A further .gz compresses text.
    ids : one for each row, written as text
    coordinates : array of shape (n, k)
    eigenvalues, proportion_explained : arrays of length k or more, optional
        For the ordination format only. By default, each axis's sum of squares. The shares are
        NaN unless they are given, or `eigenvalues` goes on past the map's axes to give them all.
    extra : mapping or DataFrame, optional
        Named columns to follow the coordinates. The ordination format refuses them.
    items : DataFrame, optional
        The coordinates of an unfolding's items, indexed by name. In a table they follow the people,
        with a column `role`. In the ordination format they are the species.
    raw_ids : bool
        Except in Parquet, text that a spreadsheet would run as a formula gets a leading apostrophe,
        which `read` removes. True writes it as it is.
    """
    spectrum = {"eigenvalues": eigenvalues, "proportion_explained": proportion_explained}
    if items is not None and check_output(path) != "ordination":
        ids = list(ids)
        roles = {"role": ["person"] * len(ids) + ["item"] * len(items)}
        extra = roles | ({} if extra is None else dict(extra))
        ids, coordinates = [*ids, *items.index], np.vstack([coordinates, items])
    with coordinate_writer(path, **spectrum, species=items, raw_ids=raw_ids) as add:
        add(ids, coordinates, extra)


def check_output(path: PathLike, *, ordination: bool = True, extra: Sequence[Any] = ()) -> str:
    """Refuse a path that cannot be written, before any work is done, and return its format.

    `extra` names what is to be written beside the coordinates.
    """
    target = Path(path)
    if os.fspath(path) == "-":
        return "csv"
    check_writable(path)
    is_device = target.exists() and not target.is_file()
    known = {key: name for key, name in _FORMATS.items() if ordination or name != "ordination"}
    name = target.name.lower()
    found = known.get(Path(name.removesuffix(".gz")).suffix, "csv" if is_device else None)
    if found is None or (found == "parquet" and name.endswith(".gz")):
        raise InputError(f"{path} must end in one of {', '.join(known)}, which sets its format.")
    if found == "ordination" and extra:
        raise InputError(
            f"{path} would be in the ordination format, which has no place for {listing(extra)}. "
            "Write .csv, .tsv or .parquet."
        )
    return found


@contextmanager
def coordinate_writer(
    path: PathLike,
    *,
    n_components: int | None = None,
    eigenvalues: Any = None,
    proportion_explained: Any = None,
    species: pd.DataFrame | None = None,
    raw_ids: bool = False,
) -> Iterator[Callable[..., None]]:
    """Give a function `add(ids, coordinates, extra=None)`, to call with each run of rows.

    With `n_components`, the header is written even if no rows come.
    """
    output_format = check_output(path)
    held: list[tuple[list[str], Floats]] = []  # The ordination format starts with its length.
    is_empty = True
    with _output(path) as stream, _table_writer(stream, output_format, raw_ids) as add_columns:

        def add(ids: Iterable[object], coordinates: Any, extra: Any = None) -> None:
            nonlocal is_empty
            names, points = list(map(str, ids)), _points(coordinates)
            columns = _coordinate_columns(names, points, {} if extra is None else dict(extra))
            if output_format == "ordination":
                check_output(path, extra=list(columns)[1 + points.shape[1] :])
                held.append((names, points))
            else:
                add_columns(columns)
            is_empty = False

        yield add
        if is_empty:
            add([], np.empty((0, n_components or 0)))
        if held:
            ids = [name for names, _ in held for name in names]
            given = (eigenvalues, proportion_explained)
            spectrum = [None if each is None else np.asarray(each, float) for each in given]
            sites = np.vstack([rows for _, rows in held])
            for line in ordination_lines(ids, sites, *spectrum, species=species, raw=raw_ids):
                stream.write(f"{line}\n".encode())


def write_table(path: PathLike, frame: pd.DataFrame, *, raw_ids: bool = False) -> None:
    """Write the columns of a DataFrame, without its index, as CSV, TSV or Parquet."""
    with frame_writer(path, raw_ids=raw_ids) as add:
        add(frame)


@contextmanager
def frame_writer(path: PathLike, *, raw_ids: bool) -> Iterator[Callable[[pd.DataFrame], None]]:
    """Give a function to call with each run of a table's rows."""
    output_format = check_output(path, ordination=False)
    with _output(path) as stream, _table_writer(stream, output_format, raw_ids) as add_columns:
        yield lambda frame: add_columns({str(k): as_arrow(values) for k, values in frame.items()})


def _points(coordinates: Any) -> Floats:
    try:
        points = np.asarray(coordinates, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The coordinates must be numbers: {error}") from None
    if points.ndim != 2:
        raise InputError(f"The coordinates must be objects × axes, not of shape {points.shape}.")
    return points


def _coordinate_columns(ids: list[str], points: Floats, extra: _Columns) -> _Columns:
    columns: dict[str, Any] = {"id": pa.array(ids, pa.large_string())}
    columns |= zip(axis_names(points.shape[1]), map(as_arrow, points.T), strict=True)
    for name, values in extra.items():
        if str(name) in columns:
            raise InputError(f"The extra column {name!r} has the name of another.")
        columns[str(name)] = as_arrow(values)
    for name, values in columns.items():
        if len(values) != len(points):
            raise InputError(
                f"Column {name!r} has {len(values):,} values for {len(points):,} rows."
            )
    return columns


@contextmanager
def _output(path: PathLike) -> Iterator[Any]:
    if os.fspath(path) == "-":
        sys.stdout.flush()
        out = sys.stdout  # In a notebook it takes only text.
        as_text = SimpleNamespace(write=lambda data: out.write(data.decode()), flush=out.flush)
        yield getattr(out, "buffer", as_text)
        return
    with ExitStack() as stack:
        stream: Any = stack.enter_context(replacing(path))
        if os.fspath(path).lower().endswith(".gz"):
            stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
        yield stream


@contextmanager
def _table_writer(
    stream: Any, output_format: str, raw: bool
) -> Iterator[Callable[[_Columns], None]]:
    parquet = None
    has_header = False

    def add_parquet(columns: _Columns) -> None:
        nonlocal parquet
        table = pa.table(columns)
        parquet = parquet or stack.enter_context(
            pyarrow.parquet.ParquetWriter(stream, table.schema)
        )
        parquet.write_table(table.cast(parquet.schema))

    def add_text(columns: _Columns) -> None:
        nonlocal has_header
        separator = "\t" if output_format == "tsv" else ","
        if not has_header:
            stream.write(_as_text([[name if raw else guard(name) for name in columns]], separator))
            has_header = True
        for rows in row_chunks(max(map(len, columns.values()), default=0), len(columns), 2**17):
            cells = [_cells(column[rows], raw) for column in columns.values()]
            stream.write(_as_text(zip(*cells, strict=True), separator))
        stream.flush()

    with ExitStack() as stack:
        yield add_parquet if output_format == "parquet" else add_text


def _cells(column: pa.Array, raw: bool) -> list[Any]:
    cells = column.to_pylist()
    if raw or pa.types.is_floating(column.type):
        return cells
    return [guard(cell) if isinstance(cell, str) else cell for cell in cells]


def _as_text(rows: Iterable[Sequence[Any]], separator: str) -> bytes:
    # Before Python 3.13, csv quotes a carriage return only if its own lines end with one.
    lines: list[str] = []
    sink = SimpleNamespace(write=lines.append)
    csv.writer(sink, delimiter=separator, lineterminator="\r\n").writerows(rows)
    return "".join([f"{line[:-2]}\n" for line in lines]).encode()
