"""The matrices of several subjects: in a list of pairs, files, sheets, a stack or a 3-way array."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike as Path
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from ordinate._core.errors import InputError, listing, warn
from ordinate._core.files import PathLike
from ordinate._core.memory import check_memory
from ordinate._core.words import plural
from ordinate._inputs.dataset import Dataset
from ordinate._inputs.ids import union_of
from ordinate.io._formats.excel import sheet_names
from ordinate.io._formats.npy import three_way
from ordinate.io._ids import read_ids
from ordinate.io._layouts.matrix import count_stacked, read_matrix
from ordinate.io._reading import from_table, read, recognised
from ordinate.io._request import Request
from ordinate.io._source import name_of, opened
from ordinate.io._tables.labels import are_placeholders, find_column, numbered, repeated
from ordinate.io._tables.numbers import EMPTY, NUMBER
from ordinate.io._tables.table import Table

ALL_SHEETS = "*"  # No sheet can have this name.
_Part = tuple[str, Dataset]


def read_subjects(
    sources: PathLike | Sequence[PathLike], *, subject: str | None = None, **options: Any
) -> Dataset:
    """Read a matrix for each subject, as `IndividualMDS` takes them.

    Parameters
    ----------
    sources : path or list of paths
        Several files hold a subject each. One file holds a list of pairs with a column of subjects,
        a sheet for each, matrices one below the other, or an array of subjects × n × n.
    subject : str, optional
        The column of subjects.
    **options
        Those of `read`. A pair that a subject's list leaves out is missing, unless `absent` is set.

    Returns
    -------
    Dataset
        Its `data` are subjects × n × n, with NaN for a missing pair. `subjects` are their names.
    """
    paths = [sources] if isinstance(sources, str | Path) else list(sources)
    options = {"absent": "missing"} | options
    if options.get("sheet") == ALL_SHEETS:
        del options["sheet"]
    if len(paths) == 1:
        parts, notes = _in_one(paths[0], subject, options)
    elif subject is not None or not paths:
        raise InputError("Give one file with --subject, or a file for each subject.")
    else:
        parts, notes = _named(paths, [_one(path, options) for path in paths]), []
    where = name_of(paths[0]) if len(paths) == 1 else plural(len(paths), "file")
    return _united(parts, where, notes)


def _one(path: PathLike, options: dict[str, Any]) -> Dataset:
    found = read(path, **options)
    is_table = found.kind == "features" and options.get("kind") is None
    as_matrix: dict[str, Any] = options | {"kind": "dissimilarity"}
    return read(path, **as_matrix) if is_table else found


def _named(paths: list[Any], datasets: list[Dataset]) -> list[_Part]:
    names = [PurePath(path).name.split(".")[0] for path in paths]
    return list(zip(map(str, paths) if repeated(names) else names, datasets, strict=True))


def _in_one(
    path: PathLike, subject: str | None, options: dict[str, Any]
) -> tuple[list[_Part], list[str]]:
    request = Request(**{name: value for name, value in options.items() if name != "ids"})
    request.ids = [] if options.get("ids") is None else read_ids(options["ids"], request)
    with opened(path) as source:
        if (array := three_way(source)) is not None:
            ids, kind = request.ids or numbered(array.shape[1]), request.pairwise_kind
            if len(ids) != array.shape[1]:
                raise InputError(f"It has {array.shape[1]:,} objects, for {len(ids):,} ids.")
            return [(str(k), Dataset(ids, each, kind)) for k, each in enumerate(array, 1)], []
        is_workbook = source.format == "excel" and request.sheet is None and subject is None
        if len(sheets := sheet_names(source) if is_workbook else []) < 2:
            table = recognised(source, request)[0]
            if isinstance(table, Table) and subject is not None:
                return list(_by_column(table, subject, request)), request.notes
            if isinstance(table, Table) and (n_stacked := count_stacked(table)):
                return list(_unstacked(table, n_stacked, request)), request.notes
    if sheets[1:]:
        return _by_sheet(path, sheets, options)
    if path == "-" or subject is not None:
        raise InputError(f"{name_of(path)} holds no list of pairs or stack of matrices by subject.")
    return _named([path], [_one(path, options)]), []


def _by_sheet(
    path: PathLike, sheets: list[str], options: dict[str, Any]
) -> tuple[list[_Part], list[str]]:
    parts = [(name, _one(path, options | {"sheet": name})) for name in sheets]
    return parts, [f"Each sheet with numbers is a subject: {listing(sheets)}."]


def _by_column(table: Table, subject: str, request: Request) -> Iterator[_Part]:
    column = find_column(table.names, subject, "--subject")
    codes, names = pd.factorize(np.array(table.labels(column), object))
    if "" in names:
        raise InputError(
            f"{table.where(table.labels(column).index('')).capitalize()} has no subject."
        )
    rest = table.columns(j for j in range(table.width) if j != column)
    rest = rest.renamed(rest.heading)
    for code, name in enumerate(names):
        own = replace(request, notes=[])
        try:
            found = from_table(rest.rows(codes == code), own)
            if found.kind == "features":
                found = from_table(rest.rows(codes == code), replace(own, kind="dissimilarity"))
        except InputError as error:
            raise InputError(f"Subject {name}: {error}") from None
        yield name, found


def _unstacked(table: Table, n_stacked: int, request: Request) -> Iterator[_Part]:
    """A subject's name may fill a column, or stand alone on a line above its matrix."""
    numeric = np.flatnonzero(table.number_columns())
    rows = np.flatnonzero((table.contents[:, numeric] == NUMBER).any(axis=1))
    if len(rows) % n_stacked:
        raise InputError("Its stacked matrices do not all have the same number of rows.")
    blocks = rows.reshape(n_stacked, -1)
    cells = {j: np.array(table.labels(j), object) for j in {0, 1, table.width - 1}}
    naming = [
        j
        for j, labels in cells.items()
        if (labels[blocks] == labels[blocks[:, :1]]).all()
        and not repeated(list(labels[blocks[:, 0]]))
    ]
    rest = table.columns(j for j in range(table.width) if j not in naming[:1])
    rest = rest.renamed(rest.heading) if table.has_header else rest
    widths = (table.contents != EMPTY).sum(axis=1)
    for k, block in enumerate(blocks):
        above = range(blocks[k - 1, -1] + 1 if k else 0, block[0])
        titles = [cells[0][row] for row in above if widths[row] == 1]
        if not k and (above_all := table.heading.caption or table.heading.last_title):
            titles.insert(0, above_all)
        name = cells[naming[0]][block[0]] if naming else titles[-1] if titles else str(k + 1)
        own = replace(request, kind=request.pairwise_kind, notes=[])
        part = rest.rows(np.isin(np.arange(len(table)), block))
        if table.has_header and (headers := [row for row in above if widths[row] > 1]):
            names = [rest.label_cells(j)[headers[-1]].as_py() for j in range(rest.width)]
            part = replace(part, names=names).renamed(part.heading)
        if (found := read_matrix(part, own)) is None:
            raise InputError(f"The rows from {table.where(block[0])} on are no square matrix.")
        yield name, found


