"""Levels of measurement: the transformation f of the dissimilarities that best fits a map.

The disparities f(δ) that a level allows form a convex cone: sums and positive multiples of them are
allowed too. Fitting a level projects the map's distances on that cone. The solver does so within
each evaluation, and need not alternate between map and level: at the best disparities, refitting
them adds nothing to the gradient.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.encoding import saved
from ordinate._kernels.sums import weighted_squares

# Evaluates, at values in [0, 1], the functions of which f is a sum. Each gives one row.
Basis = Callable[[Floats], Floats]


@saved("curve")
@dataclass(frozen=True)
class Curve:
    """A fitted transformation as a table. Beyond its ends it goes on at its mean slope."""

    x: Floats
    y: Floats

    def __call__(self, values: Floats) -> Floats:
        x, y = self.x, self.y
        slope = (y[-1] - y[0]) / (x[-1] - x[0]) if len(x) > 1 else 0.0
        beyond = values - np.clip(values, x[0], x[-1])
        return np.maximum(np.interp(values, x, y) + slope * beyond, 0)

    def widened(self, factor: float) -> "Curve":
        """The same curve for dissimilarities that are `factor` times as large."""
        return Curve(self.x * factor, self.y)


class Level(ABC):
    """Fits disparities to distances, holding Σ w δ̂² at Σ w δ² so they cannot shrink."""

    def __init__(self, values: Floats, weights: Floats | None) -> None:
        self.sum_of_squares = weighted_squares(values, weights)

    @abstractmethod
    def fit_in_place(self, values: Floats) -> float | None:
        """Replace distances, of either precision, by disparities. Pairs of weight 0 get any number.

        A level with a loss of its own returns that, and sets targets that give its gradient.
        """

    def disparities(self, distances: Floats) -> Floats:
        self.fit_in_place(values := distances.astype(np.float64))
        return values

    def curve_for(self, distances: Floats, sum_of_squares: float) -> Curve:
        """The transformation that best fits these distances, scaled to this Σ w δ̂²."""
        self.sum_of_squares = sum_of_squares
        self.disparities(distances)
        return self.curve()

    def curve(self) -> Curve:
        """The transformation of the latest fit, if all pairs share one."""
        raise NotImplementedError


class LinearLevel(Level):
    """f is a sum of fixed functions, with coefficients of 0 or more."""

    def __init__(
        self, values: Floats, weights: Floats | None, basis: Callable[[Floats], Basis]
    ) -> None:
        super().__init__(values, weights)
        known = values if weights is None else values[weights > 0]
        self._range = float(known.min()), float(known[known > 0].min()), float(known.max())
        self._basis = basis(known)
        self._generators = self._basis(np.clip(values, known.min(), known.max()))
        self._weighted = self._generators if weights is None else self._generators * weights
        # With a square root of the Gram matrix, each fit is a tiny least-squares problem.
        variances, axes = np.linalg.eigh(self._weighted @ self._generators.T)
        kept = variances > 1e-13 * variances[-1]
        self._root = np.sqrt(variances[kept])[:, None] * axes.T[kept]
        self._whiten = self._root / variances[kept, None]
        self._coefficients = np.zeros(len(axes))

    def fit_in_place(self, values: Floats) -> None:
        from scipy.optimize import nnls

        moments = np.einsum("bp,p->b", self._weighted, values.astype(np.float64, copy=False))
        best = nnls(self._root, self._whiten @ moments)[0]
        norm = max(float(np.linalg.norm(self._root @ best)), 1e-300)
        self._coefficients = best * np.sqrt(self.sum_of_squares) / norm
        values[:] = np.einsum("b,bp->p", self._coefficients, self._generators)

    def curve(self) -> Curve:
        low, least, high = self._range
        x = np.union1d(np.linspace(low, high, 513), np.geomspace(least, high, 513))
        return Curve(x, self._coefficients @ self._basis(x))


def rising(function: Callable[[Floats], Floats]) -> Callable[[Floats], Basis]:
    """a + b g(δ) with b ≥ 0, and a such that no disparity is negative."""

    def build(known: Floats) -> Basis:
        lowest = function(known.min())
        return lambda x: np.stack([np.ones(len(x)), function(x) - lowest])

    return build


def logarithm(known: Floats) -> Basis:
    """a + b log δ, where a zero counts as the smallest positive δ."""
    least = known[known > 0].min()
    return rising(lambda x: np.log(np.maximum(x, least)))(known)


def monotone_spline(
    degree: int, n_knots: int, typical: Floats | None = None
) -> Callable[[Floats], Basis]:
    """A constant and the I-splines (Ramsay, 1988), with inner knots at quantiles of δ."""
    from scipy.interpolate import BSpline

    def build(known: Floats) -> Basis:
        shares = np.linspace(0, 1, n_knots + 2)[1:-1]
        inner = np.quantile(known if typical is None else typical, shares)
        breaks = np.unique(
            np.r_[known.min(), np.clip(inner, known.min(), known.max()), known.max()]
        )
        if len(breaks) == 1:
            return lambda x: np.ones((1, len(x)))
        knots = np.pad(breaks, degree, mode="edge")
        # Each generator is the sum of the B-splines from one of them onwards.
        spline = BSpline(knots, np.tri(len(knots) - degree - 1), degree)
        return lambda x: np.ascontiguousarray(spline(x).T)

    return build
