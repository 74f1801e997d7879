"""Sammon mapping: Σ w (d − δ̂)² / δ̂ with δ̂ = δ^λ.

Sammon (1969), A nonlinear mapping for data structure analysis.
"""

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
class Sammon(IterativeModel):
    """Stress in which a pair counts for more the more alike its objects are.

    Parameters
    ----------
    power : float, default=1
        λ, the power of the dissimilarities.
    """

    power: float = 1.0

    def _check_params(self) -> None:
        super()._check_params()
        check_number("power", self.power, above=0)

    def _recipe(self, pairs: Pairs) -> Recipe:
        return Recipe(Stress(), pairs.least, self.power, weight_power=-self.power)
