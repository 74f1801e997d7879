"""BIOM tables as JSON or HDF5, which the biom-format library reads."""

import json
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from ordinate._core.errors import InputError
from ordinate._core.memory import check_memory
from ordinate.io._request import Request
from ordinate.io._source import Source
from ordinate.io._tables.numbers import NumberParser
from ordinate.io._tables.table import Heading, Table, from_numbers, from_text, side_by_side


def read_biom(source: Source, request: Request) -> Iterator[Table]:
    try:
        import biom
        import h5py
    except ImportError:
        raise InputError("To read BIOM as JSON or HDF5, pip install 'ordinate[bio]'.") from None
    stream = source.seekable()
    try:
        if source.format == "hdf5":
            with h5py.File(stream) as file:
                counts = biom.Table.from_hdf5(file)
        else:
            counts = biom.Table.from_json(json.load(stream))
    except Exception as error:  # The library raises many kinds, its own among them.
        raise InputError(
            f"It is HDF5 or JSON, but no sound BIOM table ({error!r:.80}). Export it as CSV."
        ) from None
    check_memory(18 * counts.shape[0] * counts.shape[1], "The BIOM table")
    if counts.is_empty():
        raise InputError("The BIOM table is empty.")
    if request.transpose is not False:
        request.note("BIOM holds samples in columns, so it was turned. See --no-transpose.")
        counts, request.fills_zeros, request.is_turned = counts.transpose(), True, True
    if counts.metadata():
        request.note(f"Set aside what describes the features: {', '.join(counts.metadata()[0])}.")
    about = pd.DataFrame(map(dict, counts.metadata(axis="observation") or ())).fillna("")
    request.kind, request.transpose = request.kind or "features", False
    request.set_aside = (*request.set_aside, *about)
    cells = [counts.ids("observation"), *(about[name] for name in about)]
    rows = np.arange(counts.shape[0]) + 1
    words = from_text([pa.array(map(str, column)) for column in cells], rows, NumberParser("."))
    table = side_by_side([words, from_numbers(counts.matrix_data.toarray(), rows)])
    yield table.headed(Heading(["id", *about, *map(str, counts.ids())], unit="row"))