def _united(parts: list[_Part], where: str, notes: list[str]) -> Dataset:
    kinds = {dataset.kind for _, dataset in parts}
    if kinds not in ({"dissimilarity"}, {"similarity"}):
        raise InputError(f"Subjects need matrices of one kind, and {where} gave {listing(kinds)}.")
    if len({tuple(d.ids) for _, d in parts}) > 1:
        for name, dataset in parts:
            is_odd = len(dataset.ids) != len(parts[0][1].ids) or (
                len({are_placeholders(each.ids) for _, each in parts}) > 1
            )
            if is_odd and are_placeholders(dataset.ids):
                raise InputError(
                    f"Subject {name} has no labels by which to match its objects with the others'."
                )
            if twice := repeated(dataset.ids):
                raise InputError(f"Subject {name} has {listing(twice)} twice.")
    ids, places = union_of(dataset.ids for _, dataset in parts)
    check_memory(8 * len(parts) * len(ids) ** 2, f"{len(parts):,} matrices of {len(ids):,} objects")
    data = np.full((len(parts), len(ids), len(ids)), np.nan)
    for matrix, rows, (_, dataset) in zip(data, places, parts, strict=True):
        matrix[np.ix_(rows, rows)] = _square(dataset.data)
    if partial := [name for name, dataset in parts if len(dataset.ids) < len(ids)]:
        warn(
            f"Subject {listing(partial)} lacks some of the {len(ids):,} objects, whose pairs count "
            "as missing there. Check that an object has the same label for all subjects."
        )
    kind, names = kinds.pop(), [name for name, _ in parts]
    size = f"{plural(len(ids), 'object')} by {plural(len(parts), 'subject')}"
    notes = [f"Read the {kind[:-1]}ies of {size} from {where}.", *notes]
    return Dataset(ids, data, kind, pd.DataFrame(index=ids), notes, subjects=names)


def _square(matrix: Any) -> Any:
    if hasattr(matrix, "toarray"):
        raise InputError("A subject's list is too long and sparse to be held as a matrix.")
    return matrix if matrix.ndim == 2 else squareform(matrix)
