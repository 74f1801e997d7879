"""Lists with a row for each pair: two ids and a value."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordinate._core.arrays import Floats, Ints
from ordinate._core.errors import InputError, listing
from ordinate.io._columns import ignored_columns
from ordinate.io._dataset import Dataset, Request, count
from ordinate.io._features import overlong_rows, without_footer
from ordinate.io._labels import find_column, near_twins
from ordinate.io._limits import check_matrix, check_memory
from ordinate.io._numbers import EMPTY, NUMBER, TEXT
from ordinate.io._table import Table

_DISSIMILARITY = re.compile(r"dist(ance|s?$|[ _.])|dissim|divergence|^(d|snps?)$", re.IGNORECASE)
_SIMILARITY = re.compile(r"(?<!dis)simil|identity|correlation|^(ani|sim|r|pident)$", re.IGNORECASE)
_ENDS = re.compile(r"from to|source target|i j|query \w+|ref\w* query", re.IGNORECASE)
_LIST_OR_TABLE = "Pass --layout pairs if each row is a pair, or --kind features if it is an object."


class PairColumns(NamedTuple):
    first: int
    second: int
    value: int


def pair_columns(table: Table, request: Request) -> PairColumns | None:
    """The columns that would hold a list of pairs, or None if the table cannot be one."""
    ignored = ignored_columns(table, request)
    is_filled, is_text = table.filled_columns(), table.text_columns()
    kept = [j for j in range(table.width) if j not in ignored and (is_filled[j] or j < 3)]
    if len(kept) > 3 and table.has_header and not table.names[kept[0]]:
        kept = kept[1:]  # The row numbers that R and pandas write.
    if len(kept) < 3:
        return None
    if len(words := [j for j in kept if is_text[j]]) == 2:
        kept = [*words, *(j for j in kept if j not in words)]
    if request.column is not None:
        return PairColumns(kept[0], kept[1], find_column(table.names, request.column, "--column"))
    numeric = [j for j in kept[2:] if not is_text[j]]
    named = [j for j in numeric if _DISSIMILARITY.search(table.names[j])]
    return PairColumns(kept[0], kept[1], (named or numeric)[0]) if numeric else None


def is_mash(table: Table) -> bool:
    """Mash follows the distance with a p-value and the shared hashes, such as 41/1000."""
    return table.width >= 5 and bool(
        re.fullmatch(r"[0-9]+/[0-9]+", table.text(4)[0].as_py().strip())
        and table.contents[0, 2] == NUMBER
    )


def read_pairs(table: Table, request: Request) -> Dataset | None:
    """The matrix that a list of pairs describes, or None if the table is not such a list."""
    columns = pair_columns(table, request)
    if columns is None or not (request.layout == "pairs" or _may_be_pairs(table, columns)):
        return None
    pairs = without_footer(table, Request())
    ids, first, second = _ends(pairs, columns)
    if request.layout != "pairs" and not _are_pairs(pairs, columns, first, second, request):
        return None

    table = without_footer(table, request)
    _check_rows(table, columns, request)
    if len(ids) > 2 and not np.isin(second, first).any():
        sizes = [len(np.unique(side)) for side in (first, second)]
        if is_mash(table) or min(sizes) > 1 or request.absent is None:
            raise InputError(
                f"It compares {count(sizes[0], 'object')} with {sizes[1]:,} more, and no two of "
                "either set. A map needs all against all. This list can only place objects on one."
            )
    check_matrix(len(ids))
    check_memory(20 * len(ids) ** 2, f"A matrix of {len(ids):,} objects")
    request.note(f"Read a list of {count(len(table), 'pair')}.")
    matrix = _matrix(table, ids, first, second, table.values[:, columns.value], request)
    return Dataset(ids, matrix, request.pairwise_kind)


def absent_value(request: Request, n_absent: int, n_pairs: int, farthest: float) -> float:
    """What stands for the pairs that are not listed."""
    share = f"{n_absent:,} of {count(n_pairs, 'pair')}"
    if request.absent is None:
        raise InputError(
            f"The list leaves out {share}. If it was cut at a threshold, pass --absent far, or "
            "--absent with their value. If they are unknown, pass --absent missing."
        )
    if request.absent == "missing":
        request.note(f"Absent from the list, and left missing: {share}.")
        return np.nan
    value = farthest if request.absent == "far" else float(request.absent)
    request.note(f"Absent from the list, and set to {value:g}: {share}.")
    return value


def _ends(table: Table, columns: PairColumns) -> tuple[list[str], Ints, Ints]:
    """The ids in the order of their first mention, and the positions of each pair's two."""
    sides = [pc.utf8_trim_whitespace(table.text(column)) for column in columns[:2]]
    encoded = pa.concat_arrays(sides).dictionary_encode()
    codes, order = pd.factorize(encoded.indices.to_numpy().reshape(2, -1).T.ravel())
    return table.unguarded(encoded.dictionary.take(order).to_pylist()), codes[::2], codes[1::2]


