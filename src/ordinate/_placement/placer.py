"""Placing new objects on a fixed map, each on its own, from its dissimilarities to anchors."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._core.encoding import saved
from ordinate._core.jit import fast_kernel
from ordinate._pairs.graphs import Graph
from ordinate._placement.point_descent import for_kernel, place_points
from ordinate._placement.row_descent import place_on_sphere
from ordinate._transformations.ranks import RankRecipe
from ordinate._transformations.recipe import AnyRecipe, Recipe, nearest_reach, sampled_count

_STARTS_IF_ROUGH = 4
_MOST_DETOUR = 2.0


@saved("gower_rule")
@dataclass(frozen=True)
class Gower:
    """Gower's (1968) formula for a strain model, whose B has this `diagonal`.

    Its dissimilarities are √((δ^power + added)² + added_square).
    """

    diagonal: Floats
    power: float = 1.0
    added: float = 0.0
    added_square: float = 0.0

    def squares(self, values: Floats) -> Floats:
        return (values**self.power + self.added) ** 2 + self.added_square

    def take(self, rows: Ints, least_neighbors: int) -> Self:
        return replace(self, diagonal=self.diagonal[rows])


@saved("routes")
@dataclass(frozen=True)
class Routes:
    """Geodesics from a new object to the `anchors`, through its neighbours among them.

    Its neighbours are its `n_neighbors` nearest and all within `radius`. The graph's lengths are
    multiples of `unit`.
    """

    graph: Graph
    unit: float
    n_neighbors: int
    radius: float
    anchors: Ints

    @cached_property
    def _between_anchors(self) -> Floats:
        return self.graph.paths_from(self.anchors)[:, self.anchors] * self.unit

    def __call__(self, values: Floats) -> Floats:
        known = np.where(np.isnan(values), np.inf, values)
        reach = np.maximum(nearest_reach(known, self.n_neighbors), self.radius)
        near = (known <= reach) & (known < np.inf)
        if len(self.anchors) < len(self.graph.reach):
            near &= self._is_no_shortcut(known)
        geodesics = np.empty(values.shape)
        for row, path, through in zip(known, geodesics, near, strict=True):
            np.min(row[through, None] + self._between_anchors[through], axis=0, out=path)
        return geodesics

    def _is_no_shortcut(self, values: Floats) -> Bools:
        """Sampled anchors are sparse, and some that are near lie on another fold of the surface.

        The graph's path to those from the nearest anchor is far longer than that by the object.
        """
        direct = values + values.min(axis=1, keepdims=True)
        return self._between_anchors[values.argmin(axis=1)] <= _MOST_DETOUR * direct

    def take(self, rows: Ints, least_neighbors: int) -> Self:
        wanted = least_neighbors if self.radius else self.n_neighbors
        count = sampled_count(wanted, len(rows) / len(self.anchors), least_neighbors)
        return replace(self, n_neighbors=count, anchors=self.anchors[rows])


@saved("placer")
@dataclass(frozen=True)
class Placer:
    """Takes new × anchors dissimilarities in input units, with NaN if missing, to coordinates.

    `rule` sees dissimilarities divided by `unit` and coordinates divided by `scale`. An anchor
    stands for `masses` objects. An object within `same` of an anchor is a copy, and lands on it.
    If it is that near to several that differ, `row_means` tell which of them it is. A map that
    is not centred has its centre at `origin`. If it lies `on_sphere`, so do new objects. If
    anchors repeat others and share their mass, `originals` has the row that each one is or repeats.

    An anchor with much mass would push near objects out of a hole around it, where the objects
    that it stands for push from all sides. So its `spreads` s turn each distance d, and each ideal
    one, into √(d² + s²).
    """

    anchors: Floats
    rule: AnyRecipe | Gower
    unit: float
    scale: float
    same: float
    minkowski_p: float | None = None
    routes: Routes | None = None
    masses: Floats | None = None
    row_means: Floats | None = None
    spreads: Floats | None = None
    origin: Floats | None = None
    on_sphere: bool = False
    originals: Ints | None = None

    def take(self, rows: Ints, masses: Floats | None = None) -> Self:
        """A placer that uses only some anchors, each standing for `masses` objects."""
        least = self.anchors.shape[1] + 1
        if masses is None:
            masses = np.full(len(rows), self.anchor_masses.sum() / len(rows))
        return replace(
            self,
            anchors=self.anchors[rows],
            rule=self.rule.take(rows, least),
            routes=self.routes and self.routes.take(rows, least),
            masses=np.asarray(masses, np.float64),
            row_means=None,
            spreads=None,
            originals=None,
        )

    def __call__(self, values: Floats) -> Floats:
        copies, originals = self.copies(values)
        if not len(originals):
            return self.held(self.locate(values), values)
        placed = np.empty((len(values), self.anchors.shape[1]))
        placed[copies] = self.anchors[originals]
        if not copies.all():
            placed[~copies] = self.held(self.locate(values[~copies]), values[~copies])
        return placed

    def held(self, placed: Floats, values: Floats, rows: Ints | None = None) -> Floats:
        """The positions, drawn to the anchors that they nearly copy: any, or those in `rows`."""
        if not (isinstance(self.rule, RankRecipe) and self.rule.is_smooth):
            return placed
        holds = self.rule.holds(values / self.unit, rows)
        new, near = np.nonzero(holds)
        anchors, sums = self.anchors[near if rows is None else rows[new, near]], placed.copy()
        np.add.at(sums, new, holds[new, near, None] * anchors)
        drawn = sums / (1 + np.bincount(new, holds[new, near], len(placed)))[:, None]
        if self.on_sphere:
            drawn *= (np.linalg.norm(placed, axis=1) / np.linalg.norm(drawn, axis=1))[:, None]
        return drawn

    def copies(self, values: Floats) -> tuple[Bools, Ints]:
        """Which rows are copies of an anchor, and of which anchors."""
        copies = np.fmin.reduce(values, axis=1) <= self.same
        gaps = np.fmin(values[copies], np.inf)
        if self.row_means is not None:
            means = np.nanmean(values[copies], axis=1, keepdims=True)
            gaps = np.where(gaps <= self.same, np.abs(self.row_means - means), np.inf)
        return copies, gaps.argmin(axis=1)

    def locate(self, values: Floats) -> Floats:
        """The positions that the model gives, with no regard for copies."""
        # An object far outside the map may overflow, and is refused by its result.
        with np.errstate(over="ignore", invalid="ignore"):
            values = ranked = self._as_fitted(values)
            masses = self.anchor_masses[None, :]
            if (missing := np.isnan(values)).any():
                ranked, masses = np.where(missing, np.inf, values), masses * ~missing
                values = np.where(missing, 1.0, values)
            if isinstance(self.rule, Gower):
                squares = self.rule.squares(values)
                return self._laterate(squares, self.rule.diagonal, masses) * self.scale
            guess = self._guess(np.square(_ideal(self.rule, values, masses)), masses)[:, None]
            if self.originals is not None:  # Or all the starts might lie beside one spot.
                ranked = np.where(self.originals == np.arange(len(self.anchors)), ranked, np.inf)
            # The loss has a cusp at an anchor itself, so those starts are set a little off.
            beside = 0.99 * self._points[_nearest(ranked, self.rule)] + 0.01 * guess
            starts = np.concatenate([guess, beside], axis=1)
            terms = self.rule.terms(values, masses)
            if isinstance(self.rule, Recipe) and self.rule.loss.traits.resolves_any_distance:
                # A new object may lie nearer to an anchor than any two training objects did.
                terms = replace(self.rule, least=self.same / self.unit).targets(values), terms[1]
            loss, (targets, weights), floors = self.rule.loss, terms, np.zeros(1)
            if self.spreads is not None:
                floors, power = np.square(self.spreads / self.scale), loss.distance_power
                targets = (np.maximum(targets, 0) ** (2 / power) + floors) ** (power / 2)
        points, p = self._points, self.minkowski_p
        if self.on_sphere:
            return place_on_sphere(loss, p, points, targets, weights, starts) * self.scale
        placed = place_points(loss, p, points, targets, weights, starts, floors) * self.scale
        return placed if self.origin is None else placed + self.origin

    def spread_out(self, spreads: Floats) -> Self:
        """With these `spreads`, if the loss has ideal Euclidean distances to add them to."""
        if isinstance(self.rule, Gower) or self.minkowski_p is not None or self.on_sphere:
            return self
        return replace(self, spreads=spreads) if self.rule.loss.traits.has_powered_targets else self

    def ideal_distances(self, values: Floats) -> Floats:
        """The distances in the map that would fit these dissimilarities exactly."""
        with np.errstate(over="ignore", invalid="ignore"):
            values = self._as_fitted(values)
            if isinstance(self.rule, Gower):
                return np.sqrt(self.rule.squares(values)) * self.scale
            return _ideal(self.rule, values, self.anchor_masses) * self.scale

    def _as_fitted(self, values: Floats) -> Floats:
        return (values if self.routes is None else self.routes(values)) / self.unit

    def _guess(self, squares: Floats, masses: Floats) -> Floats:
        """Lateration, moved out from the centre until the mean square distance is as wanted.

        Lateration projects, and so falls short by the dimensions that the map lacks.
        """
        shares = masses / masses.sum(axis=1, keepdims=True)
        means = row_products(shares, self._moments)
        centres, norms = means[:, 1:], means[:, 0]
        offsets = self._laterate(squares, self._moments[0], masses) - centres
        wanted = (shares * squares).sum(axis=1) - norms + np.square(centres).sum(axis=1)
        factors = np.sqrt(np.maximum(1, wanted / (np.square(offsets).sum(axis=1) + 1e-30)))
        return centres + factors[:, None] * offsets

    @cached_property
    def _moments(self) -> Floats:
        """A row of the anchors' squared norms, and then one for each axis."""
        return np.array([np.square(self._points).sum(axis=1), *self._points.T])

    @cached_property
    def _points(self) -> Floats:
        return (self.anchors if self.origin is None else self.anchors - self.origin) / self.scale

    @cached_property
    def anchor_masses(self) -> Floats:
        return np.ones(len(self.anchors)) if self.masses is None else self.masses

    @cached_property
    def _lateration(self) -> Floats:
        return _lateration(self._points, self.anchor_masses)

    def _laterate(self, squares: Floats, norms: Floats, masses: Floats) -> Floats:
        """Solve δ² − ‖x‖² = c − 2 x · y over the anchors x, by least squares."""
        placed = row_products(norms[None], self._lateration) - row_products(
            squares, self._lateration
        )
        for row in np.flatnonzero(~masses.all(axis=1)):
            placed[row] = _lateration(self._points, masses[row]) @ (norms - squares[row])
        return placed


