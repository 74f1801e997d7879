"""Indices of a map against its data, whose pairs are held only if they are few."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from rapidfuzz import distance, process
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.preprocessing import scale

from ordinate import InputError, indices
from ordinate.indices import _faithfulness, _row_by_row

NAMES = ["faithfulness", "fidelity", "shepardness"]


@pytest.fixture
def few_are_many(monkeypatch):
    monkeypatch.setattr(_row_by_row, "_MOST_TO_HOLD", 100)


def inputs(rng):
    """Each kind of data, the arguments that describe it, and its dissimilarities."""
    table, counts = rng.normal(size=(250, 4)) * [9, 3, 1, 1], rng.integers(1, 4, (250, 4))
    words = ["".join(rng.choice(list("abc"), 6)) for _ in table]
    edits = process.cdist(words, words, scorer=distance.Levenshtein.distance)
    gaps = np.where(rng.random(len(pdist(table))) < 0.7, np.nan, pdist(table))
    given = {"metric": "precomputed"}
    return table[:, :2].round(1), {
        "prepared": (table, {"prepare": "standardize"}, pdist(scale(table))),
        "ties": (counts, {}, pdist(counts)),
        "sparse": (sparse.csr_array(counts), {"metric": "cityblock"}, pdist(counts, "cityblock")),
        "learnt": (table, {"metric": "seuclidean"}, pdist(table, "seuclidean")),
        "strings": (words, {"metric": "levenshtein"}, edits),
        "function": (list(table[:, 2]), {"metric": lambda a, b: abs(a - b)}, pdist(table[:, 2:3])),
        "square": (squareform(pdist(table)), given, pdist(table)),
        "condensed": (pdist(table), given, pdist(table)),
        "listed": (sparse.csr_array(squareform(np.nan_to_num(gaps))), given, gaps),
        "gaps": (squareform(gaps), given, gaps),
    }


@pytest.mark.parametrize("kind", inputs(np.random.default_rng(0))[1])
def test_rows_give_the_values_of_the_whole_matrix(few_are_many, rng, kind):
    points, kinds = inputs(rng)
    data, how, matrix = kinds[kind]
    expected = indices.score(points, NAMES, dissimilarities=matrix)
    if kind == "gaps":  # The sample of pairs is another.
        expected["shepardness"] = pytest.approx(expected["shepardness"], abs=1e-4)
    assert indices.score(points, NAMES, data=data, **how) == pytest.approx(expected)
    stops = {"faithfulness": {"variant": "stops", "n_neighbors": 7}}
    found = indices.score(points, "faithfulness", data=data, **how, params=stops)
    assert found == indices.score(points, "faithfulness", dissimilarities=matrix, params=stops)


@pytest.mark.parametrize("n", [2000, 2001])
def test_both_sides_of_the_limit_agree(rng, n):
    data = rng.normal(size=(n, 3))
    expected = indices.score(data[:, :2], NAMES, dissimilarities=pdist(data))
    assert indices.score(data[:, :2], NAMES, data=data) == pytest.approx(expected)


def test_a_sample_of_objects_stands_for_all_in_little_memory(rng, monkeypatch):
    data = rng.normal(size=(12_000, 3)) * [1, 1, 0.02]
    exact = indices.score(data[:, :2], "faithfulness", data=data)["faithfulness"]
    monkeypatch.setattr(_faithfulness, "_MOST_WORK", 0)
    monkeypatch.setattr("ordinate._core.threads._cores", lambda: 1)
    tracemalloc.start()
    found = indices.score(data[:, :2], ["faithfulness", "fidelity"], data=data)["faithfulness"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0 < abs(found - exact) < 0.03
    assert peak < 100e6  # All pairs take 288 MB in single precision.


def test_bad_data_are_refused(few_are_many, rng):
    table = rng.normal(size=(150, 3))
    points, matrix = table[:, :2], squareform(pdist(table))
    negative = matrix.copy()
    negative[140, 149] = negative[149, 140] = -1
    for data, metric, cause in [
        (table[1:], "euclidean", "150 rows.*149"),
        (np.vstack([table[1:], [np.nan, 0, 0]]), "euclidean", "149' has a missing value"),
        (matrix + np.triu(matrix), "precomputed", "not symmetric"),
        (negative, "precomputed", "'140' and '149' is negative"),
    ]:
        with pytest.raises(InputError, match=cause):
            indices.score(points, "fidelity", data=data, metric=metric)
    named = pd.DataFrame(table, [f"s{i}" for i in range(150)])
    for size in 50, 150:
        with pytest.raises(InputError, match="different orders"):
            indices.score(named[:size], "fidelity", data=named[:size][::-1])
    with pytest.raises(InputError, match="not both"):
        indices.score(points, data=table, dissimilarities=matrix)
