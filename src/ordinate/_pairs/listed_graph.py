"""Who is whose neighbour, where only some pairs are listed."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel
from ordinate._pairs.graphs import TIED
from ordinate._pairs.listed import ListedPairs


class Neighborhoods(NamedTuple):
    """Object i's neighbourhood has the radius `reach[i]`.

    `edges` are the positions of the pairs that lie within the radius of either end, and each stands
    for `counts` pairs. `bridges` are the shortest other pairs that would join the graph's pieces.
    """

    reach: Floats
    edges: Ints
    counts: Floats
    bridges: Ints


def by_object(pairs: ListedPairs) -> ListedPairs:
    """With each object's pairs in its own row, from the nearest on, as a sample has them."""
    if pairs.masses is not None:
        return pairs
    i, j = pairs.ends(np.arange(len(pairs.values)))
    owners, partners, values = np.r_[i, j], np.r_[j, i], np.tile(pairs.values, 2)
    order = np.lexsort((values, owners))
    starts = np.concatenate([[0], np.bincount(owners, minlength=pairs.n).cumsum()])
    rows = {"starts": starts, "partners": partners[order].astype(np.int32), "given_weights": None}
    return replace(pairs, values=values[order], weights=None, masses=np.ones(len(order)), **rows)


def neighborhoods(pairs: ListedPairs, count: int) -> Neighborhoods:
    """Each object's `count` nearest, ties included."""
    rows = by_object(pairs)
    assert rows.masses is not None
    reach = _reach(rows.starts, rows.values, rows.masses, count) * (1 + TIED)
    own = pairs.values <= reach.repeat(np.diff(pairs.starts))
    is_near = own | (pairs.values <= reach[pairs.partners])
    edges = np.flatnonzero(is_near)
    counts = np.ones(len(edges))
    if pairs.masses is not None:
        # In a sample, a pair is sure to be listed only by an end that has the other among its
        # nearest. So it is counted there alone: in full, or by half if both ends are such.
        is_mutual = pairs.values[edges] <= reach[pairs.partners[edges]]
        counts = pairs.masses[edges] * own[edges] * (2 - is_mutual) / 2
    linking = np.zeros(len(own), bool)
    linking[edges[counts > 0]] = True
    return Neighborhoods(reach, edges, counts, _bridges(pairs, pairs.linked_groups(linking)))


@kernel
def _reach(starts: Ints, values: Floats, masses: Floats, count: int) -> Floats:
    reach = np.empty(len(starts) - 1)
    for i in range(len(reach)):
        at, total = starts[i], masses[starts[i]]
        while total < count and at + 1 < starts[i + 1]:
            at += 1
            total += masses[at]
        reach[i] = values[at]
    return reach


def _bridges(pairs: ListedPairs, pieces: Ints) -> Ints:
    """The shortest listed pairs that join the pieces."""
    if (count := int(pieces.max()) + 1) == 1:
        return np.zeros(0, np.int64)
    a, b = pieces.repeat(np.diff(pairs.starts)), pieces[pairs.partners]
    between = np.flatnonzero(a != b)
    between = between[np.argsort(pairs.values[between], kind="stable")]
    keys = np.minimum(a, b)[between].astype(np.int64) * count + np.maximum(a, b)[between]
    keys, shortest = np.unique(keys, return_index=True)
    ends = tuple(end.astype(np.int32) for end in np.divmod(keys, count))
    # Ranks give the same tree as lengths would, and SciPy reads a length of 0 as no edge.
    tree = minimum_spanning_tree(sparse.csr_array((shortest + 1.0, ends), (count, count)))
    return between[tree.data.astype(np.int64) - 1]
