"""Sammon mapping: Σ w (d − δ̂)² / δ̂ with δ̂ = δ^λ.

Sammon (1969), A nonlinear mapping for data structure analysis.
"""

from ordinate._fitting.declaring import number, public_model
from ordinate._fitting.iterative import IterativeModel
from ordinate._losses import Stress
from ordinate._pairs.pairs import Pairs
from ordinate._transformations.recipe import Recipe


@public_model
class Sammon(IterativeModel):
    """Stress in which a pair counts for more the more alike its objects are.

    Parameters
    ----------
    power : float, default=1
        λ, the power of the dissimilarities.
    """

    power: float = number(1.0, above=0)

    def _recipe(self, pairs: Pairs) -> Recipe:
        return Recipe(Stress(), pairs.least, self.power, weight_power=-self.power)
