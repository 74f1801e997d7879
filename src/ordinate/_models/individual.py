"""Individual differences scaling: subject k sees the map X diag(wₖ), and stress is √(mean sₖ).

Carroll and Chang (1970), Analysis of individual differences in multidimensional scaling via an
N-way generalization of "Eckart-Young" decomposition.
"""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats, Ints
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError, listing, warn
from ordinate._fitting.declaring import choice, number, public_model, switch
from ordinate._fitting.descending import DescendingModel
from ordinate._fitting.scouting import affordable, scouted, views
from ordinate._inputs.objects import object_array
from ordinate._kernels.distances import map_distances
from ordinate._losses import Stress
from ordinate._map.layout import Layout
from ordinate._map.sample import PairSample
from ordinate._metrics.catalogue import MetricLike, make_metric
from ordinate._pairs.graphs import filled_values
from ordinate._pairs.pairs import Pairs
from ordinate._pairs.subjects import SubjectPairs, read_subjects
from ordinate._pairs.training import Training
from ordinate._placement.placer import Placer
from ordinate._placement.subjects import SubjectPlacer
from ordinate._solver.classical import classical_start
from ordinate._solver.pair_set import PairList
from ordinate._solver.problem import Problem
from ordinate._solver.solve import Solution, Start
from ordinate._solver.stretching import BySubject, Stretched, subjects_axes
from ordinate._transformations.disparities import Curve
from ordinate._transformations.levels import LEVELS, level_maker
from ordinate._transformations.recipe import Recipe
from ordinate._transformations.shepard import Shepard
from ordinate.prepare._preparation import Preparation


