"""The pairs between groups of objects that are alike, with each group as one object."""

from dataclasses import replace
from functools import singledispatch

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.triangle import position, row_chunks
from ordinate._pairs.listed import ListedPairs
from ordinate._pairs.pairs import Pairs
from ordinate._pairs.sampling import MOST_TO_THIN, thinned


def merged(pairs: Pairs, groups: Ints, rows: Ints | None = None) -> tuple[Pairs, Ints]:
    """The pairs in their old unit, and the object that stands for each: `rows`, or its first."""
    rows = np.unique(groups, return_index=True)[1] if rows is None else rows
    return pairs if len(rows) == pairs.n else _merged(pairs, groups, rows), rows


def weighted(pairs: Pairs, factors: Floats) -> Pairs:
    """With each pair's weight multiplied by the factors of its two objects."""
    weights = np.ones_like(pairs.values) if pairs.weights is None else pairs.weights.copy()
    for run in row_chunks(len(weights), 1):
        i, j = pairs.ends(np.arange(run.start, run.stop))
        weights[run] *= factors[i] * factors[j]
    return replace(pairs, weights=weights)


def _among(pairs: Pairs, rows: Ints) -> Pairs:
    places = np.arange(len(rows))
    runs = row_chunks(len(rows), pairs.n)
    values = np.concatenate([pairs.between(rows[r], rows)[places[r, None] < places] for r in runs])
    return _whole(values, 1.0 * ~np.isnan(values) if np.isnan(values).any() else None, pairs)


@singledispatch
def _merged(pairs: Pairs, groups: Ints, rows: Ints) -> Pairs:
    """A pair of groups is known if that of any two members is, and has their mean weight."""
    if pairs.weights is None:
        return _among(pairs, rows)
    count, sizes = len(rows), np.bincount(groups)
    sums, weights = np.zeros((2, count * (count - 1) // 2))
    for run in row_chunks(len(pairs.values), 1):
        known = run.start + np.flatnonzero(pairs.weights[run])
        a, b = (groups[ends] for ends in pairs.ends(known))
        known, a, b = known[a != b], a[a != b], b[a != b]
        at, shares = position(a, b, count), pairs.weights[known] / (sizes[a] * sizes[b])
        np.add.at(sums, at, shares * pairs.values[known])
        np.add.at(weights, at, shares)
    values = np.divide(sums, weights, out=np.full(len(sums), np.nan), where=weights > 0)
    return _whole(values.astype(pairs.values.dtype), weights, pairs)


@_merged.register
def _(pairs: ListedPairs, groups: Ints, rows: Ints) -> Pairs:
    if pairs.sampling is None:
        return _of_given(pairs, groups)
    if pairs.source is not None:
        whole = _merged(pairs.source, groups, rows)
        return whole if len(rows) <= MOST_TO_THIN else thinned(whole, pairs.sampling, 1)
    if len(rows) <= MOST_TO_THIN:
        return _among(pairs, rows)
    assert pairs.resample is not None
    return pairs.resample(rows).in_unit(pairs.unit)


def _whole(values: Floats, weights: Floats | None, like: Pairs) -> Pairs:
    facts = like.unit, like.least, int(np.isnan(values).sum()), bool((values == 0).any())
    return Pairs(values, weights, *facts, are_nearest=like.are_nearest)


def _of_given(pairs: ListedPairs, groups: Ints) -> ListedPairs:
    count = int(groups.max()) + 1
    low, high = np.sort([groups[ends] for ends in pairs.ends(np.arange(len(pairs.values)))], axis=0)
    apart = np.flatnonzero(low != high)
    keys, firsts = np.unique(low[apart] * np.int64(count) + high[apart], return_index=True)
    i, j = np.divmod(keys, count)
    weights = None if pairs.weights is None else pairs.weights[apart[firsts]]
    return replace(
        pairs,
        values=pairs.values[apart[firsts]],
        weights=weights,
        given_weights=weights,
        twins=None,
        ids=None,
        starts=np.searchsorted(i, np.arange(count + 1)),
        partners=j.astype(np.int32),
    )
