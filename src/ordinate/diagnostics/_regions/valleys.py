"""Whether two sets of objects are two heaps, or two parts of one."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import bdtr

from ordinate._core.arrays import Floats, Ints

_NEAR_SIDE = 60  # Objects.
_PLAIN = 2.5  # Means that are this many times the sum of the spreads apart need no counting.
_DEPTH = 0.8  # A valley is less dense than this share of the lower peak.
# How seldom flat ground may look like the valley. The sets were cut where the map was thin, so this
# is a threshold, set on clouds of many shapes, and no probability.
_DOUBT = 1e-3
_DETOUR = 1.15  # As at a corner of 120°.
_TOUCHING = 0.35  # The length of the links between two sets, over their mean dissimilarity.
_FORMLESS = 0.6  # The mean square within a set, over that to the other set.
_STARTS, _ENDS = np.array(np.triu_indices(17, 2)) / 16


def has_valley(a: Ints, b: Ints, links: Any, points: Floats, dissimilarities: Floats) -> bool:
    """Whether few objects lie between the two, on the line that joins their centres."""
    if _is_horseshoe(a, b, links[a][:, b], dissimilarities):
        return False
    if _has_valley(a, b, dissimilarities):
        return True
    # A much larger set may be bent or of several heaps, so its near side is also taken alone.
    most = max(_NEAR_SIDE, 2 * min(len(a), len(b)))
    small, large = sorted((a, b), key=len)
    near = large[np.argsort(cdist(points[small], points[large]).min(axis=0))[:most]]
    return len(near) < len(large) and _has_valley(small, near, dissimilarities)


def _is_horseshoe(a: Ints, b: Ints, across: Any, dissimilarities: Floats) -> bool:
    """Whether they touch far off the line between their centres, which then crosses a hollow.

    `across` are the links from `a` to `b`.
    """
    between = dissimilarities[np.ix_(a, b)]
    if (across * between).sum() >= _TOUCHING * across.sum() * between.mean():
        return False
    border = np.append(across.sum(axis=1), across.sum(axis=0))
    both, is_a = np.append(a, b), np.arange(len(border)) < len(a)
    weights = np.array([is_a, border, ~is_a], np.float32)
    weights /= weights.sum(axis=1, keepdims=True)
    means = weights @ np.square(dissimilarities[np.ix_(both, both)]) @ weights.T
    if max(means[0, 0], means[2, 2]) > _FORMLESS * means[0, 2]:
        return False  # Its centre lies nowhere, so every way to it is a detour.
    # Centres are as far apart as their objects, less the spreads. No object counts against itself.
    spreads = means.diagonal() / 2 / np.maximum(1 - np.square(weights).sum(axis=1), 0.5)
    apart = np.sqrt(np.maximum(means - spreads - spreads[:, None], 0))
    return bool(apart[0, 1] + apart[1, 2] > _DETOUR * apart[0, 2])


def _has_valley(a: Ints, b: Ints, dissimilarities: Floats) -> bool:
    left, right = _on_line(dissimilarities, a, b), -_on_line(dissimilarities, b, a)
    spreads = (left.std(ddof=1) + right.std(ddof=1)) * (1 + 1 / min(len(a), len(b)))
    is_plain = right.mean() - left.mean() > _PLAIN * spreads + 1e-6
    return bool(is_plain or _doubt_of_valley(left, right) < _DOUBT)


def _on_line(dissimilarities: Floats, own: Ints, other: Ints) -> Floats:
    """With Euclidean distances, the positions of `own` on the line between the two centres.

    An object's own 0 is left out, or every set would seem to hold together.
    """
    within = np.square(dissimilarities[np.ix_(own, own)]).sum(axis=1, dtype=float) / (len(own) - 1)
    return within - np.square(dissimilarities[np.ix_(own, other)]).mean(axis=1, dtype=float)


def _doubt_of_valley(left: Floats, right: Floats) -> float:
    """How often the emptiest stretch between two heaps would be as empty if there were none."""
    line, start, end = np.sort(np.append(left, right)), np.median(left), np.median(right)
    if end - start <= 1e-6 * np.abs(line).max():
        return 1.0
    lows, highs = start + (end - start) * _STARTS, start + (end - start) * _ENDS
    between = np.searchsorted(line, highs) - np.searchsorted(line, lows, "right")
    doubts = []
    for heap in left, right:
        low, high = np.quantile(heap, [0.15, 0.85], method="nearest")
        count = np.searchsorted(line, high, "right") - np.searchsorted(line, low)
        share = _DEPTH * (highs - lows) / (_DEPTH * (highs - lows) + high - low)
        doubts.append(bdtr(between, between + count - 1, share))
    return float(np.maximum(*doubts).min())
