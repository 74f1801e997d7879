"""What every estimator that makes a map offers: labelled coordinates, and saving."""

import copy
import inspect
from collections.abc import Callable
from functools import partial, singledispatch
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from ordinate._core.archive import write_archive
from ordinate._core.arrays import Floats, Ints, Labels
from ordinate._core.checks import check_number
from ordinate._core.encoding import MetricName, saved
from ordinate._core.errors import InputError, warn
from ordinate._core.estimators import BaseEstimator, TransformerMixin
from ordinate._core.file_kinds import SAVED_MAP, check_kind
from ordinate._core.files import PathLike
from ordinate._core.progress import printing
from ordinate._core.words import axis_names
from ordinate._inputs.objects import is_collection
from ordinate._map.defects import Defect
from ordinate._map.fitted import FittedMap
from ordinate._map.novelty import Familiar
from ordinate._map.strays import Strays
from ordinate._metrics.shares import column_table
from ordinate._metrics.unifrac import TREE_METRICS, savable_tree
from ordinate._pairs.reference import Reference
from ordinate._transformations.shepard import Shepard, kept_shepard

M = TypeVar("M", bound="type[Mapper]")


class Parts(NamedTuple):
    """What is inside a fitted model, search or landmark map.

    `estimator` fitted `map`, perhaps in a `search`, and on some `rows` of the objects alone.
    `reference` reads new objects. It and `map` are None for another library's estimator.
    `strays` are objects that were set aside, and `defects` those of objects placed by landmarks.
    """

    estimator: Any
    map: FittedMap | None
    reference: Reference | None
    search: "Mapper | None" = None
    rows: Ints | None = None
    strays: Strays | None = None
    defects: tuple[Defect, ...] = ()

    def is_sample(self, n: int) -> bool:
        """Whether any of the n objects were placed by landmarks."""
        aside = 0 if self.strays is None else len(self.strays.rows)
        return self.rows is not None and len(self.rows) + aside < n


