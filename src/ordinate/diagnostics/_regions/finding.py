"""The groups of a map that also stand apart in the dissimilarities.

The map is cut into more pieces than it has groups. Pieces are then joined until the dissimilarities
show a neck or a valley between any two, so a clump that the map alone made does not last. A neck is
a border that few links between true neighbours cross, beside those that cross a piece's waist.
"""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist, squareform

from ordinate._core.arrays import Floats, Ints
from ordinate.diagnostics._regions.valleys import has_valley

FEWEST = 4  # Objects in a region.
FAR_OUT = 5  # Times the extent of all the others.
_NEIGHBORS, _ONE_WAY = 10, 0.15  # A link counts for little unless each is the other's neighbour.
_NECK, _ERRORS = 0.55, 1.7  # A neck is below this share of the waist, by this many standard errors.
_LOOSE = 1.5  # A piece with more links out than this many waists is part of something.
_MOST_ENDS = 40  # The objects from which a piece's axis is found.
_MOST_AT_A_GLANCE, _CLEAR_STEP = 12, 1.3


def find_groups(points: Floats, dissimilarities: Floats) -> Ints:
    """A label for each point, with gaps in their numbers, and −1 for none."""
    labels, rows = np.full(len(points), -1), _within_reach(dissimilarities)
    if len(rows) < len(points):
        points, dissimilarities = points[rows], dissimilarities[np.ix_(rows, rows)]
    labels[rows] = _groups(points, dissimilarities)
    return labels


