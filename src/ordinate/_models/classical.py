"""Classical scaling, or principal coordinates analysis: the eigenvectors of −½ J δ^(2λ) J.

Torgerson (1952), Multidimensional scaling: I. Theory and method. Gower (1966), Some distance
properties of latent root and vector methods used in multivariate analysis.
"""

from typing import Any

from ordinate._core.encoding import saved
from ordinate._models.documentation import documented
from ordinate._models.strain import StrainModel


@saved
@documented
class ClassicalMDS(StrainModel):
    """Classical scaling, also called PCoA. On Euclidean distances it is PCA.

    It cannot weight pairs. Weights count in `stress_` alone, and a pair that is missing or has
    weight 0 is replaced by its shortest path through the others, with a warning.

    Parameters
    ----------
    power : float, default=1
        λ, the power of the dissimilarities.
    additive_constant : {"cailliez", "lingoes"}, optional
        Make the dissimilarities Euclidean first, as δ + c or as √(δ² + 2c).
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        power: float = 1.0,
        additive_constant: str | None = None,
        metric: Any = "euclidean",
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.power = power
        self.additive_constant = additive_constant
        self.metric = metric
        self.metric_params = metric_params
        self.n_jobs = n_jobs
