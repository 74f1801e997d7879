"""All the objects of a fit, of which only samples and chunks are ever measured."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import _safe_indexing

from ordinate._core.arrays import Ints
from ordinate._core.errors import InputError
from ordinate._core.triangle import row_chunks
from ordinate._inputs.objects import Objects
from ordinate._metrics.input import Input
from ordinate._metrics.lookup import MatrixLookup
from ordinate._metrics.metric import Metric
from ordinate._metrics.precomputed import Precomputed
from ordinate._pairs.reference import Reference, prepared
from ordinate.prepare._preparation import Preparation


@dataclass(frozen=True)
class Population:
    """`objects` as `metric` measures them. Those of a precomputed matrix are its row numbers."""

    metric: Metric
    objects: Objects

    @classmethod
    def read(cls, source: Input) -> tuple[Self, Self, Preparation]:
        """The objects as given and as prepared, and the steps with the statistics of them all."""
        metric, given = source.metric, source.objects
        steps, objects = prepared(given, metric, source.steps)
        if metric.kind == "dissimilarity":
            if sparse.issparse(objects.items):
                raise InputError(
                    "A sparse matrix has too few known pairs among any sample for landmarks. Fit "
                    "the model on it directly, which takes no more memory than the matrix."
                )
            rows = metric.keep(objects)
            return (
                cls(MatrixLookup(given.items), rows),
                cls(MatrixLookup(objects.items), rows),
                steps,
            )
        # A bad object is found now, and not after the reference has been fitted.
        for run in row_chunks(len(objects), objects.items.size // max(1, len(objects))):
            metric.check(objects.take(run))
        return cls(metric, given), cls(metric, objects), steps

    def __len__(self) -> int:
        return len(self.objects)

    def measured_like(self, fitted: Reference) -> Self:
        """With the settings that the metric learnt from the reference objects."""
        if isinstance(self.metric, MatrixLookup):
            return self
        return replace(self, metric=fitted.metric)

    def sample(self, size: int, rng: np.random.Generator, among: Ints | None = None) -> Ints:
        """The rows of a random sample, in order, of all objects or `among` some."""
        rows = np.arange(len(self)) if among is None else among
        return np.sort(rng.choice(rows, min(size, len(rows)), replace=False))

    def reference(self, rows: Ints) -> Reference:
        return Reference(self.metric, self.objects.take(rows))

    def as_input(self, rows: Ints, source: Input | None = None) -> Input:
        """Some objects as a model takes them. With their `source`, they are read as all were."""
        X, metric, objects = self._labelled(rows), self.metric, self.objects.take(rows)
        if isinstance(metric, MatrixLookup):
            objects = (metric := Precomputed()).read(X)
        if source is None:
            return Input(X, "", metric, objects)
        if source.encoder is not None:
            X = _safe_indexing(source.X, rows)
        return replace(source, X=X, objects=objects)

    def _labelled(self, rows: Ints) -> Any:
        """With ids, so that a model's messages name the right objects."""
        sample = self.objects.take(rows)
        items, ids = sample.items, pd.Index(sample.ids, dtype=object, tupleize_cols=False)
        if isinstance(self.metric, MatrixLookup):
            return pd.DataFrame(self._square(rows), ids, ids, copy=False)
        if sparse.issparse(items) or items.ndim > 2 or items.dtype.kind not in "biufO":
            return items
        if items.ndim == 1:
            return pd.Series(items, ids, items.dtype)
        return pd.DataFrame(items, ids, sample.columns, items.dtype, copy=False)

    def _square(self, rows: Ints) -> Any:
        assert isinstance(self.metric, MatrixLookup)
        if self.metric.matrix.ndim == 2:  # As it is, so that the model checks its symmetry.
            return self.metric.matrix[np.ix_(rows, rows)]
        square = np.empty((len(rows), len(rows)), self.metric.matrix.dtype)
        for run in row_chunks(len(rows), len(rows)):
            square[run] = self.metric.between(rows[run], rows)
        return square