@saved("subject_weights")
@dataclass(frozen=True)
class SubjectWeights:
    """By subject: its name, its weights in its own units, and its stress."""

    subjects: list[Any]
    weights: Floats
    stresses: Floats

    def attributes(self) -> dict[str, Any]:
        return {
            "subjects_": object_array(self.subjects),
            "subject_weights_": self.weights.copy(),
            "subject_stress_": self.stresses.copy(),
        }

    def table(self) -> pd.DataFrame:
        axes = [f"dim{axis + 1}" for axis in range(self.weights.shape[1])]
        index = pd.Index(self.subjects, name="subject", tupleize_cols=False)
        return pd.DataFrame(self.weights, index, axes).assign(stress=self.stresses)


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

    def default_space(self) -> dict[str, Any]:
        return (
            {"ties": ["primary", "secondary"]} if self.level == "ordinal" else {"power": (0.5, 3.0)}
        )

    def _training(self, X: Any, weights: Any) -> Training:
        metric, steps = make_metric(self.metric, self.metric_params), Preparation.of(self.prepare)
        return read_subjects(X, weights, metric, steps, self.n_components, self.n_jobs)

    def _layout(self, pairs: Pairs) -> Layout:
        assert isinstance(pairs, SubjectPairs)
        problem, bounds, sizes = self._problem(pairs)
        mean = Recipe(Stress(), pairs.least, self.power)
        tried = [
            start._replace(points=np.tile(start.points, len(sizes)) / np.mean(sizes))
            for start in self._other_starts(pairs, mean)
        ]
        if isinstance(self.init, str) and self.init == "classical":
            tried.insert(0, self._start(pairs, mean, problem, bounds))
        best, convergence = self._best_solution(problem, tried)

        assert isinstance(problem.parametrisation, Stretched)
        common, stretches = problem.parametrisation.split(best.parameters)
        size, stresses = float(np.exp(np.log(sizes).mean())), _stresses(problem, best, bounds)
        _warn_of_odd_subjects(pairs.subjects, stresses)
        weights = (
            stretches.T * (sizes / size)[:, None]
            if self.axis_weights
            else np.ones(stretches.T.shape)
        )
        curves = best.level.curves() if isinstance(best.level, BySubject) else [_LINE] * len(sizes)
        curves = [Curve(each.x * own, each.y) for each, own in zip(curves, sizes, strict=True)]
        recipes = [Recipe(Stress(), pairs.least, self.power, curve=curve) for curve in curves]
        placer = SubjectPlacer(
            *(
                np.ascontiguousarray(common.T) * (size * pairs.unit),
                mean,
                pairs.unit,
                size * pairs.unit,
            ),
            same=min(1e-6, 0.01 * pairs.least) * pairs.unit,
            stretches=np.vstack([stretches.T, np.ones(len(common))]),
            recipes=[*recipes, self._average(pairs, common, size)],
        )
        stress, detail = (
            float(np.sqrt(np.mean(stresses**2))),
            SubjectWeights(pairs.subjects, weights, stresses),
        )
        return Layout(placer, stress, PairSample.of(pairs), convergence, detail=detail)

    def _problem(self, pairs: SubjectPairs) -> tuple[Problem, Ints, Floats]:
        """Also where each subject's pairs begin, and what its targets were divided by."""
        count, n, given = len(pairs.each), pairs.n, pairs.weights
        known = ~np.isnan(pairs.each) & (True if given is None else given > 0)
        subjects, at = np.nonzero(known)
        i, j = (ends[at] + n * subjects for ends in np.triu_indices(n, 1))
        targets = pairs.each[known] ** self.power
        is_even = given is None or not np.ptp(given[given > 0])
        weights = None if given is None or is_even else given[at] / given.max()
        masses = np.ones(len(at)) if weights is None else weights
        sizes = np.sqrt(np.bincount(subjects, masses * targets**2, count) / pairs.each.shape[1])
        if not sizes.all():
            idle = listing(np.array(pairs.subjects, object)[sizes == 0])
            raise InputError(f"Subject {idle} has no dissimilarity above 0 that counts.")
        bounds = np.searchsorted(subjects, np.arange(count + 1))
        self._warn_of_flat_subjects(pairs, targets, bounds)

        starts = np.searchsorted(i, np.arange(count * n + 1))
        loads = np.bincount(i, masses, count * n) + np.bincount(j, masses, count * n)
        shape = Stretched(loads.reshape(count, n).astype(float), self.axis_weights and count > 1)
        make = level_maker(self.level, self.ties)
        level = make and partial(BySubject, bounds=bounds, make=make)
        listed = PairList(count * n, starts, j.astype(np.int32))
        return (
            Problem(Stress(), listed, targets / sizes[subjects], weights, shape, level=level),
            bounds,
            sizes,
        )

    def _warn_of_flat_subjects(self, pairs: SubjectPairs, targets: Floats, bounds: Ints) -> None:
        is_flat = np.minimum.reduceat(targets, bounds[:-1]) == np.maximum.reduceat(
            targets, bounds[:-1]
        )
        if is_flat.any() and len(is_flat) > 1:
            warn(
                f"Subject {listing(np.array(pairs.subjects, object)[is_flat])} gave all pairs the "
                "same dissimilarity, so its weights mean nothing. Consider leaving it out."
            )

    def _start(self, pairs: Pairs, mean: Recipe, problem: Problem, bounds: Ints) -> Start:
        """The map of the mean, on the axes along which the subjects differ."""
        axes, ideal = self.n_components, mean.ideal_distances(filled_values(pairs, exact=False))
        roomy = classical_start(
            ideal / np.sqrt(np.mean(ideal**2)), min(axes + 2, pairs.n - 1), self.n_jobs
        )
        i, j = (ends % pairs.n for ends in problem.pairs.ends(np.arange(len(problem.pairs))))
        tried = []
        for view, _ in zip(views(roomy, axes), range(affordable(problem, 1, 8)), strict=False):
            if self.axis_weights and len(bounds) > 2:
                view = subjects_axes(view, i, j, problem.targets, bounds)
            tried.append(Start(np.tile(view, len(bounds) - 1), rough=True))
        return tried[0] if len(tried) == 1 else scouted(problem, tried, self.n_jobs).as_start

    def _average(self, pairs: Pairs, common: Floats, size: float) -> Recipe:
        """How the subjects' mean relates to the common map."""
        curve = Curve(_LINE.x * size, _LINE.y)
        if (make := level_maker(self.level, self.ties)) is not None:
            distances = map_distances(common, None)
            level = make(np.nan_to_num(pairs.values) ** self.power, pairs.weights)
            level.sum_of_squares = float(
                distances**2 @ (distances * 0 + 1 if pairs.weights is None else pairs.weights)
            )
            level.fit_in_place(distances)
            curve = level.curve()
        return Recipe(Stress(), pairs.least, self.power, curve=curve)

    def _shepard(self, placer: Placer, sample: PairSample, refit: bool) -> Shepard:
        """Distances are those that each subject sees, all on one scale."""
        assert isinstance(placer, SubjectPlacer)
        assert sample.subjects is not None
        (values, weights), (i, j) = sample.known(len(placer.anchors)), sample.objects(0)
        gaps = (placer.anchors[i] - placer.anchors[j]) / placer.scale
        distances = np.linalg.norm(gaps * placer.stretches[sample.subjects], axis=1)
        powers, make = values**self.power, level_maker(self.level, self.ties)
        disparities, errors = powers.copy(), np.zeros(len(values))
        for own in (sample.subjects == k for k in np.unique(sample.subjects)):
            t, d, w = powers[own], distances[own], weights[own]
            if make is not None and t.any():
                make(t / t.max(), w).fit(d, t := np.zeros(len(t)))
            disparities[own] = t = t * ((w * t) @ d / ((w * t) @ t or 1))
            errors[own] = w * (d - t) ** 2 / ((w * d) @ d or 1) / (len(placer.recipes) - 1)
        raw = (values * placer.unit, distances * placer.scale)
        return Shepard(*raw, powers, disparities, distances, weights, errors, make is None)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse &= not tags.input_tags.pairwise
        return tags


_LINE = Curve(np.array([0.0, 1.0]), np.array([0.0, 1.0]))


def _warn_of_odd_subjects(subjects: list[Any], stresses: Floats) -> None:
    usual = float(np.median(stresses))
    if (is_odd := stresses > max(1.8 * usual, 0.2)).any():
        warn(
            f"Subject {listing(np.array(subjects, object)[is_odd])} fits badly, with a stress of "
            f"{stresses.max():.2f} where {usual:.2f} is usual. Answers at random can take over an "
            "axis, so compare the map without them."
        )


def _stresses(problem: Problem, best: Solution, bounds: Ints) -> Floats:
    distances, targets = problem.pairs.distances(best.points), problem.targets.copy()
    if best.level is not None:
        best.level.fit(distances, targets)
    weights = 1.0 if problem.weights is None else problem.weights

    def total(terms: Floats) -> Floats:
        return np.add.reduceat(weights * terms, bounds[:-1])

    scales = total(distances * targets) / np.maximum(total(distances**2), 1e-300)
    return np.sqrt(
        total((scales.repeat(np.diff(bounds)) * distances - targets) ** 2) / total(targets**2)
    )
