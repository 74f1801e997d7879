"""Agreement of neighbourhoods of every size, in a map that is blurred as an eye blurs it.

Lee, Peluffo-Ordóñez and Verleysen (2015), Multi-scale similarities in stochastic neighbour
embedding. Of an object's N others, let Q(K) be the share of its K nearest in the data that are
among its K nearest in the map:

    R(K) = (N Q(K) − K) / (N − K),    area = Σ R(K) / K ÷ Σ 1 / K,    K = 1 … N − 1
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from ordinate._core import triangle
from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel
from ordinate._core.sampling import sample_rows
from ordinate.indices._configuration import Configuration, UndefinedIndexError
from ordinate.indices._dissimilarities import Dissimilarities, RowByRow
from ordinate.indices._options import options

_BLUR = 1 / 300  # Of the map's longest side.
_SEED = 2015  # Not 0, as test data often are: noise equal to the map would scale it, not blur it.
_MOST_IN_FULL = 2000
_PROBES = 300
_CELLS = 2**15  # A run of rows stays in the cache between its distances and its score.
_NO_ORDER = "No object has two known dissimilarities to put in order."


class ProbeRanks(NamedTuple):
    """The ranks of all objects as seen from some of them, the probes.

    Object j and its ties fill the ranks `first[p, j]` to `last[p, j]` among the `known[p]` others
    of probe p. `first` is 0 for the probe itself and for a missing pair.
    """

    probes: Ints
    first: Ints
    last: Ints
    known: Ints


@options()
def fidelity(X: Any, dissimilarities: Any) -> float:
    """How well the map shows each object's neighbours, from the nearest one to nearly all.

    It is the area under the R_NX curve, on which every doubling of the neighbourhood counts alike.
    The map is first blurred by seeded Gaussian noise of 1/300 of its longest side, so it gets no
    credit for order within a speck, or within the corner that an outlier leaves to the rest.

    Parameters
    ----------
    X : array of shape (n, n_components)
    dissimilarities : array of shape (n, n) or (n(n − 1)/2,)
        Tied objects count as the mean over all their orders. A pair that is NaN is left out of
        the neighbourhoods in both the data and the map, unless only the nearest are known: then
        it is far. Above 2,000 objects, a fixed sample of 300 is compared with all the others.

    Returns
    -------
    float
        About 0 for a random map, and at most 1. The blur leaves a perfect map of 1,000 evenly
        spread points at about 0.9.
    """
    configuration = Configuration.of(X)
    data = Dissimilarities.of(dissimilarities, configuration)
    seen = blurred(configuration)
    if not isinstance(data, RowByRow):
        return area(seen, data.shared(probe_ranks))

    def areas_of(rows: Floats, probes: Ints) -> Floats:
        return _areas(seen, _ranks(_with_far(rows, data), probes))

    runs = data.each_run(areas_of, choose_probes(data.n))
    if not len(areas := np.concatenate(runs)):
        raise UndefinedIndexError(_NO_ORDER)
    return float(areas.mean())


def choose_probes(n: int) -> Ints:
    """The objects whose neighbourhoods are compared. They depend on n alone."""
    return sample_rows(n, n if n <= _MOST_IN_FULL else _PROBES, _SEED)


def probe_ranks(data: Dissimilarities) -> ProbeRanks:
    probes = choose_probes(data.n)
    return rank_rows(_with_far(triangle.full_rows(data.values, probes), data), probes)


def _with_far(rows: Floats, data: Dissimilarities) -> Floats:
    """Pairs that were left out for being far tie for the last ranks."""
    return np.fmin(rows, np.finfo(rows.dtype).max) if data.are_nearest else rows


def rank_rows(rows: Floats, probes: Ints) -> ProbeRanks:
    """Rank the dissimilarities of shape (probes, n) from each probe to every object."""
    ranks = _ranks(rows, probes)
    if ranks.known.max() < 2:
        raise UndefinedIndexError(_NO_ORDER)
    return ranks


def _ranks(rows: Floats, probes: Ints) -> ProbeRanks:
    first, last = np.zeros((2, *rows.shape), np.min_scalar_type(rows.shape[1]))
    for run in triangle.row_chunks(*rows.shape):
        values = np.where(np.isnan(rows[run]), np.inf, rows[run])
        np.put_along_axis(values, probes[run, None], np.inf, axis=1)
        _fill_ranks(values, np.argsort(values), first[run], last[run])
    return ProbeRanks(probes, first, last, np.count_nonzero(first, axis=1))


def blurred(configuration: Configuration) -> Configuration:
    noise = np.random.default_rng(_SEED).normal(size=configuration.points.shape)
    points = configuration.points - configuration.points[0]
    return Configuration(points / (configuration.ranges.max() or 1) + _BLUR * noise)


def area(configuration: Configuration, ranks: ProbeRanks) -> float:
    """The mean over the probes of the area under R_NX, for the map just as it is."""
    return float(_areas(configuration, ranks).mean())


def _areas(configuration: Configuration, ranks: ProbeRanks) -> Floats:
    """Those of the probes that have neighbours to put in order."""
    n, areas = configuration.n, np.empty(len(ranks.probes))
    mask, tables = (1 << n.bit_length()) - 1, np.zeros((2, n + 1))
    for run in triangle.row_chunks(len(areas), n, _CELLS):
        squares = np.zeros((run.stop - run.start, n))
        keys = squares.view(np.int64)
        _fill_keys(configuration.columns, ranks.probes[run], mask, squares, keys)
        keys.sort()
        first, last, known = ranks.first[run], ranks.last[run], ranks.known[run]
        _fill_areas(keys, mask, first, last, known, tables, areas[run])
    return areas[ranks.known >= 2]


@kernel
def _fill_ranks(values: Floats, orders: Ints, first: Ints, last: Ints) -> None:
    for p in range(len(values)):
        row, order, start = values[p], orders[p], 0
        while row[order[start]] < np.inf:  # The probe itself ends every row.
            stop = start + 1
            while row[order[stop]] == row[order[start]]:
                stop += 1
            for at in range(start, stop):
                first[p, order[at]], last[p, order[at]] = start + 1, stop
            start = stop


@kernel
def _fill_keys(columns: Floats, probes: Ints, mask: int, squares: Floats, keys: Ints) -> None:
    """Squared distances with the object's number in their lowest bits: `argsort` is slower.

    `squares` begin as zeros, and `keys` are their bits.
    """
    for p in range(len(probes)):
        row, key = squares[p], keys[p]
        for axis in range(len(columns)):
            column, center = columns[axis], columns[axis, probes[p]]
            for j in range(len(row)):
                row[j] += (column[j] - center) ** 2
        for j in range(len(key)):
            key[j] = key[j] & ~mask | j


@kernel
def _fill_areas(
    keys: Ints, mask: int, first: Ints, last: Ints, known: Ints, tables: Floats, areas: Floats
) -> None:
    """An object is in both neighbourhoods for every K from the larger of its two ranks."""
    size, harmonic = 0, 1.0
    gains, sums = tables[0], tables[1]
    for p in range(len(keys)):
        if known[p] < 2:
            continue
        if known[p] != size:
            size = known[p]
            harmonic = _tabulate(size, gains, sums)
        kept, rank = 0.0, np.int64(0)
        for key in keys[p]:
            j = np.uint64(key & mask)
            low, high = np.int64(first[p, j]), np.int64(last[p, j])
            if low == 0:
                continue
            rank += 1
            if low == high:
                kept += gains[np.uint64(max(low, rank))]
            else:
                split = min(max(low, rank), high + 1)
                gain = (split - low) * gains[rank] + sums[split] - sums[high + 1]
                kept += gain / (high - low + 1)
        areas[p] = kept / harmonic - 1  # Chance takes Σ 1 / (N − K), which is Σ 1 / K.


@register_jitable(error_model="numpy")
def _tabulate(size: int, gains: Floats, sums: Floats) -> float:
    """`gains[r]` is what an object adds to Σ R(K) / K if it is kept from K = r on.

    `sums[r]` adds up the gains from r on. Returns Σ 1 / K.
    """
    gains[size] = sums[size] = sums[size + 1] = 0.0
    total = 0.0
    for k in range(size - 1, 0, -1):
        gains[k] = gains[k + 1] + size / (float(k) * k * (size - k))
        sums[k] = sums[k + 1] + gains[k]
        total += 1 / k
    return total
