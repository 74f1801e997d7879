"""The pairs of a fitted map, as a Shepard diagram shows them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.encoding import saved
from ordinate._core.triangle import objects_at
from ordinate._dissimilarity.pairs import Pairs
from ordinate._solver.distances import map_distances
from ordinate._solver.placement import Placer

_MOST_KEPT = 20_000


@saved
@dataclass(frozen=True)
class PairSample:
    """Every `stride`-th pair of a `Pairs`, in its unit."""

    values: Floats
    weights: Floats | None
    stride: int
    twins: Ints | None

    @classmethod
    def of(cls, pairs: Pairs, most: int | None = _MOST_KEPT) -> "PairSample":
        stride = 1 if most is None else -(-len(pairs.values) // most)
        values, weights = (
            None if array is None else np.ascontiguousarray(array[::stride], np.float64)
            for array in (pairs.values, pairs.weights)
        )
        assert values is not None
        return cls(values, weights, stride, pairs.twins)

    def objects(self, n: int) -> tuple[Ints, Ints]:
        return objects_at(np.arange(len(self.values)) * self.stride, n)

    def known(self, n: int) -> tuple[Floats, Floats]:
        """The values with 0 for NaN, and the weights with 0 for missing pairs and for twins."""
        weights = np.ones(len(self.values)) if self.weights is None else self.weights
        if self.twins is not None:
            i, j = self.objects(n)
            weights = weights * (self.twins[i] != self.twins[j])
        return np.nan_to_num(self.values), weights

    def distances(self, placer: Placer) -> Floats:
        """The distances of these pairs, on the scale on which the model was fitted."""
        points = placer.anchors / placer.scale
        if self.stride == 1:
            return map_distances(points.T, placer.minkowski_p)
        i, j = self.objects(len(points))
        return np.linalg.norm(points[i] - points[j], placer.minkowski_p or 2, axis=1)


class Shepard(NamedTuple):
    """Every `stride`-th pair in condensed order.

    The first two arrays are in the units of the input and of the map. `transformed` is δ^λ,
    `disparities` δ̂, `fitted` d̂ and `weights` ŵ, on the scale where the largest δ is 1. `misfits`
    are the pairs' parts of the loss, up to a common factor. A pair of weight 0 does not count.
    """

    dissimilarities: Floats
    distances: Floats
    transformed: Floats
    disparities: Floats
    fitted: Floats
    weights: Floats
    misfits: Floats
    stride: int
    through_origin: bool = True


def squared_residuals(disparities: Floats, fitted: Floats, weights: Floats) -> Floats:
    """ŵ (s d̂ − δ̂)² / Σ ŵ δ̂² at the best scale s. Their sum is the square of stress-1."""
    scale = (weights * fitted * disparities).sum() / max((weights * fitted**2).sum(), 1e-300)
    total = max((weights * disparities**2).sum(), 1e-300)
    return weights * (scale * fitted - disparities) ** 2 / total


def stress_one(residual: float, virial: float, total: float) -> float:
    """Stress-1 from R = Σ ŵ (d̂ − δ̂)², V = Σ ŵ (d̂ − δ̂) d̂ and T = Σ ŵ δ̂².

    The best scale takes V² / Σ ŵ d̂² off R. Unlike 1 − cos², this keeps its digits near 0.
    """
    fitted_squares = total + 2 * virial - residual
    if fitted_squares <= 0:
        return 1.0
    return float(np.sqrt(np.clip((residual - virial * (virial / fitted_squares)) / total, 0, 1)))
