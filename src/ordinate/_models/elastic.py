"""Elastic scaling: Σ w (d − δ̂)² / δ̂² with δ̂ = δ^λ.

McGee (1966), The multidimensional analysis of 'elastic' distances.
"""

from typing import Any

from ordinate._core.checks import check_number
from ordinate._fitting.documentation import documented
from ordinate._fitting.iterative import IterativeModel
from ordinate._fitting.model import parameters
from ordinate._losses import Stress
from ordinate._map.mapper import savable
from ordinate._pairs.pairs import Pairs
from ordinate._transformations.recipe import Recipe


@savable
@documented
@parameters
class ElasticScaling(IterativeModel):
    """Stress in which each pair's error is relative to its dissimilarity.

    Parameters
    ----------
    power : float, default=1
        λ, the power of the dissimilarities.
    """

    power: float = 1.0

    def default_space(self) -> dict[str, Any]:
        return {"power": (0.5, 4.0)}

    def _check_params(self) -> None:
        super()._check_params()
        check_number("power", self.power, above=0)

    def _recipe(self, pairs: Pairs) -> Recipe:
        return Recipe(Stress(), pairs.least, self.power, weight_power=-2 * self.power)
