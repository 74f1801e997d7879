"""What all models share, and the steps of a fit for those who take them apart, as a search does."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Self, TypeVar, cast, dataclass_transform

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ordinate._core.arrays import Floats
from ordinate._core.checks import Seed, check_number
from ordinate._core.errors import InputError, warn
from ordinate._core.progress import printing
from ordinate._core.threads import thread_count
from ordinate._core.triangle import full_rows, row_chunks
from ordinate._dask import drawing
from ordinate._dask.placing import map_lazily
from ordinate._fitting import starts
from ordinate._inputs.objects import is_collection
from ordinate._map.defects import find_defects
from ordinate._map.fitted import FittedMap
from ordinate._map.frame import best_turn, steady_turn, turned
from ordinate._map.layout import Layout
from ordinate._map.mapper import Mapper, Parts
from ordinate._map.restricted import check_constraints
from ordinate._map.sample import PairSample
from ordinate._metrics.catalogue import MetricLike
from ordinate._metrics.features import FeatureMetric
from ordinate._metrics.input import input_of
from ordinate._metrics.strings import STRING_METRICS
from ordinate._pairs.constraints import read_constraints
from ordinate._pairs.ordering import in_standard_order
from ordinate._pairs.pairs import ZERO, Pairs, Sampling
from ordinate._pairs.reference import Reference
from ordinate._pairs.training import Training, read_training
from ordinate._pairs.wild import find_wild, without_wild_pairs
from ordinate._placement.placer import Placer
from ordinate._transformations.ranks import RankRecipe
from ordinate._transformations.shepard import Shepard
from ordinate.prepare._preparation import Preparation, Steps

C = TypeVar("C", bound=type[Any])


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(field,))
def parameters(cls: C) -> C:
    """Write the `__init__` that scikit-learn asks for, from this class's fields and its bases'."""
    dataclass(cls, kw_only=True, eq=False, repr=False)
    return cls


@parameters
class Model(Mapper, ABC):
    """A model is its parameters, and functions of them: none but `fit` changes it."""

    n_components: int = field(default=2, kw_only=False)
    metric: MetricLike = "auto"
    metric_params: dict[str, Any] | None = None
    prepare: Steps = None
    n_jobs: int | None = None

    coefficients_: pd.DataFrame = field(init=False)
    intercept_: Floats = field(init=False)
    _fitted_: FittedMap = field(init=False)
    _is_of_one_set: ClassVar[bool] = True
    _sets_aside: ClassVar[bool] = False  # A model that promises true distances keeps every object.

    def fit(
        self,
        X: Any,
        y: object = None,
        *,
        weights: Any = None,
        variables: Any = None,
        fixed: Any = None,
    ) -> Self:
        """Fit the map.

        Parameters
        ----------
        X : array, DataFrame, sparse matrix or sequence
            n rows of features, n strings, or any n objects, as `metric` requires. With
            `metric="precomputed"`, an n × n matrix, a condensed vector or scikit-bio's
            `DistanceMatrix`, in which NaN is a missing pair, or a sparse matrix of the known pairs.
            Of a Dask collection a sample is fitted, whose rows `ids_` names.
        y : ignored
        weights : array of shape (n, n), optional
            The weight of each pair. A pair of weight 0 has no effect.
        variables : array or DataFrame of n rows, optional
            For `restriction="linear"`: numbers or classes, matched to the objects by label.
        fixed : array of shape (n, n_components), DataFrame or dict, optional
            Coordinates that objects keep, in a stress model. A row of NaN is free, and so is an
            object that a table or a dict leaves out.
        """
        if is_collection(X):
            seed = getattr(self, "random_state", None)
            X = drawn_for([self], X, seed, weights=weights, variables=variables, fixed=fixed)
        with printing(getattr(self, "verbose", 0)):
            wild = None
            if sets_aside(self) and variables is None and fixed is None:
                self._check_params()
                if wild := find_wild(X := input_of(self, X), weights):
                    X, weights = wild.rest, wild.weights
                X = without_wild_pairs(X, weights)
            reference, layout = fit_input(self, X, weights, variables, fixed)
            fitted = FittedMap(unfitted(self), reference, layout).beside(wild)
        if fitted.strays:
            warn(fitted.strays.note)
        return self._hold(fitted)

    def transform(self, X: Any, *, variables: Any = None) -> Any:
        """Place new objects on the fitted map, each on its own.

        `X` is like the training input. With `metric="precomputed"` it holds the dissimilarities
        from each new object to each training object. A copy of a training object lands on it.
        Under a linear restriction their `variables` alone place them, and `X` may be None.
        A Dask array, DataFrame, Series or bag gives a lazy result.
        """
        check_is_fitted(self, "embedding_")
        if is_collection(X) and variables is None:
            return map_lazily(self, X, judged=False)
        return self._fitted_.place(X, self.n_jobs, variables)

    def _judge(self, X: Any, variables: Any) -> Any:
        if is_collection(X) and variables is None:
            return map_lazily(self, X, judged=True)
        return self._fitted_.judge(X, self.n_jobs, variables)

    @abstractmethod
    def _grow_within(self, mapper: Mapper, X: Any, weights: Any, variables: Any) -> None:
        """Add objects to the map of `mapper`: this model, or a search that it won."""

    def default_space(self) -> dict[str, Any]:
        """The ranges that `STOPS` searches unless it is given others."""
        return {"power": (0.5, 6.0)}

    def _default_space(self, pairs: Pairs) -> dict[str, Any]:
        return self.default_space()

    def _hold(self, fitted: FittedMap) -> Self:
        if hasattr(self, "_fitted_"):  # An earlier fit may have had attributes that this lacks.
            for stale in self._fitted_.layout.attributes():
                vars(self).pop(stale, None)
        self._fitted_ = fitted
        vars(self).update(fitted.layout.attributes())
        self.embedding_ = self.embedding_[: len(fitted.reference.objects)]  # Without any items.
        if fitted.strays:
            self.embedding_ = fitted.strays.among(self.embedding_)
        everyone = fitted.everyone or fitted.reference
        self._describe_input(everyone.objects.ids, everyone)
        return self

    def _parts(self) -> Parts:
        fitted = self._fitted_
        rows = None if fitted.strays is None else fitted.strays.others(len(fitted.coordinates))
        everyone = fitted.everyone or fitted.reference
        return Parts(self, fitted, everyone, rows=rows, strays=fitted.strays)

    def _check_params(self) -> None:
        check_number("n_components", self.n_components, at_least=1, whole=True)
        Preparation.of(self.prepare)
        thread_count(self.n_jobs)
        for parameter in fields(self):
            if check := parameter.metadata.get("check"):
                check(parameter.name, getattr(self, parameter.name))

    def _copies(self) -> int:
        """About how many arrays of all pairs a fit holds at once."""
        return 5

    def _sampling(self, n: int) -> Sampling | None:
        """How to sample the pairs of n objects, if at all."""
        return None

    def _needs_all_pairs(self) -> str | None:
        """Who does, in the words of a message, if the model cannot work from a list."""
        return type(self).__name__

    def _suited(self, pairs: Pairs) -> Pairs:
        """Pairs in a form that the model takes."""
        is_held = pairs.constraints.variables or (pairs.constraints and pairs.sampling is None)
        who = "A restricted map" if is_held else self._needs_all_pairs()
        if not pairs.is_listed or who is None:
            return pairs
        if pairs.sampling is not None:
            raise InputError(
                f"{who} needs all pairs, and cannot go with solver='sampled'. For large data, "
                "wrap it in LandmarkMDS."
            )
        return pairs.shared("completed", lambda: pairs.whole(who, self._copies()))

    def _mapped_pairs(self, pairs: Pairs) -> Pairs:
        """The pairs that the map approximates, which some models derive from those given."""
        return pairs

    def _training(self, X: Any, weights: Any) -> Training:
        """The objects and their pairs. Models of subjects or preferences have their own."""
        return read_training(
            input_of(self, X),
            weights,
            n_components=self.n_components,
            copies=self._copies(),
            n_jobs=self.n_jobs,
            sampling=self._sampling,
        )

    @abstractmethod
    def _layout(self, pairs: Pairs) -> Layout:
        """The finished map of the pairs as they were given."""

    def _stress_at(self, mapped: Pairs, points: Floats, placer: Placer) -> float:
        """Stress-1 of other objects of one set, at `points` in multiples of the placer's scale."""
        raise NotImplementedError

    @abstractmethod
    def _shepard(self, placer: Placer, sample: PairSample, refit: bool) -> Shepard:
        """The Shepard diagram of these pairs, with the level fitted to them if `refit`."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        name = self.metric if isinstance(self.metric, str) else None
        tags.input_tags.pairwise = tags.input_tags.positive_only = name == "precomputed"
        is_pairwise = isinstance(self.metric_params, dict) and self.metric_params.get("pairwise")
        tags.input_tags.allow_nan = name in (
            "precomputed",
            "nan_euclidean",
            "gower",
            "mixed",
        ) or bool(is_pairwise)
        tags.input_tags.string = name in ("tfidf", *STRING_METRICS)
        tags.input_tags.sparse = name not in (None, "tfidf", *STRING_METRICS)
        return tags


class _CannotGrow(InputError, AttributeError):
    """scikit-learn asks by `hasattr` whether an estimator has `partial_fit`."""


def cannot_grow(model: Model) -> Any:
    raise _CannotGrow(f"A map by {type(model).__name__} cannot grow. Fit all data, with init=.")


def check_params(model: Model) -> None:
    model._check_params()


def maps_one_set(model: Model) -> bool:
    """Whether its input is one set of objects, and not subjects, or people and items."""
    return model._is_of_one_set


def sets_aside(model: object) -> bool:
    """Whether it maps the others without the wild objects, and draws those at the edge."""
    return isinstance(model, Model) and model._sets_aside and can_omit(model)


def can_omit(model: object) -> bool:
    """Whether nothing in its parameters ties the model to all the objects of its input."""
    is_free = isinstance(getattr(model, "init", ""), str) and not getattr(model, "restriction", "")
    return isinstance(model, Model) and model._is_of_one_set and is_free


def fit_input(
    model: Model, X: Any, weights: Any = None, variables: Any = None, fixed: Any = None
) -> tuple[Reference, Layout]:
    reference, pairs = read_input(model, X, weights, variables, fixed)
    # Classical scaling saves work where it knows that the distances are Euclidean.
    if type(reference.metric) is FeatureMetric and reference.metric.name == "euclidean":
        model = unfitted(model, metric="euclidean")
    layout = lay_out(model, pairs, reference.objects.ids)
    _check_spread(layout.coordinates, pairs)
    return reference, layout


def drawn_for(
    models: Sequence[Any], X: Any, random_state: Seed, size: int | None = None, **given: Any
) -> Any:
    """The sample of a Dask collection that these models fit. `given` are other arguments of fit."""
    obstacles = [name for name, value in given.items() if value is not None]
    for model in models:
        if not isinstance(model, Model) or not model._is_of_one_set:
            obstacles.append(type(model).__name__)
            continue
        model._check_params()
        obstacles += ["a matrix of dissimilarities"] * (model.metric == "precomputed")
        obstacles += ["init as coordinates"] * (not isinstance(getattr(model, "init", ""), str))
    if obstacles:
        raise InputError(
            f"Only a sample of a Dask collection is fitted, which cannot go with {obstacles[0]}. "
            "If its rows fit in memory, call its compute()."
        )
    is_quick = all(model._sampling(drawing.FOR_SAMPLED_PAIRS) for model in models)
    usual = drawing.FOR_SAMPLED_PAIRS if is_quick else drawing.FOR_ALL_PAIRS
    return drawing.draw(X, size or usual, random_state)


def read_input(
    model: Model, X: Any, weights: Any = None, variables: Any = None, fixed: Any = None
) -> Training:
    """The objects and their checked dissimilarities, which any number of models can lay out."""
    model._check_params()
    reference, pairs = model._training(X, weights)
    if variables is not None or fixed is not None:
        constraints = read_constraints(variables, fixed, reference.objects.ids, pairs.n)
        pairs = replace(pairs, constraints=constraints)
    return Training(reference, pairs)


def lay_out(model: Model, pairs: Pairs, ids: Any = None) -> Layout:
    """The finished map, with a warning for each defect. `ids` name the objects there."""
    model._check_params()
    check_constraints(model, pairs.constraints)
    try:
        layout = model._layout(model._suited(pairs))
        if not (np.isfinite(layout.coordinates).all() and np.isfinite(layout.stress)):
            raise OverflowError
    except OverflowError:
        message = "The fit overflowed: the exponents are too extreme for these data."
        raise InputError(message) from None
    for defect in find_defects(layout, ids):
        warn(defect.warning())
    return _facing(model, layout, pairs)


def _facing(model: Model, layout: Layout, pairs: Pairs) -> Layout:
    """Turned like a given start. Where chance had a say, like classical scaling, which has none.

    Principal axes will not do for that: those of a round map, as ranks give, may point anywhere.
    """
    init, points = getattr(model, "init", "classical"), layout.coordinates
    if not isinstance(init, str):
        return turned(layout, best_turn(points, starts.checked(init, pairs, points.shape[1])))
    is_seeded = init == "random" or getattr(model, "n_init", 1) > 1 or pairs.sampling is not None
    is_ranked = isinstance(layout.placer.rule, RankRecipe)
    if not (maps_one_set(model) and (is_seeded or is_ranked)):
        return layout
    if is_ranked and not pairs.is_listed:  # The guide is rough, and follows the order of the rows.
        pairs, places = in_standard_order(pairs)
        points = points[np.argsort(places)]
    return turned(layout, steady_turn(points, starts.guide(pairs, points.shape[1], model.n_jobs)))


def _check_spread(coordinates: Floats, pairs: Pairs) -> None:
    """A map that is one point is no use, though it is a true result in a permutation test."""
    if (coordinates != coordinates[0]).any():
        return
    if pairs.constraints.variables is not None:
        cause = "the variables explain none of the dissimilarities"
    elif pairs.constraints.fixed is not None:
        cause = "the fixed coordinates are too large beside the dissimilarities"
    else:
        cause = "the exponents or weights are too extreme for these data"
    raise InputError(f"The fit put every object on one point: {cause}.")


def sampling_for(model: Model, n: int) -> Sampling | None:
    """How the model would sample the pairs of n objects. None if it would take them all."""
    return model._sampling(n)


def space_for(model: Model, pairs: Pairs) -> dict[str, Any]:
    """The model's default space, with the ranges that depend on the data suited to these."""
    return model._default_space(model._suited(pairs))


