"""Neighbourhood graphs, and the shortest paths through them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial.distance import squareform

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._core.checks import check_number
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError, warn
from ordinate._core.triangle import full_rows, objects_at, position, row_chunks, row_start
from ordinate._neighbors.tables import reach_of
from ordinate._pairs.pairs import Pairs, check_linked

# Values this close are tied, so that a change of unit cannot change who is a neighbour.
TIED = 1e-10
SHORTEST_EDGE = 1e-300  # SciPy's graphs read a length of 0 as no edge.
_DETOURS = 64


@saved("graph")
@dataclass(frozen=True)
class Graph:
    """Edges as positions in the condensed array. `reach[i]` is object i's neighbourhood radius."""

    edges: Ints
    lengths: Floats
    reach: Floats

    @property
    def is_bridge(self) -> Bools:
        """Which edges link no neighbours, and were added to join pieces."""
        i, j = objects_at(self.edges, len(self.reach))
        return self.lengths > np.maximum(self.reach[i], self.reach[j])

    def adjacency(self) -> Any:
        n = len(self.reach)
        lengths = np.maximum(self.lengths, SHORTEST_EDGE, dtype=np.float64)
        i, j = (ends.astype(np.int32) for ends in objects_at(self.edges, n))
        upper = sparse.csr_array((lengths, (i, j)), shape=(n, n))
        return upper + upper.T

    def paths_from(self, sources: Any) -> Floats:
        """The length of the shortest path from each source to every object."""
        return csgraph.dijkstra(self.adjacency(), indices=sources)

    def geodesics(self, dtype: Any) -> Floats:
        """The condensed lengths of all shortest paths."""
        n = len(self.reach)
        values = np.empty(n * (n - 1) // 2, dtype)
        for rows in row_chunks(n, n, 2**22):
            sources = np.arange(n)[rows]
            upper = self.paths_from(sources)[sources[:, None] < np.arange(n)]
            values[row_start(rows.start, n) : row_start(rows.stop, n)] = upper
        return values


def check_neighborhood(n_neighbors: Any, radius: Any) -> None:
    if n_neighbors is not None and radius is not None:
        raise InputError("Give n_neighbors or radius, not both.")
    if n_neighbors is not None:
        check_number("n_neighbors", n_neighbors, at_least=1, whole=True)
    if radius is not None:
        check_number("radius", radius, above=0)


def neighbor_range(n: int) -> tuple[int, int]:
    """The numbers of neighbours that a search tries among n objects."""
    return min(3, n - 2), min(50, n - 1)


def neighborhood_graph(
    pairs: Pairs, n_neighbors: int | None, radius: float | None, *, quiet: bool = False
) -> Graph:
    """Link each object to its nearest, ties included, or to all within `radius` in input units.

    A graph in pieces is joined by its shortest missing edges, with a warning unless `quiet`.
    """
    key = ("graph", n_neighbors, radius)
    graph, warning = pairs.shared(key, lambda: _connected_graph(pairs, n_neighbors, radius))
    if warning and not quiet:
        warn(warning)
    return graph


def _connected_graph(
    pairs: Pairs, n_neighbors: int | None, radius: float | None
) -> tuple[Graph, str | None]:
    n, values = pairs.n, pairs.values
    if n_neighbors is not None and n_neighbors >= n:
        raise InputError(f"n_neighbors must be less than the {n} objects, not {n_neighbors}.")
    if pairs.are_nearest:  # No path would lead from one of their groups to another.
        check_linked(pairs.linked_groups(~np.isnan(values)), pairs.ids)
    reach = np.full(n, (radius or 0) / pairs.unit)
    found = []
    for rows, block in _rows(pairs):
        if n_neighbors is not None:  # With too few known pairs, all of them are neighbours.
            reach[rows] = np.minimum(reach_of(block, n_neighbors), 1)
        reach[rows] *= 1 + max(TIED, 4 * float(np.finfo(values.dtype).eps))
        i, j = np.nonzero(block <= reach[rows, None])
        found.append(position(i + rows.start, j, n))
    edges = np.unique(np.concatenate(found))

    n_pieces, pieces = csgraph.connected_components(Graph(edges, values[edges], reach).adjacency())
    warning = None
    if n_pieces > 1:
        bridges, enough = _bridges(pairs, pieces)
        edges = np.union1d(edges, bridges)
        longest = float(values[bridges].max()) * pairs.unit
        connected = f"n_neighbors={enough}" if radius is None else f"radius={_round_up(longest)}"
        warning = (
            f"The neighbourhood graph is in {n_pieces:,} pieces, which were joined by their "
            f"shortest missing edges. The smallest that would have been connected is {connected}."
        )
    return Graph(edges, values[edges], reach), warning


def _rows(pairs: Pairs) -> Iterator[tuple[slice, Floats]]:
    """Runs of rows of the square matrix, infinite on the diagonal and for missing pairs."""
    for rows in row_chunks(pairs.n, pairs.n):
        block = full_rows(pairs.values, np.arange(rows.start, rows.stop), np.inf)
        yield rows, np.nan_to_num(block, nan=np.inf, posinf=np.inf) if pairs.n_missing else block


def _bridges(pairs: Pairs, pieces: Ints) -> tuple[Ints, int]:
    """The shortest edges that join the pieces, and the fewest neighbours that would have."""
    count = pieces.max() + 1
    lengths, ranks = np.full((2, count, count), np.inf)
    edges = np.zeros((count, count), np.int64)
    for rows, block in _rows(pairs):
        for i, row in enumerate(block, rows.start):
            order = np.argsort(row)
            nearest = order[np.unique(pieces[order], return_index=True)[1]]  # One in each piece.
            own, gaps = pieces[i], row[nearest]
            rank = 1 + np.searchsorted(row[order], gaps * (1 - TIED))
            ranks[own] = np.minimum(ranks[own], np.where(np.isinf(gaps), np.inf, rank))
            shorter = gaps < lengths[own]
            lengths[own, shorter] = gaps[shorter]
            edges[own, shorter] = position(i, nearest[shorter], pairs.n)
    # SciPy reads small numbers in a dense graph as absent edges. Adding 1 changes no spanning tree.
    tree = csgraph.minimum_spanning_tree(lengths + 1)
    return edges[tree.nonzero()], int(csgraph.minimum_spanning_tree(ranks).max())


def _round_up(value: float) -> str:
    step = 10 ** (np.floor(np.log10(value)) - 3)
    return f"{np.ceil(value / step * (1 - 1e-12)) * step:.4g}"


def filled_values(pairs: Pairs, exact: bool) -> Floats:
    """The dissimilarities, with each missing one replaced by a path through known pairs.

    That is the shortest path if `exact`. A start needs less, and takes a detour through one of
    the objects nearest to either end wherever there is one.
    """
    if not pairs.n_missing:
        return pairs.values
    return pairs.shared(("filled", exact), lambda: _fill(pairs, exact))


def _fill(pairs: Pairs, exact: bool) -> Floats:
    missing = np.isnan(pairs.values)
    paths = None if exact else _detours(squareform(np.where(missing, np.inf, pairs.values)))
    if paths is None or np.isinf(paths[missing]).any():
        known = np.flatnonzero(~missing)
        paths = Graph(known, pairs.values[known], np.zeros(pairs.n)).geodesics(pairs.values.dtype)
        # Separate groups of near pairs are farther apart than any objects within them.
        paths = np.minimum(paths, 2 * paths.max(where=paths < np.inf, initial=0))
    return np.where(missing, paths, pairs.values)


def _detours(matrix: Floats) -> Floats:
    paths = np.empty_like(matrix)
    for i, row in enumerate(matrix):
        near = np.flatnonzero(row <= min(float(reach_of(row, _DETOURS + 1)), 1) * (1 + TIED))
        paths[i] = (row[near, None] + matrix[near]).min(axis=0)
    return squareform(np.minimum(paths, paths.T), checks=False)
