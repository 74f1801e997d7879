"""Multidimensional scaling by stress: Σ w (d − f(δ^λ))².

Kruskal (1964), Multidimensional scaling by optimizing goodness of fit to a nonmetric hypothesis.
"""

from dataclasses import replace
from typing import Any

from ordinate._core.arrays import Floats
from ordinate._fitting.declaring import choice, number, public_model
from ordinate._fitting.iterative import IterativeModel
from ordinate._fitting.stress import without_twin_pairs
from ordinate._losses import Stress
from ordinate._map.sample import PairSample
from ordinate._pairs.pairs import Pairs
from ordinate._placement.placer import Placer
from ordinate._solver.problem import Problem
from ordinate._transformations.levels import LEVELS, LevelMaker, level_maker
from ordinate._transformations.recipe import AnyRecipe, Recipe
from ordinate._transformations.shepard import Shepard, squared_residuals


@public_model
class MDS(IterativeModel):
    """Metric and non-metric MDS.

    It fits the map's distances to f(δ), where δ is a pair's dissimilarity and f a function that is
    fitted with the map.

    Parameters
    ----------
    level : str, default="ratio"
        What f may be. "ratio" and "absolute": δ itself. "interval": a + b δ. "log": a + b log δ.
        "exp": a + b exp(δ / max δ). "spline": a monotone spline. "ordinal": any monotone function.
        f never falls and is never negative.
    power : float, default=1
        λ, the power of the dissimilarities.
    ties : {"primary", "secondary"}, default="primary"
        At the ordinal level, whether equal dissimilarities may get different disparities.
    minkowski_p : float, default=2
        The exponent of the map's distances: 1 is city-block and 2 is Euclidean.
    spline_degree, spline_knots : int, default=2
        The spline's degree, and its number of inner knots.
    """

    level: str = choice("ratio", LEVELS)
    power: float = number(1.0, above=0)
    ties: str = choice("primary", ("primary", "secondary"))
    minkowski_p: float = number(2.0, at_least=1, at_most=20)
    spline_degree: int = number(2, at_least=1, at_most=10, whole=True)
    spline_knots: int = number(2, at_least=0, at_most=100, whole=True)

    def default_space(self) -> dict[str, Any]:
        if self.level in ("ordinal", "log"):  # These levels absorb any power.
            return {"minkowski_p": (1.0, 4.0)}
        return super().default_space()

    def _copies(self) -> int:
        return 2 if self._level() is None else 23 if self.level == "spline" else 14

    def _is_chaotic(self) -> bool:
        return self.minkowski_p != 2

    def _level(self, typical: Floats | None = None) -> LevelMaker | None:
        return level_maker(self.level, self.ties, self.spline_degree, self.spline_knots, typical)

    def _recipe(self, pairs: Pairs) -> Recipe:
        return Recipe(Stress(), pairs.least, self.power)

    def _problem(self, pairs: Pairs, recipe: AnyRecipe) -> Problem:
        p = None if self.minkowski_p == 2 else float(self.minkowski_p)
        is_listed = pairs.is_listed and self.level == "spline"
        level = self._level(pairs.typical_values() ** self.power if is_listed else None)
        problem = replace(super()._problem(pairs, recipe), minkowski_p=p, level=level)
        return problem if problem.level is None else without_twin_pairs(problem, pairs)

    def _shepard(self, placer: Placer, sample: PairSample, refit: bool) -> Shepard:
        shepard = super()._shepard(placer, sample, refit)
        level = self._level()
        if level is None or not refit:
            return shepard
        disparities = level(shepard.transformed, shepard.weights).disparities(shepard.fitted)
        errors = squared_residuals(disparities, shepard.fitted, shepard.weights)
        return shepard._replace(disparities=disparities, errors=errors)
