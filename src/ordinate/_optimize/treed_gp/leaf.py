"""One leaf's model, z ~ Normal(Fβ, σ²K), with a flat prior on β and rows (1, x) in F.

LAPACK is called directly, since at this size SciPy's checks cost more than the factorisations.
"""

import math
from functools import cached_property

import numpy as np
from scipy.linalg.blas import dtrsm
from scipy.linalg.lapack import dgeqp3, dgeqrf, dpotrf

from ordinate._core.arrays import Floats
from ordinate._optimize.treed_gp.priors import LEAST_NUGGET, Correlation, VariancePrior

_RANK_TOLERANCE = 1e-6


class Cell:
    """The observations in one box of the partition, and what all models of them share."""

    def __init__(self, x: Floats, z: Floats) -> None:
        self.x, self.z = x, z

    @cached_property
    def sloped(self) -> list[int]:
        """The inputs that get a slope: all but those constant or collinear within the cell."""
        triangle, order, *_ = dgeqp3(self.x - self.x[0])
        return sorted(order[: np.count_nonzero(abs(triangle.diagonal()) > _RANK_TOLERANCE)] - 1)

    @cached_property
    def columns(self) -> Floats:
        """[F z]."""
        return np.asfortranarray(self.beside_trend(self.x, self.z))

    @cached_property
    def squares(self) -> Floats:
        """The p × n² squared differences between observations along each input."""
        return squared_differences(self.x, self.x)

    def beside_trend(self, x: Floats, last: Floats | float) -> Floats:
        """Rows (1, x, last)."""
        rows = np.ones((len(x), len(self.sloped) + 2))
        rows[:, 1:-1], rows[:, -1] = x[:, self.sloped], last
        return rows


class Leaf:
    """A cell with a correlation. With K = LLᵀ, all follows from the QR factors of L⁻¹[F z]."""

    def __init__(self, cell: Cell, correlation: Correlation) -> None:
        self.cell, self.correlation = cell, correlation
        self.linear = not any(correlation.curved)

    def log_likelihood(self, prior: VariancePrior) -> float:
        """The density of z, with β and σ² integrated out.

        (2π)^(−n/2) (|V| / |K|)^½ (c/2)^(a/2) Γ(ν/2) / [Γ(a/2) ((c + ψ)/2)^(ν/2)],
        where V = (FᵀK⁻¹F)⁻¹, ψ is the generalised residual sum of squares and ν = a + n − m.
        """
        shape, scale = self.variance_posterior(prior)
        return self._summary[0] + _log_normaliser(*prior) - _log_normaliser(shape, scale)

    def variance_posterior(self, prior: VariancePrior) -> tuple[float, float]:
        """ν and c + ψ, with which σ² ~ InverseGamma(ν / 2, (c + ψ) / 2)."""
        n, width = self.cell.columns.shape
        return prior.shape + n - (width - 1), prior.scale + self._summary[1]

    def predict(self, x: Floats) -> tuple[Floats, Floats]:
        """The mean of the surface at each row of `x`, and its variance as a multiple of σ².

        The variance includes the uncertainty of β. It leaves out the nugget, which more trials
        cannot reduce.
        """
        root, whitened, triangle = self._factors
        m = whitened.shape[1] - 1
        unexplained = self.cell.beside_trend(x, 0)
        variance = np.ones(len(x))
        if root is not None:
            cross = self._correlate(squared_differences(self.cell.x, x)).reshape(-1, len(x))
            cross = dtrsm(1, root, cross.T, side=1, lower=1, trans_a=1)  # Rows (L⁻¹k)ᵀ.
            unexplained -= cross @ whitened
            variance -= np.einsum("ij,ij->i", cross, cross)
        # Each row is now (f − FᵀK⁻¹k, −zᵀK⁻¹k), and V = (RᵀR)⁻¹.
        trend = dtrsm(1, triangle[:m, :m], unexplained[:, :m], side=1)
        mean = trend @ triangle[:m, m] - unexplained[:, m]
        variance += np.einsum("ij,ij->i", trend, trend)
        return mean, np.maximum(variance, LEAST_NUGGET)

    def _correlate(self, squares: Floats) -> Floats:
        ranges, curved, _ = self.correlation
        return np.exp(np.dot([-b / d for b, d in zip(curved, ranges, strict=True)], squares))

    @cached_property
    def _factors(self) -> tuple[Floats | None, Floats, Floats]:
        """L (None in a linear leaf), L⁻¹[F z], and the latter's R in an upper triangle."""
        n, nugget = len(self.cell.z), self.correlation.nugget
        if self.linear:
            root, whitened = None, self.cell.columns / math.sqrt(1 + nugget)
        else:
            matrix = self._correlate(self.cell.squares)
            matrix[:: n + 1] += nugget
            root, _ = dpotrf(matrix.reshape(n, n).T, lower=1, clean=0, overwrite_a=1)
            whitened = dtrsm(1, root, self.cell.columns, lower=1)
        return root, whitened, dgeqrf(whitened)[0]

    @cached_property
    def _summary(self) -> tuple[float, float]:
        """log[(2π)^(−n/2) (|V| / |K|)^½], and ψ."""
        root, whitened, triangle = self._factors
        n, m = len(whitened), whitened.shape[1] - 1
        if root is None:
            log_root = n / 2 * math.log1p(self.correlation.nugget)
        else:
            log_root = sum(map(math.log, root.diagonal().tolist()))
        pivots = triangle.diagonal().tolist()
        log_root += sum(map(math.log, map(abs, pivots[:m])))
        return -n / 2 * math.log(2 * math.pi) - log_root, pivots[m] ** 2 if n > m else 0.0


def squared_differences(first: Floats, second: Floats) -> Floats:
    differences = first.T.copy()[:, :, None] - second.T.copy()[:, None, :]
    return np.square(differences, out=differences).reshape(len(differences), -1)


def _log_normaliser(shape: float, scale: float) -> float:
    return shape / 2 * math.log(scale / 2) - math.lgamma(shape / 2)
