"""Landmark MDS: fit a model on a sample, and place the rest from a few landmarks in it.

Herath, Roughan and Glonek (2021), High performance out-of-sample embedding techniques for
multidimensional scaling.
"""

import copy
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from ordinate._core.arrays import Floats, Ints
from ordinate._core.checks import Seed, check_choice, check_number, draw_seed
from ordinate._core.errors import InputError, warn
from ordinate._core.progress import printing
from ordinate._core.threads import thread_count
from ordinate._dask.placing import map_lazily
from ordinate._fitting.growth import can_wait, check_weights, descended, moves, staying
from ordinate._fitting.model import Model, check_params, drawn_for, maps_one_set, sets_aside
from ordinate._inputs.objects import Objects, is_collection, labels
from ordinate._map.defects import placed_defects
from ordinate._map.fitted import FittedMap
from ordinate._map.mapper import Mapper, Parts, holding, parts_of, savable
from ordinate._map.novelty import Familiar, placed_table
from ordinate._map.strays import Strays
from ordinate._metrics.catalogue import MetricLike
from ordinate._metrics.input import Input, input_of
from ordinate._pairs.joining import Arrivals, arrivals
from ordinate._pairs.population import Population
from ordinate._pairs.reference import Reference
from ordinate._pairs.wild import Wild, find_wild
from ordinate._placement.landmark_building import make_landmarks
from ordinate._placement.landmark_selection import SELECTIONS
from ordinate._placement.landmarks import Batch
from ordinate._placement.quality import PlacementQuality, placement_quality
from ordinate._scaling.facing import steadied
from ordinate._scaling.landmark_map import LandmarkMap
from ordinate._scaling.stress import sampled_stress
from ordinate._search import STOPS, tuned_rows
from ordinate._search.stops import reading_model, search_sets_aside

_MOST_KEPT = 2**27  # Bytes. Larger features may lie on disk, and are not copied into the map.
_LACKS = "This landmark map holds only a sample of its objects"
_WHY_LACKING = (
    f"Its features took over {_MOST_KEPT >> 20} MiB, or an early release saved it. Fit it again, "
    "or use solver='sampled', which keeps all."
)


