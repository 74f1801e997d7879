"""Dissimilarities that the user brings as a sparse matrix, whose stored entries are the known."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from ordinate._core.arrays import Floats, Ints
from ordinate._core.errors import InputError
from ordinate._core.triangle import position
from ordinate._inputs.near_lists import are_nearest
from ordinate._inputs.objects import Objects, name_objects
from ordinate._metrics.precomputed import PAIR_ROUND_OFF, ROUND_OFF, check_diagonal
from ordinate._pairs.listed import ListedPairs, make_listed
from ordinate._pairs.weights import read_weights

_AGREEING = 1e-11


def listed_pairs(objects: Objects, weights: Any) -> ListedPairs:
    """The checked pairs. Each may be stored in either direction, or in both."""
    n, ids = len(objects), objects.ids
    advice = " To average the two directions, use ordinate.prepare.symmetrize, or --symmetrize."
    keys, values = _by_pair(objects.items, ids, "The matrix is not symmetric.", advice)
    check_diagonal(objects, float(values.max(initial=0)))
    given = None if weights is None else _weights_of(keys, weights, n, ids)
    n_stored = len(keys)
    if given is not None:
        keys, values, given = keys[given > 0], values[given > 0], given[given > 0]
    i, j = np.divmod(keys, n)
    # Weights of 0 are a choice to leave pairs out, and say nothing of how far they are.
    is_cut = len(keys) == n_stored and are_nearest(i, j, values, n)
    counts = np.bincount(i, minlength=n)
    pairs = make_listed(values, 1.0, counts, j.astype(np.int32), ids, is_cut=is_cut)
    pairs = replace(pairs, weights=given, given_weights=given)
    return pairs.with_twins(_are_twins(pairs)) if pairs.has_zeros else pairs


def _by_pair(matrix: Any, ids: Any, fault: str, advice: str = "") -> tuple[Ints, Floats]:
    """The rising keys i n + j of the known pairs i < j, and the mean of each one's directions."""
    entries, n = sparse.coo_array(matrix), matrix.shape[0]
    known = (entries.row != entries.col) & ~np.isnan(entries.data)
    i, j = entries.row[known].astype(np.int64), entries.col[known]
    keys = np.minimum(i, j) * n + np.maximum(i, j)
    order = np.argsort(keys)
    keys, values = keys[order], entries.data[known][order].astype(np.float64)
    again = np.flatnonzero(keys[1:] == keys[:-1])
    a, b = values[again], values[again + 1]
    with np.errstate(invalid="ignore"):
        gaps = np.nan_to_num(np.abs(a - b) - PAIR_ROUND_OFF * np.minimum(np.abs(a), np.abs(b)))
    if gaps.max(initial=0) > ROUND_OFF * values.max(initial=0, where=np.isfinite(values)):
        worst = gaps.argmax()
        first, second = (name_objects(ids, [end]) for end in divmod(keys[again[worst]], n))
        raise InputError(
            f"{fault} The worst pair is {first} and {second}, with {a[worst]:g} one way and "
            f"{b[worst]:g} the other.{advice}"
        )
    values[again] = np.where(a == b, a, a / 2 + b / 2)
    return np.delete(keys, again + 1), np.delete(values, again + 1)


def _weights_of(keys: Ints, weights: Any, n: int, ids: Any) -> Floats | None:
    """As everywhere, a pair that sparse weights leave out has the weight 0."""
    if not sparse.issparse(weights):
        condensed = read_weights(weights, n, ids)
        return None if condensed is None else condensed[position(*np.divmod(keys, n), n)]
    if weights.shape != (n, n):
        raise InputError(f"weights must be {n:,} × {n:,}, one for each pair, not {weights.shape}.")
    table = sparse.csr_array(weights)
    if not ((table.data >= 0) & (table.data < np.inf)).all():
        raise InputError("weights must be finite and not negative.")
    theirs, values = _by_pair(table, ids, "weights must be symmetric.")
    at = np.searchsorted(theirs, keys)
    return np.where(np.append(theirs, -1)[at] == keys, np.append(values, 0)[at], 0)


def _are_twins(pairs: ListedPairs) -> Any:
    """Twins are 0 apart, and agree in every dissimilarity that both have."""
    are_twins, upper = pairs.values == 0, pairs.matrix(pairs.values + 1)
    both = upper + upper.T
    a, b = (both[ends] for ends in pairs.ends(np.flatnonzero(are_twins)))
    gaps = abs(a.multiply(b > 0) - b.multiply(a > 0))
    are_twins[are_twins] = gaps.max(axis=1).toarray().ravel() <= _AGREEING
    return are_twins
