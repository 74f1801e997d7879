"""The far pairs that a graph of neighbours leaves out, without which nothing holds a map open.

Shortest paths through the graph give each object a vector. A pair that is left out is as far apart
as its vectors are, and farther than the neighbours of either object.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ordinate._core.arrays import Floats, Ints
from ordinate._core.triangle import row_chunks
from ordinate._fitting import starts
from ordinate._fitting.stress import recipe_problem
from ordinate._inputs.near_lists import DETOUR
from ordinate._inputs.objects import Objects
from ordinate._losses import Stress
from ordinate._metrics.catalogue import make_metric
from ordinate._pairs.listed import ListedPairs, known_pairs
from ordinate._pairs.listed_graph import by_object
from ordinate._pairs.pairs import Pairs, Sampling
from ordinate._pairs.paths import pivot_paths
from ordinate._pairs.sampling import sampled_pairs
from ordinate._solver.classical import pivot_scaling
from ordinate._solver.solve import solve
from ordinate._transformations.recipe import Recipe

_AXES = 16
_MOST_IN_FULL = 3000
_NEAREST, _OPEN = 3, 0.9


@dataclass(frozen=True)
class Estimates:
    """In multiples of `unit`. `graph` holds each known value plus 1, since SciPy drops a 0."""

    graph: Any
    vectors: Floats
    reach: Floats
    unit: float

    def __call__(self, rows: Ints, columns: Ints) -> Floats:
        """The values from some objects to others, whether known or not, in the input's units."""
        apart = cdist(self.vectors[rows], self.vectors[columns])
        known = self.graph[rows][:, columns].toarray()
        values = np.where(known > 0, known - 1, self.of(rows[:, None], columns, apart))
        return np.where(rows[:, None] == columns, 0, values) * self.unit

    def of(self, i: Ints, j: Ints, apart: Floats) -> Floats:
        """Those of pairs that are left out, and whose vectors are so far `apart`."""
        return np.hypot(np.maximum(self.reach[i], self.reach[j]) * 1.001, apart)


def estimates(pairs: Pairs) -> Estimates:
    def compute() -> Estimates:
        listed = known_pairs(pairs)
        rows = by_object(listed)
        graph, counts = rows.matrix(rows.values + 1.0).sorted_indices(), np.diff(rows.starts)
        # An object that many others list has more pairs than neighbours, so cap their number.
        last = rows.starts[:-1] + np.minimum(counts, max(1, int(np.median(counts)))) - 1
        reach = np.where(counts, rows.values[last], 1)
        # A list may also hold some far pairs, which say nothing of where a neighbourhood ends.
        detours = _detours(rows, graph)
        reach = np.where(reach > DETOUR * detours, detours / 2, reach)
        return Estimates(graph, _vectors(listed, graph), reach, pairs.unit)

    return pairs.shared("estimates", compute)


def _detours(rows: ListedPairs, graph: Any) -> Floats:
    """For each object, the shortest way through its nearest to one that it is not paired with."""
    owners = np.flatnonzero(np.diff(rows.starts))
    first, detours = rows.starts[owners], np.full(rows.n, np.inf)
    onward = graph[rows.partners[first]].tocoo()
    i, j = owners[onward.row], onward.col
    is_new = (graph[i, j] == 0) & (i != j)
    np.minimum.at(detours, i[is_new], (rows.values[first[onward.row]] + onward.data - 1)[is_new])
    return detours


def _vectors(pairs: ListedPairs, graph: Any) -> Floats:
    paths = pivot_paths(pairs).astype(np.float64)
    vectors = pivot_scaling(paths, _AXES).T
    vectors *= np.sqrt(np.mean(paths**2) / (2 * vectors.var(axis=0).sum() or 1))
    links = graph.sign()  # The mean with its neighbours evens out the chance of single paths.
    vectors = (vectors + links @ vectors) / (1 + links.sum(axis=1))[:, None]
    count, pieces = connected_components(graph, directed=False)
    if count > 1:  # Pieces that hold no pivot would all lie on one spot.
        shifts = np.random.default_rng(0).normal(size=(count, vectors.shape[1]))
        vectors += shifts[pieces] * max(paths.max(), 2) / np.sqrt(8 * vectors.shape[1])
    return vectors


