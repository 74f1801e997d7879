"""The index of vectors, against a search of all."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from ordinate._neighbors.tables import nearest_first
from ordinate._neighbors.vector_index import VectorIndex


def vectors(n, width, seed=0):
    return np.random.default_rng(seed).normal(size=(n, width)).astype(np.float32)


def distances(queries, known, rows):
    return np.take_along_axis(cdist(queries, known), rows, axis=1)


@pytest.mark.parametrize("n", [1, 15, 16, 17, 64, 65, 1199])
@pytest.mark.parametrize("count", [1, 8, 9, 70])
@pytest.mark.parametrize("decimals", [0, 6], ids=["tied", "distinct"])
def test_few_vectors_are_searched_exactly(n, count, decimals):
    known, queries = vectors(n, 3).round(decimals), vectors(20, 3, 1).round(decimals)
    found = VectorIndex(known, 3, 1).search(queries, count, 1)
    assert (found[:, n:] == -1).all()
    assert all(len(set(row)) == len(row) for row in found[:, :n].tolist())
    expected = np.sort(cdist(queries, known))[:, :count]
    assert np.allclose(distances(queries, known, found[:, :n]), expected)


@pytest.mark.parametrize("n", [1799, 1800, 200_000], ids=["flat", "cells", "cells of cells"])
def test_nearly_all_of_the_nearest_are_found_in_any_batch(n):
    known, queries = vectors(n, 4), vectors(60, 4, 1)
    index = VectorIndex(known, 9, None)
    found = index.search(queries, 10, 1)
    reach = np.partition(cdist(queries, known), 9)[:, 9:10]
    assert np.mean(distances(queries, known, found) <= reach) > 0.98
    assert np.array_equal(index.search(queries[7:8], 10, 1), found[7:8])
    assert np.array_equal(index.search(known[:500], 1, 2)[:, 0], np.arange(500))
    assert np.array_equal(index.search_own(5, 2)[:500], index.search(known[:500], 5, 1))


def test_more_cells_are_scanned_for_more_neighbours():
    known = vectors(5000, 2)
    found = VectorIndex(known, 3, 1).search(known[:5], 600, 1)
    assert np.allclose(
        distances(known[:5], known, found), np.sort(cdist(known[:5], known))[:, :600]
    )


@pytest.mark.parametrize("distinct", [1, 3, 40])
def test_copies_find_each_other(distinct):
    known = vectors(distinct, 5)[np.arange(4000) % distinct]
    found = VectorIndex(known, 3, 1).search_own(17, 1)
    assert (found >= 0).all()
    assert (known[found] == known[:, None]).all()


@pytest.mark.parametrize("shape", [(199, 100), (200, 100), (200, 101)])
def test_rows_are_sorted_stably_with_gaps_last(shape):
    values = vectors(*shape).round(1)
    values[values > 1.5], values[values < -2] = np.nan, np.inf
    order = np.argsort(values, kind="stable")[:, :-1]
    found, columns = nearest_first(values, np.arange(shape[1]), count=shape[1] - 1)
    assert np.array_equal(columns, order)
    assert np.array_equal(found, np.sort(values)[:, :-1], equal_nan=True)
