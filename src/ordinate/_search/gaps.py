"""Whether the empty bands in a map are in the data too.

A model that draws neighbours together also widens the chance holes of one cloud into gaps.
"""

import math

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.triangle import full_rows, row_chunks
from ordinate.indices._dissimilarities import Dissimilarities
from ordinate.indices._gap import splits

_WIDE = 0.33  # Of the map's radius. Plain MDS leaves up to about 0.25 in a cloud.
_FEW = 100  # With fewer objects, chance leaves wider gaps.
_NEIGHBORS = 10
_FEW_LINKS = 0.05  # Of the smaller group's. The chance gaps of clouds were crossed by 0.09 or more.
# The same for mutual neighbours: 0.06 or more, except in flat clouds, for which plain MDS wins.
_FEW_MUTUAL = 0.05

_WINDOW = 0.15  # Half its width, where the two groups' middles are 1 apart.
_VALLEY = (0.3, 0.4, 0.5, 0.6, 0.7)
_SIGMAS = 3.2  # In clouds of five shapes, no valley of 250 was deeper than 2.7.


def false_gap(points: Floats, data: Dissimilarities) -> float:
    """The widest gap between large groups that the dissimilarities do not bear out, or 0."""
    wide = _WIDE * math.sqrt(max(1, _FEW / len(points)))
    for split in splits(points[:, :2], wide):
        if not _are_apart(split.first, split.second, data):
            return split.width
    return 0.0


def _are_apart(first: Ints, second: Ints, data: Dissimilarities) -> bool:
    """Whether few neighbours link two groups, or the data thin out on the way between them."""
    objects = np.concatenate([first, second])
    sides = np.zeros(data.n, int)
    sides[first], sides[second] = -1, 1
    size = min(len(first), len(second))
    count = min(_NEIGHBORS, size - 1 if size < _NEIGHBORS else size // 2)
    neighbors, places = np.full((data.n, count), -1), []
    for run in row_chunks(len(objects), data.n):
        rows = full_rows(data.values, objects[run], np.nan)
        nearest = np.argpartition(rows, count)[:, :count]  # NaN sorts last.
        is_known = ~np.isnan(np.take_along_axis(rows, nearest, axis=1))
        neighbors[objects[run]] = np.where(is_known, nearest, -1)
        # For vectors, this is the position along the line through the two centroids.
        places.append(_mean_square(rows[:, first]) - _mean_square(rows[:, second]))
    if _are_few_links(neighbors, sides, size):
        return True
    return _has_valley(np.concatenate(places), sides[objects] < 0)


def _are_few_links(neighbors: Ints, sides: Ints, size: int) -> bool:
    """A loose group finds neighbours in a tight one beside it, but they are not mutual."""
    is_known = neighbors >= 0
    crosses = is_known & (sides[neighbors] * sides[:, None] < 0)
    if size < _NEIGHBORS:
        return not crosses.any()
    is_mutual = is_known & (neighbors[neighbors] == np.arange(len(sides))[:, None, None]).any(2)
    fewer = min(is_mutual[sides == side].sum() for side in (-1, 1))
    are_few = crosses.sum() <= _FEW_LINKS * size * neighbors.shape[1]
    return bool(are_few or (crosses & is_mutual).sum() < _FEW_MUTUAL * fewer)


def _mean_square(rows: Floats) -> Floats:
    """An object with no known pair counts as being at the largest dissimilarity, 1."""
    counts = np.count_nonzero(~np.isnan(rows), axis=1)
    return np.where(counts, np.nansum(np.square(rows), axis=1) / np.maximum(counts, 1), 1)


def _has_valley(places: Floats, is_first: np.ndarray) -> bool:
    low, high = np.median(places[is_first]), np.median(places[~is_first])

    def near(place: float) -> int:
        middle = low + place * (high - low)
        return int(np.count_nonzero(np.abs(places - middle) < _WINDOW * (high - low)))

    peak, valley = min(near(0), near(1)), min(map(near, _VALLEY))
    return 2 * valley < peak and peak - valley > _SIGMAS * math.sqrt(peak + valley)
