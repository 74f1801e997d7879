"""Agreement of neighbourhoods, adjusted for chance.

Chen and Buja (2009), Local multidimensional scaling for nonlinear dimension reduction, graph
drawing, and proximity analysis.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel
from ordinate.indices._configuration import Configuration, UndefinedIndexError
from ordinate.indices._dissimilarities import Dissimilarities, RowByRow
from ordinate.indices._neighbors import replace_largest, search, sweep_order
from ordinate.indices._options import choice, number, options

DEFAULT_NEIGHBORS = 3
_MOST_WORK = 2**34  # Pairs × numbers in an object: some seconds of measuring.
_LEAST_WIDTH = 16  # With fewer numbers in an object, a pair costs about as much as with 16.
_FEWEST_PROBES = 1000


class NeighborRadii(NamedTuple):
    """Each object's neighbours, as a radius: lists of them could take n² memory under ties."""

    radii: Floats
    sizes: Ints  # The other objects within the radius.
    known: Ints  # The objects with a known dissimilarity to this one, itself included.


@options(n_neighbors=number(at_least=1, whole=True), variant=choice(("intended", "stops")))
def faithfulness(
    X: Any, dissimilarities: Any, n_neighbors: int = DEFAULT_NEIGHBORS, variant: str = "intended"
) -> float:
    """The share of each object's nearest neighbours that the map keeps, less that due to chance.

    Parameters
    ----------
    X : array of shape (n, n_components)
    dissimilarities : array of shape (n, n) or (n(n − 1)/2,)
        A pair that is NaN is left out of the neighbourhoods in both the data and the map,
        unless only the nearest are known: then it is far.
    n_neighbors : int
        The size k of a neighbourhood. Objects tied with the k-th neighbour join it.
    variant : {"intended", "stops"}
        "stops" gives the value of R's stops, which compares an object's neighbours in the map
        with the objects that have it as a neighbour in the data.

    Returns
    -------
    float
        Without ties, from −k/n to 1 − k/n, the value of a perfect map.
    """
    configuration = Configuration.of(X)
    data = Dissimilarities.of(dissimilarities, configuration)
    swept, reverse = configuration.shared(sweep_order), variant == "stops"
    if isinstance(data, RowByRow):
        kept, sizes, known = _row_by_row(swept, data, n_neighbors, reverse)
    else:
        _, sizes, known = found = data.shared(neighborhoods, n_neighbors)
        kept = np.zeros(data.n, np.int64)
        work = np.zeros((4, data.n))
        _count_kept(*swept, np.arange(data.n), data.values, False, *found, reverse, work, kept)
    scored = sizes > 0
    return float(np.mean((kept[scored] - 1) / sizes[scored] - sizes[scored] / known[scored]))


def neighborhoods(data: Dissimilarities, n_neighbors: int) -> NeighborRadii:
    found = _empty(data.n, n_neighbors)
    _scan(data.values, np.full((data.n, n_neighbors), np.inf), *found)
    if data.are_nearest:
        found.known[:] = data.n
    return found


def _empty(n: int, n_neighbors: int) -> NeighborRadii:
    if n_neighbors >= n:
        raise UndefinedIndexError(
            f"{n} objects are too few to score {n_neighbors} neighbours of each (n_neighbors)."
        )
    return NeighborRadii(np.full(n, np.inf), np.zeros(n, np.int64), np.ones(n, np.int64))


