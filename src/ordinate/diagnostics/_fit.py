"""The model inside any fitted estimator, and the dissimilarities that it was fitted on."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd

from ordinate._core.arrays import Ints
from ordinate._core.errors import InputError, collected_warnings
from ordinate._fitting.model import Model, read_input
from ordinate._inputs.objects import Objects, object_array
from ordinate._map.defects import Defect
from ordinate._map.details import Items
from ordinate._map.fitted import FittedMap
from ordinate._map.mapper import Mapper, parts_of
from ordinate._map.restricted import constraints_of
from ordinate._map.sample import PairSample
from ordinate._metrics.lookup import among
from ordinate._pairs.pairs import Pairs
from ordinate._pairs.preferences import joint_ids, table_pairs
from ordinate._pairs.reference import prepared
from ordinate._pairs.training import measure
from ordinate._pairs.weights import read_weights
from ordinate._search.stops import STOPS, search_of

_OTHER_DATA = (
    "X is not what the map was fitted on: its dissimilarities differ. Pass the same rows in the "
    "same order, prepared in the same way."
)


class FitInput(NamedTuple):
    """What a model was fitted on.

    `objects` have been through the model's `prepare`, and `raw` are the same before that, if the
    caller gave those. `pairs` are their dissimilarities. `mapped` are what the map's distances
    approximate: the same, or for a model such as Isomap the lengths of paths.
    """

    objects: Objects
    pairs: Pairs
    mapped: Pairs
    raw: Objects | None = None


@dataclass(frozen=True)
class Fit:
    """One view of any fitted estimator, however it is wrapped.

    `mapper` is what the user fitted, which may be a `search` or a landmark map. `estimator` is the
    model inside it, and `fitted` that model's map, or None if the model is another library's.
    `rows` are the objects that the model saw, if not all. `names` replace the map's own ids.
    """

    mapper: Mapper
    estimator: Any
    fitted: FittedMap | None
    search: STOPS | None = None
    rows: Ints | None = None
    names: Any = None

    @classmethod
    def of(cls, mapper: object) -> "Fit":
        if not isinstance(mapper, Mapper):
            hint = " Pass its last step, pipeline[-1]." if hasattr(mapper, "steps") else ""
            raise InputError(
                "This needs a fitted model, STOPS or LandmarkMDS, not a "
                f"{type(mapper).__name__}.{hint}"
            )
        parts = parts_of(mapper)
        if parts.map is not None and isinstance(parts.map.layout.detail, Items):
            mapper = copy.copy(mapper)  # Its items count as objects here.
            mapper.embedding_ = parts.map.coordinates
            mapper.ids_ = joint_ids(parts.map.reference.objects)
        return cls(mapper, parts.estimator, parts.map, search_of(mapper), parts.rows)

    @property
    def map(self) -> FittedMap:
        """`fitted`, for work that cannot be done on another library's model."""
        if self.fitted is None:
            raise InputError(
                f"This needs one of ordinate's models, and the search tuned a "
                f"{type(self.estimator).__name__}."
            )
        return self.fitted

    @property
    def is_sample(self) -> bool:
        """Whether landmarks placed some objects. `rows` does not tell: it also omits outliers."""
        return parts_of(self.mapper).is_sample(len(self.mapper.embedding_))

    @property
    def defects(self) -> list[Defect]:
        """The map's faults. One found among all objects replaces the sample's of its kind."""
        placed = list(parts_of(self.mapper).defects)
        own = self.fitted.defects if self.fitted else []
        return placed + [defect for defect in own if defect.kind not in {d.kind for d in placed}]

    @property
    def model(self) -> Model:
        """The parameters with which the map was fitted."""
        return cast(Model, self.map.model)

    @property
    def n_items(self) -> int:
        """How many of the last objects are the items of an unfolding."""
        detail = self.fitted and self.fitted.layout.detail
        return len(detail.points) if isinstance(detail, Items) else 0

    @property
    def is_of_one_set(self) -> bool:
        return self.fitted is None or self.fitted.reference.metric.is_one_set

    def with_all_pairs(self, X: Any, weights: Any, purpose: str) -> FitInput:
        """`measure`, for a `purpose` that draws or shuffles the pairs of one set of objects."""
        if not self.is_of_one_set:
            raise InputError(f"{purpose} does not apply to {type(self.model).__name__}.")
        measured = self.measure(X, weights)
        return measured._replace(pairs=measured.pairs.whole(purpose))

    @property
    def ids(self) -> pd.Index:
        """The labels of the model's own objects."""
        ids = map_ids(self.mapper) if self.names is None else self.names
        return ids if self.rows is None else ids[self.rows]

    def measure(self, X: Any, weights: Any) -> FitInput:
        """The input of the fit, from `X` or else as the model kept it. Any other `X` is refused.

        Where the model prepares its input, `X` is taken either before or after those steps.
        """
        metric, preparation = self.map.reference.metric, self.map.reference.preparation
        if not self.is_of_one_set:
            return self._measured_by_model(X, weights)
        objects = self._objects(X)
        if preparation and objects is not self.map.reference.objects:
            try:
                measured = self._measured(prepared(objects, metric, preparation)[1], weights)
                return measured._replace(raw=objects)
            except InputError as refusal:
                try:
                    return self._measured(objects, weights)
                except InputError:
                    raise refusal from None
        return self._measured(objects, weights)

    def _measured_by_model(self, X: Any, weights: Any) -> FitInput:
        kept = self.map.reference.objects
        if X is None and not self.n_items:
            raise InputError("A model does not keep its subjects' dissimilarities. Pass them as X.")
        with collected_warnings():  # The fit has already issued the same warnings.
            pairs = table_pairs(kept) if X is None else read_input(self.model, X, weights).pairs
        self._check_same(pairs)
        return FitInput(kept, pairs, pairs)

    def _objects(self, X: Any) -> Objects:
        metric, kept = self.map.reference.metric, self.map.reference.objects
        is_matrix = metric.kind == "dissimilarity"
        if X is None and is_matrix:
            raise InputError("A model does not keep precomputed dissimilarities. Pass them as X.")
        needs_raw = is_matrix or self.map.reference.preparation.mixes_columns
        if X is None or (self.rows is not None and not needs_raw):
            return kept
        objects = self.map.reference.as_input(X).objects
        if (count := metric.count(objects)) != len(self.mapper.embedding_):
            raise InputError(
                f"X has {count:,} objects, but the map was fitted on "
                f"{len(self.mapper.embedding_):,}."
            )
        if self.rows is None:
            return objects
        if not is_matrix:
            return objects.take(self.rows)
        return Objects(among(objects.items, self.rows, count))

    def _measured(self, objects: Objects, weights: Any) -> FitInput:
        n, ids = len(self.mapper.embedding_), self.mapper.ids_
        if weights is not None and self.rows is not None:
            weights = read_weights(weights, n, ids)
            weights = None if weights is None else among(weights, self.rows, n)
        objects = replace(objects, ids=ids if self.rows is None else self.ids)
        how = self.map.layout.sampling, self.model.n_components, self.model.n_jobs
        with collected_warnings():  # The fit has already issued the same warnings.
            pairs = measure(self.map.reference.metric, objects, weights, *how)
            pairs = replace(pairs, ids=self.ids, constraints=constraints_of(self.map.layout))
            mapped = self.map.mapped_pairs(pairs)
        self._check_same(mapped)
        return FitInput(objects, pairs, mapped)

    def _check_same(self, mapped: Pairs) -> None:
        kept = self.map.layout.sample
        if kept.ends is None:
            mapped = mapped.whole("The comparison with the map")
            values = mapped.values[:: kept.stride]
            weights = 1.0 if mapped.weights is None else mapped.weights[:: kept.stride]
        else:
            now = PairSample.of(mapped)
            if now.ends is None or not np.array_equal(now.ends, kept.ends):
                raise InputError(_OTHER_DATA)
            values, weights = now.values, 1.0 if now.weights is None else now.weights
        if not np.allclose(weights, 1.0 if kept.weights is None else kept.weights, 1e-5, 0):
            raise InputError(
                "The weights or the missing pairs are not those that the map was fitted with. "
                "Pass the same X and weights as to fit."
            )
        values = values * (mapped.unit / self.map.layout.placer.unit)
        if not np.allclose(values, kept.values, 1e-5, 1e-6, equal_nan=True):
            raise InputError(_OTHER_DATA)


def map_ids(mapper: Mapper) -> pd.Index:
    """The labels of a map's objects, or their positions if they had none."""
    ids = mapper.ids_
    return pd.RangeIndex(len(mapper.embedding_)) if ids is None else pd.Index(ids.tolist())


def with_ids(mapper: Mapper, ids: Sequence[Any]) -> Mapper:
    """The same map with other names for its objects."""
    renamed = copy.copy(mapper)
    renamed.ids_ = object_array(ids)
    return renamed