def _ideal(rule: AnyRecipe, values: Floats, masses: Floats) -> Floats:
    """Only a rank depends on the other anchors, and on how many objects they stand for."""
    if isinstance(rule, RankRecipe):
        return rule.ideal_distances(values, masses)
    return rule.ideal_distances(values)


def _nearest(values: Floats, rule: AnyRecipe) -> Ints:
    """The anchors beside which to start."""
    if rule.loss.traits.has_hollows or isinstance(rule, RankRecipe):
        return np.argsort(values, axis=1, kind="stable")[:, :_STARTS_IF_ROUGH]
    return values.argmin(axis=1)[:, None]


def _lateration(points: Floats, masses: Floats) -> Floats:
    roots = np.sqrt(masses)
    offsets = points - np.average(points, axis=0, weights=masses)
    return np.ascontiguousarray(0.5 * np.linalg.pinv(offsets * roots[:, None], rtol=1e-7) * roots)


def row_products(rows: Floats, others: Floats) -> Floats:
    """rows · othersᵀ. Unlike BLAS, it sums each row in the same order whatever the batch."""
    if rows.shape[1] != others.shape[1]:
        raise ValueError("rows of different lengths have no product")
    return _row_products(for_kernel(rows), for_kernel(others))


@fast_kernel
def _row_products(rows: Floats, others: Floats) -> Floats:
    products = np.empty((len(rows), len(others)))
    for i in range(len(rows)):
        for k in range(len(others)):
            product = 0.0
            for j in range(rows.shape[1]):
                product += rows[i, j] * others[k, j]
            products[i, k] = product
    return products
