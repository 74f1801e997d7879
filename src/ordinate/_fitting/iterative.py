"""Models that descend a loss over the pairs of one set of objects."""

from abc import abstractmethod
from dataclasses import field, replace
from typing import ClassVar

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.checks import check_choice, draw_seed
from ordinate._core.errors import InputError, warn
from ordinate._fitting import plan, starts
from ordinate._fitting.descending import DescendingModel
from ordinate._fitting.far_pairs import hold_a_map_open, with_far_pairs
from ordinate._fitting.model import copy_test, parameters
from ordinate._fitting.scouting import restricted_start
from ordinate._fitting.stress import recipe_problem, stress_shepard
from ordinate._map.layout import Layout
from ordinate._map.restricted import finished, restricted
from ordinate._map.sample import PairSample
from ordinate._pairs.ordering import in_standard_order
from ordinate._pairs.pairs import Pairs, Sampling
from ordinate._pairs.paths import has_only_near_pairs
from ordinate._placement.placer import Placer
from ordinate._solver.problem import Evaluation, Problem
from ordinate._solver.restrictions import Restriction
from ordinate._solver.solve import Start
from ordinate._transformations.recipe import AnyRecipe, Recipe
from ordinate._transformations.shepard import Shepard, stress_one

SOLVERS = ("exact", "sampled", "auto")
_MOST_PAIRS = 100_000_000  # A sample's limit, unless each object's minimum adds up to more.
_NEARLY_EXACT = 0.005


@parameters
class IterativeModel(DescendingModel):
    """A subclass gives its `_recipe`. If its loss is no stress, it says how to judge it too."""

    solver: str | None = None
    restriction: str | None = None
    sphere_radius_: float = field(init=False)
    _settled: ClassVar[Floats | None] = None  # While a map grows, where its old objects lie.

    @property
    def solver_(self) -> str:
        """Which solver made the map: "exact" or "sampled"."""
        return "exact" if self._fitted_.layout.sampling is None else "sampled"

    @abstractmethod
    def _recipe(self, pairs: Pairs) -> AnyRecipe:
        """How dissimilarities become the targets and weights of which loss."""

    def _check_params(self) -> None:
        super()._check_params()
        if self.solver is not None:
            check_choice("solver", self.solver, SOLVERS)
        if self.restriction is not None:
            check_choice("restriction", self.restriction, ("sphere", "linear"))
        if self.restriction == "sphere" and self.n_components < 2:
            raise InputError("A sphere needs at least 2 dimensions. In 2 it is a circle.")

    def _sampling(self, n: int) -> Sampling | None:
        can_sample = self._needs_all_pairs() is None
        if not plan.samples_pairs(self.solver, n, self._most_for_exact(), can_sample):
            return None
        # Like an exact fit from its classical start, a sampled one repeats unless it is reseeded.
        seed = 0 if self.random_state is None else draw_seed(self.random_state)
        return self._partners(n)._replace(seed=seed)

    def _most_for_exact(self) -> int:
        return plan.MOST_EXACT

    def _partners(self, n: int) -> Sampling:
        """Far pairs carry nearly all of a plain stress, so it needs many of them."""
        return Sampling(near=8, far=128, most_far=int(np.clip(_MOST_PAIRS // n, 128, 1024)))

    def _needs_all_pairs(self) -> str | None:
        return self.restriction and "A restricted map"

    def _mapped_pairs(self, pairs: Pairs) -> Pairs:
        if not (pairs.are_nearest and self._needs_far_pairs(pairs)):
            return pairs
        is_free = not pairs.constraints and self._needs_all_pairs() is None
        return with_far_pairs(pairs, self._partners(pairs.n) if is_free else None, self.n_jobs)

    def _needs_far_pairs(self, pairs: Pairs) -> bool:
        """Whether to estimate them, where only the nearest are known."""
        return not hold_a_map_open(pairs, self.n_components, self.n_jobs)

    def _problem(self, pairs: Pairs, recipe: AnyRecipe) -> Problem:
        assert isinstance(recipe, Recipe)
        return recipe_problem(pairs, recipe, self.n_components)

    def _stress(self, pairs: Pairs, recipe: AnyRecipe, problem: Problem, at: Evaluation) -> float:
        virial = at.virial / (2 * problem.loss.distance_power)
        return stress_one(at.loss, virial, problem.sum_of_squares)

    def _shepard(self, placer: Placer, sample: PairSample, refit: bool) -> Shepard:
        return stress_shepard(placer, sample)

    def _is_chaotic(self) -> bool:
        """Whether the loss has so many minima that round-off can decide between them."""
        return getattr(self, "distance_power", 1) != 1

    def _layout(self, pairs: Pairs) -> Layout:
        mapped = self._mapped_pairs(pairs)
        is_reordered = self._is_chaotic() and isinstance(self.init, str) and not mapped.is_listed
        is_reordered &= not (pairs.constraints or self.restriction)
        ordered, places = in_standard_order(mapped) if is_reordered else (mapped, None)
        recipe = self._recipe(ordered)
        rigid = getattr(self, "level", None) == "absolute"
        problem = restricted(self._problem(ordered, recipe), self.restriction, pairs, rigid)
        best, convergence = self._best_solution(problem, self._starts(ordered, recipe, problem))
        stress = float(self._stress(ordered, recipe, problem, best))
        if stress > _NEARLY_EXACT and not pairs.are_nearest and has_only_near_pairs(mapped):
            warn(
                "Only pairs of near objects are known, so nothing holds far ones apart, and the "
                "map may be folded. Use Isomap, which fills in the rest by paths, or give the "
                "absent pairs a value (--absent far)."
            )
        if places is not None:
            best, recipe = replace(best, points=best.points[:, places]), recipe.take(places, 0)
        if best.level is not None:
            assert isinstance(recipe, Recipe)
            recipe = replace(recipe, curve=best.level.curve())

        p, unit = problem.minkowski_p, mapped.unit
        anchors = np.ascontiguousarray(best.points.T) * unit
        placer = Placer(anchors, recipe, unit, unit, minkowski_p=p, **copy_test(pairs))
        sample = mapped.shared("sample", lambda: PairSample.of(mapped))
        layout = Layout(placer, stress, sample, convergence, sampling=pairs.sampling)
        return finished(layout, problem.parametrisation, best.parameters, pairs)

    def _stress_at(self, mapped: Pairs, points: Floats, placer: Placer) -> float:
        recipe = self._recipe(mapped)
        problem = self._problem(mapped, recipe)
        # These pairs have a largest dissimilarity of their own, which sets their unit.
        points = points * (placer.unit / mapped.unit) ** recipe.ideal_power
        return self._stress(mapped, recipe, problem, problem.at(points, self.n_jobs))

    def _starts(self, pairs: Pairs, recipe: AnyRecipe, problem: Problem) -> list[Start]:
        """The start that `init` names, and then random ones."""
        axes, others = self.n_components, self._other_starts(pairs, recipe)
        if self._settled is not None:
            is_new = ~np.isin(np.asarray(self.init)[:, 0], self._settled[:, 0])
            return [others[0]._replace(is_new=is_new)]
        if not isinstance(self.init, str) or self.init != "classical":
            return others
        is_restricted = isinstance(problem.parametrisation, Restriction)
        first = restricted_start if is_restricted and not pairs.is_listed else starts.classical
        return [first(pairs, recipe, problem, axes, self.n_jobs), *others]
