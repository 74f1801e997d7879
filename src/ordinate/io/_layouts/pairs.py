"""Lists with a row for each pair: two ids and a value."""

import re
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from ordinate._core.arrays import Floats, Ints
from ordinate._core.errors import InputError, listing
from ordinate._core.memory import check_memory
from ordinate._core.words import plural
from ordinate._inputs.dataset import Dataset
from ordinate._inputs.near_lists import are_nearest
from ordinate.io._layouts.triangles import fill_diagonal
from ordinate.io._limits import check_matrix
from ordinate.io._request import Request, refuse
from ordinate.io._tables.labels import find_column, near_twins
from ordinate.io._tables.margins import without_footer
from ordinate.io._tables.numbers import EMPTY, NUMBER, TEXT
from ordinate.io._tables.table import Table, joined

_DISSIMILARITY = re.compile(r"dist(ance|s?$|[ _.])|dissim|divergence|^(d|snps?)$", re.IGNORECASE)
_SIMILARITY = re.compile(
    r"(?i)(?<!dis)simil|identity|correl|containment|^(\w*_ani|ani|sim|r|pident)$"
)
_EITHER = re.compile(r"(?i)rating|score|judge?ment|response|weight|count")
_ENDS = re.compile(r"from to|source target|i j|query \w+|ref\w* query", re.IGNORECASE)
_MOST_AS_DENSE = 3000
_LIST_OR_TABLE = "Pass --layout pairs if each row is a pair, or --kind features if it is an object."


class PairColumns(NamedTuple):
    first: int
    second: int
    value: int


class PairList(NamedTuple):
    """The ids in the order of their first mention, and each row's two positions and value."""

    ids: list[str]
    first: Ints
    second: Ints
    values: Floats
    table: Table


def pair_columns(table: Table, request: Request) -> PairColumns | None:
    """The columns that would hold a list of pairs, or None if the table cannot be one."""
    ignored = request.ignored_among(table.names)
    is_filled, is_text = table.filled_columns(), table.text_columns()
    kept = [j for j in range(table.width) if j not in ignored and (is_filled[j] or j < 3)]
    if len(kept) > 3 and table.has_header and not table.names[kept[0]]:
        kept = kept[1:]  # The row numbers that R and pandas write.
    if len(kept) < 3:
        return None
    words = [j for j in kept if is_text[j]]
    if len(words := _two_that_pair(table, words) if len(words) > 2 else words) == 2:
        kept = [*words, *(j for j in kept if j not in words)]
    if request.column is not None:
        return PairColumns(kept[0], kept[1], find_column(table.names, request.column, "--column"))
    numeric = [j for j in kept[2:] if not is_text[j]]
    named = [j for j in numeric if _DISSIMILARITY.search(table.names[j])]
    return PairColumns(kept[0], kept[1], (named or numeric)[0]) if numeric else None


def _two_that_pair(table: Table, words: list[int]) -> list[int]:
    """Of several columns of text, the two that share most values, if they list pairs evenly."""
    head = table.rows(slice(200_000))
    cells = {j: head.text(j) for j in words[:8]}
    levels = {j: column.unique() for j, column in cells.items()}
    if any(len(level) == len(head) for level in levels.values()) and len(head) > 3:
        return words  # A column of ids makes each row an object.
    shared = {(a, b): pc.is_in(levels[a], levels[b]).true_count for a, b in combinations(cells, 2)}
    a, b = max(shared, key=shared.__getitem__)
    pairs = pa.table({"a": cells[a], "b": cells[b]}).group_by(["a", "b"]).aggregate([])
    return [a, b] if shared[a, b] and len(head) % len(pairs) == 0 else words


def is_mash(table: Table) -> bool:
    """Mash follows the distance with a p-value and the shared hashes, such as 41/1000."""
    is_shaped = list(table.contents[0, 2:5:2]) == [NUMBER, TEXT]
    return is_shaped and bool(re.fullmatch(r"[0-9]+/[0-9]+", table.cell(0, 4)))


