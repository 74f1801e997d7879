"""What agreement in each field is worth, by the model of Fellegi and Sunter (1969).

A level of agreement is worth log(m / u), where m is its share among matches and u among other
pairs. For equal cells u is the frequency of that very value. A gap is worth nothing.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import isotonic_regression

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel
from ordinate._matching.comparison import GAP, MOVED, SAME, Compared

# The levels are agreement in tenths, from 0 to 9, then equal cells, and then a moved value.
_LEVELS = 12
_SAME, _MOVED = 10, 11
_FIRSTS = [*range(0, SAME + 1, 10), MOVED]
# What matches are taken to look like until the lists show otherwise, and how many pairs that takes.
_USUAL = np.array([0.04, 0.015, 0.015, 0.02, 0.025, 0.03, 0.04, 0.06, 0.08, 0.08, 0.58, 0.015])
_CONVICTION = 8
# Added to the other pairs, since a short list cannot show that half a name is often shared.
_BY_CHANCE = np.array([0.02, 0.3, 0.3, 0.3, 0.3, 0.3, 0.15, 0.02, 0.02, 0.02, 0.02, 0.02])
_DECAY = 0.3  # Of chance agreement from one level to the next, where it is too rare to count.


def tally(pairs: Compared, weights: Floats) -> Floats:
    """The weight of the pairs at each level of each field."""
    return np.add.reduceat(_tally(pairs.agreement, weights)[:, :GAP], _FIRSTS, axis=1)


@dataclass(frozen=True)
class FieldWeights:
    """`m` and `u` have a row for each field. `copies` is the share of matches that are exact."""

    m: Floats
    u: Floats
    copies: float

    @classmethod
    def of(cls, matches: Floats, others: Floats, step: float, copies: float) -> Self:
        """From tallies. Those of the other pairs come from a sample of one in `step`."""
        m, u = matches + _CONVICTION * _USUAL, others + _BY_CHANCE
        for level in range(1, _SAME + 1):
            below = u[:, level - 1] + (_DECAY * u[:, level - 2] if level > 1 else 0)
            u[:, level] += np.minimum(_DECAY * below, step) / 2
        u[:, 0] += 1
        u[:, _MOVED] += step / 2
        return cls(m / m.sum(axis=1)[:, None], u / u.sum(axis=1)[:, None], copies)

    @property
    def worth(self) -> Floats:
        """Of each level. More agreement is never worth less."""
        ratios = self.m / self.u
        for ratio, u in zip(ratios, self.u, strict=True):
            ratio[:_MOVED] = isotonic_regression(ratio[:_MOVED], weights=u[:_MOVED]).x
        return np.log(ratios)

    def scores(self, pairs: Compared) -> tuple[Floats, Floats]:
        """The log likelihood ratio of each pair as a retyped record, and as an exact copy."""
        worth = self.worth
        table = np.zeros((len(worth), GAP + 1))
        table[:, :SAME] = [
            np.interp(np.arange(SAME), np.arange(5, SAME, 10), w[:_SAME]) for w in worth
        ]
        table[:, SAME], table[:, MOVED] = worth[:, 0], worth[:, _MOVED]
        if_same = np.maximum(np.log(self.m[:, _SAME]), worth[:, _SAME] + np.log(self.u[:, _SAME]))
        scores = _scores(pairs.agreement, pairs.rarity, table, if_same) + np.log1p(-self.copies)
        as_copy = np.full(len(scores), -np.inf)
        if self.copies:
            copies = pairs.take(pairs.is_copy)
            rarity = np.sum(copies.rarity, axis=0, where=copies.agreement != GAP)
            as_copy[pairs.is_copy] = np.log(self.copies) + rarity
        return scores, as_copy

    def expected(self, pairs: Compared) -> tuple[float, float]:
        """The mean and the spread of the scores of matches."""
        worth, filled = self.worth, (pairs.agreement != GAP).mean(axis=1)
        means = filled * (self.m * worth).sum(axis=1)
        return means.sum(), np.sqrt(filled @ (self.m * worth**2).sum(axis=1) - means @ means)


@kernel
def _tally(agreement: Ints, weights: Floats) -> Floats:
    sums = np.zeros((len(agreement), GAP + 1))
    for f in range(len(agreement)):
        for pair in range(len(weights)):
            sums[f, agreement[f, pair]] += weights[pair]
    return sums


@kernel
def _scores(agreement: Ints, rarity: Floats, table: Floats, if_same: Floats) -> Floats:
    scores = np.zeros(agreement.shape[1])
    for f in range(len(agreement)):
        for pair in range(len(scores)):
            worth, most = table[f, agreement[f, pair]], if_same[f] + rarity[f, pair]
            # To be near a common value says no more than to have it.
            scores[pair] += (
                max(worth, most) if agreement[f, pair] == SAME else min(worth, max(most, 0))
            )
    return scores
