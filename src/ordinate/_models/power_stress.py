"""Power stress: Σ w δ^ρ (d^κ − δ^λ)².

Buja and others (2008), Data visualization with multidimensional scaling. Rusch, Mair and Hornik
(2021), Cluster optimized proximity scaling.
"""

import math
from typing import Any

import numpy as np

from ordinate import _losses as losses
from ordinate._fitting.declaring import number, public_model
from ordinate._fitting.iterative import IterativeModel
from ordinate._pairs.pairs import Pairs
from ordinate._solver.problem import Evaluation, Problem
from ordinate._transformations.recipe import AnyRecipe, Recipe


@public_model
class PowerStress(IterativeModel):
    """Stress with a power on each of the distances, the dissimilarities and the weights.

    r-stress is `distance_power=2 * r`, and s-stress is `distance_power=2, power=2`.

    `distance_power=0` is Ramsay's limit, Σ ŵ (log d − log δ^λ)². Its `stress_` is the weighted
    root mean square of those log ratios at the map's best scale, so that 0.1 means a typical error
    of about 10%. It depends on no unit, and may exceed 1.

    Parameters
    ----------
    distance_power : float, default=1
        κ, the power of the map's distances.
    power : float, default=1
        λ, the power of the dissimilarities.
    weight_power : float, default=0
        ρ. Below 0 small dissimilarities count for more, and above 0 large ones do.
    """

    distance_power: float = number(1.0, at_least=0)
    power: float = number(1.0, above=0)
    weight_power: float = number(0.0)

    def default_space(self) -> dict[str, Any]:
        space = {"power": (0.5, 6.0), "weight_power": (-3.0, 3.0)}
        # Ramsay's stress is on another scale, so it is not compared with that of other powers.
        return {"distance_power": (0.5, 3.0), **space} if self.distance_power else space

    def _recipe(self, pairs: Pairs) -> Recipe:
        special: dict[float, losses.Loss] = {0: losses.LogStress(), 1: losses.Stress()}
        loss = special.get(self.distance_power, losses.PoweredStress(float(self.distance_power)))
        return Recipe(loss, pairs.least, self.power, self.weight_power)

    def _stress(self, pairs: Pairs, recipe: AnyRecipe, problem: Problem, at: Evaluation) -> float:
        if self.distance_power:
            return super()._stress(pairs, recipe, problem, at)
        mass = problem.total_weight
        return math.sqrt(np.maximum(0, at.loss / mass - (at.virial / (2 * mass)) ** 2))