def pair_list(table: Table, request: Request) -> PairList | None:
    """The checked pairs, which take no more memory than their list, or None for another table."""
    columns = pair_columns(table, request)
    if columns is None or not (request.layout == "pairs" or _may_be_pairs(table, columns)):
        return None
    pairs = joined(without_footer([table], Request()))
    ids, first, second = _ends(pairs, columns)
    if request.layout != "pairs" and not _are_pairs(pairs, columns, first, second, request):
        return None

    table = joined(without_footer([table], request))
    refuse(pair_faults(table, columns))
    _check_column(table, columns, request)
    if len(ids) > 2 and not np.isin(second, first).any():
        sizes = [len(np.unique(side)) for side in (first, second)]
        if is_mash(table) or min(sizes) > 1 or request.absent is None:
            raise InputError(
                f"It compares {plural(sizes[0], 'object')} with {sizes[1]:,} more, and no two of "
                "either set. A map needs all against all. This list can only place objects on one."
            )
    request.note(f"Read a list of {plural(len(table), 'pair')}.")
    return PairList(ids, first, second, table.values[:, columns.value], table)


def pair_faults(table: Table, columns: PairColumns) -> dict[int, str]:
    words = np.flatnonzero(table.contents[:, columns.value] == TEXT).tolist()
    unnamed = np.flatnonzero((table.contents[:, columns[:2]] == EMPTY).any(axis=1)).tolist()
    faults = {row: table.not_a_number(row, columns.value) for row in words}
    faults |= {row: f"{table.where(row).capitalize()} lacks an id." for row in unnamed}
    return faults | table.overlong_rows()


def absent_value(request: Request, n_absent: int, n_pairs: int, farthest: float) -> float:
    """What stands for the pairs that are not listed."""
    share = f"{n_absent:,} of {plural(n_pairs, 'pair')}"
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
    sides = [table.label_cells(column).cast(pa.large_string()) for column in columns[:2]]
    encoded = pa.concat_arrays(sides).dictionary_encode()
    codes, order = pd.factorize(encoded.indices.to_numpy().reshape(2, -1).T.ravel())
    return encoded.dictionary.take(order).to_pylist(), codes[::2], codes[1::2]


def _may_be_pairs(table: Table, columns: PairColumns) -> bool:
    """Ids are words or whole numbers, which rules out most tables of features at a glance."""
    ends = table.columns(columns[:2])
    if is_mash(table) or ends.tally(TEXT).any():
        is_annotated = table.width > 4 and not ends.text_columns().any()  # By a row of words.
        return is_mash(table) or bool(ends.tally(TEXT).all() and not is_annotated)
    if table.number_columns()[columns.second + 1 :].sum() != 1:
        return False
    numbers = ends.values[ends.contents == NUMBER]
    return (numbers == np.round(numbers)).all() or len(pd.unique(numbers)) ** 2 <= 4 * len(numbers)


def _are_pairs(
    table: Table, columns: PairColumns, first: Ints, second: Ints, request: Request
) -> bool:
    ends = " ".join(table.names[column] for column in columns[:2])
    is_named = bool(_DISSIMILARITY.search(table.names[columns.value]) or _ENDS.fullmatch(ends))
    shares_ids = bool(np.isin(second, first).any())
    repeats = np.bincount(first).max() > 1
    has_words = bool((table.contents[:, columns[:2]] == TEXT).any())
    is_asked = request.wants_pairwise or request.absent is not None
    if is_mash(table) or (is_asked and (shares_ids or has_words)):
        return True
    if shares_ids and repeats and _ENDS.fullmatch(ends):
        return True
    if not has_words:
        return shares_ids and repeats and _are_numbered(table, columns, first, second, is_named)
    if not is_named and _are_groups(table, first, second):
        return False
    if shares_ids and (repeats or is_named):
        return True
    if columns.value == table.width - 1 <= 3 and (repeats or shares_ids):
        pivot = " For a row for each object and feature, such as counts, pass --layout long."
        advice = _LIST_OR_TABLE + pivot * (not shares_ids)
        raise InputError(f"It has two columns of names and one of numbers. {advice}")
    return False


def _are_groups(table: Table, first: Ints, second: Ints) -> bool:
    """Two of a raw table's columns may share words, such as "No", and their pairs then recur.

    So do those of several subjects, but evenly, and with most objects on both sides.
    """
    n = int(max(first.max(), second.max())) + 1
    times = np.unique(first * n + second, return_counts=True)[1]
    if times.mean() < (1.2 if table.width > 4 else 2):
        return False
    is_uneven = (first == second).any() and times.min() < times.max()
    return bool(is_uneven or n <= 2 or 3 * len(np.intersect1d(first, second)) < n)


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


