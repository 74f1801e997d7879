"""The default search keeps the groups of its default rank map, unless it gains much for them.

Fidelity is highest where objects are spread evenly, so on its own it trades the space between
groups for a few per cent more neighbours. With more axes it gains more by that, and soon prefers
plain MDS. But such maps are mostly made to be clustered.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from ordinate._core.arrays import Floats
from ordinate._search.stoploss import Stoploss
from ordinate._search.trial import Judge, Trial

INDISTINCT = "gains too little on the default rank map to make up for less distinct groups"
MARGINAL = "gains too little on the default rank map for the gain to hold beyond a subset"

# Of the logarithm of Stoploss, for each axis after the first. In two dimensions, a lower power won
# about 0.03 on clustered data and 0.1 on a curved sheet. In five, it won 0.1 to 0.2 on both.
_GAIN, _MOST_GAIN = 0.08, 0.32
_SLACK = 0.02  # Of the contrast.
_FEW, _MANY = 50, 150  # Few objects make no groups, so the gain that is needed rises between these.
_PROBES = 300
FLAT = 0.02  # A map with less misfit shows the groups as the data have them.


@dataclass(frozen=True)
class Standard:
    """The default's `loss` and `contrast`, and the `gain` that is worth some of that."""

    stoploss: Stoploss
    loss: float
    contrast: float
    gain: float
    is_subset: bool

    @classmethod
    def of(cls, default: Trial, stoploss: Stoploss, is_subset: bool) -> Self | None:
        """None if there are no groups to keep, or the default itself may not be chosen."""
        if default.embedding is None or default.flaw or len(default.embedding) <= _FEW:
            return None
        n, axes = default.embedding.shape
        gain = min(_GAIN * (axes - 1), _MOST_GAIN) * min(1, (n - _FEW) / (_MANY - _FEW))
        loss = stoploss.on_sum_scale(default)
        return cls(stoploss, loss, contrast(default.embedding), gain, is_subset)

    def __call__(self, trial: Trial) -> Trial:
        """The trial, with a flaw if it would beat the default and should not."""
        if trial.embedding is None or trial.flaw or trial.misfit < FLAT:
            return trial
        if not 0 < self.loss - self.stoploss.on_sum_scale(trial) < self.gain:
            return trial
        if contrast(trial.embedding) < (1 - _SLACK) * self.contrast:
            return replace(trial, flaw=INDISTINCT)
        return replace(trial, flaw=MARGINAL) if self.is_subset else trial


@dataclass(frozen=True, kw_only=True)
class StrictJudge(Judge):
    """Also holds each trial to the `standard`."""

    standard: Standard

    def __call__(self, trial: Trial) -> Trial:
        return self.standard(super().__call__(trial))


def contrast(points: Floats) -> float:
    """The mean logarithm of how much further an object's 150th nearest is than its 15th."""
    n, points = len(points), points / np.abs(points).max()
    ranks = [min(15, n // 10), min(150, 2 * n // 5)]
    squares = cdist(points[:: math.ceil(n / _PROBES)], points, "sqeuclidean")
    near, far = np.sort(squares)[:, ranks].T + 1e-5  # Copies lie at no distance.
    return float(np.log(far / near).mean() / 2)
