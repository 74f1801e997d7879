"""Unfolding: people and items in one map, in which each person is near the items that they prefer.

Coombs (1964), A theory of data. `_transformations/penalised.py` has the loss for a fitted level.
"""

from dataclasses import field
from functools import partial
from typing import Any

from ordinate._core.arrays import Floats
from ordinate._core.checks import check_choice
from ordinate._core.errors import InputError
from ordinate._fitting.declaring import choice, number, public_model, switch
from ordinate._fitting.descending import DescendingModel
from ordinate._fitting.model import cannot_grow
from ordinate._fitting.unfolding import UnfoldingLoss, read_preferences
from ordinate._fitting.unfolding_starts import unfolding_start
from ordinate._losses import Stress
from ordinate._map.layout import Layout
from ordinate._map.sample import PairSample
from ordinate._metrics.catalogue import MetricLike
from ordinate._pairs.pairs import Pairs
from ordinate._pairs.preferences import TablePairs
from ordinate._pairs.training import Training
from ordinate._placement.placer import Placer
from ordinate._transformations.penalised import ROW_LEVELS
from ordinate._transformations.recipe import Recipe
from ordinate._transformations.shepard import Shepard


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
    partial_fit = property(cannot_grow)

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
        return read_preferences(X, self.ratings, self.n_components)

    def _suited(self, pairs: Pairs) -> Pairs:
        return pairs

    def _needs_all_pairs(self) -> None:
        return None

    def _layout(self, pairs: Pairs) -> Layout:
        assert isinstance(pairs, TablePairs)
        loss, axes = self._loss(), self.n_components
        active, kept = loss.informative(pairs, axes)
        problem = loss.problem(active)
        others = self._other_starts(pairs, Recipe(Stress(), pairs.least, self.power))
        tried = [start._replace(points=start.points[:, kept]) for start in others]
        if isinstance(self.init, str) and self.init == "classical":
            tried.insert(0, unfolding_start(loss, active, problem, axes, self.n_jobs))
        best, convergence = self._best_solution(problem, tried)
        if self.level == "ordinal":
            best = loss.in_exact_order(active, best, partial(self._solve, n_jobs=self.n_jobs))
        return loss.layout(pairs, active, kept, best, convergence)

    def _loss(self) -> UnfoldingLoss:
        return UnfoldingLoss(self.level, self.conditional == "row", self.power, float(self.penalty))

    def _shepard(self, placer: Placer, sample: PairSample, refit: bool) -> Shepard:
        return self._loss().shepard(placer, sample)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.sparse = False
        tags.input_tags.positive_only = not self.ratings
        return tags
