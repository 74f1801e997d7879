"""Placing objects by BFGS in NumPy, where Newton's kernel in `point_descent.py` cannot.

That kernel needs a free point whose loss is a sum over its distances. Here the point may be held to
a sphere, be seen through several subjects' weights, or have its disparities refitted as it moves.
Rows are worked side by side for speed. Unlike in one L-BFGS over all of them, each takes its own
steps and stops on its own, so no result depends on the batch.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ordinate._core.arrays import Floats, Ints
from ordinate._kernels.geometry import axis_term, direction, squared_distance
from ordinate._losses import Loss

# Takes some rows' positions and the numbers of those rows to their losses and gradients.
RowObjective = Callable[[Floats, Ints], tuple[Floats, Floats]]

_MOST_STEPS = 200
_TOL = 1e-9


def descend_rows(
    objective: RowObjective, own: ArrayLike, common: Floats, reach: float, tries: int | None = 3
) -> Floats:
    """Each row's best position after descents from its `tries` best starts. NaN if it overflows.

    A row has its `own` starts, in an array of shape (starts, rows, axes), and those `common` to
    all, of shape (starts, axes). A first step has the length `reach`.
    """
    own = np.asarray(own)
    starts = np.concatenate([own, np.repeat(common[:, None], own.shape[1], axis=1)])
    rows = np.arange(starts.shape[1])
    with np.errstate(all="ignore"):  # A step that overflows is not taken.
        order = np.argsort([objective(start, rows)[0] for start in starts], axis=0, kind="stable")
        ends = [_descend(objective, starts[chosen, rows], reach) for chosen in order[:tries]]
    points, losses = map(np.array, zip(*ends, strict=True))
    best = np.nan_to_num(losses, nan=np.inf).argmin(axis=0)
    return np.where(np.isfinite(losses[best, rows])[:, None], points[best, rows], np.nan)


def _descend(objective: RowObjective, points: Floats, reach: float) -> tuple[Floats, Floats]:
    count, axes = points.shape
    rows = np.arange(count)
    losses, gradients = objective(points, rows)
    steepness = np.maximum(np.sqrt(_dot(gradients, gradients)), 1e-150)
    inverses = np.eye(axes) * (reach / steepness)[:, None, None]
    shares = np.ones(count)
    for _ in range(_MOST_STEPS):
        steps = -shares[rows, None] * _dot(inverses[rows], gradients[rows, None])
        slopes = _dot(steps, gradients[rows])
        going = (-slopes > _TOL * np.abs(losses[rows])) & (_dot(steps, steps) > (_TOL * reach) ** 2)
        rows, steps, slopes = rows[going], steps[going], slopes[going]
        if not len(rows):
            break
        tried, new = objective(points[rows] + steps, rows)
        fell = tried <= losses[rows] + 1e-4 * slopes
        shares[rows] = np.where(fell, 1.0, 0.3 * shares[rows])
        moved, steps, new = rows[fell], steps[fell], new[fell]
        inverses[moved] = _updated(inverses[moved], steps, new - gradients[moved])
        points[moved] += steps
        losses[moved], gradients[moved] = tried[fell], new
    return points, losses


def _updated(inverses: Floats, steps: Floats, changes: Floats) -> Floats:
    """BFGS's estimates of the inverse Hessians. Where the loss is concave, steps just double."""
    bends, images = _dot(steps, changes)[:, None, None], _dot(inverses, changes[:, None])
    mixed = steps[:, :, None] * images[:, None]
    gain = (1 + _dot(changes, images)[:, None, None] / bends) * steps[:, :, None] * steps[:, None]
    updated = inverses + (gain - mixed - mixed.swapaxes(1, 2)) / bends
    return np.where(bends > 0, updated, 2 * inverses)


def _dot(a: Floats, b: Floats) -> Floats:
    return (a * b).sum(axis=-1)


def anchored_loss(
    loss: Loss, p: float | None, anchors: Floats, points: Floats, targets: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """Σ w loss(‖y − anchor‖, t) for each row y of `points`, and its gradient."""
    gaps = [axis[:, None] - others for axis, others in zip(points.T, anchors.T, strict=True)]
    squares = squared_distance(sum(axis_term(gap, p) for gap in gaps) + 1e-100, p)
    costs, slopes = (np.where(weights > 0, weights * x, 0) for x in loss.pair(squares, targets))
    gradients = [2 * _dot(slopes, direction(gap, squares, p)) for gap in gaps]
    return costs.sum(axis=1), np.column_stack(gradients)


def spread_out(points: Floats, count: int) -> Floats:
    """Up to `count` rows of `points`, each as far as can be from those before it."""
    chosen, gaps = [], np.square(points - points.mean(axis=0)).sum(axis=1)
    for _ in range(min(count, len(points))):
        chosen.append(points[gaps.argmax()])
        away = np.square(points - chosen[-1]).sum(axis=1)
        gaps = away if len(chosen) == 1 else np.minimum(gaps, away)
    return np.array(chosen)


def place_on_sphere(
    loss: Loss, p: float | None, anchors: Floats, targets: Floats, weights: Floats, starts: Floats
) -> Floats:
    """`place_points` on the sphere about the origin that holds the anchors."""
    radius = float(np.linalg.norm(anchors, axis=1).mean())
    weights = np.broadcast_to(weights, targets.shape)

    def projected(points: Floats) -> Floats:
        return points * (radius / np.maximum(np.sqrt(_dot(points, points)), 1e-300))[..., None]

    def objective(points: Floats, rows: Ints) -> tuple[Floats, Floats]:
        lengths = np.sqrt(_dot(points, points))[:, None]
        outward = points / lengths
        costs, forces = anchored_loss(
            loss, p, anchors, radius * outward, targets[rows], weights[rows]
        )
        return costs, (forces - _dot(forces, outward)[:, None] * outward) * (radius / lengths)

    # The anchors may cover only a part of the sphere, so starts also lie opposite them.
    around = spread_out(np.vstack([anchors, -anchors]), 12)
    around[:, 0] += 1e-3 * radius  # The loss has no gradient on an anchor itself.
    points = descend_rows(objective, projected(starts.swapaxes(0, 1)), around, 0.1 * radius)
    return projected(points)