def _may_be_pairs(table: Table, columns: PairColumns) -> bool:
    """Ids are words or whole numbers, which rules out most tables of features at a glance."""
    ends = table.columns(columns[:2])
    if is_mash(table) or ends.tally(TEXT).any():
        return is_mash(table) or bool(ends.tally(TEXT).all())
    numbers = ends.values[ends.contents == NUMBER]
    return table.number_columns()[columns.second + 1 :].sum() == 1 and (
        bool((numbers == np.round(numbers)).all())
        or len(np.unique(numbers)) ** 2 <= 4 * len(numbers)
    )


def _are_pairs(
    table: Table, columns: PairColumns, first: Ints, second: Ints, request: Request
) -> bool:
    is_named = bool(
        _DISSIMILARITY.search(table.names[columns.value])
        or _ENDS.fullmatch(" ".join(table.names[column] for column in columns[:2]))
    )
    shares_ids = bool(np.isin(second, first).any())
    repeats = np.bincount(first).max() > 1
    has_words = bool((table.contents[:, columns[:2]] == TEXT).any())
    if is_mash(table) or (request.wants_pairwise and (shares_ids or has_words)):
        return True
    if not has_words:
        return shares_ids and repeats and _are_numbered(table, columns, first, second, is_named)
    if shares_ids and (repeats or is_named):
        return True
    if columns.value == table.width - 1 <= 3 and (repeats or shares_ids):
        raise InputError(f"It has two columns of names and one of numbers. {_LIST_OR_TABLE}")
    return False


def _are_numbered(
    table: Table, columns: PairColumns, first: Ints, second: Ints, is_named: bool
) -> bool:
    """Pairs of numbered objects, as against three features of which two are whole numbers."""
    n = int(max(first.max(), second.max())) + 1
    others = first != second
    keys = np.minimum(first, second) * n + np.maximum(first, second)
    values = pd.Series(table.values[:, columns.value])
    agrees = values.groupby(np.where(others, keys, -1)).nunique().max() <= 1
    if not agrees or len(np.unique(first * n + second)) < len(first):
        return False
    times = np.unique(keys[others], return_counts=True)[1]
    if is_named or len(times) == n * (n - 1) // 2 or (len(times) > 1 and (times == 2).all()):
        return True
    if len(times) > n:
        raise InputError(f"Its first two columns may number the objects. {_LIST_OR_TABLE}")
    return False


def _check_rows(table: Table, columns: PairColumns, request: Request) -> None:
    if faults := overlong_rows(table):
        raise InputError(faults[min(faults)])
    table.columns([columns.value]).require_numbers()
    if (unnamed := (table.contents[:, columns[:2]] == EMPTY).any(axis=1)).any():
        raise InputError(f"{table.where(int(unnamed.argmax())).capitalize()} lacks an id.")
    name = table.names[columns.value]
    if request.kind is None and _SIMILARITY.search(name):
        raise InputError(
            f"Its values are headed {name!r}. Pass --kind similarity or dissimilarity."
        )
    is_numeric = table.number_columns()
    choices = set(np.flatnonzero(is_numeric)) - ignored_columns(table, request)
    names = [table.names[j] for j in sorted(choices) if j > columns.second]
    if len(names) > 1 and request.column is None and not is_mash(table):
        if not _DISSIMILARITY.search(name):
            raise InputError(
                f"Each pair has several values: {listing(names)}. Pick one with --column, or "
                "pass --kind features if each row is an object."
            )
        request.note(f"The values are in column {name!r}. --column picks another.")


def _matrix(
    table: Table, ids: list[str], first: Ints, second: Ints, values: Floats, request: Request
) -> Floats:
    n = len(ids)
    matrix, listed = np.full((n, n), np.nan), np.zeros((n, n), bool)
    matrix[first, second], listed[first, second] = values, True
    clashes = np.flatnonzero((matrix[first, second] != values) & ~np.isnan(values))
    if len(clashes):
        row = int(clashes[0])
        raise InputError(
            f"The pair {listing([ids[first[row]], ids[second[row]]])} on {table.where(row)} "
            "is listed again with another value."
        )
    np.copyto(matrix, matrix.T, where=np.isnan(matrix))
    absent = ~(listed | listed.T)
    np.fill_diagonal(absent, False)
    if unknown := int((np.isnan(matrix) & ~absent).sum() - np.isnan(matrix.diagonal()).sum()) // 2:
        request.note(f"Listed without a value, and so missing: {count(unknown, 'pair')}.")
    if n_absent := int(absent.sum()) // 2:
        if twins := near_twins(ids):
            doubt = f"These ids may be one object, spelled in two ways: {listing(twins)}."
            if request.absent is None:
                raise InputError(f"{doubt} If they are not, say with --absent what the gaps mean.")
            request.note(doubt)
        farthest = (np.fmin if request.kind == "similarity" else np.fmax).reduce(values)
        matrix[absent] = absent_value(request, n_absent, n * (n - 1) // 2, farthest)
    if request.kind != "similarity":
        np.fill_diagonal(matrix, np.where(np.isnan(matrix.diagonal()), 0, matrix.diagonal()))
    return matrix
