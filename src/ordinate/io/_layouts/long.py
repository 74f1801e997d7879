"""Long tables, with a row for each object and feature."""

from itertools import permutations

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._core.errors import InputError, listing
from ordinate._core.words import plural
from ordinate._inputs.dataset import Dataset
from ordinate._inputs.long import FEATURE_NAME, VALUE_NAME
from ordinate._inputs.objects import Objects
from ordinate.io._layouts.arrays import as_features
from ordinate.io._request import Request, refuse
from ordinate.io._tables.annotations import annotations
from ordinate.io._tables.labels import find_column, is_index_name, may_name_ids
from ordinate.io._tables.margins import without_footer, without_totals
from ordinate.io._tables.numbers import EMPTY
from ordinate.io._tables.table import Table, joined

_MOST_AS_DENSE = 2**24  # Cells.
_SAMPLE = 20_000


def likely_columns(table: Table, request: Request) -> tuple[int, int, int] | None:
    """Those of the objects, features and values, if the table looks long.

    Both keys repeat, and their pairs hardly do. As two factors of a wide table may be like that,
    names must show it too, unless there is just one column of values for the keys to describe.
    """
    names, used, is_number = table.names, _used(table, request), table.number_columns()
    is_feature = {j: bool(FEATURE_NAME.fullmatch(names[j])) for j in used[:30]}
    keys = [j for j in used[:30] if not is_number[j] or is_feature[j] or may_name_ids(names[j])]
    numbered = [j for j in used[:1] if j not in keys and _may_number_objects(table, j)]
    if len(keys := keys + numbered) < 2 or len(used) > 30:
        return None
    cells = _sample(table, used, keys)
    n, levels = len(cells), cells.nunique()
    keys = [j for j in keys if 2 + (not any(is_feature.values())) <= levels[j] <= 0.8 * n][:8]
    named = [j for j in used if is_number[j] and VALUE_NAME.fullmatch(names[j])]
    for a, b in sorted(permutations(keys, 2), key=lambda pair: not is_feature[pair[1]]):
        most_repeats = (1 if named and may_name_ids(names[a]) else 0.25) if is_feature[b] else 0.02
        if a in numbered:  # It may be a measurement, whose pairs with a factor repeat by chance.
            most_repeats = 0.02 * is_feature[b]
        if b in numbered or cells.duplicated([a, b]).mean() > most_repeats:
            continue
        is_free = (cells.groupby(a).nunique().max() > 1) & (cells.groupby(b).nunique().max() > 1)
        free = [j for j in used if j not in (a, b) and is_free[j]]
        values = [j for j in free if is_number[j] and (j not in keys or j in numbered)]
        is_crossed = len(free) == len(values) == 1 and n * n > 4 * levels[a] * levels[b]
        if is_crossed or (is_feature[b] and (named or len(values) == 1)):
            return a, b, (named or values)[0]
    return None


def _may_number_objects(table: Table, column: int) -> bool:
    """Samples are often numbered, under any name: `core`, `trap`, `releve`."""
    values = table.values[:, column]
    return not VALUE_NAME.fullmatch(table.names[column]) and bool((values == values.round()).all())


def _sample(table: Table, used: list[int], keys: list[int]) -> pd.DataFrame:
    """Codes of the cells in all rows of some objects. The first rows may be of a single feature."""
    codes = [np.asarray(table.text(j).dictionary_encode().indices) for j in keys]
    repeating = [each for each in codes if each.max() < 0.8 * len(table)]
    finest = max(repeating or codes, key=np.max)
    rows = np.argsort(finest, kind="stable")[:_SAMPLE]
    return pd.DataFrame({j: table.text(j).take(rows).dictionary_encode().indices for j in used})


def _used(table: Table, request: Request) -> list[int]:
    ignored, filled = request.ignored_among(table.names), np.flatnonzero(table.filled_columns())
    return [int(j) for j in filled if j not in ignored and not is_index_name(table.names[j])]


def is_long_for(table: Table, request: Request) -> bool:
    """Whether the features of a saved map are in one of the table's columns, not in its header."""
    known, head = set(request.known), table.rows(slice(100))
    if request.kind != "features" or request.layout or request.was_turned or request.transpose:
        return False
    if not known or known & set(table.names):
        return False
    words = np.flatnonzero(head.text_columns()[1:])[:30] + 1
    return any(2 * sum(cell in known for cell in head.labels(j)) > len(head) for j in words)


def refuse_long(table: Table, request: Request) -> None:
    if request.layout is None and (found := likely_columns(table, request)):
        a, b, _ = map(table.name, found)
        doubt = f"It looks like a long table, with a row for each {a!r} and {b!r}."
        if request.kind is None:
            raise InputError(f"{doubt} Pass --layout long, or --layout table to map its rows.")
        request.note(f"{doubt} Its rows are the objects, unless you pass --layout long.")


def _columns(table: Table, request: Request) -> list[int]:
    asked = {"--id": request.id, "--feature": request.feature, "--column": request.column}
    named = [find_column(table.names, name, flag) if name else -1 for flag, name in asked.items()]
    likely = likely_columns(table, request)
    if likely and all(j in (-1, guess) for j, guess in zip(named, likely, strict=True)):
        return list(likely)
    rest = [j for j in _used(table, request) if j not in named]
    if len(rest) != named.count(-1) > 0:
        raise InputError(
            "Name the columns of the objects, the features and the values with --id, --feature "
            f"and --column. There are {listing(table.names, 12)}."
        )
    return [rest.pop(0) if j < 0 else j for j in named]


def read_long(table: Table, request: Request) -> Dataset:
    """A column that is the same in all rows of each object is its metadata."""
    table = without_totals(joined(without_footer([table], request)), request)
    refuse(table.overlong_rows())
    *keys, value = chosen = _columns(table, request)
    table.columns([value]).require_numbers()
    if len(blank := np.flatnonzero((table.contents[:, keys] == EMPTY).any(axis=1))):
        raise InputError(f"{table.where(blank[0]).capitalize()} lacks its object or its feature.")
    (rows, ids), (columns, names) = (pd.factorize(np.array(table.labels(j), object)) for j in keys)
    values = sparse.csr_array((table.values[:, value], (rows, columns)))
    values.sum_duplicates()
    roles = "The objects are in column {!r}, the features in {!r} and the values in {!r}."
    request.note(roles.format(*map(table.name, chosen)) + " An absent cell is 0.")
    if n_repeats := len(table) - values.nnz:
        request.note(f"Summed {plural(n_repeats, 'row')} into an earlier one for the same cell.")
    firsts = np.unique(rows, return_index=True)[1]
    others = [j for j in _used(table, request) if j not in chosen]
    own = [j for j in others if table.text(j).equals(table.text(j).take(firsts[rows]))]
    about = annotations(table, own, request).iloc[firsts]
    request.fills_zeros, request.id, request.ignore = True, None, ()
    values = values.toarray() if len(ids) * len(names) <= _MOST_AS_DENSE else values
    return as_features(Objects(values, ids, names), request, about)
