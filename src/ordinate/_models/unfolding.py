"""Unfolding: people and items in one map, in which each person is near the items that they prefer.

Coombs (1964), A theory of data. `_transformations/penalised.py` has the loss at a free level.
"""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.checks import check_choice
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError, listing, warn
from ordinate._core.threads import thread_map
from ordinate._core.triangle import row_chunks
from ordinate._fitting.declaring import choice, number, public_model, switch
from ordinate._fitting.descending import DescendingModel
from ordinate._fitting.scouting import scouted
from ordinate._fitting.unfolding_starts import ratio_starts
from ordinate._inputs.objects import Objects
from ordinate._losses import Stress
from ordinate._map.layout import Layout
from ordinate._map.sample import PairSample
from ordinate._metrics.catalogue import MetricLike
from ordinate._pairs.pairs import Pairs
from ordinate._pairs.preferences import Preferences, TablePairs, table_pairs
from ordinate._pairs.reference import Reference
from ordinate._pairs.training import Training
from ordinate._placement.people import PersonPlacer, is_indifferent, place_people
from ordinate._placement.placer import Placer
from ordinate._solver.pair_set import pair_set
from ordinate._solver.parametrisation import tying
from ordinate._solver.problem import Problem
from ordinate._solver.solve import Solution, Start
from ordinate._transformations.levels import level_maker
from ordinate._transformations.penalised import (
    ROW_LEVELS,
    Parts,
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

_MOST_SCOUTED, _ROUNDS = 300, 3
_NEARLY_IN_ORDER, _IN_ORDER = 0.93, 0.98  # Correlations of ranks.


@saved("items")
@dataclass(frozen=True)
class Items:
    """The items' positions, and the mean coefficient of `variation` of a person's distances."""

    points: Floats
    variation: float

    def attributes(self) -> dict[str, Any]:
        return {"item_embedding_": self.points.copy()}


@public_model
class Unfolding(DescendingModel):
    """People and items in one map, from a table with a row for each person.

    A cell is a dissimilarity, such as a rank with 1 for the favourite, or NaN. `embedding_` holds
    the people and `item_embedding_` the items. `transform` places new people. An array as `init`
    has the people and then the items. `metric` and `prepare` do not apply.

    Parameters
    ----------
    level : {"ratio", "interval", "ordinal"}, default="ratio"
        As for `MDS`. Ordinal ties may come apart.
    conditional : {None, "row"}, optional
        With "row", each person has a transformation of their own, as rankings need.
    ratings : bool, default=False
        Whether a high value means liked. The scale is then turned round.
    penalty : float, default=1
        ω. At a free level, how hard to push against people who are equally far from all items.
    power : float, default=1
        λ, the power of the dissimilarities.
    """

    metric: MetricLike = "precomputed"
    level: str = choice("ratio", ROW_LEVELS)
    conditional: str | None = None
    ratings: bool = switch(False)
    penalty: float = number(1.0, at_least=0)
    power: float = number(1.0, above=0)

    item_embedding_: Floats = field(init=False)
    _is_of_one_set = False

    def default_space(self) -> dict[str, Any]:
        return {"power": (0.5, 3.0)} if self.level == "ratio" else {"penalty": (0.1, 10.0, "log")}

    def _check_params(self) -> None:
        super()._check_params()
        if self.conditional is not None:
            check_choice("conditional", self.conditional, ("row", "overall"))
        if self.metric != "precomputed" or self.metric_params or self.prepare:
            raise InputError("Unfolding takes its table as it is, with no metric or preparation.")

    def _training(self, X: Any, weights: Any) -> Training:
        if weights is not None:
            raise InputError("Unfolding takes no weights. To leave a cell out, make it NaN.")
        given = Preferences().read(X)
        metric = Preferences().of_ratings(given.items) if self.ratings else Preferences()
        metric.check(given)
        (n, m), axes = given.items.shape, self.n_components
        if n < 2 or m <= axes:
            raise InputError(
                f"Unfolding in {axes} dimensions needs 2 people and {axes + 1} items, and the "
                f"table has {n} sample(s) and {m} feature(s)."
            )
        kept = Objects(metric.between(given.items, None), given.ids, given.columns)
        return Training(Reference(metric, kept), table_pairs(kept))

    def _suited(self, pairs: Pairs) -> Pairs:
        return pairs

    def _needs_all_pairs(self) -> None:
        return None

    def _layout(self, pairs: Pairs) -> Layout:
        assert isinstance(pairs, TablePairs)
        table, n = pairs.table / pairs.unit, len(pairs.table)
        is_idle = is_indifferent(table) if self._row_level else np.zeros(n, bool)
        self._check_people(pairs, is_idle)
        active = pairs if not is_idle.any() else table_pairs(Objects(table[~is_idle]))
        problem = self._problem(active)
        others = self._other_starts(pairs, Recipe(Stress(), pairs.least, self.power))
        kept = np.flatnonzero(np.r_[~is_idle, np.ones(table.shape[1], bool)])
        tried = [start._replace(points=start.points[:, kept]) for start in others]
        if isinstance(self.init, str) and self.init == "classical":
            tried.insert(0, self._start(active, problem))
        best, convergence = self._best_solution(problem, tried)
        if self.level == "ordinal":
            best = self._in_exact_order(active, best) or best

        distances, scale = problem.pairs.distances(best.points), pairs.unit
        if problem.level is not None:  # Its loss leaves the size free.
            scale *= float(
                np.sqrt(np.mean(pairs.values ** (2 * self.power)) / np.mean(distances**2))
            )
        items = best.points.T[-table.shape[1] :] * scale
        anchors = np.tile(items.mean(axis=0), (pairs.n, 1))
        anchors[kept] = best.points.T * scale
        recipe, parts, pull = self._fitted_level(active, best)
        if active is not pairs:
            recipe = replace(recipe, least=pairs.least)
        options: dict[str, Any] = {"row_level": self._row_level, "pull": pull, "table": pairs.table}
        placer = PersonPlacer(anchors, recipe, pairs.unit, scale, 0.0, **options)
        rows = Parts.of(distances, distances, active.row_starts)
        detail = Items(items, float(np.sqrt(rows.variations).mean()))
        stress = float(np.sqrt(parts.stresses.mean()))
        return Layout(placer, stress, PairSample.of(pairs), convergence, detail=detail)

    @property
    def _row_level(self) -> str | None:
        return self.level if self.conditional == "row" else None

    def _check_people(self, pairs: TablePairs, is_idle: Any) -> None:
        if (~is_idle).sum() < 2 or not np.ptp(pairs.values):
            raise InputError("Hardly anyone prefers one item to another, so there is no map.")
        if is_idle.any():
            warn(
                f"Person {listing(pairs.ids[: len(is_idle)][is_idle])} rated every item alike, "
                "which says nothing about a position. They are put in the middle of the items."
            )
        # A person's own scale uses up one value, and with an origin of its own two.
        needed = self.n_components + {None: 1, "ratio": 2}.get(self._row_level, 3)
        if (is_loose := (np.diff(pairs.row_starts) < needed) & ~is_idle).any():
            warn(
                f"Person {listing(pairs.ids[: len(is_idle)][is_loose])} has fewer than {needed} "
                "values, so other positions would fit equally well. A gap counts as unknown. If "
                "it means not chosen, give all such cells the same last rank."
            )

    def _problem(self, pairs: TablePairs, steady: bool = True) -> Problem:
        values, starts = pairs.values**self.power, self._parts_of(pairs)
        rescale = {"ordinal": ranks_within, "interval": spans_within}.get(self.level)
        targets = values if rescale is None else rescale(values, starts)  # For the start.
        plain = Problem(Stress(), pair_set(pairs), targets, None, tying(pairs.twins))
        if self.level == "ratio" and not self._row_level:
            return plain
        penalty = 0.0 if self.level == "ratio" else float(self.penalty)

        def level(targets: Floats, weights: Any) -> Penalised:
            project = self._projection(values, starts)
            if self.level == "ordinal" and steady:
                project = steadied(project, targets, starts)
            return Penalised(targets, None, starts, project, penalty)

        return replace(plain, level=level)

    def _in_exact_order(self, pairs: TablePairs, near: Solution) -> Solution | None:
        """A map that reproduces the whole order cannot be trivial, and needs no steadying."""
        problem, starts = self._problem(pairs, steady=False), self._parts_of(pairs)

        def agreement(solution: Solution) -> float:
            ranks = ranks_within(problem.pairs.distances(solution.points), starts)
            return float(np.corrcoef(ranks, problem.targets)[0, 1])

        if not np.ptp(problem.targets) or agreement(near) < _NEARLY_IN_ORDER:
            return None
        found = self._solve(problem, near.as_start, self.n_jobs)
        return found if agreement(found) > _IN_ORDER else None

    def _parts_of(self, pairs: TablePairs) -> Ints:
        """The bounds of the runs of pairs that have a transformation of their own."""
        return pairs.row_starts if self._row_level else np.array([0, len(pairs.values)])

    def _projection(self, values: Floats, starts: Ints) -> Projection:
        make = level_maker(self.level, "primary")
        if self._row_level or make is None:
            return by_row(self.level, values, starts)
        return overall(make(values, None))

    def _fitted_level(self, pairs: TablePairs, best: Solution) -> tuple[Recipe, Parts, float]:
        """The rule for all people, the stress of each part, and the penalty's pull."""
        values, starts = pairs.values**self.power, self._parts_of(pairs)
        distances = pair_set(pairs).distances(best.points)
        projected = self._projection(values, starts)(distances)
        parts, curve = Parts.of(distances, projected, starts), None
        if not self._row_level and (make := level_maker(self.level, "primary")):
            level = make(values, None)
            level.sum_of_squares = float(projected @ projected) / (1 - parts.stresses[0]) ** 2
            level.fit_in_place(distances)
            curve = level.curve()
        pull = best.level.pull if isinstance(best.level, Penalised) else 0.0
        return Recipe(Stress(), pairs.least, self.power, curve=curve), parts, pull

    def _start(self, pairs: TablePairs, problem: Problem) -> Start:
        """The items are found among a few hundred people, who then try other sides of them."""
        few = pairs if len(pairs.table) <= _MOST_SCOUTED else _some_people(pairs)
        small = problem if few is pairs else self._problem(few)
        best = scouted(small, ratio_starts(small, few, self.n_components, self.n_jobs), self.n_jobs)
        for _ in range(_ROUNDS):
            moved = scouted(small, [self._people_placed(few, few, best)], self.n_jobs)
            if not moved.loss < 0.9999 * best.loss:
                break
            best = moved
        return best.as_start if few is pairs else self._people_placed(pairs, few, best)

    def _people_placed(self, pairs: TablePairs, fitted: TablePairs, best: Solution) -> Start:
        """The items of the map `best` of `fitted`, with each person of `pairs` placed afresh."""
        recipe, _, pull = self._fitted_level(fitted, best)
        people, items = np.split(best.points.T, [len(fitted.table)])
        place = partial(place_people, items, recipe=recipe, row_level=self._row_level, pull=pull)
        if pairs is fitted:
            placed = [place(pairs.table / fitted.unit, start=people)]
        else:
            runs = row_chunks(len(pairs.table), len(items), 2**16)
            placed = thread_map(
                lambda run: place(pairs.table[run] / fitted.unit), runs, self.n_jobs
            )
        return Start(np.ascontiguousarray(np.vstack([*placed, items]).T))

    def _shepard(self, placer: Placer, sample: PairSample, refit: bool) -> Shepard:
        (values, weights), people = sample.known(len(placer.anchors)), sample.objects(0)[0]
        distances, powers = sample.distances(placer), values**self.power
        order = np.lexsort((powers, people * bool(self._row_level)))
        starts = np.r_[
            0, np.flatnonzero(np.diff(people[order]) * bool(self._row_level)) + 1, len(order)
        ]
        disparities, errors = np.empty((2, len(order)))
        disparities[order] = projected = self._projection(powers[order], starts)(distances[order])
        squares = Parts.of(distances[order], projected, starts).squares.repeat(np.diff(starts))
        errors[order] = (distances[order] - projected) ** 2 / squares / (len(starts) - 1)
        raw = (values * placer.unit, distances * placer.scale)
        return Shepard(*raw, powers, disparities, distances, weights, errors, self.level == "ratio")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.sparse = False
        tags.input_tags.positive_only = not self.ratings
        return tags


def _some_people(pairs: TablePairs) -> TablePairs:
    """Enough of them that their pairs link all items, and include the largest."""
    rng, size = np.random.default_rng(0), _MOST_SCOUTED
    largest = np.fmax.reduce(pairs.table, axis=1).argmax()
    while size < len(pairs.table):
        rows = np.union1d(rng.choice(len(pairs.table), size, replace=False), [largest])
        try:
            return table_pairs(Objects(pairs.table[rows]))
        except InputError:
            size *= 3
    return pairs
