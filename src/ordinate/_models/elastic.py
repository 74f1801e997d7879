"""Elastic scaling: Σ w (d − δ̂)² / δ̂² with δ̂ = δ^λ.

McGee (1966), The multidimensional analysis of 'elastic' distances.
"""

from typing import Any

from ordinate._fitting.declaring import number, public_model
from ordinate._fitting.iterative import IterativeModel
from ordinate._losses import Stress
from ordinate._pairs.pairs import Pairs
from ordinate._transformations.recipe import Recipe


@public_model
class ElasticScaling(IterativeModel):
    """Stress in which each pair's error is relative to its dissimilarity.

    Parameters
    ----------
    power : float, default=1
        λ, the power of the dissimilarities.
    """

    power: float = number(1.0, above=0)

    def default_space(self) -> dict[str, Any]:
        return {"power": (0.5, 4.0)}

    def _recipe(self, pairs: Pairs) -> Recipe:
        return Recipe(Stress(), pairs.least, self.power, weight_power=-2 * self.power)