class Mapper(TransformerMixin, BaseEstimator):
    """The base of the models, `STOPS` and `LandmarkMDS`.

    A fit leaves one private, immutable value, `_fitted_`, and the public attributes.
    """

    embedding_: Floats
    stress_: float
    ids_: Labels | None
    n_features_in_: int
    feature_names_in_: Labels
    moves_: Floats
    n_jobs: int | None
    _fitted_: object

    def fit(self, X: Any, y: object = None, *, weights: Any = None) -> Self:
        raise NotImplementedError

    if TYPE_CHECKING:

        def transform(self, X: Any) -> Any: ...

    def fit_transform(
        self,
        X: Any,
        y: object = None,
        *,
        weights: Any = None,
        variables: Any = None,
        fixed: Any = None,
    ) -> Any:
        """Fit the map, and return its coordinates, of shape (n, n_components).

        Of a Dask collection a sample is fitted, and the result places all its rows lazily.
        """
        given = {"variables": variables, "fixed": fixed}.items()
        constraints = {name: value for name, value in given if value is not None}
        self.fit(X, weights=weights, **constraints)
        return self.transform(X) if is_collection(X) else self.embedding_.copy()

    def place(self, X: Any, *, variables: Any = None) -> Any:
        """`transform`, as a DataFrame that also tells whether each object is like any on the map.

        After dim1, dim2 and so on comes `novelty`: the share of the map's own objects that are
        less isolated than this one. Above 0.99 it is `flagged`, as 1% of familiar objects are. A
        Dask DataFrame or Series gives a lazy result.
        """
        return self._own_model("place")._judge(X, variables)

    def partial_fit(
        self, X: Any, y: object = None, *, weights: Any = None, variables: Any = None
    ) -> Self:
        """Add objects for good. The map makes room for them, and keeps its frame and its scale.

        The old objects come first, and one whose id comes again is replaced. `moves_` then holds
        how far each old object went, in radii of the map. Without a map so far, this is `fit`.

        Parameters
        ----------
        X : as for `transform`
            With `metric="precomputed"`, the whole matrix of the old and the new objects.
        y : ignored
        weights : array, optional
            Those of all pairs, old and new.
        variables : array or DataFrame, optional
            Those of the new objects, under a linear restriction.
        """
        if not hasattr(self, "embedding_"):
            told = {} if variables is None else {"variables": variables}
            return self.fit(X, weights=weights, **told)
        with printing(getattr(self, "verbose", 0)):
            self._grow(X, weights, variables)
        return self

    def _grow(self, X: Any, weights: Any, variables: Any) -> None:
        self._own_model("partial_fit")._grow_within(self, X, weights, variables)

    def _own_model(self, method: str) -> Any:
        """The model that made the map: this estimator, or the winner of a search."""
        model = parts_of(self).estimator
        if not hasattr(model, "_judge"):
            raise InputError(
                f"{method} needs one of ordinate's models, not {type(model).__name__}."
            )
        return model

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of the axes: dim1, dim2 and so on. `input_features` must be the fit's."""
        check_is_fitted(self, "embedding_")
        if input_features is not None:  # scikit-learn's checks ask for these words.
            given = list(input_features)
            if given != list(getattr(self, "feature_names_in_", given)):
                raise InputError("input_features is not equal to feature_names_in_.")
            if len(given) != getattr(self, "n_features_in_", len(given)):
                raise InputError(
                    "input_features should have length equal to the number of features, "
                    f"{self.n_features_in_}, not {len(given)}."
                )
        return np.array(axis_names(self.embedding_.shape[1]), object)

    @property
    def metric_(self) -> Any:
        """The metric that the map was fitted with: the one given, or the one that "auto" chose."""
        reference = parts_of(self).reference
        return None if reference is None else reference.metric_name

    @property
    def columns_(self) -> pd.DataFrame | None:
        """A row for each column of the input, by name, or None if the objects were no rows.

        `role` is what the column was taken for, `share` its part in the dissimilarities, and
        `reason` says why it was set aside or how it was mended.
        """
        parts = parts_of(self)
        reference = parts.map.reference if parts.strays and parts.map else parts.reference
        if reference is None:
            return None
        return column_table(reference.metric, reference.objects, reference.encoder)

    def to_frame(self) -> pd.DataFrame:
        """The coordinates as a DataFrame, with the labels that the objects came with."""
        columns = self.get_feature_names_out()
        index = None if self.ids_ is None else pd.Index(self.ids_.tolist())
        return pd.DataFrame(self.embedding_, index, columns, copy=True)

    def kneighbors(self, X: Any, n_neighbors: int = 10) -> tuple[Floats, Ints]:
        """The training objects nearest to each new one, by their true dissimilarities.

        `X` is as for `transform`. Above 10,000 training objects an index proposes the candidates,
        so a few may be missed. The first call builds it.

        Returns
        -------
        dissimilarities, positions : arrays of shape (len(X), n_neighbors)
            From the nearest on. Where too few pairs are known, NaN and −1 fill the row.
        """
        check_is_fitted(self, "embedding_")
        reference = self._everyone()
        check_number(
            "n_neighbors", n_neighbors, at_least=1, at_most=len(reference.objects), whole=True
        )
        return reference.nearest(reference.read(X), n_neighbors, self.n_jobs)

    def _everyone(self) -> Reference:
        """All the training objects."""
        if (reference := self._parts().reference) is None:
            raise InputError("kneighbors needs a map by one of ordinate's models.")
        if not reference.metric.is_one_set:
            raise InputError("kneighbors needs one set of objects, with one dissimilarity a pair.")
        return reference

    def _familiar(self) -> Familiar:
        fitted = self._parts().map
        assert fitted is not None
        return fitted.familiar(self.n_jobs)

    def save(self, path: PathLike) -> None:
        """Write the fitted map to one file, which `ordinate.load` opens."""
        check_is_fitted(self, "embedding_")
        check_kind(path, SAVED_MAP, "save")
        write_archive(path, self)

    def _parts(self) -> Parts:
        raise NotImplementedError

    def _describe_input(self, ids: Any, reference: Reference) -> None:
        """Set `ids_`, and the attributes by which scikit-learn knows the input's columns."""
        self.ids_, n_features, columns = ids, reference.n_features, reference.columns
        for stale in "n_features_in_", "feature_names_in_", "moves_":
            self.__dict__.pop(stale, None)
        if n_features is not None:
            self.n_features_in_ = n_features
        if columns is not None and all(isinstance(c, str) for c in columns):
            self.feature_names_in_ = columns

    def _savable_params(self, params: dict[str, Any]) -> dict[str, Any]:
        if isinstance(params.get("random_state"), np.random.RandomState | np.random.Generator):
            params["random_state"] = None  # It has moved on, so it would not repeat the fit.
        if callable(params.get("metric")):
            params["metric"] = MetricName(params["metric"])
        settings = params.get("metric_params")
        if params.get("metric") in TREE_METRICS and settings and settings.get("tree") is not None:
            params["metric_params"] = {**settings, "tree": savable_tree(settings["tree"])}
            if (taxa := settings.get("taxa")) is not None:
                params["metric_params"]["taxa"] = list(map(str, taxa))
        return params


