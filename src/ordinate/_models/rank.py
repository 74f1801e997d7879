"""Rank-based scaling: Σ w (1 − (t / d)^κ)², with ideal distances t and weights w made of ranks.

It is the power stress of Rusch, Mair and Hornik (2023), Structure-based hyperparameter selection
with Bayesian optimization in multidimensional scaling, with ranks as the transformation and each
error as a share of the map's d^κ. A plane map of many objects also pays for its crowding.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, singledispatch
from typing import Any, ClassVar

import numpy as np
from scipy.spatial.distance import pdist
from scipy.stats import rankdata

from ordinate._core.arrays import Floats, Ints
from ordinate._core.checks import check_number
from ordinate._core.threads import thread_map
from ordinate._core.triangle import row_chunks
from ordinate._fitting import plan, starts
from ordinate._fitting.declaring import public_model
from ordinate._fitting.iterative import IterativeModel
from ordinate._fitting.model import copy_test, unfitted
from ordinate._fitting.repeats import Distinct, clump_leaders, distinct_objects, with_repeats
from ordinate._fitting.stress import without_twin_pairs
from ordinate._losses import RatioStress, Stress
from ordinate._map.layout import Layout
from ordinate._map.sample import PairSample
from ordinate._pairs.graphs import filled_values
from ordinate._pairs.listed import ListedPairs
from ordinate._pairs.ordering import in_standard_order
from ordinate._pairs.pairs import Pairs, Sampling
from ordinate._pairs.sampling import thinned
from ordinate._placement.placer import Placer
from ordinate._solver.annealing import anneal, ratio_stress
from ordinate._solver.pair_set import pair_set
from ordinate._solver.parametrisation import tying
from ordinate._solver.problem import Evaluation, Problem
from ordinate._solver.solve import Solution, Start
from ordinate._transformations.disparities import Curve
from ordinate._transformations.listed_ranking import listed_ladders
from ordinate._transformations.ranking import Ladders, PairRanks, rank_pairs
from ordinate._transformations.ranks import RankFormula, RankRecipe, Tuning
from ordinate._transformations.recipe import AnyRecipe, Recipe
from ordinate._transformations.shepard import Shepard, squared_residuals

_CRAMPED = 0.03
_NEAR_PARTNERS = {3000: 64, 6000: 32, 12_000: 16, 100_000: 16, 1_000_000: 12}  # By objects.
_MOST_WITHOUT_SAMPLE, _COARSE = 500, Sampling(near=32, far=48, most_far=48)


@public_model
class RankMDS(IterativeModel):
    """Neighbourhoods of every size, from the nearest neighbour to the whole map.

    A pair's ideal distance and weight follow from the rank of each object among the other's
    neighbours. Only the order of the dissimilarities counts, so sparse regions shrink and dense
    ones grow, and the map's distances are not the input's.

    Parameters
    ----------
    power : float, default=0.9
        The ideal distance rises as this power of the rank. An even plane has 0.5, and more draws
        clusters together.
    weight_power : float, default=-1
        A pair weighs this power of each of its two ranks. At -1, every doubling of the
        neighbourhood has an equal say.
    blend : float, default=0.2
        From 0 to 1: how far the pair's rank among all pairs takes the place of its ranks among
        neighbours. More keeps more of the overall distances and densities.
    distance_power : float, default=0.125
        κ. The higher it is, the more a pair that is too short costs beside one that is too long.
    """

    power: float = 0.9
    weight_power: float = -1.0
    blend: float = 0.2
    distance_power: float = 0.125
    solver: str = "auto"
    _sets_aside: ClassVar[bool] = True
    _swell: ClassVar[float] = 8.0  # Crowding makes a map several times as large.

    def default_space(self) -> dict[str, Any]:
        return {"power": (0.5, 1.1), "weight_power": (-1.4, -0.6), "blend": (0.0, 0.6)}

    def _check_params(self) -> None:
        super()._check_params()
        check_number("power", self.power, above=0, at_most=4)
        check_number("weight_power", self.weight_power, at_least=-4, at_most=4)
        check_number("blend", self.blend, at_least=0, at_most=1)
        check_number("distance_power", self.distance_power, at_least=0.01, at_most=2)

    def _copies(self) -> int:
        return 10

    def _most_for_exact(self) -> int:
        return plan.MOST_EXACT_BY_RANKS

    def _partners(self, n: int) -> Sampling:
        """More where sampling starts, so that the map is as good as one of all pairs.

        In a large map the middle ranks weigh little, so three searches serve at any size.
        """
        near = round(np.interp(n, list(_NEAR_PARTNERS), list(_NEAR_PARTNERS.values())))
        far = near * 3 // 2
        return Sampling(near, far, far, growth=max(4, round((n / far) ** (1 / 3))))

    def _tolerance(self, n: int) -> float:
        """In a large map, what is left by then is finer than a picture shows."""
        return 3e-4 if self.tol is None and n > self._most_for_exact() else super()._tolerance(n)

    def _layout(self, pairs: Pairs) -> Layout:
        if (distinct := self._distinct(pairs)) is None:
            return super()._layout(pairs)
        model: Any = self
        if not isinstance(self.init, str):
            start = starts.checked(self.init, pairs, self.n_components)
            model = unfitted(self, init=start[distinct.rows])
        layout = super(RankMDS, model)._layout(distinct.pairs)
        placer = replace(with_repeats(layout.placer, distinct, pairs), **copy_test(pairs))
        mapped = self._mapped_pairs(pairs)
        sample = mapped.shared("sample", lambda: PairSample.of(mapped))
        sample = replace(sample, values=sample.values * (mapped.unit / placer.unit))
        return replace(layout, placer=placer, sample=sample, sampling=pairs.sampling)

    def _distinct(self, pairs: Pairs) -> Distinct | None:
        """None if no object repeats another, or if each has to keep its own constraints."""
        if pairs.constraints:
            return None
        if pairs.twins is not None and pairs.twins.max() < self.n_components:
            return None
        # Near repeats would be set beside a sphere, and a graph lacks the pairs that show them.
        if self.restriction or pairs.are_nearest:
            found = distinct_objects(pairs, lambda each: np.arange(each.n))
        else:
            found = pairs.shared("distinct", lambda: distinct_objects(pairs, _near_repeats))
        return found if self.n_components < len(found.rows) < pairs.n else None

    def _needs_far_pairs(self, pairs: Pairs) -> bool:
        return True

    def _stress_at(self, mapped: Pairs, points: Floats, placer: Placer) -> float:
        if (distinct := self._distinct(mapped)) is not None:
            mapped, points = distinct.pairs, np.ascontiguousarray(points[:, distinct.rows])
        return super()._stress_at(mapped, points, placer)

    def _tuning(self, pairs: Pairs) -> Tuning:
        """A restricted map has no crowding to hold against, and so is tuned as a small one."""
        size = pairs.n if self._is_free(pairs) else 0
        return Tuning.of(size, self.n_components, pairs.known_share)

    def _is_free(self, pairs: Pairs) -> bool:
        return not (self.restriction or pairs.constraints)

    def _recipe(self, pairs: Pairs) -> RankRecipe:
        formula = RankFormula.of(
            self.power, self.weight_power, self.blend, pairs.n, self._tuning(pairs)
        )
        loss = RatioStress(float(self.distance_power))
        return RankRecipe(loss, formula, pairs.n, *_ladders(pairs), is_smooth=True)

    def _problem(self, pairs: Pairs, recipe: AnyRecipe) -> Problem:
        assert isinstance(recipe, RankRecipe)
        targets, weights = (np.empty(len(pairs.values), np.float32) for _ in range(2))
        terms = _terms(pairs, recipe)
        largest = 1 if pairs.weights is None else pairs.weights.max()

        def fill(run: slice) -> None:
            ideal, weights[run] = terms(run)
            targets[run] = ideal**recipe.loss.distance_power
            if pairs.weights is not None:
                weights[run] *= pairs.weights[run] / largest

        thread_map(fill, row_chunks(len(targets), 1, 2**15), self.n_jobs)
        problem = Problem(recipe.loss, pair_set(pairs), targets, weights, tying(pairs.twins))
        problem = replace(without_twin_pairs(problem, pairs), crowding=self._tuning(pairs).crowding)
        if pairs.n <= _MOST_WITHOUT_SAMPLE or pairs.is_listed or not self._is_free(pairs):
            return problem
        some = pairs.shared("thinned", lambda: thinned(pairs, _COARSE, self.n_jobs))
        sample = self._problem(some, recipe)
        assert sample.weights is not None
        weights = sample.weights * np.float32(problem.total_weight / sample.total_weight)
        return replace(problem, sample=replace(sample, weights=weights))

    def _starts(self, pairs: Pairs, recipe: AnyRecipe, problem: Problem) -> list[Start]:
        """Those of plain stress on the ideal distances."""
        return super()._starts(*_as_plain(pairs, problem, 1 / recipe.loss.distance_power), problem)

    def _solve(self, problem: Problem, start: Start, n_jobs: int | None) -> Solution:
        tol = self._tolerance(problem.n)
        return anneal(problem, start, max_iter=self.max_iter, tol=tol, n_jobs=n_jobs)

    def _stress(self, pairs: Pairs, recipe: AnyRecipe, problem: Problem, at: Evaluation) -> float:
        return ratio_stress(problem, at)

    def _shepard(self, placer: Placer, sample: PairSample, refit: bool) -> Shepard:
        recipe, n = placer.rule, len(placer.anchors)
        assert isinstance(recipe, RankRecipe)
        values, weights = sample.known(n)
        if placer.originals is not None:
            (i, j), masses = sample.objects(n), placer.anchor_masses
            weights = weights * np.sqrt(masses[i] * masses[j])
            weights[placer.originals[i] == placer.originals[j]] = 0
        if sample.is_whole and sample.ends is None and placer.originals is None:
            ideal, factors = recipe.of_ranks(*_ranks(_as_pairs(sample.values))[:3])
        else:
            ideal, factors = recipe.between(*sample.objects(n), values)
        distances, power = sample.distances(placer), recipe.loss.distance_power
        targets, fitted = ideal.astype(np.float64) ** power, distances**power
        weights = weights * factors
        if isinstance(recipe.loss, RatioStress):
            ratios = np.divide(targets, fitted, out=np.ones(len(fitted)), where=fitted > 0)
            errors = squared_residuals(np.ones(len(ratios)), ratios, weights)
        else:  # A map that was saved in format 2.
            errors = squared_residuals(targets, fitted, weights)
        raw = (sample.values * placer.unit, distances * placer.scale)
        return Shepard(*raw, targets, targets, fitted, weights, errors)


@singledispatch
def _as_plain(pairs: Pairs, problem: Problem, power: float) -> tuple[Pairs, Recipe]:
    """Pairs and a recipe whose plain stress has the ideal distances, `targets` to this power."""
    plain = replace(pairs, values=problem.targets**power, n_missing=0)
    return plain, Recipe(Stress(), pairs.least)


@_as_plain.register
def _(pairs: ListedPairs, problem: Problem, power: float) -> tuple[Pairs, Recipe]:
    """The pairs' own outline serves, at the size of the ideal distances."""
    ideal = problem.targets[pairs.typical_positions()] ** power
    size = np.sqrt(np.mean(ideal**2) / np.mean(pairs.typical_values() ** 2))
    line = Curve(np.array([0.0, 1.0]), np.array([0.0, size]))
    if pairs.guide is not None:
        pairs = replace(pairs, guide=pairs.shared("evened", partial(_evened, pairs.guide)))
    return pairs, Recipe(Stress(), pairs.least, curve=line)