def with_far_pairs(pairs: Pairs, sampling: Sampling | None, n_jobs: int | None = None) -> Pairs:
    """All pairs, or among many objects the known ones and a sample of the rest, if `sampling`."""
    if sampling is None or pairs.n <= _MOST_IN_FULL:
        return pairs.shared("with far", lambda: _all_pairs(pairs))
    return pairs.shared(("with far", sampling), lambda: _sample(pairs, sampling, n_jobs))


def _all_pairs(pairs: Pairs) -> Pairs:
    whole, everyone, measure = pairs.whole("This"), np.arange(pairs.n), estimates(pairs)
    runs = (everyone[run] for run in row_chunks(pairs.n, pairs.n))
    values = np.concatenate([measure(run, everyone)[run[:, None] < everyone] for run in runs])
    weights = None
    if known_pairs(pairs).weights is not None:
        assert whole.weights is not None
        is_known = whole.weights > 0
        weights = np.where(is_known, whole.weights, whole.weights[is_known].mean())
    return _rescaled(replace(whole, values=values / pairs.unit, weights=weights, n_missing=0))


def _sample(pairs: Pairs, sampling: Sampling, n_jobs: int | None) -> Pairs:
    n, measure, listed = pairs.n, estimates(pairs), known_pairs(pairs)
    far = sampled_pairs(make_metric("euclidean"), Objects(measure.vectors), sampling, 2, n_jobs)
    assert far.masses is not None
    i, j = far.ends_of(slice(0, len(far.values)))
    is_new = measure.graph[i, j] == 0
    i, j, apart = i[is_new], j[is_new], far.values[is_new] * far.unit
    a, b = listed.ends(np.arange(len(listed.values)))
    owners, partners = np.r_[a, b, i], np.r_[b, a, j]
    values = np.r_[listed.values, listed.values, measure.of(i, j, apart)].astype(np.float32)
    masses = np.r_[np.ones(2 * len(a), np.float32), far.masses[is_new]]
    order, weights = np.lexsort((values, owners)), masses.copy()
    if listed.weights is not None:
        weights[: 2 * len(a)] = np.tile(listed.weights / listed.weights.mean(), 2)
    sample = replace(
        listed,
        values=values[order],
        weights=weights[order],
        given_weights=None,
        masses=masses[order],
        starts=np.r_[0, np.bincount(owners, minlength=n).cumsum()],
        partners=partners[order].astype(np.int32),
        guide=far.guide,
        sampling=sampling,
        measure=measure,
    )
    return _rescaled(sample)


def _rescaled(pairs: Pairs) -> Pairs:
    top = float(pairs.values.max())
    unit, least = pairs.unit * top, pairs.least / top
    return replace(pairs, values=pairs.values / top, unit=unit, least=least, are_nearest=False)


def hold_a_map_open(pairs: Pairs, axes: int, n_jobs: int | None) -> bool:
    """Whether the known pairs alone give a map whose neighbours are neighbours in the graph too.

    Those of a flat surface do, and give it more exactly than any estimate of the others would.
    """

    def compute() -> bool:
        graph, recipe = estimates(pairs).graph, Recipe(Stress(), pairs.least)
        if connected_components(graph, directed=False)[0] > 1:
            return False
        problem = recipe_problem(pairs, recipe, axes)
        start = starts.classical(pairs, recipe, problem, axes, n_jobs)
        points = solve(problem, start, max_iter=100, tol=1e-4, n_jobs=n_jobs).points.T
        nearest = KDTree(points).query(points, _NEAREST + 1)[1].ravel()
        own = np.arange(pairs.n).repeat(_NEAREST + 1)
        return bool(np.mean(graph[own, nearest][own != nearest] > 0) > _OPEN)

    return pairs.shared(("hold open", axes), compute)