@savable
class LandmarkMDS(Mapper):
    """Map any number of objects, in time and memory that grow linearly.

    Parameters
    ----------
    estimator : estimator
        One of ordinate's models, or `STOPS` around one. It is cloned, and fitted on the reference
        objects. Where its `random_state` or `n_jobs` is None, it takes those given here.
    n_reference : int, default=5000
        The size of the random sample that is fitted. With fewer objects, all are.
    n_landmarks : int, default=300
        How many reference objects the others are measured against. With fewer distinct reference
        objects, all are landmarks.
    selection : {"representative", "random", "farthest"}, default="representative"
        "representative" takes the object nearest each k-means centre of the reference map, and
        weights it by the size of its cluster. "farthest" takes, one after another, the object
        most dissimilar to those taken.
    method : {"optimize", "neural"}, default="optimize"
        Minimise the model's own loss for each object, or train a network on the reference
        objects, which places faster and a little less exactly.
    n_jobs : int, optional
        The number of threads: by default, all cores. It never changes the result.
    random_state : int, Generator or RandomState, optional
    verbose : int, default=0

    Attributes
    ----------
    embedding_ : array of shape (n, n_components)
    stress_ : float
        The model's stress-1 for the whole map, estimated from a fresh sample of the objects.
    estimator_ : estimator
        The fit of the reference objects.
    reference_indices_, landmark_indices_ : arrays of int
        Their positions in `X`.
    reference_embedding_ : array of shape (references, n_components)
    """

    estimator_: Model | STOPS
    reference_indices_: Ints
    landmark_indices_: Ints
    reference_embedding_: Floats
    _fitted_: LandmarkMap

    def __init__(
        self,
        estimator: Model | STOPS,
        *,
        n_reference: int = 5000,
        n_landmarks: int = 300,
        selection: str = "representative",
        method: str = "optimize",
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.n_reference = n_reference
        self.n_landmarks = n_landmarks
        self.selection = selection
        self.method = method
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: object = None, *, weights: Any = None) -> Self:
        """Fit the reference objects, choose landmarks among them, and place the rest.

        `X` is as for the estimator, and may be memory-mapped. `weights` are taken only if all
        objects are in the reference. Of a Dask collection, 4 × `n_reference` rows are drawn, and
        the attributes are of those alone.
        """
        model = checked_model(self)
        if is_collection(X):
            X = drawn_for_landmarks(self, X, weights)
        is_aside = _sets_aside(self.estimator)
        source, wild = self._screened(input_of(model, X), weights, is_aside)
        given, everyone, steps = Population.read(source)
        usual = np.arange(len(everyone)) if wild is None else wild.others
        seed = draw_seed(self.random_state)
        rng = np.random.default_rng(seed)
        rows = everyone.sample(self.n_reference, rng, usual)
        is_sample, is_part = len(rows) < len(usual), len(rows) < len(everyone)
        if is_sample and weights is not None:
            raise InputError(
                f"Pairs can have weights only if all {len(everyone):,} objects are fitted exactly, "
                f"and the reference holds {len(rows):,}. To leave a pair out, make it NaN."
            )

        with printing(self.verbose):
            estimator = self._seeded_clone(seed)
            if steps:  # The sample is prepared by the statistics of all objects.
                estimator.set_params(prepare=steps.named())
            sample = given.as_input(rows, source) if is_part else source
            estimator.fit(sample, weights=weights if wild is None else wild.weights)
            fitted = _map_of(estimator)
            if {"prepare", "metric", "metric_params"} & {*getattr(estimator, "best_params_", ())}:
                everyone = Population.read(fitted.reference.as_input(source.X))[1]
            everyone = everyone.measured_like(fitted.reference)
            if is_sample:
                holding(estimator, steadied(fitted, everyone, usual, rows, self.n_jobs))
            self._map_all(estimator, everyone, rows, wild, seed, rng)
        return self

    def _map_all(
        self,
        estimator: Model | STOPS,
        everyone: Population,
        rows: Ints,
        wild: Wild | None,
        seed: int,
        rng: np.random.Generator,
    ) -> None:
        """Place `everyone` from landmarks among the `rows` that `estimator` has fitted."""
        fitted, is_aside = _map_of(estimator), _sets_aside(self.estimator)
        usual = np.arange(len(everyone)) if wild is None else wild.others
        is_sample, is_part = len(rows) < len(usual), len(rows) < len(everyone)
        reference = everyone.reference(rows)
        landmarks = make_landmarks(
            fitted.layout.placer,
            reference,
            count=self.n_landmarks,
            selection=self.selection,
            neural=self.method == "neural",
            seed=seed,
            n_jobs=self.n_jobs,
        )
        batch = Batch(everyone.objects, reference.take(landmarks.rows), reference)
        others = np.delete(np.arange(len(everyone)), rows)
        points = landmarks.place(batch, self.n_jobs, rows=others).points
        points[rows] = fitted.coordinates
        stress = fitted.stress
        if is_sample:
            stress = sampled_stress(fitted, everyone, usual, points, rng)

        reader, strays = fitted.reference, None
        if wild and is_aside:
            strays = Strays.of(wild, everyone, reader, points[usual])
            points[strays.rows] = strays.points
            warn(strays.note)
        suspects = wild.rows if wild and not is_aside else rows[:0]
        measure, ids = partial(_farthest, batch), everyone.objects.ids
        defects = placed_defects(fitted.layout, points, suspects, measure, ids) if is_part else []
        for defect in defects:
            warn(defect.warning())
        if reader.metric.kind == "dissimilarity":
            reader = replace(reader, objects=everyone.objects)
        kept = None
        if is_part and reader.metric.kind != "dissimilarity" and _is_light(everyone.objects.items):
            kept = replace(reader, objects=replace(reader.metric.keep(everyone.objects), ids=None))
        self.estimator_ = estimator
        self._fitted_ = LandmarkMap(landmarks, reader, kept, strays, tuple(defects))
        self.embedding_, self.stress_ = points, stress
        self.reference_indices_, self.landmark_indices_ = rows, rows[landmarks.rows]
        self.reference_embedding_ = fitted.coordinates.copy()
        self._describe_input(everyone.objects.ids, reader)

    def _grow(self, X: Any, weights: Any, variables: Any) -> None:
        """The reference takes its share of the new objects and descends. The rest are placed."""
        own, fitted, n = self._fitted_, _map_of(self), len(self.embedding_)
        if variables is not None:
            raise InputError("Variables cannot go with landmarks.")
        check_weights(fitted, weights)
        come = arrivals(own.everyone or own.reference, self.ids_, n, X, fitted.kept_pairs())
        start = come.among(self.embedding_, own.place(self._batch(come.new), self.n_jobs).points)
        target, source, wild = staying(self, come), come.source, None
        if source is not None:
            source, wild = self._screened(source, weights, _sets_aside(self.estimator))
        can_skip = not self._takes_dissimilarities and can_wait(self, come, wild, own.n_placed)
        if source is None or can_skip:
            self._take_placed(come, start, can_skip)
        else:
            everyone = Population.read(source)[1]
            rng = np.random.default_rng(seed := draw_seed(self.random_state))
            usual = np.arange(come.n) if wild is None else wild.others
            rows = self._renewed(everyone, usual, rng)
            if len(rows) < len(usual) and weights is not None:
                raise InputError("Pairs can have weights only if all objects are fitted exactly.")
            sample, told = everyone.as_input(rows), weights if wild is None else wild.weights
            is_waiting = rows >= n - own.n_placed
            grown = descended(
                fitted, sample, start[rows], target[rows], is_waiting, self.n_jobs, told
            )
            grown = replace(grown, reference=come.dressed(grown.reference))
            estimator = copy.copy(self.estimator_)
            places = np.searchsorted(rows, self.reference_indices_).clip(0, len(rows) - 1)
            holding(estimator, grown, places)
            self._map_all(estimator, everyone.measured_like(grown.reference), rows, wild, seed, rng)
        self.moves_ = moves(target[:n], self.embedding_)

    def _renewed(self, everyone: Population, usual: Ints, rng: np.random.Generator) -> Ints:
        """An even sample of the `usual` objects that keeps as much of the old one as it can."""
        if len(usual) <= self.n_reference:
            return usual
        old, fresh = (
            self.reference_indices_,
            usual[usual >= len(self.embedding_) - self._fitted_.n_placed],
        )
        added = everyone.sample(round(self.n_reference * len(fresh) / len(usual)), rng, fresh)
        rows = np.union1d(everyone.sample(self.n_reference - len(added), rng, old), added)
        if isinstance(self.estimator_, STOPS):  # The maps of its trials show these.
            rows = np.union1d(rows, old[tuned_rows(self.estimator_)])
        return np.intersect1d(rows, usual)

    def _take_placed(self, come: Arrivals, points: Floats, is_for_now: bool) -> None:
        if not is_for_now:
            warn(
                f"{_LACKS}, so the new ones were only placed, and no room was made for them. "
                f"{_WHY_LACKING}"
            )
        own, kept = self._fitted_, None
        if come.source is not None:
            kept = replace(come.reader, objects=replace(come.source.objects, ids=None))
        self._fitted_ = replace(
            own,
            reference=come.dressed(own.reference),
            everyone=kept,
            n_placed=own.n_placed + come.n - len(self.embedding_),
        )
        self.embedding_, self.ids_ = points, come.ids

    def transform(self, X: Any) -> Any:
        """Place new objects, each on its own. A copy of a training object lands on it.

        With `metric="precomputed"`, `X` holds their dissimilarities to all training objects, or
        only to the landmarks, in the order of `landmark_indices_` or labelled. A Dask array,
        DataFrame, Series or bag gives a lazy result.
        """
        self._check_fitted()
        if is_collection(X):
            return map_lazily(self, X, judged=False)
        return self._fitted_.place(self._read(X), self.n_jobs).points

    def place(self, X: Any) -> Any:  # type: ignore[override]
        """`transform`, as a DataFrame that also tells how far to trust each position.

        After dim1, dim2 and so on come `misfit`, the object's own stress-1 against the landmarks,
        `nearest`, its dissimilarity to the nearest one, and then `novelty` and `flagged`, as for
        any model. A Dask DataFrame or Series gives a lazy result.
        """
        self._check_fitted()
        if is_collection(X):
            return map_lazily(self, X, judged=True)
        batch = self._read(X)
        points, misfit, nearest = self._fitted_.place(batch, self.n_jobs, judged=True)
        own, new = self._fitted_, batch.objects
        if self._takes_dissimilarities and (
            batch.reference is None or own.reference.isolation is None
        ):
            familiar = own.among_landmarks(batch, self.n_jobs)
        else:
            familiar = self._familiar()
        novelty = familiar.novelty(new) if familiar else np.full(len(new), np.nan)
        table = placed_table(points, new.ids, novelty, misfit=misfit, nearest=nearest)
        if familiar is None:
            warn(
                "An early release saved this map of a matrix, and kept too little of it for "
                "novelty. Objects are flagged by their misfit and nearest landmark, as they were."
            )
            table["flagged"] = own.landmarks.limits.exceeded(misfit, nearest)
        return table

    def placement_quality(self, X: Any) -> PlacementQuality:
        """Place new objects, and judge them against all reference objects.

        Returns their placement `stress`, the `total_error` Err(m) and the `point_errors` PErr(y).
        """
        self._check_fitted()
        batch = self._read(X)
        if batch.reference is None or not len(batch.objects):
            raise InputError(
                "placement_quality needs at least one object, and its dissimilarities to all "
                "training objects rather than the landmarks alone."
            )
        points = self._fitted_.landmarks.place(batch, self.n_jobs).points
        placer = _map_of(self).layout.placer
        threads = batch.threads(self.n_jobs)
        return placement_quality(placer, batch.reference, batch.objects, points, threads)

    @property
    def metric(self) -> MetricLike:
        """The model's metric. By this name, scikit-learn tells dissimilarities from a kernel."""
        return _model_in(self.estimator).metric

    def _screened(self, source: Input, weights: Any, is_aside: bool) -> tuple[Input, Wild | None]:
        """Find wild objects. Even a model that maps them keeps them out of its reference sample."""
        is_spared = source.n > self.n_reference and source.metric.kind != "objects"
        wild = find_wild(source, weights) if is_aside or is_spared else None
        if wild and is_aside:
            source = replace(wild.everyone, steps=Population.read(wild.rest)[2])
        return replace(source, is_screened=True), wild

    def _seeded_clone(self, seed: int) -> Model | STOPS:
        estimator = clone(self.estimator)
        given = estimator.get_params(deep=False)
        ours = {"random_state": seed, "n_jobs": self.n_jobs}
        unset = {name: value for name, value in ours.items() if given.get(name, 0) is None}
        return estimator.set_params(**unset)

    def _parts(self) -> Parts:
        if self.estimator_ is None:  # A cluster's workers get only what placing needs.
            return Parts(None, None, self._fitted_.reference)
        is_sample = len(self.reference_indices_) < len(self.embedding_)
        rows = self.reference_indices_ if is_sample else None
        own = self._fitted_
        return parts_of(self.estimator_)._replace(
            reference=own.reference, rows=rows, strays=own.strays, defects=own.defects
        )

    def _everyone(self) -> Reference:
        reference = self._fitted_.everyone or self._fitted_.reference
        if len(reference.objects) < len(self.embedding_):
            raise InputError(f"{_LACKS}, so it cannot find the nearest among all. {_WHY_LACKING}")
        return reference

    def _familiar(self) -> Familiar:
        if self._takes_dissimilarities and self._fitted_.reference.isolation is None:
            raise InputError("An early release saved this map, with too little for novelty.")
        return self._fitted_.familiar(self.embedding_, self.reference_indices_, self.n_jobs)

    def _check_fitted(self) -> None:
        if not hasattr(self, "embedding_"):  # The full check takes as long as placing an object.
            check_is_fitted(self, "embedding_")

    @property
    def _takes_dissimilarities(self) -> bool:
        return self._fitted_.reference.metric.kind == "dissimilarity"

    def _read(self, X: Any) -> Batch:
        if self._takes_dissimilarities and self._has_only_landmarks(X):
            landmarks = self._landmarks_as_columns()
            return Batch(landmarks.read(X), landmarks, None)
        return self._batch(self._fitted_.reference.read(X))

    def _batch(self, new: Objects) -> Batch:
        reference = self._fitted_.reference
        if self._takes_dissimilarities:
            some = reference.take(self.reference_indices_)
            return Batch(new, some.take(self._fitted_.landmarks.rows), some)
        return Batch(new, self._fitted_.to_landmarks, reference)

    def _has_only_landmarks(self, X: Any) -> bool:
        shape: Any = np.shape(X[:1]) if isinstance(X, list | tuple) else getattr(X, "shape", ())
        n = len(self._fitted_.reference.objects)
        if len(shape) != 2 or shape[1] == n:
            return False
        is_labelled = isinstance(X, pd.DataFrame) and labels(X.columns) is not None
        return shape[1] == len(self.landmark_indices_) or (is_labelled and shape[1] < n)

    def _landmarks_as_columns(self) -> Reference:
        rows, columns = self.landmark_indices_, self._fitted_.reference.objects.columns
        ids = self._fitted_.reference.objects.take(rows).ids
        objects = Objects(np.arange(len(rows)), ids, ids if columns is None else columns[rows])
        return replace(self._fitted_.reference, objects=objects)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if isinstance(self.estimator, Mapper):
            tags.input_tags = get_tags(self.estimator).input_tags
            tags.input_tags.sparse &= not tags.input_tags.pairwise
        return tags


