"""Hulls and ellipses around groups of points."""

import numpy as np

from ordinate._core.arrays import Floats

# 95% of a normal distribution in the plane lies within this many standard deviations.
_RADIUS = np.sqrt(-2 * np.log(0.05))


def ellipse(centre: Floats, covariance: Floats) -> Floats:
    """Points around the ellipse that holds 95% of a normal distribution."""
    variances, axes = np.linalg.eigh(covariance)
    angles = np.linspace(0, 2 * np.pi, 72, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return centre + _RADIUS * (circle * np.sqrt(np.maximum(variances, 0))) @ axes.T


def outline_of(points: Floats, kind: str) -> Floats:
    """The corners of a polygon. Too few points, or points in a row, give a line."""
    from scipy.spatial import ConvexHull, QhullError

    if len(points) < 3:
        return points
    centre, size = points.mean(axis=0), np.ptp(points, axis=0).max() or 1
    units = (points - centre) / size
    if kind == "ellipse":
        return centre + size * ellipse(np.zeros(2), np.cov(units.T))
    try:
        return points[ConvexHull(units).vertices]
    except QhullError:
        along = units[:, np.ptp(units, axis=0).argmax()]
        return points[[along.argmin(), along.argmax()]]
