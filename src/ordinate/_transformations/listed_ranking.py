"""Ladders from dissimilarity to rank, where only some pairs are listed."""

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel
from ordinate._pairs.listed import ListedPairs
from ordinate._pairs.listed_graph import by_object
from ordinate._pairs.paths import pivot_paths, pivots_among
from ordinate._transformations.ranking import Ladders, rungs_up_to

_RUNG_RATIO = 1.5  # A sample gives ranks less exactly than this, and a map keeps every ladder.
_MOST_FOR_QUANTILES = 500_000


def listed_ladders(pairs: ListedPairs) -> tuple[Ladders, Ladders]:
    """A ladder for each object, and one for all pairs."""
    n = pairs.n
    starts, values, masses = _standing_for_all(pairs)
    rungs = rungs_up_to(n - 1, _RUNG_RATIO)
    heights = np.empty((n, len(rungs)), np.float32)
    _fill_heights(starts, values, masses, rungs, heights)

    some = np.random.default_rng(0).integers(len(values), size=_MOST_FOR_QUANTILES)
    some = np.arange(len(values)) if len(values) <= len(some) else some
    some = some[np.argsort(values[some], kind="stable")]
    all_rungs = rungs_up_to(n * (n - 1) // 2)
    shares = masses[some] * (all_rungs[-1] / masses[some].sum(dtype=float))
    overall = np.interp(all_rungs, shares.cumsum(dtype=float) - (shares - 1) / 2, values[some])
    return Ladders(rungs, heights), Ladders(all_rungs, overall[None].astype(np.float32))


def _standing_for_all(pairs: ListedPairs) -> tuple[Ints, Floats, Floats]:
    """The bounds of each object's run of rising values, those values, and their masses.

    As in a matrix, a pair that is unknown ranks as a short path between its ends would.
    """
    if pairs.masses is not None:
        return pairs.starts, pairs.values, pairs.masses
    n, rows = pairs.n, by_object(pairs)
    pivots, counts = pivots_among(n), np.diff(rows.starts)
    is_unknown = rows.matrix(np.ones(len(rows.values), bool))[pivots].toarray() == 0
    is_unknown[np.arange(len(pivots)), pivots] = False
    theirs = np.nonzero(is_unknown)[1]
    shares = (n - 1 - counts) / np.maximum(is_unknown.sum(axis=0), 1)
    owners = np.r_[np.arange(n).repeat(counts), theirs]
    values = np.r_[rows.values, pivot_paths(pairs)[is_unknown]]
    order = np.lexsort((values, owners))
    masses = np.r_[np.ones(len(rows.values)), shares[theirs]]
    return np.r_[0, np.bincount(owners).cumsum()], values[order], masses[order]


@kernel
def _fill_heights(
    starts: Ints, values: Floats, masses: Floats, rungs: Floats, heights: Floats
) -> None:
    """A value lies at the middle of the ranks that it stands for, and is linear between those."""
    for i in range(len(heights)):
        at, last = starts[i], starts[i + 1] - 1
        rank, below, lower = (masses[at] + 1) / 2, 0.0, values[at]
        for k, rung in enumerate(rungs):
            while rank < rung and at < last:
                below, lower = rank, values[at]
                rank += (masses[at] + masses[at + 1]) / 2
                at += 1
            share = min(1.0, (rung - below) / (rank - below))
            heights[i, k] = values[at] if share == 1 else lower + share * (values[at] - lower)