def unfitted(model: Model, **changes: Any) -> Model:
    """A copy of the parameters. Unlike `clone`, it shares their values, and so costs nothing."""
    other = copy.copy(model)
    other.__dict__ = {k: v for k, v in vars(model).items() if not k.endswith("_")} | changes
    return other


def estimator_of(fitted: FittedMap) -> Model:
    """An estimator as it would be after the fit that made this map."""
    return unfitted(cast(Model, fitted.model))._hold(fitted)


def copy_test(pairs: Pairs) -> dict[str, Any]:
    """The fields by which a `Placer` knows a copy of one of these objects."""
    same = max(ZERO, min(1e-6, 0.01 * pairs.least)) * pairs.unit
    if not pairs.has_zeros or pairs.is_listed:
        return {"same": same}

    def row_means() -> Floats:
        runs = (np.arange(pairs.n)[rows] for rows in row_chunks(pairs.n, pairs.n))
        means = [np.nanmean(full_rows(pairs.values, run), axis=1, dtype=float) for run in runs]
        return np.concatenate(means) * pairs.unit

    sizes = np.zeros(1, int) if pairs.twins is None else np.bincount(pairs.twins)
    only_twins = (pairs.values == 0).sum() <= (sizes * (sizes - 1) // 2).sum()
    return {"same": same, "row_means": None if only_twins else pairs.shared("means", row_means)}
