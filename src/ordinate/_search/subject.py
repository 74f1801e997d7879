"""What a search tunes: an estimator on its data, with the work that trials share done once."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from ordinate._core.errors import InputError, listing
from ordinate._fitting.model import Model, read_input, space_for
from ordinate._inputs.objects import Objects
from ordinate._metrics.input import Input, take_apart
from ordinate._pairs.pairs import Pairs
from ordinate._pairs.reference import Reference
from ordinate._pairs.training import Training, read_training
from ordinate._search.families import Families
from ordinate._search.null import Spectrum, rotated_rows, shuffled_columns, shuffled_pairs
from ordinate._search.trial import Fitter, steps_of

_MEASURING = ("metric", "metric_params", "metric_kwds", "prepare")


@dataclass(frozen=True)
class Subject:
    """`estimator` is one of our models, or any other that has `fit_transform`.

    In a search across `families` it is the plain one, which reads the input for them all.
    """

    estimator: Any
    X: Any
    weights: Any
    families: Families | None = None
    constraints: Mapping[str, Any] = field(default_factory=dict)  # `variables` and `fixed`.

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
            return read_input(self.estimator, self.X, self.weights, **self.constraints)
        *earlier, last = steps_of(self.estimator)
        X = make_pipeline(*clone(earlier)).fit_transform(self.X) if earlier else self.X
        if isinstance(getattr(last, "estimator", None), Model):  # A landmark map.
            last = last.estimator
        if isinstance(last, Model):
            return read_input(last, X, self.weights)
        params = getattr(last, "metric_params", None) or getattr(last, "metric_kwds", None)
        given = take_apart(X, getattr(last, "metric", "euclidean"), params, None)
        return read_training(given, self.weights, n_components=1, copies=2, n_jobs=None)

    @property
    def reference(self) -> Reference | None:
        return self.training.reference if self.is_ours else None

    def measuring(self, names: Iterable[str]) -> list[str]:
        """Those parameters that change the dissimilarities, such as a pipeline's early steps'."""
        params, early = self.estimator.get_params(), steps_of(self.estimator)[:-1]

        def changes_them(name: str) -> bool:
            owner, _, own_name = name.rpartition("__")
            parts = owner.split("__")
            owners = (params.get("__".join(parts[:end])) for end in range(1, len(parts) + 1))
            is_early = any(each is step for each in (*owners, params.get(name)) for step in early)
            return is_early or own_name in _MEASURING

        return list(filter(changes_them, names))

    def training_of(self, params: Mapping[str, Any]) -> Training:
        """The dissimilarities as a trial with these parameters measures them."""
        changes = {name: params[name] for name in self.measuring(params)}
        return replace(self, estimator=clone(self.estimator).set_params(**changes)).training

    def space(self, given: Any) -> Any:
        if given is None and not self.is_ours:
            name = type(self.estimator).__name__
            raise InputError(f"{name} has no default space. Give the parameters' ranges as space.")
        return space_for(self.estimator, self.training.pairs) if given is None else given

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
        estimator = _seeded(self.estimator, seed)
        if self.families is not None:
            families = {name: _seeded(model, seed) for name, model in self.families.items()}
            return Fitter(estimator, self.training, families=families)
        if self.is_ours and not self.measuring(names):
            return Fitter(estimator, self.training)
        return Fitter(estimator, None, self.X, self.weights, constraints=self.constraints)

    def shuffled(self, rng: np.random.Generator) -> Iterator[Self]:
        """The same estimator on ever new data in which nothing is related to anything."""
        reference, pairs = self.training.reference, self.training.pairs.whole("The null check")
        while True:
            if reference.metric.kind == "features":
                yield self._with_rows(shuffled_columns(self._objects, reference.metric, rng).items)
            else:
                yield self._with_pairs(shuffled_pairs(pairs, rng))

    def unclustered(self, names: Iterable[str], rng: np.random.Generator) -> Iterator[Self]:
        """The same estimator on ever new single clouds with the shape of the data."""
        reference, pairs = self.training
        if reference.metric.kind == "features" and (not self.is_ours or self.measuring(names)):
            while True:  # Each trial measures them for itself.
                yield self._with_rows(rotated_rows(self._objects.items, rng))
        spectrum = Spectrum.of(pairs.whole("The null check"))
        while True:
            yield self._with_pairs(spectrum.draw(rng))

    @property
    def _objects(self) -> Objects:
        is_read = isinstance(self.X, Input)
        return self.X.objects if is_read else self.training.reference.metric.read(self.X)

    def _with_rows(self, items: Any) -> Self:
        columns = self._objects.columns
        is_frame = columns is not None and isinstance(items, np.ndarray)
        X = pd.DataFrame(items, columns=columns) if is_frame else items
        if isinstance(self.X, Input):
            X = replace(self.X, X=X, objects=Objects(items, None, columns))
        return self._with(X=X)

    def _with_pairs(self, pairs: Pairs) -> Self:
        values = pairs.values * pairs.unit
        if not self.is_ours:
            return self._with(X=squareform(values))
        estimator = clone(self.estimator).set_params(
            metric="precomputed", metric_params=None, prepare=None
        )
        return self._with(estimator=estimator, X=values, weights=pairs.weights)

    def _with(self, **changes: Any) -> Self:
        """Null data have no labels, so constraints go with them in the order of the objects."""
        read = self.training.pairs.constraints._asdict() if self.constraints else {}
        return replace(self, **changes, constraints=read)


def _seeded(estimator: Any, seed: int) -> Any:
    params = estimator.get_params().items()
    unseeded = [name for name, v in params if name.endswith("random_state") and v is None]
    return clone(estimator).set_params(**dict.fromkeys(unseeded, seed))
