"""Models that descend a loss over pairs, from one start or several."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ordinate._core.arrays import Floats
from ordinate._core.checks import check_choice, check_number, draw_seed
from ordinate._core.errors import InputError, warn
from ordinate._core.progress import report, reporting
from ordinate._core.threads import thread_map
from ordinate._core.triangle import objects_at
from ordinate._dissimilarity.features import as_numbers
from ordinate._dissimilarity.graphs import filled_values
from ordinate._dissimilarity.pairs import Pairs
from ordinate._models.base import Model, copy_test, parameters
from ordinate._models.shepard import PairSample
from ordinate._solver.classical import classical_start
from ordinate._solver.descent import Stop
from ordinate._solver.orientation import centred, shape_difference
from ordinate._solver.placement import Placer
from ordinate._solver.problem import Problem
from ordinate._solver.recipe import Recipe
from ordinate._solver.solve import Solution, Start, solve

# Two starts found the same map if their points differ by less than this fraction of its radius.
_SAME_MAP = 0.02


@parameters
class IterativeModel(Model):
    """A subclass gives its `_recipe`, and its `_stress` at a solution."""

    init: Any = "classical"
    n_init: int = 1
    max_iter: int = 1000
    tol: float | None = None
    random_state: Any = None
    verbose: int = 0

    @abstractmethod
    def _recipe(self, pairs: Pairs) -> Any:
        """How dissimilarities become the targets and weights of which loss."""

    @abstractmethod
    def _stress(self, pairs: Pairs, recipe: Any, problem: Problem, solution: Solution) -> float:
        """Stress-1 of the solution."""

    def _check_params(self) -> None:
        super()._check_params()
        if isinstance(self.init, str):
            check_choice("init", self.init, ("classical", "random"))
        check_number("n_init", self.n_init, at_least=1, whole=True)
        check_number("max_iter", self.max_iter, at_least=1, whole=True)
        if self.tol is not None:
            check_number("tol", self.tol, at_least=0)
        if not isinstance(self.random_state, np.random.RandomState | np.random.Generator | None):
            draw_seed(self.random_state)

    def _problem(self, pairs: Pairs, recipe: Recipe) -> Problem:
        values = np.nan_to_num(pairs.values) if pairs.n_missing else pairs.values
        weights = recipe.weights(values)
        if pairs.weights is not None:
            given = pairs.weights / pairs.weights.max()
            weights = given if weights is None else weights * given
        problem = Problem(recipe.loss, recipe.targets(values), weights, pairs.twins)
        return problem if problem.is_uniform else without_twin_pairs(problem, pairs)

    def _map(self, pairs: Pairs) -> tuple[Placer, float]:
        mapped = self._mapped_pairs(pairs)
        recipe = self._recipe(mapped)
        problem = self._problem(mapped, recipe)
        solution = self._best_solution(problem, self._starts(mapped, recipe, problem))
        stress = self._stress(mapped, recipe, problem, solution)
        if solution.level is not None:
            recipe = replace(recipe, curve=solution.level.curve())
        self._sample_ = mapped.shared("sample", lambda: PairSample.of(mapped))

        p, unit = problem.minkowski_p, mapped.unit
        anchors = np.ascontiguousarray(solution.points.T) * unit
        return Placer(anchors, recipe, unit, unit, minkowski_p=p, **copy_test(pairs)), stress

    def _tolerance(self, n: int) -> float:
        return 1e-5 * min(max(n / 1000, 0.1), 1) ** 2 if self.tol is None else self.tol

    def _solve(self, problem: Problem, start: Start, n_jobs: int | None) -> Solution:
        tol = self._tolerance(problem.n)
        return solve(problem, start, max_iter=self.max_iter, tol=tol, n_jobs=n_jobs)

    def _best_solution(self, problem: Problem, starts: list[Start]) -> Solution:
        def run(number: int) -> Solution:
            with reporting(None):
                solution = self._solve(problem, starts[number], 1)
            report("Start", number + 1, len(starts), f"loss {solution.loss:.7g}")
            return solution

        if len(starts) == 1:
            best = self._solve(problem, starts[0], self.n_jobs)
            self.n_same_map_ = 1
        else:
            solutions = thread_map(run, range(len(starts)), self.n_jobs)
            best = min(solutions, key=lambda each: np.nan_to_num(each.loss, nan=np.inf))
            gaps = [shape_difference(best.points, each.points) for each in solutions]
            self.n_same_map_ = sum(gap < _SAME_MAP for gap in gaps)

        self.n_iter_, self.stop_reason_ = best.n_iter, best.stop.value
        self.converged_ = best.stop != Stop.MAX_ITER
        if not self.converged_:
            advice = "The map is the best so far. Raise max_iter to go on."
            warn(
                ConvergenceWarning(
                    f"The fit had not converged by max_iter={self.max_iter}. {advice}"
                )
            )
        return best

    def _starts(self, pairs: Pairs, recipe: Any, problem: Problem) -> list[Start]:
        """The start that `init` names, and then random ones."""
        starts = []
        if isinstance(self.init, str) and self.init == "classical":
            starts.append(Start(self._classical_start(pairs, recipe, problem), rough=True))
        elif not isinstance(self.init, str):
            starts.append(Start(self._given_start(pairs, recipe)))
        if count := self.n_init - len(starts):
            rng = np.random.default_rng(draw_seed(self.random_state))
            shape = (self.n_components, pairs.n)
            draws = (_sized(rng.normal(size=shape), pairs, recipe) for _ in range(count))
            starts += [Start(points, rough=True) for points in draws]
        return starts

    def _classical_start(self, pairs: Pairs, recipe: Any, problem: Problem) -> Floats:
        def compute() -> Floats:
            ideal = recipe.ideal_distances(filled_values(pairs, exact=False))
            if ideal is problem.targets and problem.may_use_single:
                ideal = problem.single_targets  # Half as much to read.
            return classical_start(ideal, self.n_components, self.n_jobs)

        if getattr(recipe, "ideal_power", 1) != 1:
            return compute()
        return pairs.shared(("start", self.n_components, problem.may_use_single), compute)

    def _given_start(self, pairs: Pairs, recipe: Any) -> Floats:
        points = as_numbers(self.init).astype(np.float64)
        if points.shape != (pairs.n, self.n_components) or not np.isfinite(points).all():
            raise InputError(
                f"init must hold finite coordinates of shape ({pairs.n}, {self.n_components}), "
                f"and this one has the shape {points.shape}."
            )
        if not np.ptp(points, axis=0).all():
            raise InputError("init must vary along every axis: a fit cannot leave a flat start.")
        points = centred(np.ascontiguousarray(points.T))
        as_given, sized = points / pairs.unit, _sized(points / np.abs(points).max(), pairs, recipe)
        # A finished map is taken up as it is. A start in other units is brought to size.
        ratio = np.abs(as_given).max() / np.abs(sized).max()
        return as_given if 0.5 < ratio < 2 else sized


def without_twin_pairs(problem: Problem, pairs: Pairs) -> Problem:
    """Twins are one object, so the pairs among them have no weight."""
    if pairs.twins is None:
        return problem
    zeros = np.flatnonzero(pairs.values == 0)
    i, j = objects_at(zeros, pairs.n)
    weights = np.ones_like(pairs.values) if problem.weights is None else problem.weights.copy()
    weights[zeros[pairs.twins[i] == pairs.twins[j]]] = 0
    return replace(problem, weights=weights)


def _sized(points: Floats, pairs: Pairs, recipe: Any) -> Floats:
    """Scale a start so that its mean square distance is that which the loss would like."""
    squares = np.square(recipe.ideal_distances(pairs.values))
    return points * np.sqrt(np.nanmean(squares, dtype=float) / (2 * points.var(axis=1).sum()))
