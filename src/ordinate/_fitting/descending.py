"""Models that descend a loss, from one start or several."""

from dataclasses import field, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from ordinate._core.checks import Seed, check_choice, check_number, draw_seed
from ordinate._core.errors import warn
from ordinate._core.progress import report, reporting
from ordinate._core.threads import thread_map
from ordinate._fitting import starts
from ordinate._fitting.growth import grow
from ordinate._fitting.model import Model, parameters
from ordinate._map.layout import Convergence
from ordinate._map.mapper import Mapper
from ordinate._pairs.pairs import Pairs
from ordinate._solver.descent import Stop
from ordinate._solver.orientation import shape_difference
from ordinate._solver.problem import Problem
from ordinate._solver.solve import Solution, Start, solve
from ordinate._transformations.recipe import AnyRecipe

# Two starts found the same map if their points differ by less than this fraction of its radius.
_SAME_MAP = 0.02


@parameters
class DescendingModel(Model):
    """The parameters of a descent, and the choice among its starts."""

    init: str | ArrayLike = "classical"
    n_init: int = 1
    max_iter: int = 1000
    tol: float | None = None
    random_state: Seed = None
    verbose: int = 0

    n_iter_: int = field(init=False)
    converged_: bool = field(init=False)
    stop_reason_: str = field(init=False)
    n_same_map_: int = field(init=False)
    _swell: ClassVar[float] = 2.0

    def _grow_within(self, mapper: Mapper, X: Any, weights: Any, variables: Any) -> None:
        grow(mapper, X, weights, variables)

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

    def _tolerance(self, n: int) -> float:
        return 1e-5 * min(max(n / 1000, 0.1), 1) ** 2 if self.tol is None else self.tol

    def _solve(self, problem: Problem, start: Start, n_jobs: int | None) -> Solution:
        tol = self._tolerance(problem.n)
        found = solve(problem, start, max_iter=self.max_iter, tol=tol, n_jobs=n_jobs)
        return replace(found, n_iter=min(found.n_iter + start.n_iter, self.max_iter))

    def _best_solution(self, problem: Problem, tried: list[Start]) -> tuple[Solution, Convergence]:
        def run(number: int) -> Solution:
            with reporting(None):
                solution = self._solve(problem, tried[number], 1)
            report("Start", number + 1, len(tried), f"loss {solution.loss:.7g}")
            return solution

        if len(tried) == 1:
            best, n_same_map = self._solve(problem, tried[0], self.n_jobs), 1
        else:
            solutions = thread_map(run, range(len(tried)), self.n_jobs)
            best = min(solutions, key=lambda each: np.nan_to_num(each.loss, nan=np.inf))
            gaps = [shape_difference(best.points, each.points) for each in solutions]
            n_same_map = sum(gap < _SAME_MAP for gap in gaps)

        if best.stop == Stop.MAX_ITER:
            advice = "The map is the best so far. Raise max_iter to go on."
            warn(
                ConvergenceWarning(
                    f"The fit had not converged by max_iter={self.max_iter}. {advice}"
                )
            )
        return best, Convergence(best.n_iter, best.stop.value, n_same_map)

    def _other_starts(self, pairs: Pairs, recipe: AnyRecipe) -> list[Start]:
        """Those that are not classical: the one that was given, and then the random ones."""
        axes, init, swell = self.n_components, self.init, self._swell
        named = [] if isinstance(init, str) else [starts.given(pairs, recipe, axes, init, swell)]
        if not (count := self.n_init - (not isinstance(init, str) or init == "classical")):
            return named
        rng = np.random.default_rng(draw_seed(self.random_state))
        return named + [starts.random(pairs, recipe, axes, rng) for _ in range(count)]
