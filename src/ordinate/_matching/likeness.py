"""Allowing for records that are alike without being the same.

The model takes fields to be independent, and they are not: two restaurants in one hotel share a
street, a town and a telephone. Where two fields often agree together, as a town and its postcode
do, the `Overlap` is counted once. Still more pairs reach a high score by chance than it expects.
Their number falls steadily as the score rises, whereas matches form a hump. The two are told apart
by their shapes, and no score is left above the log odds of the hump against the slope.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._matching.comparison import GAP, SAME

_LOWEST, _STEP = -4, 0.5  # Of the log odds that are looked at.
_SLOPES = np.array([[1], [0.6], [0.35]])  # With independent fields, it would be 1.
_FREEDOM = 5  # Of the hump, which is Student's t.
_CONVICTION = 5  # As many pairs as the hump that was expected counts for.
_STRETCH = 6  # Steps.
_ROUNDS = 60
_AGREES = 60
_WINDOW = -1, 3  # Scores count as near from one spread below to three above, where matches lie.
_MARGIN = 1.5  # Like things come in clumps, so their number in one list is only a rough guide.


class Overlap(NamedTuple):
    """Two fields that agree together by chance `exp(size)` times as often as if independent."""

    first: int
    second: int
    size: float

    def of(self, agreement: Ints) -> Floats:
        return self.size * (_agrees(agreement[self.first]) & _agrees(agreement[self.second]))


def overlaps(agreement: Ints, n_matches: float) -> list[Overlap]:
    """The strongest among random pairs, of which up to `n_matches` may be matches.

    They form a tree, so that nothing is taken off twice.
    """
    agrees, is_filled = _agrees(agreement).astype(float), (agreement != GAP).astype(float)
    both, alone = agrees @ agrees.T, agrees @ is_filled.T
    by_chance = (alone * alone.T + 1e-9) / (is_filled @ is_filled.T + 1e-9)
    is_plain = np.triu(both > by_chance + 3 * np.sqrt(by_chance) + 2 * n_matches + 4, 1)
    tree = minimum_spanning_tree(-np.log(np.where(is_plain, both / by_chance, 1))).tocoo()
    return list(map(Overlap, tree.row, tree.col, -tree.data))


def _agrees(agreement: Ints) -> Bools:
    return (agreement >= _AGREES) & (agreement <= SAME)


def excess(log_odds: Floats, shares: Floats, mean: float, spread: float) -> tuple[Floats, Floats]:
    """A grid of log odds, and by how much each is too high.

    `mean` and `spread` are those expected of matches. Pairs shape the hump by their `shares`.
    """
    mean = max(mean, 0)
    x = np.arange(_LOWEST, log_odds.max(initial=mean) + 2, _STEP) + _STEP / 2
    seen = log_odds >= _LOWEST
    bins = ((log_odds[seen] - _LOWEST) / _STEP).astype(np.intp)
    counts, shaping = np.bincount(bins, minlength=len(x)), np.bincount(bins, shares[seen], len(x))
    slopes = np.exp(-_SLOPES * (x - _LOWEST))
    slopes /= slopes.sum(axis=1, keepdims=True)
    # However ill the hump fits, a slope cannot pass over a stretch where there are too few pairs.
    there, *needed = (np.convolve(each, np.ones(_STRETCH), "valid") for each in (counts, *slopes))
    largest = np.min((there + np.sqrt(there) + 1) / np.maximum(needed, 1e-100), axis=1)
    n_matches, centre, width = len(bins) / 2 + 1, mean, spread
    sizes = np.full(len(slopes), n_matches / len(slopes))
    for _ in range(_ROUNDS):
        pull = (_FREEDOM + 1) / (_FREEDOM + ((x - centre) / width) ** 2)
        hump = pull ** ((_FREEDOM + 1) / 2)
        hump *= n_matches / hump.sum()
        slope = sizes @ slopes + 1e-100
        sizes = np.minimum(sizes * (slopes @ (counts / (slope + hump))), largest)
        is_match = hump / (slope + hump)
        n_matches, pull = counts @ is_match + 0.5, pull * shaping * is_match
        centre = (pull @ x + _CONVICTION * mean) / (pull.sum() + _CONVICTION)
        squares = pull @ (x - centre) ** 2 + _CONVICTION * spread**2
        width = max(_STEP, np.sqrt(squares / (shaping @ is_match + _CONVICTION)))
    most = np.maximum.accumulate(np.log(hump / slope))
    return x, np.maximum(x - most, 0)


def ceiling(scores: Floats, within: Floats, scale: float, spread: float) -> Floats:
    """The most log odds that each pair may have, given the scores of pairs `within` one list.

    Each of those stands for `scale` pairs of the two lists that are only alike. So of the pairs
    with scores near its own, only the surplus can be matches. `spread` is that of matches' scores.
    """
    bounds = scores + spread * np.array(_WINDOW)[:, None]
    found, alike = (np.ptp(np.searchsorted(np.sort(each), bounds), 0) for each in (scores, within))
    return np.log(np.maximum(found / (_MARGIN * scale * alike + 1e-9) - 1, 0.1))
