"""Elastic scaling: Σ w (d − δ̂)² / δ̂² with δ̂ = δ^λ.

McGee (1966), The multidimensional analysis of 'elastic' distances.
"""

from typing import Any

from ordinate._core.encoding import saved
from ordinate._dissimilarity.pairs import Pairs
from ordinate._models.documentation import documented
from ordinate._models.stress import StressModel
from ordinate._solver.losses import Stress
from ordinate._solver.recipe import Recipe


@saved
@documented
class ElasticScaling(StressModel):
    """Stress in which each pair's error is relative to its dissimilarity.

    Parameters
    ----------
    power : float, default=1
        λ, the power of the dissimilarities.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        power: float = 1.0,
        metric: Any = "euclidean",
        metric_params: dict[str, Any] | None = None,
        init: Any = "classical",
        n_init: int = 1,
        max_iter: int = 1000,
        tol: float | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.n_components = n_components
        self.power = power
        self.metric = metric
        self.metric_params = metric_params
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def default_space(self) -> dict[str, Any]:
        return {"power": (0.5, 4.0)}

    def _recipe(self, pairs: Pairs) -> Recipe:
        return Recipe(Stress(), pairs.least, self.power, weight_power=-2 * self.power)
