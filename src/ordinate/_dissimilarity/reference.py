"""The objects that a map remembers, in order to measure new ones against them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError
from ordinate._dissimilarity.metric import Metric
from ordinate._dissimilarity.objects import Objects
from ordinate._dissimilarity.precomputed import ROUND_OFF
from ordinate.prepare import _Preparation


@saved
@dataclass(frozen=True)
class Reference:
    """A metric with its settings fixed, and what it kept of the training objects.

    `preparation` holds the steps that the command line took on those, to be repeated on new ones.
    """

    metric: Metric
    objects: Objects
    preparation: dict[str, Any] | None = None

    @property
    def n_features(self) -> int | None:
        """The number of columns that new objects must have, if they are rows."""
        items = self.objects.items
        if self.metric.kind == "dissimilarity":
            return len(items)
        return int(items.shape[1]) if items.ndim == 2 else None

    def read(self, X: Any) -> Objects:
        """New objects, in the form of the training ones."""
        new = self.metric.read(X, like=self.objects)
        if self.preparation is None:
            return new
        return replace(new, items=_Preparation.from_dict(self.preparation).apply(new.items))

    def take(self, rows: Ints) -> "Reference":
        """A reference of fewer objects, which measures what this one has `read`."""
        return replace(self, objects=self.objects.take(rows))

    def dissimilarities(self, new: Objects) -> Floats:
        """The new × reference array, checked. NaN is a missing pair."""
        self.metric.check(new)
        values = np.ascontiguousarray(self.metric.between(new.items, self.objects.items))
        if not (values.min() >= 0 and values.max() < np.inf):
            values = self._mend_or_refuse(values, new)
        return values

    def _mend_or_refuse(self, values: Floats, new: Objects) -> Floats:
        largest = np.fmax.reduce(values, axis=1, keepdims=True)
        for bad, what in (
            (np.isinf(values), "infinite"),
            (values < -ROUND_OFF * largest, "negative"),
        ):
            if bad.any():
                i, j = np.argwhere(bad)[0]
                raise InputError(
                    f"The dissimilarity between new object {new.names([i])} and "
                    f"{self.objects.names([j])} is {what} ({values[i, j]:g})."
                )
        if np.isnan(largest).any():
            raise InputError(
                f"New object {new.names(np.flatnonzero(np.isnan(largest)))} has no known "
                f"dissimilarity to any of the {values.shape[1]:,} landmarks or training objects."
            )
        return np.maximum(values, 0)