def checked_model(mapper: LandmarkMDS) -> Model:
    """The model that has the metric, once all parameters have been checked."""
    model = _model_in(mapper.estimator)
    if not isinstance(model, Model):
        raise InputError(
            "estimator must be one of ordinate's models, such as MDS(), or STOPS around one, "
            f"not {model!r}."
        )
    if not maps_one_set(model) or getattr(model, "restriction", None) == "linear":
        raise InputError(f"{model!r} cannot be fitted through landmarks. Fit it directly.")
    check_params(model)
    for name in "n_reference", "n_landmarks":
        check_number(name, getattr(mapper, name), at_least=model.n_components + 1, whole=True)
    check_choice("selection", mapper.selection, SELECTIONS)
    check_choice("method", mapper.method, ("optimize", "neural"))
    thread_count(mapper.n_jobs)
    return model


def _map_of(mapper: Mapper) -> FittedMap:
    fitted = parts_of(mapper).map
    assert fitted is not None
    return fitted


def drawn_for_landmarks(mapper: LandmarkMDS, X: Any, weights: Any) -> Any:
    """More rows than the reference, so that wild ones can be left out and the stress be checked."""
    models = [checked_model(mapper)]
    return drawn_for(models, X, mapper.random_state, 4 * mapper.n_reference, weights=weights)


def _sets_aside(estimator: Model | STOPS) -> bool:
    return search_sets_aside(estimator) if isinstance(estimator, STOPS) else sets_aside(estimator)


def _farthest(batch: Batch, rows: Ints) -> Floats:
    """The largest dissimilarity from each of some objects to a landmark."""
    parts = (batch.objects.take(rows[run]) for run in batch.chunks(len(rows)))
    return np.concatenate([np.nanmax(batch.landmarks.dissimilarities(p), axis=1) for p in parts])


def _is_light(items: Any) -> bool:
    return items.size * items.dtype.itemsize <= _MOST_KEPT


def _model_in(estimator: Model | STOPS) -> Model:
    return reading_model(estimator) if isinstance(estimator, STOPS) else estimator
