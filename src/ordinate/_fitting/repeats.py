"""Objects that repeat others, exactly or nearly, which a map of ranks counts once.

Ranks give room by head count. Counted in full, 200 copies of a row would be each other's 200
nearest, so all else would be far from them, and they would be drawn as an island.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._pairs.merging import merged, weighted
from ordinate._pairs.pairs import Pairs
from ordinate._placement.placer import Placer
from ordinate._solver.classical import pivot_scaling
from ordinate._transformations.ranking import Ladders

_FEWEST, _LEAST_SHARE = 5, 1 / 500  # A smaller clump shifts the ranks too little to be seen.
_LEAP = 2.5  # The nearest outsider is so many times as far as a clump's farthest member.
_TIGHT, _AMID = 0.4, 3.0  # A clump's width, and the gap round it, in spacings of the objects there.
_AROUND = 10
_PIVOTS = 8
_BATCH = 16


class Distinct(NamedTuple):
    """The `pairs` among the objects `rows`. Object i is or repeats `rows[groups[i]]`.

    `clumps` are the groups whose members differ a little.
    """

    pairs: Pairs
    rows: Ints
    groups: Ints
    clumps: Ints


def distinct_objects(pairs: Pairs, near_repeats: Callable[[Pairs], Ints]) -> Distinct:
    """One of each group of twins, and then one of each group that `near_repeats` finds."""
    twins = np.arange(pairs.n) if pairs.twins is None else pairs.twins
    pairs, rows = merged(pairs, twins)
    originals = near_repeats(pairs)
    kept, groups, sizes = np.unique(originals, return_inverse=True, return_counts=True)
    pairs = merged(pairs, groups, kept)[0]
    if len(kept) < len(twins):  # Repeats add weight. In trials, the root kept neighbours best.
        pairs = weighted(pairs, np.sqrt(np.bincount(groups[twins])))
    return Distinct(pairs, rows[kept], groups[twins], np.flatnonzero(sizes > 1))


def clump_leaders(pairs: Pairs, ladders: Ladders) -> Ints:
    """For each object, the one that it nearly repeats, or else itself."""
    leaders, heights = np.arange(pairs.n), ladders.heights
    fewest = max(_FEWEST, round(_LEAST_SHARE * pairs.n))
    # A ladder is an object's dissimilarities at chosen ranks. In a sample, the leap from a clump to
    # the rest may be spread over two of its rungs.
    high = heights[:, np.searchsorted(ladders.rungs, fewest - 1, "right") - 1 :]
    is_open = (high[:, 2:] > _LEAP * high[:, :-2]).any(axis=1)
    is_open &= high[:, 0] < _TIGHT * np.quantile(heights[:, 0], 0.99)
    for seed, row in _open_rows(pairs, np.argsort(high[:, 0], kind="stable"), is_open):
        # Only those inside the last possible leap need sorting, and the first beyond it.
        size = max(fewest, 1 + int(np.count_nonzero(_LEAP * row < np.fmax.reduce(row))))
        others = _nearest(row, size)
        values = row[others]
        counts = fewest - 1 + np.flatnonzero(values[fewest - 1 :] > _LEAP * values[fewest - 2 : -1])
        # The tightest come first. Their neighbours would find no leap that they do not.
        is_open[others[: fewest - 1]] = False
        if len(counts):
            values = row[others := _nearest(row, pairs.n)]
        for count in counts[::-1]:
            is_open[others[: counts[0]]] = False
            if _is_clump(values[count - 1], values[count:], heights[others[count:], 0], pairs.n):
                leaders[others[:count]], is_open[others[:count]] = seed, False
                break
    return leaders[leaders]


def _nearest(row: Floats, count: int) -> Ints:
    """The places of up to so many of the least known values, in rising order."""
    count = min(count, int(np.count_nonzero(row == row)))
    places = np.argpartition(row, count - 1)[:count]
    return places[np.argsort(row[places])]


def _open_rows(pairs: Pairs, seeds: Ints, is_open: Bools) -> Iterator[tuple[int, Floats]]:
    """Each seed that is still open at its turn, with its values, which are measured in batches."""
    while len(seeds := seeds[is_open[seeds]]):
        batch, seeds = seeds[:_BATCH], seeds[_BATCH:]
        for seed, row in zip(batch.tolist(), pairs.between(batch), strict=True):
            if is_open[seed]:
                yield seed, row


def _is_clump(width: float, gaps: Floats, spacings: Floats, n: int) -> bool:
    """Whether a tight group lies amid looser objects, and would fit into the space of one.

    The other objects are `gaps` from it, in rising order, and `spacings` from their own nearest.
    """
    loose = np.flatnonzero(spacings > width)
    if len(loose) < _AROUND:
        return False
    spacing = np.median(spacings[loose[:_AROUND]])
    # Among a few stray objects, tight groups are the data's clusters, and their insides matter.
    allowed = _TIGHT * min(1, 2 * len(loose) / n) ** 2
    return bool(width < allowed * spacing and gaps[loose[0]] < _AMID * spacing)


def with_repeats(placer: Placer, distinct: Distinct, pairs: Pairs) -> Placer:
    """The placer of all objects. Near repeats lie round their original, as near as in the data."""
    groups, anchors = distinct.groups, placer.anchors[distinct.groups]
    for clump in distinct.clumps:
        members = np.flatnonzero(groups == clump)
        if pairs.twins is not None:
            _, firsts, copies = np.unique(pairs.twins[members], True, True)
        else:
            firsts = copies = np.arange(len(members))
        values = np.nan_to_num(pairs.between(members[firsts[:_PIVOTS]], members[firsts]))
        shape = pivot_scaling(values / values.max(), anchors.shape[1])
        size = np.sqrt(np.mean(values**2.0) / (2 * shape.var(axis=1).sum())) * placer.scale
        anchors[members, : len(shape)] += size * shape.T[copies]
    rule, masses = placer.rule.take(groups, 0), 1 / np.bincount(groups)[groups]
    return replace(
        placer, anchors=anchors, rule=rule, masses=masses, originals=distinct.rows[groups]
    )
