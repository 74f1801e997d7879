"""Which of the reference objects become landmarks.

A selection returns their rows, and how many reference objects each stands for. It never takes two
objects that share a position in the map, so it may return fewer than `count`.
"""

from collections.abc import Callable

import numpy as np

from ordinate._core.arrays import Floats, Ints

# The dissimilarities from one reference object to all of them.
Measure = Callable[[int], Floats]


def select(
    name: str, points: Floats, measure: Measure, count: int, seed: int
) -> tuple[Ints, Floats]:
    """Up to `count` landmarks among the objects at `points`, and their masses."""
    _, first, places = np.unique(points, axis=0, return_index=True, return_inverse=True)
    if len(first) <= count:
        first.sort()
        return first, np.bincount(places)[places[first]].astype(np.float64)
    rows, masses = SELECTIONS[name](points, places, measure, count, seed)
    return rows, masses * (len(points) / masses.sum())


def _representative(
    points: Floats, places: Ints, measure: Measure, count: int, seed: int
) -> tuple[Ints, Floats]:
    """The object nearest each k-means centre of the map, with the mass of its cluster."""
    from sklearn.cluster import KMeans

    _, first, copies = np.unique(places, return_index=True, return_counts=True)
    distinct = points[first] / np.abs(points).max()
    k_means = KMeans(count, n_init=1, random_state=seed).fit(distinct, sample_weight=copies)
    clusters = k_means.labels_
    gaps = np.square(distinct - k_means.cluster_centers_[clusters]).sum(axis=1)
    # Both members of a cluster of two are equally near, which round-off must not decide.
    order = np.argsort(gaps.astype(np.float32), kind="stable")
    found, nearest = np.unique(clusters[order], return_index=True)
    rows, masses = first[order[nearest]], np.bincount(clusters, copies)[found]
    return np.sort(rows), masses[np.argsort(rows)]


def _random(
    points: Floats, places: Ints, measure: Measure, count: int, seed: int
) -> tuple[Ints, Floats]:
    """Draws until it has `count` positions. A draw that repeats one adds to that one's mass."""
    drawn = np.random.default_rng(seed).permutation(len(points))
    fresh = np.sort(np.unique(places[drawn], return_index=True)[1])[:count]
    rows = np.sort(drawn[fresh])
    return rows, np.bincount(places[drawn[: fresh[-1] + 1]])[places[rows]].astype(np.float64)


def _farthest(
    points: Floats, places: Ints, measure: Measure, count: int, seed: int
) -> tuple[Ints, Floats]:
    """From a random start, each time the object most dissimilar to its nearest landmark."""
    rows = [int(np.random.default_rng(seed).integers(len(points)))]
    gaps = np.full(len(points), np.inf)
    while len(rows) < count:
        gaps = np.fmin(gaps, measure(rows[-1]))
        gaps[places == places[rows[-1]]] = -np.inf
        rows.append(int(gaps.argmax()))
    return np.array(rows), np.ones(count)


SELECTIONS = {"representative": _representative, "random": _random, "farthest": _farthest}
