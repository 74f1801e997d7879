"""Individual differences scaling: subject k sees the map X diag(wₖ), and stress is √(mean sₖ).

Carroll and Chang (1970), Analysis of individual differences in multidimensional scaling via an
N-way generalization of "Eckart-Young" decomposition.
"""

from dataclasses import field
from typing import Any

from ordinate._core.arrays import Floats
from ordinate._fitting.declaring import choice, number, public_model, switch
from ordinate._fitting.descending import DescendingModel
from ordinate._fitting.model import cannot_grow
from ordinate._fitting.subjects import SubjectsFit, subjects_shepard
from ordinate._inputs.dataset import Dataset
from ordinate._map.layout import Layout
from ordinate._map.sample import PairSample
from ordinate._metrics.catalogue import MetricLike, make_metric
from ordinate._metrics.input import converting
from ordinate._pairs.pairs import Pairs
from ordinate._pairs.subjects import SubjectPairs, read_subjects
from ordinate._pairs.training import Training
from ordinate._placement.placer import Placer
from ordinate._transformations.levels import LEVELS, level_maker
from ordinate._transformations.shepard import Shepard
from ordinate.prepare._preparation import Preparation


@public_model
class IndividualMDS(DescendingModel):
    """One map of the matrices of several subjects, each of whom stretches its axes (INDSCAL).

    `fit` takes a list of matrices, a dict of them by subject, or an array of subjects × n × n.
    Labelled matrices may differ in their objects. Subject `subjects_[k]` sees
    `embedding_ * subject_weights_[k]`, in its own units, with the stress `subject_stress_[k]`. The
    axes have a meaning, so the map is not turned. Here `metric` is "precomputed" by default. With
    another, each subject has a table.

    Parameters
    ----------
    level : str, default="ratio"
        As for `MDS`. Each subject has a transformation of its own.
    axis_weights : bool, default=True
        If False, all subjects see the map as it is.
    power : float, default=1
        λ, the power of the dissimilarities.
    ties : {"primary", "secondary"}, default="primary"
        At the ordinal level, whether equal dissimilarities may get different disparities.
    """

    metric: MetricLike = "precomputed"
    level: str = choice("ratio", LEVELS)
    axis_weights: bool = switch(True)
    power: float = number(1.0, above=0)
    ties: str = choice("primary", ("primary", "secondary"))

    subjects_: Any = field(init=False)
    subject_weights_: Floats = field(init=False)
    subject_stress_: Floats = field(init=False)
    _is_of_one_set = False
    partial_fit = property(cannot_grow)

    def default_space(self) -> dict[str, Any]:
        if self.level == "ordinal":  # It absorbs any power.
            return {"ties": ["primary", "secondary"]}
        return {"power": (0.5, 3.0)}

    def _training(self, X: Any, weights: Any) -> Training:
        name = "precomputed" if self.metric == "auto" else self.metric
        metric, steps = make_metric(name, self.metric_params), Preparation.of(self.prepare)
        if isinstance(X, Dataset) and X.kind == "similarity":
            steps = converting(steps)
        return read_subjects(X, weights, metric, steps, self.n_components, self.n_jobs)

    def _layout(self, pairs: Pairs) -> Layout:
        assert isinstance(pairs, SubjectPairs)
        level = level_maker(self.level, self.ties)
        fit = SubjectsFit(pairs, self.power, level, self.axis_weights)
        tried = [fit.for_each_subject(start) for start in self._other_starts(pairs, fit.mean)]
        if isinstance(self.init, str) and self.init == "classical":
            tried.insert(0, fit.start(self.n_components, self.n_jobs))
        return fit.layout(*self._best_solution(fit.problem, tried))

    def _shepard(self, placer: Placer, sample: PairSample, refit: bool) -> Shepard:
        return subjects_shepard(placer, sample, self.power, level_maker(self.level, self.ties))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse &= not tags.input_tags.pairwise
        return tags