def _row_by_row(
    swept: tuple[Floats, Floats, Ints], data: RowByRow, n_neighbors: int, reverse: bool
) -> tuple[Ints, Ints, Ints]:
    """Count the neighbours kept for a sample of the objects, as large as `_MOST_WORK` allows."""
    n, found = data.n, _empty(data.n, n_neighbors)
    count = max(_FEWEST_PROBES, _MOST_WORK // (n * max(_LEAST_WIDTH, data.width)))
    probes = np.sort(np.random.default_rng(0).permutation(n)[:count])
    kept, places = np.zeros(n, np.int64), np.argsort(swept[2])

    def scan(rows: Floats, objects: Ints) -> None:
        _scan_rows(rows, objects, np.full((len(rows), n_neighbors), np.inf), *found)
        if data.are_nearest:
            found.known[objects] = n

    def count_kept(rows: Floats, objects: Ints) -> None:
        if not reverse:
            scan(rows, objects)
        work = np.zeros((4, n))
        _count_kept(*swept, places[objects], rows.ravel(), True, *found, reverse, work, kept)

    if reverse:  # It asks for the radii of the probes' neighbours, who may be anyone.
        data.each_run(scan, np.arange(n))
    data.each_run(count_kept, probes)
    return kept[probes], found.sizes[probes], found.known[probes]


@kernel
def _scan_rows(
    rows: Floats, objects: Ints, heaps: Floats, radii: Floats, sizes: Ints, known: Ints
) -> None:
    for at, i in enumerate(objects):
        row, radius = rows[at], np.inf
        for j in range(len(row)):
            if row[j] < radius and j != i:
                replace_largest(heaps, at, heaps.shape[1], row[j])
                radius = heaps[at, 0]
        within = present = 0
        for value in row:
            within += value <= radius
            present += not np.isnan(value)
        radii[i], sizes[i], known[i] = radius, within - 1, present


@kernel
def _scan(values: Floats, heaps: Floats, radii: Floats, sizes: Ints, known: Ints) -> None:
    """Find each object's radius in one pass over the pairs, and count in a second."""
    n, k = heaps.shape
    pair = 0
    for i in range(n):
        for j in range(i + 1, n):
            value = np.float64(values[pair])
            pair += 1
            if value < radii[i]:
                replace_largest(heaps, i, k, value)
                radii[i] = heaps[i, 0]
            if value < radii[j]:
                replace_largest(heaps, j, k, value)
                radii[j] = heaps[j, 0]
    pair = 0
    for i in range(n):
        for j in range(i + 1, n):
            value = np.float64(values[pair])
            pair += 1
            if not np.isnan(value):
                known[i] += 1
                known[j] += 1
                sizes[i] += value <= radii[i]
                sizes[j] += value <= radii[j]


@register_jitable(error_model="numpy")
def _between(values: Floats, n: int, i: int, j: int, row: int) -> float:
    """`values` are condensed if `row` is negative, and else whole rows, of which that is i's."""
    if row >= 0:
        return values[row * n + j]
    if i == j:
        return 0.0
    low, high = (i, j) if i < j else (j, i)
    return values[low * n - low * (low + 1) // 2 + high - low - 1]


@kernel
def _count_kept(
    points: Floats,
    keys: Floats,
    rows: Ints,
    centers: Ints,
    values: Floats,
    are_rows: bool,
    radii: Floats,
    sizes: Ints,
    known: Ints,
    reverse: bool,
    work: Floats,
    kept: Ints,
) -> None:
    """For each of `centers`, count its neighbours in both the map and the data, and itself.

    `work` is 4 × n zeros, of which `search` takes the first two rows.
    """
    n, no_penalty, missing = len(points), work[2], work[3]
    for at, center in enumerate(centers):
        i, penalty, row = rows[center], no_penalty, at if are_rows else -1
        if known[i] < n:
            penalty = missing
            for other in range(n):
                is_missing = np.isnan(_between(values, n, i, rows[other], row))
                missing[other] = np.inf if is_missing else 0.0
        count = sizes[i] + 1
        radius, start, stop = search(points, keys, center, count, penalty, work)
        closer = tied = tied_kept = 0
        for other in range(start, stop):
            if work[1, other] <= radius:
                j = rows[other]
                is_neighbor = _between(values, n, i, j, row) <= radii[j if reverse else i]
                if work[1, other] < radius:
                    closer += 1
                    kept[i] += is_neighbor
                else:
                    tied += 1
                    tied_kept += is_neighbor
        if closer + (tied + 1) / 2 <= count:  # Tied points share their mean rank.
            kept[i] += tied_kept
