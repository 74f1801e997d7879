"""Placing new objects that were each measured against only some of the anchors, their partners.

The loss and the descent are those of `Placer`. Only the start differs: `Placer` laterates all rows
with one matrix, and here each row has other anchors and so a system of its own.
"""

from functools import partial

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._pairs.nearest import Partners
from ordinate._placement.placer import Gower, Placer
from ordinate._placement.point_descent import place_points
from ordinate._transformations.ranks import RankRecipe

_NEAREST_STARTS = 3


def place_among(placer: Placer, partners: Partners) -> Floats:
    """Minimise the model's loss over each row's partners. A copy of an anchor lands on it."""
    placed = placer.anchors[partners.rows[:, 0]]
    if (new := ~(partners.values[:, 0] <= placer.same)).any():
        partners = partners.take(new)
        located = _locate(placer, partners) * placer.scale
        placed[new] = placer.held(located, partners.values, partners.rows)
    return placed


def _locate(placer: Placer, partners: Partners) -> Floats:
    rule, (values, rows, masses) = placer.rule, partners
    assert not isinstance(rule, Gower)
    points = placer.anchors[rows] / placer.scale
    # An object far outside the map may overflow, and is refused by its result.
    with np.errstate(over="ignore", invalid="ignore"):
        values = np.where(masses > 0, values / placer.unit, 1.0)
        targets, weights = placer.terms(values, masses, rows)
        if isinstance(rule, RankRecipe):  # Ranking again would be slow.
            ideal = targets ** (1 / rule.loss.distance_power)
        else:
            ideal = rule.ideal_distances(values)
        if placer.is_local:
            guess = _mean(points, weights)[:, None]
        else:
            guess = _laterate(points, ideal**2, masses)[:, None]
        # The loss has no gradient on an anchor itself, so these starts lie a little off.
        near = points[:, :_NEAREST_STARTS]
        beside = near + np.minimum(0.01, ideal[:, :1, None]) * (guess - near)
        beside = np.where(masses[:, :_NEAREST_STARTS, None] > 0, beside, guess)
    starts = np.concatenate([guess, beside], axis=1)
    terms = points, targets, weights, starts, placer.smoothing
    return place_points(rule.loss, placer.minkowski_p, *terms, from_best=placer.is_local)


def _mean(terms: Floats, masses: Floats) -> Floats:
    """Sums run in the order of the partners, so that a row's does not depend on its padding."""
    return np.cumsum(terms * masses[:, :, None], axis=1)[:, -1] / masses.cumsum(axis=1)[:, -1:]


def _laterate(points: Floats, squares: Floats, masses: Floats) -> Floats:
    """Solve d² − ‖x‖² = c − 2 x · y over each row's partners x, by least squares."""
    mean = partial(_mean, masses=masses)
    centres = mean(points)
    offsets = points - centres[:, None]
    spread = np.stack([mean(offsets * axis[:, :, None]) for axis in np.moveaxis(offsets, 2, 0)], 1)
    pull = mean(offsets * (np.square(offsets).sum(axis=2) - squares)[:, :, None])
    return centres + 0.5 * (np.linalg.pinv(spread, rtol=1e-12) * pull[:, None]).sum(axis=2)
