"""The model inside any fitted estimator, and the dissimilarities that it was fitted on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ordinate._core.arrays import Ints
from ordinate._core.errors import InputError, collected_warnings
from ordinate._core.triangle import position
from ordinate._dissimilarity.objects import Objects
from ordinate._dissimilarity.pairs import Pairs, make_pairs
from ordinate._dissimilarity.weights import read_weights
from ordinate._models.base import Model
from ordinate._models.mapper import Mapper


@dataclass(frozen=True)
class Fit:
    """`estimator` made the map of `mapper`, perhaps in a `search` and on some `rows` alone.

    `names` stand in for the ids that the map came with.
    """

    mapper: Any
    estimator: Any
    search: Any = None
    rows: Ints | None = None
    names: Any = None

    @classmethod
    def of(cls, fitted: Any) -> "Fit":
        if not isinstance(fitted, Mapper):
            hint = " Pass its last step, pipeline[-1]." if hasattr(fitted, "steps") else ""
            raise InputError(
                "This needs a fitted model, STOPS or LandmarkMDS, not a "
                f"{type(fitted).__name__}.{hint}"
            )
        check_is_fitted(fitted, "embedding_")
        inner: Any = getattr(fitted, "estimator_", fitted)
        search = inner if hasattr(inner, "trials_") else None
        estimator = inner if search is None else search.best_estimator_
        rows = getattr(fitted, "reference_indices_", None)
        is_sample = rows is not None and len(rows) < len(fitted.embedding_)
        return cls(fitted, estimator, search, rows if is_sample else None)

    @property
    def model(self) -> Model:
        """The estimator, which must be one of ordinate's own."""
        if not isinstance(self.estimator, Model):
            raise InputError(
                f"This needs one of ordinate's models, and the search tuned a "
                f"{type(self.estimator).__name__}."
            )
        return self.estimator

    @property
    def ids(self) -> pd.Index:
        """The labels of the model's own objects."""
        ids = map_ids(self.mapper) if self.names is None else self.names
        return ids if self.rows is None else ids[self.rows]

    def objects(self, X: Any) -> Objects:
        """The model's own objects, from `X` or else from its memory."""
        metric, kept = self.model._reference_.metric, self.model._reference_.objects
        is_matrix = metric.kind == "dissimilarity"
        if X is None and is_matrix:
            raise InputError("A model does not keep precomputed dissimilarities. Pass them as X.")
        if X is None or (self.rows is not None and not is_matrix):
            return kept
        objects = metric.read(X, like=None if is_matrix else kept)
        if (count := metric.count(objects)) != len(self.mapper.embedding_):
            raise InputError(
                f"X has {count:,} objects, but the map was fitted on "
                f"{len(self.mapper.embedding_):,}."
            )
        return objects if self.rows is None else Objects(_among(objects.items, self.rows, count))

    def pairs(self, X: Any, weights: Any) -> Pairs:
        """The checked dissimilarities of the model's own objects."""
        return self.measure(self.objects(X), weights)[0]

    def measure(self, objects: Objects, weights: Any) -> tuple[Pairs, Pairs]:
        """The pairs as given, and as the map approximates them, if they are those of the fit."""
        n, ids = len(self.mapper.embedding_), self.mapper.ids_
        weights = read_weights(weights, n, ids)
        if weights is not None and self.rows is not None:
            weights = _among(weights, self.rows, n)
        ignored = None if weights is None else weights == 0
        metric = self.model._reference_.metric
        with collected_warnings():  # The fit has given them already.
            values, unit = metric.condensed(objects, ignored, self.model.n_jobs)
            pairs = make_pairs(values, unit, weights, self.ids)
            mapped = self.model._mapped_pairs(pairs)
        self._check_same(mapped)
        return pairs, mapped

    def _check_same(self, mapped: Pairs) -> None:
        kept = self.model._sample_
        weights = 1.0 if mapped.weights is None else mapped.weights[:: kept.stride]
        if not np.allclose(weights, 1.0 if kept.weights is None else kept.weights, 1e-5, 0):
            raise InputError(
                "The weights or the missing pairs are not those that the map was fitted with. "
                "Pass the same X and weights as to fit."
            )
        values = mapped.values[:: kept.stride] * (mapped.unit / self.model._placer_.unit)
        if not np.allclose(values, kept.values, 1e-5, 1e-6, equal_nan=True):
            raise InputError(
                "X is not what the map was fitted on: its dissimilarities differ. Pass the same "
                "rows in the same order, prepared in the same way."
            )


def map_ids(mapper: Any) -> pd.Index:
    """The labels of a map's objects, or their positions if they had none."""
    ids = mapper.ids_
    return pd.RangeIndex(len(mapper.embedding_)) if ids is None else pd.Index(ids.tolist())


def _among(matrix: Any, rows: Ints, n: int) -> Any:
    """The part of a square or condensed matrix that concerns some objects, in the same form."""
    if matrix.ndim == 2:
        return matrix[np.ix_(rows, rows)]
    return np.concatenate([matrix[position(row, rows[at + 1 :], n)] for at, row in enumerate(rows)])
