"""Turning a finished map onto other coordinates, with all that belongs to it."""

from dataclasses import replace

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._map.details import Items, SubjectWeights
from ordinate._map.layout import Layout
from ordinate._map.restricted import Restricted, constraints_of
from ordinate._placement.placer import Gower
from ordinate._transformations.recipe import Recipe

_ALIGNED = np.cos(np.radians(5))


def best_turn(points: Floats, target: Floats) -> Floats:
    """The rotation or reflection R that brings `points` @ R nearest to `target`."""
    a, b = (_normed(each - each.mean(axis=0)) for each in (points, target))
    # Where they leave an axis open, the small term keeps it as it is.
    left, _, right = np.linalg.svd(a.T @ b + 1e-12 * np.eye(a.shape[1]))
    return left @ right


def steady_turn(points: Floats, guide: Floats) -> Floats:
    """`best_turn`, except that axes which are nearly those of the `guide` are at most flipped."""
    turn = best_turn(points, guide)
    return np.rint(turn) if np.abs(turn.diagonal()).min() > _ALIGNED else turn


def aligned(layout: Layout, target: Floats) -> Layout:
    """In the frame of `target`, which has a row for each object, of NaN for one that it lacks.

    A map whose distances are in the input's units keeps those. Any other takes the target's size.
    """
    is_known, placer = ~np.isnan(target[:, 0]), layout.placer
    ours, theirs = layout.coordinates[is_known], target[is_known]
    if len(ours) < 2:
        return layout
    layout = turned(layout, best_turn(ours, theirs))
    if layout.detail is not None:  # A restriction has an origin and a size of its own.
        return layout
    rule, ours = placer.rule, layout.coordinates[is_known]
    is_in_units = isinstance(rule, Recipe) and rule.curve is None and rule.ideal_power == 1
    factor = 1.0 if is_in_units or layout.axes else (radius(theirs) / (radius(ours) or np.inf) or 1)
    origin = theirs.mean(axis=0) - factor * ours.mean(axis=0)
    anchors, scale = factor * layout.coordinates + origin, factor * placer.scale
    placer = replace(placer, anchors=anchors, scale=scale, origin=origin)
    if isinstance(rule, Gower):  # Its inner products are those about the origin of coordinates.
        added = np.square(anchors / scale).sum(1) - np.square(layout.coordinates / scale).sum(1)
        placer = replace(placer, rule=replace(rule, diagonal=rule.diagonal + added), origin=None)
    return replace(layout, placer=placer)


def turned(layout: Layout, turn: Floats) -> Layout:
    """A centred layout, turned as far as its model allows."""
    placer, detail, axes, centre = layout.placer, layout.detail, layout.axes, np.zeros(len(turn))
    if (fixed := constraints_of(layout).fixed) is not None:
        centre = np.nanmin(fixed, axis=0)
        if (centre != np.nanmax(fixed, axis=0)).any():
            return layout
    if placer.minkowski_p is not None or isinstance(detail, SubjectWeights):
        turn = np.diag(np.where(turn.diagonal() < 0, -1.0, 1.0))  # The axes have a meaning.

    def moved(points: Floats) -> Floats:
        # Unlike BLAS, einsum treats every object alike, so those that coincide still do.
        return np.einsum("na,ab->nb", points - centre, turn) + centre

    anchors, origin = moved(placer.anchors), placer.origin
    if isinstance(detail, Items):
        detail = replace(detail, points=moved(detail.points))
    if isinstance(detail, Restricted) and detail.variables and detail.coefficients is not None:
        detail = replace(detail, coefficients=detail.coefficients @ turn)
        anchors = detail.positions(detail.variables.terms)  # type: ignore[union-attr]
    if axes is not None:  # Each axis keeps its true share of the variance.
        sizes, shares = (
            each @ turn**2 for each in (axes.eigenvalues, axes.explained_variance_ratio)
        )
        axes = replace(axes, eigenvalues=sizes, explained_variance_ratio=shares)
    origin = None if origin is None else moved(origin[None])[0]
    placer = replace(placer, anchors=anchors, origin=origin)
    return replace(layout, placer=placer, detail=detail, axes=axes)


def radius(points: Floats) -> float:
    """The root mean square distance from the centre."""
    size = np.abs(points).max() or 1.0
    return float(size * np.sqrt((points / size).var(axis=0).sum()))


def _normed(points: Floats) -> Floats:
    return points / (np.abs(points).max() or 1)
