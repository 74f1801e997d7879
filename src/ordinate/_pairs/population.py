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
    """`objects` as `metric` measures them."""

    metric: Metric
    objects: Objects

    @staticmethod
    def of(metric: Metric, objects: Objects) -> "Population":
        """A precomputed matrix becomes its row numbers, with a metric that looks them up."""
        if metric.kind == "dissimilarity":
            return _InMatrix(MatrixLookup(objects.items), metric.keep(objects))
        return Population(metric, objects)

    @classmethod
    def read(cls, source: Input) -> tuple["Population", "Population", Preparation]:
        """The objects as given and as prepared, and the steps with the statistics of them all."""
        metric, given = source.metric, source.objects
        steps, objects = prepared(given, metric, source.steps)
        if metric.is_list(objects):
            raise InputError(
                "A sparse matrix has too few known pairs among any sample for landmarks. Fit "
                "the model on it directly, which takes no more memory than the matrix."
            )
        if metric.kind != "dissimilarity":
            # A bad object is found now, and not after the reference has been fitted.
            for run in row_chunks(len(objects), objects.items.size // max(1, len(objects))):
                metric.check(objects.take(run))
        return cls.of(metric, given), cls.of(metric, objects), steps

    def __len__(self) -> int:
        return len(self.objects)

    def measured_like(self, fitted: Reference) -> Self:
        """With the settings that the metric learnt from the reference objects."""
        return replace(self, metric=fitted.metric)

    def sample(self, size: int, rng: np.random.Generator, among: Ints | None = None) -> Ints:
        """The rows of a random sample, in order, of all objects or `among` some."""
        rows = np.arange(len(self)) if among is None else among
        return np.sort(rng.choice(rows, min(size, len(rows)), replace=False))

    def reference(self, rows: Ints) -> Reference:
        return Reference(self.metric, self.objects.take(rows))

    def as_input(self, rows: Ints, source: Input | None = None) -> Input:
        """Some objects as a model takes them. With their `source`, they are read as all were."""
        X, metric, objects = self._part(rows)
        if source is None:
            return Input(X, "", metric, objects)
        if source.encoder is not None:
            X = _safe_indexing(source.X, rows)
        return replace(source, X=X, objects=objects)

    def _part(self, rows: Ints) -> tuple[Any, Metric, Objects]:
        """Some objects as a user would pass them, their metric, and what it reads from them."""
        some = self.objects.take(rows)
        X = some.items
        # They carry their ids, so that a model's messages name the right objects.
        if not (sparse.issparse(X) or X.ndim > 2 or X.dtype.kind not in "biufO"):
            if X.ndim == 1:
                X = pd.Series(X, _index(some), X.dtype)
            else:
                X = pd.DataFrame(X, _index(some), some.columns, X.dtype, copy=False)
        return X, self.metric, some


class _InMatrix(Population):
    metric: MatrixLookup

    def measured_like(self, fitted: Reference) -> Self:
        return self

    def _part(self, rows: Ints) -> tuple[Any, Metric, Objects]:
        matrix, ids = self.metric.matrix, _index(self.objects.take(rows))
        if matrix.ndim == 2:  # As it is, so that the model checks its symmetry.
            square = matrix[np.ix_(rows, rows)]
        else:
            square = np.empty((len(rows), len(rows)), matrix.dtype)
            for run in row_chunks(len(rows), len(rows)):
                square[run] = self.metric.between(rows[run], rows)
        X = pd.DataFrame(square, ids, ids, copy=False)
        return X, Precomputed(), Precomputed().read(X)


def _index(objects: Objects) -> pd.Index:
    return pd.Index(objects.ids, dtype=object, tupleize_cols=False)
