"""How clearly a map falls into groups: the statistic by which the null check tests for clusters.

The cordillera of "clusteredness" counts every close pair, and a rank map makes as many of those
in a cloud as among clusters. This looks only at groups, and at the valleys of density between them.
"""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform

from ordinate._core.arrays import Floats

_MOST_POINTS = 2000


def separation(points: Floats) -> float:
    """The widest valley between two groups, in multiples of the spacing within the sparser one.

    A point's spacing is the distance to its k-th nearest, and a group has more than k points.
    Groups are those of single linkage, where no link counts as shorter than the spacing at its
    ends, so that a few stragglers bridge no valley. It is 1 for a map without groups.
    """
    points = np.unique(points / np.abs(points).max(), axis=0)  # Repeats are no cluster.
    if len(points) > _MOST_POINTS:
        points = np.random.default_rng(0).choice(points, _MOST_POINTS, replace=False)
    k = max(2, round(0.6 * np.sqrt(len(points))))
    if len(points) <= k:
        return 1.0
    distances = squareform(pdist(points))
    spacings = np.partition(distances, k)[:, k]
    links = np.maximum(distances, np.maximum(spacings, spacings[:, None]))
    groups, widest = dict(enumerate(spacings[:, None])), 1.0
    joins = linkage(squareform(links, checks=False), "single")
    for number, (first, second, height, _) in enumerate(joins, len(points)):
        pair = groups.pop(int(first)), groups.pop(int(second))
        if min(map(len, pair)) > k:
            widest = max(widest, height / max(map(np.median, pair)))
        groups[number] = np.concatenate(pair)
    return float(widest)