def _within_reach(dissimilarities: Floats) -> Ints:
    """All but the few objects so far out that they would rule every mean and every axis."""
    if len(dissimilarities) < 2 * FEWEST:
        return np.arange(len(dissimilarities))
    # The dissimilarities to a few objects tell: one that is far out is far from most of them.
    remoteness = np.median(dissimilarities[:, :: 1 + len(dissimilarities) // _MOST_ENDS], axis=1)
    return np.flatnonzero(remoteness <= FAR_OUT * (np.sort(remoteness)[-FEWEST] or np.inf))


def _groups(points: Floats, dissimilarities: Floats) -> Ints:
    labels = _pieces(points)
    if labels.max() > 0 and dissimilarities.any():
        graph = _Adjacency(points, dissimilarities)
        for ease in 1.5, 1, 1:  # The plain cases first: larger pieces have truer borders.
            labels = graph.joined(graph.settled(labels), ease)
        labels = graph.without_stragglers(_without_rest(labels, dissimilarities))
        if len(set(labels) - {-1}) > 1:
            return labels
    return np.full(len(points), -1)


def _pieces(points: Floats) -> Ints:
    from sklearn.cluster import HDBSCAN

    size = max(FEWEST, round(len(points) ** 0.5 / 4))
    if len(points) < 2 * size:
        return np.full(len(points), -1)
    labels = HDBSCAN(size, size // 2, cluster_selection_method="leaf", copy=True).fit_predict(
        points
    )
    if (is_core := labels >= 0).any():
        labels = labels[is_core][KDTree(points[is_core]).query(points)[1]]
    return labels


class _Adjacency:
    """Links between true neighbours."""

    def __init__(self, points: Floats, dissimilarities: Floats) -> None:
        self._points, self._dissimilarities = points, dissimilarities
        n, rng = len(points), np.random.default_rng(0)
        count = min(_NEIGHBORS, max(3, n // 5))
        self._near = np.empty((n, count), np.intp)
        for i, row in enumerate(dissimilarities):
            untied = row + 1e-9 * rng.random(
                n
            )  # Else the first of many copies would get all links.
            untied[i] = np.inf
            self._near[i] = np.argpartition(untied, count)[:count]
        starts = np.arange(n + 1) * count
        out = sparse.csr_array((np.ones(n * count), self._near.ravel(), starts), (n, n))
        self._links = (1 - 2 * _ONE_WAY) * out * out.T + _ONE_WAY * (out + out.T)

    def settled(self, labels: Ints) -> Ints:
        """Each object moves to the piece that it has most links with."""
        for _ in range(2):
            own = np.eye(labels.max() + 1)[labels]
            labels = (self._links @ own + 0.6 * own).argmax(axis=1)
        return np.unique(labels, return_inverse=True)[1]

    def joined(self, labels: Ints, ease: float) -> Ints:
        """The closest pair goes first, so that a group is whole when it meets another."""
        own = np.eye(labels.max() + 1)[labels]
        borders, sizes = own.T @ (self._links @ own), own.sum(axis=0)
        np.fill_diagonal(borders, 0)
        waists = np.array([[self._waist(np.flatnonzero(column))] for column in own.T])
        are_apart = np.zeros(borders.shape, bool)
        while True:
            widest = borders.max(axis=1, keepdims=True)
            is_loose = borders.sum(axis=1, keepdims=True) > ease * _LOOSE * waists
            is_wide = borders > np.maximum(
                ease * _NECK * waists - _ERRORS * waists**0.5, widest / 2
            )
            is_open = (is_wide | (is_loose & (borders == widest))) & ~are_apart
            pulls = is_open * borders / np.sqrt(np.outer(sizes, sizes))
            if not pulls.any():
                return labels
            a, b = np.unravel_index(pulls.argmax(), pulls.shape)
            first, second = np.flatnonzero(labels == a), np.flatnonzero(labels == b)
            is_narrow = borders[a, b] < waists[[a, b]].min()
            if is_narrow and has_valley(
                first, second, self._links, self._points, self._dissimilarities
            ):
                are_apart[a, b] = are_apart[b, a] = True
                continue
            labels[second], sizes[a] = a, sizes[a] + sizes[b]
            waists[a] = self._waist(np.append(first, second))
            borders[a] = borders[:, a] = borders[a] + borders[b]
            borders[a, a] = borders[b] = borders[:, b] = are_apart[a] = are_apart[:, a] = 0

    def _waist(self, rows: Ints) -> float:
        """The links across a piece's long axis. Of three cuts, one may fall in a neck."""
        if len(rows) < FEWEST:
            return 0.0
        # The axis is that of the dissimilarities, since the map may have torn or folded the piece.
        ends = rows[:: 1 + len(rows) // _MOST_ENDS]
        centred = np.square(self._dissimilarities[np.ix_(rows, ends)])
        centred -= centred.mean(axis=0)
        centred -= centred.mean(axis=1, keepdims=True)
        along = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
        ranks, links = (along.argsort().argsort() + 0.5) / len(rows), self._links[rows][:, rows]
        return float(max((ranks < cut) @ links @ (ranks >= cut) for cut in (0.3, 0.5, 0.7)))

    def without_stragglers(self, labels: Ints) -> Ints:
        """An object is in no region if its true neighbours are elsewhere, or very far away."""
        is_kept = (labels[self._near] == labels[:, None]).mean(axis=1) >= 0.3
        reach = np.sort(np.take_along_axis(self._dissimilarities, self._near, axis=1))[:, 2]
        for label in np.unique(labels):
            is_in = labels == label
            is_kept[is_in] &= reach[is_in] <= 6 * max(np.quantile(reach[is_in], 0.9), reach.mean())
            is_kept[is_in] &= is_kept[is_in].sum() >= max(FEWEST, is_in.sum() / 2)
        return np.where(is_kept, labels, -1)


def _mean_dissimilarities(labels: Ints, dissimilarities: Floats) -> tuple[Floats, Floats]:
    """Between each two regions, and the weights that average over a region's objects."""
    shares = (labels[:, None] == np.arange(labels.max() + 1)).astype(np.float32)
    shares /= shares.sum(axis=0)
    return shares.T @ dissimilarities @ shares, shares


def _without_rest(labels: Ints, dissimilarities: Floats) -> Ints:
    """What is left between tight groups is no group, if its objects are as far apart as any."""
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(sizes) < 3:
        return labels
    means = _mean_dissimilarities(labels, dissimilarities)[0]
    within, others = means.diagonal(), sizes * (1 - np.eye(len(sizes)))
    closeness = 1 - within / np.average(means, axis=1, weights=others)
    return np.where(closeness[labels] < np.median(closeness) / 10, -1, labels)


def coarser_levels(labels: Ints, points: Floats, dissimilarities: Floats) -> list[Ints]:
    """Up to two ways to gather the regions, each a new label for every old one, the finer first."""
    if labels.max() < 3:
        return []
    means, shares = _mean_dissimilarities(labels, dissimilarities)
    centres = shares.T @ points
    # Regions belong together if they are alike, and can share a name only if they lie together.
    apart = np.sqrt(means * cdist(centres, centres))
    tree = linkage(squareform(apart, checks=False), "average")
    heights = np.maximum(tree[::-1, 2], np.finfo(float).tiny)
    levels: list[Ints] = []
    count = len(centres)
    while len(levels) < 2 and count >= 4:
        options = np.arange(max(2, count // 6), count // 2 + 1)
        steps = heights[options - 2] / heights[options - 1]
        if count <= _MOST_AT_A_GLANCE and steps.max() < _CLEAR_STEP:
            break
        count = int(options[steps.argmax()])
        levels.append(fcluster(tree, count, "maxclust") - 1)
    return levels
