"""AnnData's .h5ad, and BIOM as HDF5 or JSON, which the libraries of the extra `bio` read."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ordinate._core.errors import InputError
from ordinate._core.memory import check_memory
from ordinate._inputs.anndata import anndata_parts
from ordinate.io._layouts.arrays import as_features
from ordinate.io._limits import check_claim, check_objects
from ordinate.io._request import Request
from ordinate.io._source import Source, by_library
from ordinate.io._tables.numbers import NumberParser
from ordinate.io._tables.table import Heading, Table, from_numbers, from_text, side_by_side


def read_hdf5(source: Source, request: Request) -> Iterator[Any]:
    with by_library("It is HDF5, but no sound BIOM table or AnnData"):
        import h5py

        with h5py.File(stream := source.seekable()) as file:
            sizes: list[int] = []
            file.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
            check_claim(sum(sizes), file.id.get_filesize())
            if "obs" not in file:
                import biom

                return iter([_from_biom(biom.Table.from_hdf5(file), request)])
            check_objects(max(file["X"].attrs.get("shape", [0])) if "X" in file else 0)
        import anndata

        stored = anndata.read_h5ad(source.path or stream)
        if hasattr(stored.X, "check_format"):
            stored.X.check_format()  # SciPy trusts the indices from here on.
        found, about = anndata_parts(stored)
    return iter([as_features(found, request, about)])


def read_biom_json(source: Source, request: Request) -> Iterator[Table]:
    with by_library("It is JSON, but no sound BIOM table"):
        import biom

        yield _from_biom(biom.Table.from_json(json.load(source.seekable())), request)


def _from_biom(counts: Any, request: Request) -> Table:
    check_memory(18 * counts.shape[0] * counts.shape[1], "The BIOM table")
    if counts.is_empty():
        raise InputError("The BIOM table is empty.")
    if request.transpose is not False:
        request.note("BIOM holds samples in columns, so it was turned. See --no-transpose.")
        counts = counts.transpose()
        request.fills_zeros = request.is_turned = request.is_abundance = True
    if counts.metadata():
        request.note(f"Set aside what describes the features: {', '.join(counts.metadata()[0])}.")
    about = pd.DataFrame(map(dict, counts.metadata(axis="observation") or ())).fillna("")
    request.kind, request.transpose = request.kind or "features", False
    request.set_aside = (*request.set_aside, *about)
    cells = [counts.ids("observation"), *(about[name] for name in about)]
    rows = np.arange(counts.shape[0]) + 1
    words = from_text([pa.array(map(str, column)) for column in cells], rows, NumberParser("."))
    table = side_by_side([words, from_numbers(counts.matrix_data.toarray(), rows)])
    return table.headed(Heading(["id", *about, *map(str, counts.ids())], unit="row"))
