"""A smooth surface of one variable over a map: a thin plate regression spline.

Wood (2003), Thin plate regression splines. Its smoothness is chosen by restricted maximum
likelihood, as in Wood (2011).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, optimize, special
from scipy.spatial.distance import cdist

from ordinate._core.arrays import Floats
from ordinate._core.checks import check_number
from ordinate._core.errors import InputError, listing
from ordinate._core.triangle import row_chunks
from ordinate.diagnostics._circular import made_from
from ordinate.diagnostics._tables import aligned_column, chosen_axes, coordinates, measurements

_MOST_KNOTS = 500
_PLANE = 3  # The terms of a plane: a constant and two slopes. Only curvature is penalised.


@dataclass(frozen=True, eq=False)
class Surface:
    """How one variable changes over two axes of a map.

    Attributes
    ----------
    name
        The variable's name.
    r2 : float
        The share of its variance that the surface explains.
    df : float
        The effective degrees of freedom. A plane, which an arrow describes as well, has 2.
    p_value : float
        Of the F test of the unsmoothed spline against a constant. NaN if the map is an estimator
        that was made from the variable.
    fitted : Series
        The surface at each object that has a value.
    points : DataFrame
        Those objects on the two axes.
    """

    name: Any
    r2: float
    df: float
    p_value: float
    fitted: pd.Series = field(repr=False)
    points: pd.DataFrame = field(repr=False)
    _basis: Callable[[Floats], Floats] = field(repr=False)
    _coefficients: Floats = field(repr=False)

    def predict(self, points: Any) -> Floats:
        """The surface at m × 2 coordinates on its axes."""
        places = coordinates(points).to_numpy()
        if places.shape[1] != 2:
            raise InputError(f"points must have the surface's 2 axes, not {places.shape[1]}.")
        return self._basis(places) @ self._coefficients


def fit_surface(
    map: Any, variable: Any, *, dims: Sequence[int] = (1, 2), basis_size: int = 10
) -> Surface:
    """Fit a smooth surface to a variable, as vegan's `ordisurf(select = FALSE)` does.

    Parameters
    ----------
    map : fitted estimator, DataFrame or array
    variable : Series or array
        Numbers, matched by id if both sides have ids. A gap leaves the object out.
    dims : (int, int)
        The axes, counted from 1.
    basis_size : int
        The most degrees of freedom, the constant included. 3 gives a plane.
    """
    check_number("basis_size", basis_size, at_least=_PLANE, whole=True)
    frame = coordinates(map)
    if frame.shape[1] < 2 or np.size(dims) != 2:
        raise InputError("A surface needs two axes of a map.")
    frame = chosen_axes(frame, dims)
    column = aligned_column(frame.index, variable, "variable")
    name, values = column.name, measurements(column)
    label = "The variable" if name is None else listing([name])
    if values is None:
        raise InputError(f"{label} holds text or categories, and a surface needs numbers.")
    is_circular = bool(made_from(map, pd.Series(values).to_frame(name)))
    frame, values = frame[~np.isnan(values)], values[~np.isnan(values)]
    points = frame.to_numpy()
    distinct = np.unique(points, axis=0)
    if len(distinct) <= _PLANE + 1:
        raise InputError(f"{label} has values at {len(distinct)} places, and a surface needs 5.")
    if not np.ptp(values):
        raise InputError(f"{label} is constant, so it has no surface.")
    if np.linalg.matrix_rank(distinct - distinct.mean(axis=0), rtol=1e-8) < 2:
        raise InputError(f"{label} has no surface, because the objects lie on a line.")

    basis = _SplineBasis.of(distinct, min(basis_size, len(distinct) - 1, _MOST_KNOTS))
    design, mean, unit = basis(points), values.mean(), np.ptp(values)
    coefficients, df, p = _smooth(design, (values - mean) / unit)
    coefficients *= unit
    coefficients[0] += mean
    fitted = design @ coefficients
    r2 = 1 - np.sum(((values - fitted) / unit) ** 2) / np.sum(((values - mean) / unit) ** 2)
    series = pd.Series(fitted, frame.index, name=name)
    return Surface(
        name, float(r2), df, np.nan if is_circular else p, series, frame, basis, coefficients
    )


@dataclass(frozen=True)
class _SplineBasis:
    """The terms of a plane, then curved ones, scaled so that the penalty is Σ coefficient²."""

    centre: Floats
    scale: float
    knots: Floats
    bends: Floats

    @classmethod
    def of(cls, distinct: Floats, size: int) -> "_SplineBasis":
        centre, scale = distinct.mean(axis=0), float(np.ptp(distinct, axis=0).max())
        knots = (distinct - centre) / scale
        if len(knots) > _MOST_KNOTS:
            knots = np.random.default_rng(0).choice(knots, _MOST_KNOTS, replace=False)
        eigenvalues, vectors = np.linalg.eigh(_radial(knots, knots))
        leading = np.argsort(-np.abs(eigenvalues))[:size]
        eigenvalues, vectors = eigenvalues[leading], vectors[:, leading]
        free = linalg.null_space(_plane(knots).T @ vectors)
        energies, turn = np.linalg.eigh(free.T @ (eigenvalues[:, None] * free))
        kept = energies > 1e-12 * energies.max(initial=0)
        return cls(centre, scale, knots, vectors @ free @ turn[:, kept] / np.sqrt(energies[kept]))

    def __call__(self, points: Floats) -> Floats:
        points = (points - self.centre) / self.scale
        runs = row_chunks(len(points), len(self.knots))
        bends = np.vstack([_radial(points[run], self.knots) @ self.bends for run in runs])
        return np.hstack([_plane(points), bends])


def _plane(points: Floats) -> Floats:
    return np.column_stack([np.ones(len(points)), points])


def _radial(points: Floats, knots: Floats) -> Floats:
    squares = cdist(points, knots, "sqeuclidean")
    return special.xlogy(squares, squares)


def _smooth(design: Floats, values: Floats) -> tuple[Floats, float, float]:
    """The coefficients, their degrees of freedom, and the p-value, for centred values."""
    plane, bends, n = design[:, :_PLANE], design[:, _PLANE:], len(values)
    flat = np.linalg.qr(plane)[0]
    directions, sizes, turn = np.linalg.svd(bends - flat @ (flat.T @ bends), full_matrices=False)
    rest = values - flat @ (flat.T @ values)
    along = directions.T @ rest
    left = max(float(np.sum((rest - directions @ along) ** 2)), 1e-30)

    def deviance(log_penalty: float) -> float:
        """−2 log of the restricted likelihood, with the variance at its best."""
        inflation = 1 + sizes**2 / np.exp(log_penalty)
        return (n - _PLANE) * np.log(left + np.sum(along**2 / inflation)) + np.log(inflation).sum()

    # The likelihood can have several peaks, so a grid finds the highest.
    grid = 2 * np.log(sizes.max(initial=1e-30)) + np.arange(-35, 21, 0.5)
    start = min(grid, key=deviance)
    best = optimize.minimize_scalar(deviance, bounds=(start - 0.5, start + 0.5)).x
    shrunk = sizes / (sizes**2 + np.exp(best))
    curved = turn.T @ (shrunk * along)
    slopes = np.linalg.lstsq(plane, values - bends @ curved)[0]

    used, spare = design.shape[1] - 1, n - design.shape[1]
    f = max(values @ values - left, 0) / used / (left / spare)
    df = _PLANE - 1 + float(shrunk @ sizes)
    return np.concatenate([slopes, curved]), df, float(special.fdtrc(used, spare, f))
