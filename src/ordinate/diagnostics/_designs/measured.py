"""Data and a metric, for the tests that need no map."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._core.errors import InputError, listing, warn
from ordinate._core.memory import TooManyObjectsError
from ordinate._core.triangle import objects_at
from ordinate._inputs.objects import name_objects
from ordinate._metrics.catalogue import MetricLike
from ordinate._metrics.input import Input, take_apart
from ordinate._metrics.lookup import among
from ordinate._pairs.reference import Reference
from ordinate._pairs.training import read_training
from ordinate.diagnostics._circular import copies_of_features
from ordinate.diagnostics._designs.terms import Term
from ordinate.prepare._preparation import Steps


@dataclass(frozen=True)
class Measured:
    """The condensed dissimilarities of all objects, in multiples of `unit`."""

    values: Floats
    unit: float
    ids: pd.Index
    reference: Reference

    def are_circular(self, terms: Sequence[Term], rows: Ints) -> Bools:
        """Which terms hold a copy of a feature, and so explain the dissimilarities in any data."""
        parts = {part.name: part for term in terms for part in term.parts}
        # A species may well mark one of two groups, so that takes the feature's name to be a copy.
        is_named = self.reference.objects.columns is not None
        columns = {
            name: pd.Categorical(part.values) if part.levels else part.values
            for name, part in parts.items()
            if is_named or len(np.unique(part.values)) > 2
        }
        tested = replace(self.reference, objects=self.reference.objects.take(rows))
        if copies := copies_of_features(tested, pd.DataFrame(columns, range(len(rows)))):
            warn(
                f"The dissimilarities were measured on {listing(sorted(copies, key=str))}, or on a "
                "copy, so it has no p-value. To test it, leave it out of the data."
            )
        return np.array([bool(term.names & copies) for term in terms])

    def among(self, rows: Ints) -> Floats:
        """Those of some objects, in rising order. All of them must be known."""
        values, n = self.values, len(self.ids)
        if len(rows) < n:
            values = among(values, rows, n)
        if np.isnan(values.min()):
            gaps = np.flatnonzero(np.isnan(values))
            pair = objects_at(gaps[0], len(rows))
            first, second = (name_objects(self.ids, [rows[end]]) for end in pair)
            raise InputError(
                f"The test needs every dissimilarity, but {len(gaps):,} are missing, such as that "
                f"of {first} and {second}. Leave out the objects that have gaps."
            )
        if not values.any():
            raise InputError("All dissimilarities are zero: the objects are identical.")
        return values


def measure(
    X: Any, metric: MetricLike, metric_params: Any, prepare: Steps, n_jobs: int | None
) -> Measured:
    return measure_input(take_apart(X, metric, metric_params, prepare), n_jobs)


def check_is_data(X: Any) -> None:
    if hasattr(X, "fit"):
        raise InputError(
            "This test works on the dissimilarities, not on a map. Pass the data that the map was "
            "fitted on, and its metric."
        )


def measure_input(given: Input, n_jobs: int | None) -> Measured:
    try:
        reference, pairs = read_training(given, None, n_components=1, copies=2, n_jobs=n_jobs)
    except TooManyObjectsError:
        raise InputError(
            "The test needs all pairs, which do not fit in memory. Use a sample."
        ) from None
    ids = pd.RangeIndex(pairs.n) if pairs.ids is None else pd.Index(pairs.ids.tolist())
    return Measured(pairs.values, pairs.unit, ids, reference)
