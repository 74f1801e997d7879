"""Metrics on strings."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from rapidfuzz import distance, process

from ordinate._core.arrays import Floats, Ints
from ordinate._core.checks import check_number
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError, listing
from ordinate._core.limits import MAX_STRING_LENGTH
from ordinate._core.threads import interruptibly, stop_if_abandoned
from ordinate._inputs.objects import Objects, as_pandas, object_array, row_labels
from ordinate._metrics.metric import Metric

_EDIT_DISTANCES: dict[str, Any] = {
    "levenshtein": distance.Levenshtein,
    "damerau": distance.DamerauLevenshtein,
    "jaro": distance.Jaro,
    "jaro_winkler": distance.JaroWinkler,
}
STRING_METRICS = (*_EDIT_DISTANCES, "qgram")
_PARAMS = {"levenshtein": {"weights"}, "jaro_winkler": {"prefix_weight"}, "qgram": {"q"}}
# RapidFuzz is deaf to Ctrl-C, so one call compares at most so many pairs of characters. The slowest
# distances take a few seconds for them.
_MOST_AT_ONCE = 2**29


@saved("string_metric")
@dataclass(frozen=True)
class StringMetric(Metric):
    """An edit distance of RapidFuzz, or the L1 distance between counts of q-grams."""

    name: str
    params: dict[str, Any]
    kind = "strings"

    def __post_init__(self) -> None:
        if unknown := set(self.params) - _PARAMS.get(self.name, set()):
            raise InputError(f"The {self.name} metric has no parameter {listing(unknown)}.")
        check_number("q", self.params.get("q", 2), at_least=1, whole=True)
        check_number("prefix_weight", self.params.get("prefix_weight", 0), at_least=0, at_most=0.25)
        costs = self.params.get("weights", (1, 1, 1))
        if np.shape(costs) != (3,) or costs[0] != costs[1]:
            raise InputError(
                "weights must be the costs of insertion, deletion and substitution, and the first "
                f"two must be equal for the metric to be symmetric, not {costs!r}."
            )
        for cost in costs:
            check_number("each of weights", cost, at_least=1, whole=True)

    def read(self, X: Any, like: Objects | None = None) -> Objects:
        if isinstance(X, str | bytes) or not hasattr(X, "__len__"):
            raise InputError(f"X must be a list of strings, not one {type(X).__name__}.")
        if isinstance(X := as_pandas(X), pd.DataFrame | pd.Series | np.ndarray):
            items = np.asarray(X, dtype=object)
        else:
            items = object_array(X)
        if items.ndim != 1 and items.shape[1:] != (1,):
            raise InputError(f"The {self.name} metric needs one column of strings, not several.")
        return Objects(items.reshape(-1), row_labels(X))

    def check(self, objects: Objects) -> None:
        strings = objects.items.tolist()
        if not all(issubclass(kind, str) for kind in set(map(type, strings))):
            row = next(row for row, item in enumerate(strings) if not isinstance(item, str))
            raise InputError(
                f"The {self.name} metric needs strings, but object {objects.names([row])} is "
                f"{strings[row]!r:.60}."
            )
        if max(map(len, strings), default=0) > MAX_STRING_LENGTH:
            row = max(range(len(strings)), key=lambda row: len(strings[row]))
            raise InputError(
                f"Object {objects.names([row])} is longer than the limit of "
                f"{MAX_STRING_LENGTH:,} characters."
            )

    def between(self, a: Any, b: Any) -> Floats:
        if self.name != "qgram":
            return self._all_pairs(a.tolist(), b.tolist())
        from sklearn.metrics.pairwise import manhattan_distances

        return manhattan_distances(*self._gram_counts(a, b))

    def to_partners(self, items: Any, others: Any, partners: Ints) -> Floats:
        rows, columns = np.arange(len(partners)).repeat(partners.shape[1]), partners.ravel()
        if self.name == "qgram":
            used, columns = np.unique(columns, return_inverse=True)
            ours, theirs = self._gram_counts(items, others[used])
            values = np.asarray(abs(ours[rows] - theirs[columns]).sum(axis=1))
        else:
            values = self._in_step(items[rows].tolist(), others[columns].tolist())
        return values.reshape(partners.shape)

    def _all_pairs(self, a: list[str], b: list[str]) -> Floats:
        stop_if_abandoned()
        if sum(map(len, a)) * sum(map(len, b)) <= _MOST_AT_ONCE:
            return process.cdist(a, b, **self._scoring())
        if len(a) == len(b) == 1:
            return self._in_step(a, b)[None]
        if len(a) > len(b):
            return np.vstack([self._all_pairs(half, b) for half in _halves(a)])
        return np.hstack([self._all_pairs(a, half) for half in _halves(b)])

    def _in_step(self, a: list[str], b: list[str]) -> Floats:
        stop_if_abandoned()
        measure = partial(process.cpdist, a, b, **self._scoring())
        if sum(map(len, a)) * max(map(len, b), default=0) <= _MOST_AT_ONCE:
            return measure()
        if len(a) == 1:
            return interruptibly(measure)
        return np.concatenate(list(map(self._in_step, _halves(a), _halves(b))))

    def _scoring(self) -> dict[str, Any]:
        params = {name: tuple(v) if name == "weights" else v for name, v in self.params.items()}
        scorer = _EDIT_DISTANCES[self.name].distance
        return {"scorer": scorer, "scorer_kwargs": params, "dtype": np.float64}

    def _gram_counts(self, a: Any, b: Any) -> tuple[Any, Any]:
        from sklearn.feature_extraction.text import CountVectorizer

        q = self.params.get("q", 2)

        def grams(text: str) -> list[str]:
            # A string shorter than q is its own gram, or all such strings would be identical.
            return [text[first : first + q] for first in range(max(1, len(text) - q + 1))]

        counts = CountVectorizer(analyzer=grams, dtype=np.float64).fit_transform([*a, *b])
        return counts[: len(a)], counts[len(a) :]


def _halves(strings: list[str]) -> tuple[list[str], list[str]]:
    return strings[: len(strings) // 2], strings[len(strings) // 2 :]
