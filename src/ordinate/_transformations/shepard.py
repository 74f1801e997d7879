"""The pairs of a map as a Shepard diagram shows them, and the stress that they sum to."""

from functools import singledispatch
from typing import NamedTuple

import numpy as np

from ordinate._core.arrays import Floats


class Shepard(NamedTuple):
    """Some pairs of a map.

    The first two arrays are in the units of the input and of the map. `transformed` is δ^λ,
    `disparities` δ̂, `fitted` d̂ and `weights` ŵ, on the scale where the largest δ is 1. `errors`
    are the pairs' parts of the loss, up to a common factor. A pair of weight 0 does not count.
    """

    dissimilarities: Floats
    distances: Floats
    transformed: Floats
    disparities: Floats
    fitted: Floats
    weights: Floats
    errors: Floats
    through_origin: bool = True


@singledispatch
def kept_shepard(estimator: object) -> Shepard | None:
    """The diagram of the pairs that a fitted estimator kept. None if it is not one of ours.

    The indices need this but may not import the estimators, so the estimators register here.
    """
    return None


def squared_residuals(disparities: Floats, fitted: Floats, weights: Floats) -> Floats:
    """ŵ (s d̂ − δ̂)² / Σ ŵ δ̂² at the best scale s. Their sum is the square of stress-1."""
    scale = (weights * fitted * disparities).sum() / max((weights * fitted**2).sum(), 1e-300)
    total = max((weights * disparities**2).sum(), 1e-300)
    return weights * (scale * fitted - disparities) ** 2 / total


def stress_one(residual: float, virial: float, total: float) -> float:
    """Stress-1 from R = Σ ŵ (d̂ − δ̂)², V = Σ ŵ (d̂ − δ̂) d̂ and T = Σ ŵ δ̂².

    The best scale takes V² / Σ ŵ d̂² off R. Unlike 1 − cos², this keeps its digits near 0. It is
    NaN if the map is so much too large that T is lost in the round-off of R.
    """
    if residual > 1e9 * total:
        return np.nan
    fitted_squares = total + 2 * virial - residual
    if fitted_squares <= 0:
        return 1.0
    return float(np.sqrt(np.clip((residual - virial * (virial / fitted_squares)) / total, 0, 1)))