def _check_column(table: Table, columns: PairColumns, request: Request) -> None:
    name = table.names[columns.value]
    choices = set(np.flatnonzero(table.number_columns())) - request.ignored_among(table.names)
    names = [
        table.names[j] for j in sorted(choices) if j > min(columns[:2]) and j not in columns[:2]
    ]
    if len(names) > 1 and request.column is None and not is_mash(table):
        if not _DISSIMILARITY.search(name):
            raise InputError(
                f"Each pair has several values: {listing(names)}. Pick one with --column, and its "
                "--kind. Or pass --kind features if each row is an object."
            )
        request.note(f"The values are in column {name!r}. --column picks another.")
    if request.kind is not None or _DISSIMILARITY.search(name):
        return
    # `jaccard` may be either, but is a similarity among others.
    suspects = [name, *names] if "jaccard" in name.lower() else [name]
    if any(map(_SIMILARITY.search, suspects)):
        raise InputError(
            f"Its values are headed {name!r}. Pass --kind similarity or dissimilarity."
        )
    if _EITHER.search(name):
        request.note(
            f"A high {name!r} is taken to mean unlike. If it means alike, the map is inside out: "
            "pass --kind similarity."
        )


def as_matrix(pairs: PairList, request: Request) -> Dataset:
    ids, first, second, values, _ = pairs
    n = len(ids)
    if request.absent is None and _is_cut(pairs, request):
        request.note(
            "It lists only near pairs, so the others count as far. --absent overrules this."
        )
        request = replace(request, absent="missing")
    if request.absent == "missing" and n > _MOST_AS_DENSE and 20 * len(values) < n * n:
        return _as_sparse(pairs, request)
    check_matrix(n)
    check_memory(20 * n * n, f"A matrix of {n:,} objects")
    matrix, listed = np.full((n, n), np.nan), np.zeros((n, n), bool)
    matrix[first, second], listed[first, second] = values, True
    _check_repeats(pairs, matrix[first, second])
    np.copyto(matrix, matrix.T, where=np.isnan(matrix))
    absent = ~(listed | listed.T)
    np.fill_diagonal(absent, False)
    if unknown := int((np.isnan(matrix) & ~absent).sum() - np.isnan(matrix.diagonal()).sum()) // 2:
        request.note(f"Listed without a value, and so missing: {plural(unknown, 'pair')}.")
    if n_absent := int(absent.sum()) // 2:
        if twins := near_twins(ids):
            doubt = f"These ids may be one object, spelled in two ways: {listing(twins)}."
            if request.absent is None:
                raise InputError(f"{doubt} If they are not, say with --absent what the gaps mean.")
            request.note(doubt)
        farthest = (np.fmin if request.kind == "similarity" else np.fmax).reduce(values)
        matrix[absent] = absent_value(request, n_absent, n * (n - 1) // 2, farthest)
    fill_diagonal(matrix, request)
    return Dataset(ids, matrix, request.pairwise_kind)


def _is_cut(pairs: PairList, request: Request) -> bool:
    """Whether the list plainly holds just the nearest pairs, so that nobody need be asked."""
    ids, first, second, values, _ = pairs
    low, high = np.sort([first, second], axis=0).astype(np.int64)
    rows = np.unique(low * len(ids) + high, return_index=True)[1]
    rows = rows[(low != high)[rows] & np.isfinite(values[rows])]
    is_near = request.kind != "similarity" and are_nearest(
        low[rows], high[rows], values[rows], len(ids)
    )
    return is_near and not near_twins(ids)


def _as_sparse(pairs: PairList, request: Request) -> Dataset:
    """Its stored entries are the known pairs."""
    ids, first, second, values, _ = pairs
    n = len(ids)
    _, rows, copies = np.unique(first * np.int64(n) + second, True, True)
    _check_repeats(pairs, values[rows][copies])
    rows = rows[~np.isnan(values[rows])]
    low, high = np.sort([first[rows], second[rows]], axis=0).astype(np.int64)
    n_pairs = n * (n - 1) // 2
    absent_value(request, n_pairs - len(np.unique((low * n + high)[low < high])), n_pairs, np.nan)
    matrix = sparse.coo_array((values[rows], (first[rows], second[rows])), (n, n))
    return Dataset(ids, matrix, request.pairwise_kind)


def _check_repeats(pairs: PairList, kept: Floats) -> None:
    """`kept` is the one value that was kept for each row's pair."""
    ids, first, second, values, table = pairs
    if len(clashes := np.flatnonzero((kept != values) & ~np.isnan(values))):
        row = int(clashes[0])
        raise InputError(
            f"The pair {listing([ids[first[row]], ids[second[row]]])} on {table.where(row)} "
            "is listed again with another value. If there are several subjects, pass --subject."
        )
