"""NumPy's .npy: a square or condensed matrix, rows of features, or strings."""

import math
import os
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.lib import format as npy

from ordinate._core.errors import InputError
from ordinate._core.memory import check_memory
from ordinate._core.triangle import row_chunks, side
from ordinate._inputs.dataset import Dataset
from ordinate._inputs.objects import Objects
from ordinate.io._layouts.arrays import as_features
from ordinate.io._layouts.triangles import completed, looks_pairwise, unwritten_half
from ordinate.io._limits import check_matrix, check_objects, check_string
from ordinate.io._request import Request, SeveralSubjectsError
from ordinate.io._source import Source, by_library
from ordinate.io._tables.labels import numbered
from ordinate.io._tables.table import Heading, Table, from_numbers, from_text

_MAPPED_FROM = 2**26  # Bytes.


def read_npy(source: Source, request: Request) -> Iterator[Dataset | Table]:
    return from_array(_load(source), request)


def from_array(array: Any, request: Request, done: int = 0) -> Iterator[Dataset | Table]:
    """`done` rows of the file came before these."""
    if array.dtype.kind not in "biufU" or not array.size or array.ndim > 3:
        raise InputError("It must hold real numbers or strings, without gaps, in rows and columns.")
    if array.ndim == 3:
        raise SeveralSubjectsError("It holds several matrices, which read_subjects reads.")
    is_numeric = array.dtype.kind != "U" and request.kind != "strings" and request.layout != "pairs"
    if is_numeric and not (request.id or request.ignore or request.transpose or request.streaming):
        yield _as_it_is(array, request)
        return
    array = array.reshape(len(array), -1)
    for rows in row_chunks(*array.shape):
        block, places = array[rows], np.arange(rows.start, rows.stop) + done + 1
        if array.dtype.kind == "U":
            yield from_text(_strings(block), places, None).headed(Heading(unit="row"))
        else:
            yield from_numbers(block.astype(float), places).headed(Heading(unit="row"))


def three_way(source: Source) -> Any:
    """An array of subjects × n × n, or None for any other file. R would put the subjects last."""
    if source.format != "npy" or (array := _load(source)).ndim != 3:
        return None
    is_last = array.shape[0] == array.shape[1] != array.shape[2]
    return np.moveaxis(array, 2, 0) if is_last else array


def _load(source: Source) -> Any:
    """The array, mapped into memory if it is large. Its header is believed only if it fits."""
    stream = source.seekable()
    with by_library("It is not a valid .npy file"):
        is_old = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0
        shape, _, dtype = read_header(stream)
        is_stack = len(shape) == 3 and shape[1] in shape[::2] and dtype.kind != "U"
        if dtype.kind not in "biufU" or not (len(shape) in (1, 2) or is_stack) or min(shape) < 1:
            raise InputError(
                f"It holds an array of shape {shape} and type {dtype}. "
                "It must be a vector or a matrix of numbers, or a vector of strings."
            )
        claimed, start = math.prod(shape) * max(1, dtype.itemsize), stream.tell()
        if claimed > stream.seek(0, os.SEEK_END) - start:
            raise InputError(f"It is cut short: its header claims {claimed:,} bytes of data.")
        if source.path and claimed >= _MAPPED_FROM:
            return np.load(source.path, mmap_mode="r")
        stream.seek(0)
        return np.load(stream)


def _as_it_is(array: Any, request: Request) -> Dataset:
    """The data without a copy."""
    if array.ndim == 1 and request.kind != "features":
        n = side(len(array))
        if n * (n - 1) // 2 != len(array):
            raise InputError(
                f"A condensed matrix has n(n − 1)/2 values, and {len(array):,} fits no n. "
                "If they are one feature, pass --kind features."
            )
        check_matrix(n)
        return Dataset(numbered(n), array, request.pairwise_kind)
    array = array.reshape(len(array), -1)
    n, width = array.shape
    if n == width and request.allows_pairwise:
        corner = np.array(array[:500, :500], dtype=float)
        if request.wants_pairwise or looks_pairwise(corner):
            check_matrix(n)
            ids = numbered(n)
            if unwritten_half(corner) or np.isnan(corner).any():
                check_memory(3 * array.nbytes, "Completing the matrix")
                array = completed(np.array(array, np.result_type(array, np.float32)), request)
            return Dataset(ids, array, request.pairwise_kind)
    if request.wants_pairwise:
        raise InputError(f"A matrix must be square, and this array is {n:,} × {width:,}.")
    check_objects(n)
    return as_features(Objects(array), request)


def _strings(block: Any) -> list[pa.Array]:
    check_string(block.dtype.itemsize // 4, "some row")
    codes = block.astype(block.dtype.newbyteorder("="), order="C").view(np.uint32)
    if ((codes > 0x10FFFF) | (codes >> 11 == 0xD800 >> 11)).any():  # Beyond Unicode, or surrogate.
        raise InputError("Its strings are damaged.")
    return [pa.array(column.tolist()) for column in block.T]
