"""Allowing for records that are alike without being the same.

The model takes fields to be independent, and they are not: two restaurants in one hotel share a
street, a town and a telephone. So more pairs reach a high score by chance than it expects. Their
number falls steadily as the score rises, whereas matches form a hump. The two are told apart by
their shapes, and no score is left above the log odds of the hump against the slope.
"""

import numpy as np

from ordinate._core.arrays import Floats

_LOWEST, _STEP = -4, 0.5  # Of the log odds that are looked at.
_SLOPES = np.array([[1], [0.6], [0.35]])  # With independent fields, it would be 1.
_FREEDOM = 5  # Of the hump, which is Student's t.
_CONVICTION = 5  # As many pairs as the hump that was expected counts for.
_ROUNDS = 60


def tempered(log_odds: Floats, shares: Floats, mean: float, spread: float) -> Floats:
    """`mean` and `spread` are those expected of matches. Pairs shape the hump by their `shares`."""
    mean = max(mean, 0)
    x = np.arange(_LOWEST, log_odds.max(initial=mean) + 2, _STEP) + _STEP / 2
    seen = log_odds >= _LOWEST
    bins = ((log_odds[seen] - _LOWEST) / _STEP).astype(np.intp)
    counts, shaping = np.bincount(bins, minlength=len(x)), np.bincount(bins, shares[seen], len(x))
    slopes = np.exp(-_SLOPES * (x - _LOWEST))
    slopes /= slopes.sum(axis=1, keepdims=True)
    n_matches, centre, width = len(bins) / 2 + 1, mean, spread
    sizes = np.full(len(slopes), n_matches / len(slopes))
    for _ in range(_ROUNDS):
        pull = (_FREEDOM + 1) / (_FREEDOM + ((x - centre) / width) ** 2)
        hump = pull ** ((_FREEDOM + 1) / 2)
        hump *= n_matches / hump.sum()
        slope = sizes @ slopes + 1e-100
        sizes *= slopes @ (counts / (slope + hump))
        is_match = hump / (slope + hump)
        n_matches, pull = counts @ is_match + 0.5, pull * shaping * is_match
        centre = (pull @ x + _CONVICTION * mean) / (pull.sum() + _CONVICTION)
        squares = pull @ (x - centre) ** 2 + _CONVICTION * spread**2
        width = max(_STEP, np.sqrt(squares / (shaping @ is_match + _CONVICTION)))
    most = np.maximum.accumulate(np.log(hump / slope))
    return log_odds - np.interp(log_odds, x, np.maximum(x - most, 0))
