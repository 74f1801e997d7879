"""The steps of fitting one map to the dissimilarities of several subjects."""

from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from ordinate._core.arrays import Bools, Floats
from ordinate._core.errors import InputError, listing, warn
from ordinate._fitting.scouting import affordable, scouted, views
from ordinate._kernels.distances import map_distances
from ordinate._losses import Stress
from ordinate._map.details import SubjectWeights
from ordinate._map.layout import Convergence, Layout
from ordinate._map.sample import PairSample
from ordinate._pairs.graphs import filled_values
from ordinate._pairs.subjects import SubjectPairs
from ordinate._placement.placer import Placer
from ordinate._placement.subjects import SubjectPlacer
from ordinate._solver.classical import classical_start
from ordinate._solver.pair_set import PartnerList
from ordinate._solver.problem import Problem
from ordinate._solver.solve import Solution, Start
from ordinate._solver.stretching import Stretched, subjects_axes
from ordinate._transformations.disparities import Curve
from ordinate._transformations.levels import BySubject, LevelMaker
from ordinate._transformations.recipe import Recipe
from ordinate._transformations.shepard import Shepard

_IDENTITY = Curve(np.array([0.0, 1.0]), np.array([0.0, 1.0]))


class SubjectsFit:
    """The `problem` has a copy of the objects for each subject, with that subject's known pairs.

    Each subject's targets are divided by their size, so that all count alike whatever their units.
    `mean` is the recipe for the subjects' mean dissimilarities.
    """

    def __init__(
        self, pairs: SubjectPairs, power: float, level: LevelMaker | None, axis_weights: bool
    ) -> None:
        self._pairs, self._level, self._axis_weights = pairs, level, axis_weights
        self.mean = Recipe(Stress(), pairs.least, power)
        count, n, given = len(pairs.each), pairs.n, pairs.weights
        known = ~np.isnan(pairs.each) & (True if given is None else given > 0)
        subjects, at = np.nonzero(known)
        i, j = (ends[at] + n * subjects for ends in np.triu_indices(n, 1))
        targets = pairs.each[known] ** power
        weights = None if given is None or not np.ptp(given[given > 0]) else given[at] / given.max()
        masses = np.ones(len(at)) if weights is None else weights
        sizes = np.sqrt(np.bincount(subjects, masses * targets**2, count) / pairs.each.shape[1])
        if not sizes.all():
            idle = self._names(sizes == 0)
            raise InputError(f"Subject {idle} has no dissimilarity above 0 that counts.")
        self._sizes, self._bounds = sizes, np.searchsorted(subjects, np.arange(count + 1))
        self._warn_of_flat_subjects(targets)

        starts = np.searchsorted(i, np.arange(count * n + 1))
        listed = PartnerList(count * n, starts, j.astype(np.int32))
        loads = np.bincount(i, masses, count * n) + np.bincount(j, masses, count * n)
        self._shape = Stretched(loads.reshape(count, n).astype(float), axis_weights and count > 1)
        each = level and partial(BySubject, bounds=self._bounds, make=level)
        targets = targets / sizes[subjects]
        self.problem = Problem(Stress(), listed, targets, weights, self._shape, level=each)

    def for_each_subject(self, start: Start) -> Start:
        """A start of the common map, as one of the `problem`."""
        return start._replace(points=np.tile(start.points, len(self._sizes)) / self._sizes.mean())

    def start(self, axes: int, n_jobs: int | None) -> Start:
        """The map of the mean, on the axes along which the subjects differ."""
        problem, n, count = self.problem, self._pairs.n, len(self._sizes)
        ideal = self.mean.ideal_distances(filled_values(self._pairs, exact=False))
        roomy = classical_start(ideal / np.sqrt(np.mean(ideal**2)), min(axes + 2, n - 1), n_jobs)
        i, j = (ends % n for ends in problem.pairs.ends(np.arange(len(problem.pairs))))
        tried = []
        for view in islice(views(roomy, axes), affordable(problem, 1, 8)):
            if self._shape.axis_weights:
                view = subjects_axes(view, i, j, problem.targets, self._bounds)
            tried.append(Start(np.tile(view, count), rough=True))
        return tried[0] if len(tried) == 1 else scouted(problem, tried, n_jobs).as_start

    def layout(self, best: Solution, convergence: Convergence) -> Layout:
        """The common map, in the units of a subject whose size is the geometric mean of all."""
        pairs, sizes = self._pairs, self._sizes
        common, stretches = self._shape.split(best.parameters)
        size, stresses = float(np.exp(np.log(sizes).mean())), self._stresses(best)
        self._warn_of_odd_subjects(stresses)
        curves = [_IDENTITY] * len(sizes)
        if isinstance(best.level, BySubject):
            curves = best.level.curves()
        curves = [*map(Curve.widened, curves, sizes), self._mean_curve(common, size)]
        scale = size * pairs.unit
        placer = SubjectPlacer(
            np.ascontiguousarray(common.T) * scale,
            self.mean,
            pairs.unit,
            scale,
            same=min(1e-6, 0.01 * pairs.least) * pairs.unit,
            stretches=np.vstack([stretches.T, np.ones(len(common))]),
            recipes=[replace(self.mean, curve=curve) for curve in curves],
        )
        weights = (stretches * (sizes / size) if self._axis_weights else np.ones(stretches.shape)).T
        detail = SubjectWeights(pairs.subjects, weights, stresses)
        stress = float(np.sqrt(np.mean(stresses**2)))
        return Layout(placer, stress, PairSample.of(pairs), convergence, detail=detail)

    def _mean_curve(self, common: Floats, size: float) -> Curve:
        """From the subjects' mean dissimilarities to the distances of the common map."""
        if self._level is None:
            return _IDENTITY.widened(size)
        distances, weights = map_distances(common), self._pairs.weights
        level = self._level(np.nan_to_num(self._pairs.values) ** self.mean.power, weights)
        squares = distances**2 @ (np.ones(len(distances)) if weights is None else weights)
        return level.curve_for(distances, float(squares))

    def _stresses(self, best: Solution) -> Floats:
        """Each subject's stress-1, at its own best scale."""
        distances, weights = self.problem.pairs.distances(best.points), self.problem.weights
        targets = self.problem.targets if best.level is None else best.level.disparities(distances)

        def total(terms: Floats) -> Floats:
            return np.add.reduceat(terms if weights is None else weights * terms, self._bounds[:-1])

        scales = total(distances * targets) / np.maximum(total(distances**2), 1e-300)
        gaps = scales.repeat(np.diff(self._bounds)) * distances - targets
        return np.sqrt(total(gaps**2) / total(targets**2))

    def _warn_of_flat_subjects(self, targets: Floats) -> None:
        low, high = (f.reduceat(targets, self._bounds[:-1]) for f in (np.minimum, np.maximum))
        if (low == high).any() and len(low) > 1:
            warn(
                f"Subject {self._names(low == high)} gave all pairs the same dissimilarity, so its "
                "weights mean nothing. Consider leaving it out."
            )

    def _warn_of_odd_subjects(self, stresses: Floats) -> None:
        usual = float(np.median(stresses))
        if (is_odd := stresses > max(1.8 * usual, 0.2)).any():
            warn(
                f"Subject {self._names(is_odd)} fits badly, with a stress of {stresses.max():.2f} "
                f"where {usual:.2f} is usual. Answers at random can take over an axis, so compare "
                "the map without them."
            )

    def _names(self, chosen: Bools) -> str:
        return listing(np.array(self._pairs.subjects, object)[chosen])


def subjects_shepard(
    placer: Placer, sample: PairSample, power: float, level: LevelMaker | None
) -> Shepard:
    """Distances are those that each subject sees, all on one scale."""
    assert isinstance(placer, SubjectPlacer)
    assert sample.subjects is not None
    (values, weights), (i, j) = sample.known(len(placer.anchors)), sample.objects(0)
    gaps = (placer.anchors[i] - placer.anchors[j]) / placer.scale
    distances = np.linalg.norm(gaps * placer.stretches[sample.subjects], axis=1)
    powers = values**power
    disparities, errors = powers.copy(), np.zeros(len(values))
    for own in (sample.subjects == k for k in np.unique(sample.subjects)):
        t, d, w = powers[own], distances[own], weights[own]
        if level is not None and t.any():
            t = level(t / t.max(), w).disparities(d)
        disparities[own] = t = t * ((w * t) @ d / ((w * t) @ t or 1))
        errors[own] = w * (d - t) ** 2 / ((w * d) @ d or 1) / (len(placer.recipes) - 1)
    raw = (values * placer.unit, distances * placer.scale)
    return Shepard(*raw, powers, disparities, distances, weights, errors, level is None)
