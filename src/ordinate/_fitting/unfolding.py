"""The steps of an unfolding, from a table of preferences to a map of people and items."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._core.errors import InputError, listing, warn
from ordinate._inputs.objects import Objects
from ordinate._losses import Stress
from ordinate._map.details import Items
from ordinate._map.layout import Convergence, Layout
from ordinate._map.sample import PairSample
from ordinate._pairs.preferences import Preferences, TablePairs, table_pairs
from ordinate._pairs.reference import Reference
from ordinate._pairs.training import Training
from ordinate._placement.people import PersonPlacer, is_indifferent
from ordinate._placement.placer import Placer
from ordinate._solver.pair_set import pair_set
from ordinate._solver.parametrisation import tying
from ordinate._solver.problem import Problem
from ordinate._solver.solve import Solution, Start
from ordinate._transformations.levels import level_maker
from ordinate._transformations.penalised import (
    PartFits,
    Penalised,
    Projection,
    by_row,
    overall,
    ranks_within,
    spans_within,
    steadied,
)
from ordinate._transformations.recipe import Recipe
from ordinate._transformations.shepard import Shepard

# Correlations between the ranks of the distances and those of the table.
_NEARLY_IN_ORDER, _IN_ORDER = 0.93, 0.98


def read_preferences(X: Any, ratings: bool, axes: int) -> Training:
    given = Preferences().read(X)
    metric = Preferences().of_ratings(given.items) if ratings else Preferences()
    metric.check(given)
    n, m = given.items.shape
    if n < 2 or m <= axes:
        raise InputError(
            f"Unfolding in {axes} dimensions needs 2 people and {axes + 1} items, and the "
            f"table has {n} sample(s) and {m} feature(s)."
        )
    kept = Objects(metric.between(given.items, None), given.ids, given.columns)
    return Training(Reference(metric, kept), table_pairs(kept))


@dataclass(frozen=True)
class UnfoldingLoss:
    """What an `Unfolding` minimises. If `is_by_row`, each person has their own transformation."""

    level: str
    is_by_row: bool
    power: float
    penalty: float

    @property
    def row_level(self) -> str | None:
        return self.level if self.is_by_row else None

    def informative(self, pairs: TablePairs, axes: int) -> tuple[TablePairs, Ints]:
        """The table without the people who say nothing, and which people and items it keeps."""
        table = pairs.table / pairs.unit
        is_idle = is_indifferent(table) if self.is_by_row else np.zeros(len(table), bool)
        self._check_people(pairs, is_idle, axes)
        kept = np.flatnonzero(np.r_[~is_idle, np.ones(table.shape[1], bool)])
        return table_pairs(Objects(table[~is_idle])) if is_idle.any() else pairs, kept

    def problem(self, pairs: TablePairs, steady: bool = True) -> Problem:
        values, starts = pairs.values**self.power, self._parts_of(pairs)
        # A start is fitted to these targets as they are, before the level takes over.
        rescale = {"ordinal": ranks_within, "interval": spans_within}.get(self.level)
        targets = values if rescale is None else rescale(values, starts)
        plain = Problem(Stress(), pair_set(pairs), targets, None, tying(pairs.twins))
        if self.level == "ratio" and not self.is_by_row:
            return plain
        penalty = 0.0 if self.level == "ratio" else self.penalty

        def level(targets: Floats, weights: Any) -> Penalised:
            project = self._projection(values, starts)
            if self.level == "ordinal" and steady:
                project = steadied(project, targets, starts)
            return Penalised(targets, None, starts, project, penalty)

        return replace(plain, level=level)

    def in_exact_order(
        self, pairs: TablePairs, near: Solution, solve: Callable[[Problem, Start], Solution]
    ) -> Solution:
        """An ordinal map refitted without steadying if it then meets the order, and else `near`.

        Steadying guards against ties among most items, which such a map cannot have.
        """
        problem, starts = self.problem(pairs, steady=False), self._parts_of(pairs)

        def agreement(solution: Solution) -> float:
            ranks = ranks_within(problem.pairs.distances(solution.points), starts)
            return float(np.corrcoef(ranks, problem.targets)[0, 1])

        if not np.ptp(problem.targets) or agreement(near) < _NEARLY_IN_ORDER:
            return near
        found = solve(problem, near.as_start)
        return found if agreement(found) > _IN_ORDER else near

    def fitted_level(self, pairs: TablePairs, best: Solution) -> tuple[Recipe, PartFits, float]:
        """The recipe for all people, the fit of each part, and the `pull` of the penalty."""
        values, starts = pairs.values**self.power, self._parts_of(pairs)
        distances = pair_set(pairs).distances(best.points)
        projected = self._projection(values, starts)(distances)
        parts, curve = PartFits.of(distances, projected, starts), None
        if not self.is_by_row and (make := level_maker(self.level, "primary")):
            squares = float(projected @ projected) / (1 - parts.stresses[0]) ** 2
            curve = make(values, None).curve_for(distances, squares)
        pull = best.level.pull if isinstance(best.level, Penalised) else 0.0
        return Recipe(Stress(), pairs.least, self.power, curve=curve), parts, pull

    def layout(
        self, pairs: TablePairs, active: TablePairs, kept: Ints, best: Solution, end: Convergence
    ) -> Layout:
        """`best` maps the `active` table. People who were not `kept` go amid the items."""
        distances, scale = pair_set(active).distances(best.points), pairs.unit
        if best.level is not None:  # Its loss is the same for a map of any size.
            wanted = np.mean(pairs.values ** (2 * self.power))
            scale *= float(np.sqrt(wanted / np.mean(distances**2)))
        items = best.points.T[len(active.table) :] * scale
        anchors = np.tile(items.mean(axis=0), (pairs.n, 1))
        anchors[kept] = best.points.T * scale
        recipe, parts, pull = self.fitted_level(active, best)
        options: dict[str, Any] = {"row_level": self.row_level, "pull": pull, "table": pairs.table}
        recipe = replace(recipe, least=pairs.least)
        placer = PersonPlacer(anchors, recipe, pairs.unit, scale, 0.0, **options)
        rows = PartFits.of(distances, distances, active.row_starts)
        detail = Items(items, float(np.sqrt(rows.variations).mean()))
        stress = float(np.sqrt(parts.stresses.mean()))
        return Layout(placer, stress, PairSample.of(pairs), end, detail=detail)

    def shepard(self, placer: Placer, sample: PairSample) -> Shepard:
        (values, weights), people = sample.known(len(placer.anchors)), sample.objects(0)[0]
        distances, powers = sample.distances(placer), values**self.power
        parts = people * self.is_by_row
        order = np.lexsort((powers, parts))
        starts = np.r_[0, np.flatnonzero(np.diff(parts[order])) + 1, len(order)]
        disparities, errors = np.empty((2, len(order)))
        disparities[order] = projected = self._projection(powers[order], starts)(distances[order])
        squares = PartFits.of(distances[order], projected, starts).squares.repeat(np.diff(starts))
        errors[order] = (distances[order] - projected) ** 2 / squares / (len(starts) - 1)
        raw = (values * placer.unit, distances * placer.scale)
        return Shepard(*raw, powers, disparities, distances, weights, errors, self.level == "ratio")

    def _parts_of(self, pairs: TablePairs) -> Ints:
        """The bounds of the runs of pairs that have a transformation of their own."""
        return pairs.row_starts if self.is_by_row else np.array([0, len(pairs.values)])

    def _projection(self, values: Floats, starts: Ints) -> Projection:
        make = level_maker(self.level, "primary")
        if self.is_by_row or make is None:
            return by_row(self.level, values, starts)
        return overall(make(values, None))

    def _check_people(self, pairs: TablePairs, is_idle: Bools, axes: int) -> None:
        if (~is_idle).sum() < 2 or not np.ptp(pairs.values):
            raise InputError("Hardly anyone prefers one item to another, so there is no map.")
        if is_idle.any():
            warn(
                f"Person {listing(pairs.ids[: len(is_idle)][is_idle])} rated every item alike, "
                "which says nothing about a position. They are put in the middle of the items."
            )
        # A position takes axes + 1 values, a person's own slope one more, and an intercept another.
        needed = axes + {None: 1, "ratio": 2}.get(self.row_level, 3)
        if (is_loose := (np.diff(pairs.row_starts) < needed) & ~is_idle).any():
            warn(
                f"Person {listing(pairs.ids[: len(is_idle)][is_loose])} has fewer than {needed} "
                "values, so other positions would fit equally well. A gap counts as unknown. If "
                "it means not chosen, give all such cells the same last rank."
            )