def parts_of(mapper: Mapper) -> Parts:
    """The one way in to a fitted estimator."""
    check_is_fitted(mapper, "embedding_")
    return mapper._parts()


def everyone_in(mapper: Mapper) -> Reference:
    """All the objects of a fitted map, if it kept them."""
    return mapper._everyone()


def familiar_to(mapper: Mapper) -> Familiar:
    """What a fitted map compares new objects with."""
    return mapper._familiar()


@singledispatch
def holding(mapper: Any, fitted: FittedMap, places: Ints | None = None) -> None:
    """Give a model or a search another map, in which its old objects have these `places`."""
    mapper._hold(fitted)


def adopt(mapper: Mapper, fitted: object, everyone: Reference) -> None:
    mapper._fitted_ = fitted
    mapper._describe_input(everyone.objects.ids, everyone)


def with_fitted(mapper: M, change: Callable[[Any], object]) -> M:
    """A shallow copy, which holds what `change` makes of the fitted value."""
    other = copy.copy(mapper)
    other._fitted_ = change(mapper._fitted_)
    return other


@kept_shepard.register
def _kept_shepard(mapper: Mapper) -> Shepard | None:
    if not hasattr(mapper, "embedding_"):
        name = type(mapper).__name__
        raise InputError(f"shepardness needs a fitted model, and this {name} is not fitted yet.")
    return kept_shepard(parts_of(mapper).map)


def savable(cls: M) -> M:
    """Save this estimator under its public name. A subclass is saved as it, without its code."""
    record = saved(
        cls.__name__, fields=partial(_fields, cls), build=partial(_build, cls), subclasses=True
    )
    return record(cls)


def _fields(cls: type[Mapper], mapper: Mapper) -> dict[str, Any]:
    if "_fitted_" in vars(mapper):
        _check_has_no_code(cls, mapper)
    params = {name: getattr(mapper, name) for name in inspect.signature(cls).parameters}
    return {
        "params": mapper._savable_params(params),
        "attributes": {name: each for name, each in vars(mapper).items() if _is_attribute(name)},
        "fitted": vars(mapper).get("_fitted_"),
    }


def _check_has_no_code(cls: type[Mapper], mapper: Mapper) -> None:
    bases = type(mapper).__mro__[: type(mapper).__mro__.index(cls)]
    if own := [name for name in ("fit", "transform") if any(name in vars(base) for base in bases)]:
        warn(
            f"{type(mapper).__name__} has its own {' and '.join(own)}, and a file holds no code. "
            f"The map will open as {cls.__name__}, which takes new objects as they are given."
        )


def _build(
    cls: type[Mapper], params: dict[str, Any], attributes: dict[str, Any], fitted: object
) -> Mapper:
    if not all(map(_is_attribute, attributes)) or bool(attributes) != (fitted is not None):
        raise InputError("unknown attribute")
    mapper = cls(**params)
    vars(mapper).update(attributes | ({} if fitted is None else {"_fitted_": fitted}))
    return mapper


def _is_attribute(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")