def _evened(axes: Floats) -> Floats:
    """The axes as ranks, if outliers or a wide gap would leave many objects on one spot."""
    some = axes[:2, :: 1 + axes.shape[1] // 300].T
    apart = pdist(some)
    if np.quantile(apart, 0.1) > _CRAMPED * axes[0].std(dtype=float):
        return axes
    return np.array([rankdata(axis) for axis in axes], np.float32)


@singledispatch
def _ladders(pairs: Pairs) -> tuple[Ladders, Ladders]:
    return _ranks(pairs)[3:]


@_ladders.register
def _(pairs: ListedPairs) -> tuple[Ladders, Ladders]:
    return pairs.shared("ladders", lambda: listed_ladders(pairs))


def _near_repeats(pairs: Pairs) -> Ints:
    if pairs.is_listed:
        return clump_leaders(pairs, _ladders(pairs)[0])
    ordered, places = in_standard_order(pairs)  # Whose ranks the fit will need anyway.
    return np.argsort(places)[clump_leaders(ordered, _ladders(ordered)[0])[places]]


def _ranks(pairs: Pairs) -> PairRanks:
    """A missing pair has no weight, but takes a rank: that of a short path between its ends."""
    return pairs.shared("ranks", lambda: rank_pairs(filled_values(pairs, exact=False)))


@singledispatch
def _terms(pairs: Pairs, recipe: RankRecipe) -> Callable[[slice], tuple[Floats, Floats]]:
    """What gives the ideal distances and the weights of a run of the pairs."""
    ranks = _ranks(pairs)
    return lambda run: recipe.of_ranks(*(part[run] for part in ranks[:3]))


@_terms.register
def _(pairs: ListedPairs, recipe: RankRecipe) -> Callable[[slice], tuple[Floats, Floats]]:
    # In a sample, each end of a pair has its own chance to list it, which follows its own rank.
    terms = recipe.between if pairs.masses is None else recipe.from_one_end
    return lambda run: terms(*pairs.ends_of(run), pairs.values[run])


def _as_pairs(values: Floats) -> Pairs:
    return Pairs(values, None, 1.0, 1.0, int(np.isnan(values).sum()))
