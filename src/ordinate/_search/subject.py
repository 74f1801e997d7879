"""What a search tunes: an estimator on its data, with the work that trials share done once."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import squareform
from sklearn.base import clone

from ordinate._core.errors import InputError, listing
from ordinate._dissimilarity.catalogue import make_metric
from ordinate._dissimilarity.training import Training, read_training
from ordinate._models.base import Model
from ordinate._search.null import shuffled_columns, shuffled_pairs
from ordinate._search.trial import Fitter


@dataclass(frozen=True)
class Subject:
    """`estimator` is one of our models, or any other that has `fit_transform`."""

    estimator: Any
    X: Any
    weights: Any

    def __post_init__(self) -> None:
        methods = ("get_params", "fit_transform")
        if isinstance(self.estimator, type) or not all(hasattr(self.estimator, m) for m in methods):
            raise InputError(
                "estimator must be a model such as PowerStress(), or another scikit-learn "
                f"estimator that has fit_transform, not {self.estimator!r}."
            )

    @property
    def is_ours(self) -> bool:
        return isinstance(self.estimator, Model)

    @cached_property
    def training(self) -> Training:
        """The dissimilarities, by the estimator's own metric if it has one."""
        if self.is_ours:
            return self.estimator._read(self.X, self.weights)
        last = self.estimator[-1] if hasattr(self.estimator, "steps") else self.estimator
        X = self.X if last is self.estimator else clone(self.estimator[:-1]).fit_transform(self.X)
        params = getattr(last, "metric_params", None) or getattr(last, "metric_kwds", None)
        metric = make_metric(getattr(last, "metric", "euclidean"), params)
        return read_training(X, self.weights, metric, n_components=1, copies=2, n_jobs=None)

    def space(self, given: Any) -> Any:
        if given is None and not self.is_ours:
            name = type(self.estimator).__name__
            raise InputError(f"{name} has no default space. Give the parameters' ranges as space.")
        return self.estimator._default_space(self.training.pairs) if given is None else given

    def own_params(self, names: tuple[str, ...]) -> dict[str, Any]:
        """The untuned values of the parameters to be searched."""
        params = self.estimator.get_params()
        if unknown := [name for name in names if name not in params]:
            raise InputError(
                f"{type(self.estimator).__name__} has no parameter {listing(unknown)}. It has "
                f"{listing(params, len(params))}."
            )
        return {name: params[name] for name in names}

    def fitter(self, names: tuple[str, ...], seed: int) -> Fitter:
        """Trials get a fixed seed, so that each is a function of its parameters alone."""
        estimator = clone(self.estimator)
        params = estimator.get_params().items()
        unseeded = [name for name, v in params if name.endswith("random_state") and v is None]
        estimator.set_params(**dict.fromkeys(unseeded, seed))
        if self.is_ours and not {"metric", "metric_params"} & set(names):
            return Fitter(estimator, self.training)
        return Fitter(estimator, None, self.X, self.weights)

    def shuffled(self, rng: np.random.Generator) -> Self:
        """The same estimator on data whose structure is destroyed."""
        reference, pairs = self.training
        if reference.metric.kind == "features":
            objects = reference.metric.read(self.X)
            return replace(self, X=shuffled_columns(objects, reference.metric, rng).items)
        values = shuffled_pairs(pairs, rng).values * pairs.unit
        if not self.is_ours:
            return replace(self, X=squareform(values))
        estimator = clone(self.estimator).set_params(metric="precomputed", metric_params=None)
        return replace(self, estimator=estimator, X=values, weights=pairs.weights)
