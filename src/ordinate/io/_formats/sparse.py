"""Sparse matrices, which stay sparse: Matrix Market, SciPy's .npz and LIBSVM."""

import io
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from ordinate._core.errors import InputError
from ordinate._inputs.dataset import Dataset
from ordinate._inputs.near_lists import is_graph_of_neighbors
from ordinate._inputs.objects import Objects
from ordinate.io._formats.npy import from_array
from ordinate.io._layouts.arrays import as_features
from ordinate.io._limits import check_claim, check_objects
from ordinate.io._request import Request
from ordinate.io._source import MATRIX_MARKET, Source, by_library
from ordinate.io._tables.labels import numbered
from ordinate.io._text import Lines

# Comments, labels, and a pair that ends its line or precedes another, as a time of day does not.
LIBSVM = r"(#.*\s*+)*+([-+\d.,e]+\s++)++(qid:\d+ )?\d+:[-+\d.e]+([ \t]+\d+:|\s*[#\n])"
_BYTES_PER_LABEL = 64


def read_matrix_market(source: Source, request: Request) -> Iterator[Any]:
    from scipy.io import mminfo, mmread

    # SciPy's reader can end the process over a closed stream, a zero byte or a missing line end.
    data = re.sub(MATRIX_MARKET, b"%%MatrixMarket", b"".join([*source.blocks(), b"\n"]), count=1)
    with by_library("It cannot be read as Matrix Market"):
        *shape, n_entries = mminfo(io.BytesIO(data))[:3]
        check_objects(max(shape))
        check_claim(16 * n_entries, len(data))
        if b"\0" in data or not all(shape):
            raise ValueError("it is empty or is not text")
        matrix = mmread(io.BytesIO(data))
    if sparse.issparse(matrix):
        return iter([_from_sparse(matrix, len(data), request)])
    return from_array(matrix, request)


def read_npz(source: Source, request: Request) -> Iterator[Dataset]:
    with by_library("It cannot be read as a sparse matrix of SciPy"):
        matrix = sparse.load_npz(stream := source.seekable())
        if matrix.format in ("csr", "csc", "bsr"):
            matrix.check_format()  # SciPy trusts the indices from here on.
        yield _from_sparse(matrix, stream.seek(0, io.SEEK_END), request)


def _from_sparse(matrix: Any, file_size: int, request: Request) -> Dataset:
    n, width = matrix.shape
    check_objects(max(n, width))
    check_claim(_BYTES_PER_LABEL * (width if request.turns_arrays else n), file_size)
    if request.allows_pairwise and n == width and not request.streaming:
        if request.wants_pairwise or is_graph_of_neighbors(matrix):
            request.note("The stored entries are the known pairs.")
            return Dataset(numbered(n), sparse.coo_array(matrix), request.pairwise_kind)
        if not (matrix != matrix.T).nnz:
            raise InputError("It is symmetric. Pass --kind features, dissimilarity or similarity.")
    return as_features(Objects(matrix), request)


def read_libsvm(lines: Lines, request: Request) -> Iterator[Dataset]:
    """A feature is named by its index as written, so that files agree wherever they count from."""
    from sklearn.datasets import load_svmlight_file

    request.fills_zeros, first = True, 1
    for batch in lines.batches():
        data = "\n".join(batch).encode()
        is_multi = bool(re.search(rb"(?m)^[-+\d.]+,", data))
        with by_library("It cannot be read as LIBSVM"):
            values, y = load_svmlight_file(io.BytesIO(data), zero_based=True, multilabel=is_multi)
        check_claim(_BYTES_PER_LABEL * values.shape[1], len(data))
        first = int(values.indices.min(initial=first))
        values.resize(values.shape[0], max(values.shape[1], first + 1))  # All rows may be empty.
        labels = [",".join(f"{x:g}" for x in each) for each in y] if is_multi else y
        found = Objects(values[:, first:], None, np.arange(first, values.shape[1]))
        yield as_features(found, request, {"label": labels})
