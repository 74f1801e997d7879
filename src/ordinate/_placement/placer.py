"""Placing new objects on a fixed map, from their dissimilarities to its objects, the anchors.

Each object is placed on its own. A classical map has a formula for that. In any other, the object
starts from lateration, which solves for a position as if all distances were exact, and then
descends the loss that the map was fitted by.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._core.encoding import saved
from ordinate._kernels.sums import row_products
from ordinate._losses import RatioStress
from ordinate._pairs.graphs import Graph
from ordinate._placement.point_descent import place_points
from ordinate._placement.row_descent import place_on_sphere
from ordinate._transformations.ranks import RankRecipe
from ordinate._transformations.recipe import AnyRecipe, Recipe, nearest_reach, sampled_count

_STARTS_IF_ROUGH = 4
_MOST_DETOUR = 2.0


@saved("gower_rule")
@dataclass(frozen=True)
class Gower:
    """Gower's (1968) formula for adding a point to a map made by classical scaling.

    `diagonal` is that of the matrix of inner products. The map was fitted to the dissimilarities
    √((δ^power + added)² + added_square).
    """

    diagonal: Floats
    power: float = 1.0
    added: float = 0.0
    added_square: float = 0.0

    def squares(self, values: Floats) -> Floats:
        return (values**self.power + self.added) ** 2 + self.added_square

    def ideal_distances(self, values: Floats) -> Floats:
        return np.sqrt(self.squares(values))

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
        """Which anchors lie on the same fold of the surface as the object's nearest one.

        Landmarks are sparse, so a near one may lie across a gap. The graph's path to it from the
        nearest anchor is then far longer than the way through the new object.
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

    `rule` is the model's, and sees dissimilarities divided by `unit` and coordinates divided by
    `scale`. An object within `same` of an anchor is a copy, and lands on it. The rest is optional:

    - `masses`: how many objects each anchor stands for.
    - `row_means`: each anchor's mean dissimilarity, which tells apart anchors at dissimilarity 0.
    - `spreads`: for each anchor, an s that turns each distance d, and each ideal one, into
      √(d² + s²). A landmark has the mass of a whole group on one point, and would otherwise push
      new objects out of the room that the group fills.
    - `origin`: the centre of a map that is not centred.
    - `originals`: for each anchor, the row of the one that it repeats, or its own.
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
        """Draw near copies towards their originals in a rank map, so that they do not leap there.

        `rows` are the anchors that the columns of `values` belong to, if those are not all.
        """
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
            ideal = self._ideal(values, masses)
            guess = self._guess(np.square(ideal), masses)[:, None]
            if isinstance(self.rule, RankRecipe) and self.rule.is_smooth:
                ranked = np.where(missing, np.inf, ideal)  # Round-off does not order their ties.
            if self.originals is not None:  # Repeats would all offer the same start.
                ranked = np.where(self.originals == np.arange(len(self.anchors)), ranked, np.inf)
            # The loss has no gradient on an anchor itself, so these starts lie a little off.
            beside = 0.99 * self._points[_nearest(ranked, self.rule)] + 0.01 * guess
            starts = np.concatenate([guess, beside], axis=1)
            targets, weights = self.terms(values, masses)
            loss, floors = self.rule.loss, np.full(1, self.smoothing)
            if self.spreads is not None:
                floors, power = np.square(self.spreads / self.scale), loss.distance_power
                targets = (np.maximum(targets, 0) ** (2 / power) + floors) ** (power / 2)
        points, p = self._points, self.minkowski_p
        if self.on_sphere:
            return place_on_sphere(loss, p, points, targets, weights, starts) * self.scale
        placed = place_points(loss, p, points, targets, weights, starts, floors) * self.scale
        return placed if self.origin is None else placed + self.origin

    def terms(
        self, values: Floats, masses: Floats, rows: Ints | None = None
    ) -> tuple[Floats, Floats]:
        """The loss's targets and weights, for dissimilarities that were divided by `unit`."""
        assert not isinstance(self.rule, Gower)
        targets, weights = self.rule.terms(values, masses, rows)
        if isinstance(self.rule, Recipe) and self.rule.loss.traits.resolves_any_distance:
            # A new object may lie nearer to an anchor than any two training objects did.
            targets = replace(self.rule, least=self.same / self.unit).targets(values)
        return targets, weights

    @property
    def is_local(self) -> bool:
        """Whether the near anchors all but decide where a new object lands."""
        return isinstance(self.rule, RankRecipe) and isinstance(self.rule.loss, RatioStress)

    @property
    def smoothing(self) -> float:
        """Added to each d², or every anchor of a rank map would be a spike that traps a descent."""
        return self.rule.formula.floor**2 if isinstance(self.rule, RankRecipe) else 0

    def spread_out(self, spreads: Floats) -> Self:
        """With these `spreads`, if the loss aims at Euclidean distances. Otherwise unchanged."""
        if isinstance(self.rule, Gower) or self.minkowski_p is not None or self.on_sphere:
            return self
        return replace(self, spreads=spreads) if self.rule.loss.traits.has_powered_targets else self

    def ideal_distances(self, values: Floats) -> Floats:
        """The distances in the map that would fit these dissimilarities exactly."""
        with np.errstate(over="ignore", invalid="ignore"):
            return self._ideal(self._as_fitted(values), self.anchor_masses) * self.scale

    def _ideal(self, values: Floats, masses: Floats) -> Floats:
        """Only a rank depends on the other anchors, and on how many objects they stand for."""
        if isinstance(self.rule, RankRecipe):
            return self.rule.ideal_distances(values, masses)
        return self.rule.ideal_distances(values)

    def _as_fitted(self, values: Floats) -> Floats:
        return (values if self.routes is None else self.routes(values)) / self.unit

    def _guess(self, squares: Floats, masses: Floats) -> Floats:
        """Lateration, moved out from the centre until the mean square distance is as wanted.

        Lateration gives the object's projection on the map. Whatever of it lies in further
        dimensions is lost, so the projection is too near to the anchors.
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


def _nearest(values: Floats, rule: AnyRecipe) -> Ints:
    """The anchors beside which to start: several, if the loss has many local minima."""
    if rule.loss.traits.has_hollows or isinstance(rule, RankRecipe):
        return np.argsort(values, axis=1, kind="stable")[:, :_STARTS_IF_ROUGH]
    return values.argmin(axis=1)[:, None]


def _lateration(points: Floats, masses: Floats) -> Floats:
    roots = np.sqrt(masses)
    offsets = points - np.average(points, axis=0, weights=masses)
    return np.ascontiguousarray(0.5 * np.linalg.pinv(offsets * roots[:, None], rtol=1e-7) * roots)
