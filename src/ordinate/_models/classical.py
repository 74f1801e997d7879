"""Classical scaling, or principal coordinates analysis: the eigenvectors of −½ J δ^(2λ) J.

Torgerson (1952), Multidimensional scaling: I. Theory and method. Gower (1966), Some distance
properties of latent root and vector methods used in multivariate analysis.
"""

from ordinate._core.checks import check_choice
from ordinate._fitting.declaring import public_model
from ordinate._fitting.strain import StrainModel

_EUCLIDEAN = ("euclidean", "l2", "hellinger", "robust_aitchison", "mahalanobis", "seuclidean")


@public_model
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
    restriction : {"linear"}, optional
        Keep the axes linear in the `variables` of `fit`. That is distance-based redundancy analysis
        (McArdle and Anderson, 2001), and the eigenvalues are those of its constrained axes.
    """

    power: float = 1.0
    additive_constant: str | None = None
    restriction: str | None = None

    def _check_params(self) -> None:
        super()._check_params()
        if self.restriction is not None:
            check_choice("The restriction of ClassicalMDS", self.restriction, ("linear",))

    def _is_euclidean(self) -> bool:
        return self.metric in _EUCLIDEAN and not self.metric_params and self.power <= 1
