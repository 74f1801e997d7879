"""Metrics on rows of numbers."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.utils import check_array

from ordinate._core.arrays import Floats, Ints
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError, listing
from ordinate._core.jit import kernel
from ordinate._core.memory import check_memory
from ordinate._inputs.ids import Matcher
from ordinate._inputs.objects import Objects, as_pandas, labels, row_labels
from ordinate._metrics.metric import Metric
from ordinate._metrics.partners import quick_partners
from ordinate._metrics.sparse_rows import between_sparse

ALIASES = {"l2": "euclidean", "l1": "cityblock", "manhattan": "cityblock", "matching": "hamming"}
_ON_PRESENCE = ("dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule")
_FROM_SKLEARN = ("haversine", "nan_euclidean")
FEATURE_METRICS = (
    *("braycurtis", "canberra", "chebyshev", "correlation", "hamming", "jensenshannon"),
    *("mahalanobis", "minkowski", "seuclidean", "sqeuclidean"),
    *_ON_PRESENCE,
    *_FROM_SKLEARN,
    *("cityblock", "cosine", "euclidean"),
    *ALIASES,
)
# d(c x, c y) = c^degree d(x, y), which lets extreme units be taken out before they are squared.
_DEGREES = {"euclidean": 1, "minkowski": 1, "nan_euclidean": 1, "cosine": 0, "correlation": 0}
_NEED_A_NONZERO = ("braycurtis", "cosine", "dice", "jensenshannon", "sokalsneath")
# Metrics that order pairs exactly, or roughly, as the Euclidean distance of `_points` does.
_LIKE_POINTS = ("euclidean", "sqeuclidean", "cosine", "correlation")
_ROUGHLY_LIKE_POINTS = ("cityblock", "chebyshev", "minkowski")
_NEED_COUNTS = ("braycurtis", "jensenshannon")


@saved("feature_metric")
@dataclass(frozen=True)
class FeatureMetric(Metric):
    """A metric of SciPy or scikit-learn. Features are divided by `unit`, a power of two."""

    name: str
    params: dict[str, Any]
    unit: float = 1.0
    kind = "features"

    def read(self, X: Any, like: Objects | None = None) -> Objects:
        table = select_columns(X if isinstance(X, Objects) else as_pandas(X), like)
        if isinstance(table, pd.DataFrame):
            text = [name for name, column in table.items() if not _holds_numbers(column)]
            if text:
                raise InputError(
                    f"Features must be numbers, but column {listing(text)} is not. The metric "
                    "'gower' takes text too."
                )
        elif isinstance(X, list | tuple | pd.Series) and any(isinstance(x, str) for x in X):
            raise InputError(
                f"The {self.name} metric needs rows of numbers. For strings, choose a string "
                "metric such as 'levenshtein'."
            )
        values = table.items if isinstance(table, Objects) else table
        items = as_numbers(values, accept_sparse="csr")
        if like is not None:
            check_width(items, like.items.shape[1])
        items = sparse.csr_array(items) if sparse.issparse(items) else items
        return Objects(items, row_labels(X), labels(getattr(table, "columns", None)))

    @property
    def allows_gaps(self) -> bool:
        return super().allows_gaps or self.name == "nan_euclidean"

    @property
    def _needs_amounts(self) -> bool:
        return self.name in _NEED_COUNTS

    def check(self, objects: Objects) -> None:
        items = objects.items
        numbers = items.data if sparse.issparse(items) else items
        self._refuse_cells(objects, np.isinf(numbers), "an infinite value")
        if self.name != "nan_euclidean":
            advice = (
                " If it is an absence, pass --missing-as-zero (prepare='missing_as_zero'). Or "
                "fill it in, drop the row, or use only the columns that both objects have: the "
                "metric 'gower', or 'euclidean' or 'correlation' with --pairwise-complete "
                "(metric_params={'pairwise': True})."
            )
            self._refuse_cells(objects, np.isnan(numbers), "a missing value (NaN)", advice)
        if self._needs_amounts:
            advice = f" The {self.name} metric is defined for amounts of 0 or more."
            self._refuse_cells(objects, numbers < 0, "a negative value", advice)
        if self._needs_amounts or self.name in _NEED_A_NONZERO:
            self._refuse_rows(objects, (items != 0).sum(axis=1) == 0, "empty (all zeros)")
        if self.name == "correlation":
            constant = dense(items.max(axis=1)) == dense(items.min(axis=1))
            self._refuse_rows(objects, constant, "constant")

    def _refuse_cells(self, objects: Objects, bad: Any, what: str, advice: str = "") -> None:
        if not bad.any():
            return
        cells = objects.items.tocoo().coords if sparse.issparse(objects.items) else None
        rows, columns = np.nonzero(bad) if cells is None else (axis[bad] for axis in cells)
        column = columns[0] if objects.columns is None else objects.columns[columns[0]]
        others = f", as do {len(rows) - 1:,} other cells" if len(rows) > 1 else ""
        raise InputError(
            f"Object {objects.names(rows[:1])} has {what} in column {str(column)!r}{others}."
            + advice
        )

    def _refuse_rows(self, objects: Objects, bad: Any, what: str) -> None:
        if bad.any():
            raise InputError(
                f"The {self.name} metric is undefined for samples that are {what}: "
                f"{objects.names(np.flatnonzero(bad))}. Remove them, or choose another metric."
            )

    def learn(self, objects: Objects) -> Self:
        self.check(objects)
        items, params = objects.items, dict(self.params)
        if self.name in _DEGREES and not params.get("squared"):
            numbers = items.data if sparse.issparse(items) else items
            largest = np.nanmax(np.abs(numbers, dtype=np.float64), initial=0)
            return replace(self, unit=float(np.ldexp(1.0, np.frexp(largest)[1] - 1)))
        if self.name == "seuclidean" and "V" not in params:
            variances = np.var(dense(items), axis=0, ddof=1)
            params["V"] = np.where(variances > 0, variances, np.inf)  # Constants do not count.
        if self.name == "mahalanobis" and "VI" not in params:
            params["VI"] = _inverse_covariance(dense(items))
        return replace(self, params=params)

    def between(self, a: Any, b: Any) -> Floats:
        a, b = (items.astype(np.float64, copy=False) / self.unit for items in (a, b))
        try:
            scaled = self._measure(a, b)
        except (TypeError, ValueError) as error:
            given = f" with metric_params {listing(self.params)}" if self.params else ""
            raise InputError(f"The {self.name} metric failed{given}: {error}") from error
        if self.unit != 1 and _DEGREES[self.name]:
            scaled *= self.unit
        return scaled

    def to_partners(self, items: Any, others: Any, partners: Ints) -> Floats:
        found = (
            None if self.params else quick_partners(self.name, self.unit, items, others, partners)
        )
        return super().to_partners(items, others, partners) if found is None else found

    def as_points(self, sample: Any) -> tuple[Callable[[Any], Floats], bool] | None:
        is_alike = self.name in (*_LIKE_POINTS, *_ROUGHLY_LIKE_POINTS)
        if not is_alike or sparse.issparse(sample) or self.params.keys() - {"p"}:
            return None
        return self._points, self.name in _LIKE_POINTS and not self.params

    def _points(self, items: Any) -> Floats:
        rows = np.asarray(dense(items), np.float64) / self.unit
        if self.name == "correlation":
            rows -= rows.mean(axis=1, keepdims=True)
        if self.name in ("cosine", "correlation"):
            rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        return rows

    def _measure(self, a: Any, b: Any) -> Floats:
        found = between_sparse(a, b, self.name, self.params) if sparse.issparse(b) else None
        if found is not None:
            return found
        a, b = dense(a), dense(b)
        if self.name == "euclidean" and not self.params:
            distances = np.empty((len(a), len(b)))
            _fill_euclidean(np.ascontiguousarray(a), np.ascontiguousarray(b.T), distances)
            return distances
        if self.name in _FROM_SKLEARN:
            from sklearn.metrics import pairwise_distances

            return pairwise_distances(a, b, self.name, **self.params)
        if self.name in _ON_PRESENCE:
            a, b = a != 0, b != 0
        return cdist(a, b, self.name, **self.params)


def check_metric_params(name: str, params: dict[str, Any], known: tuple[str, ...]) -> None:
    if unknown := [key for key in params if key not in known]:
        others = f"It has {listing(known)}" if known else "It has none"
        raise InputError(f"The {name} metric has no setting {listing(unknown)}. {others}.")


def as_numbers(X: Any, **options: Any) -> Any:
    """An array of numbers, which may still be NaN or infinite."""
    is_plain = type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size > 0
    # The check takes a tenth of a small fit.
    if is_plain and options.keys() <= {"ensure_2d", "accept_sparse"}:
        return X
    try:
        return check_array(X, ensure_all_finite=False, **options)
    except ValueError as error:
        raise InputError(str(error)) from error


def check_width(items: Any, expected: int) -> None:
    if items.shape[1] != expected:
        # scikit-learn's checks ask for these words.
        raise InputError(
            f"X has {items.shape[1]} features, but transform is expecting {expected} features as "
            "input."
        )


def select_columns(X: Any, like: Objects | None) -> Any:
    """The training objects' columns, by name, if both sides have names."""
    if like is None or like.columns is None or not isinstance(X, pd.DataFrame | Objects):
        return X
    if X.columns is None:
        return X
    wanted, given = list(map(str, like.columns)), list(map(str, X.columns))
    if wanted == given:
        return X
    positions = Matcher(given).positions(wanted)
    missing = [name for name, at in zip(wanted, positions, strict=True) if at < 0]
    if missing and labels(X.columns) is None:
        return X
    if len(set(wanted)) < len(wanted) or set(missing) & set(given):
        raise InputError("Columns cannot be matched by name, because a name is used twice.")
    if missing:
        unseen = np.delete(given, [at for at in positions if at >= 0]).tolist()
        raise InputError(
            f"The map was fitted on columns that X lacks: {listing(missing)}.\n"
            # scikit-learn's checks ask for these words.
            "The feature names should match those that were passed during fit.\n"
            + _listed("Feature names unseen at fit time", unseen)
            + _listed("Feature names seen at fit time, yet now missing", missing)
        )
    if isinstance(X, Objects):
        return Objects(X.items[:, positions], X.ids, X.columns[positions])
    return X.iloc[:, positions]


def _listed(title: str, names: list[str]) -> str:
    shown = sorted(names)[:5] + ["..."] * (len(names) > 5)
    return "".join([f"{title}:\n", *(f"- {name}\n" for name in shown)]) if names else ""


def _holds_numbers(column: Any) -> bool:
    return pd.api.types.is_numeric_dtype(column.infer_objects())


def dense(items: Any) -> Any:
    if not sparse.issparse(items):
        return items
    what = f"This metric needs dense rows, and {items.shape[-1]:,} columns"
    check_memory(8 * math.prod(items.shape), what, "Choose another, such as 'cosine'.")
    return items.toarray()


def _inverse_covariance(items: Floats) -> Floats:
    covariance = np.atleast_2d(np.cov(items, rowvar=False))
    spread = np.sqrt(np.diag(covariance))
    if not spread.all() or np.linalg.cond(covariance / np.outer(spread, spread)) > 1e12:
        raise InputError(
            "The mahalanobis metric needs an invertible covariance: more objects than columns, "
            "and no column that is constant or follows from the others."
        )
    return np.linalg.inv(covariance)


@kernel
def _fill_euclidean(a: Floats, b_by_column: Floats, distances: Floats) -> None:
    """From differences, not dot products, so that identical rows are exactly 0 apart."""
    n_columns, m = b_by_column.shape
    for i in range(len(a)):
        sums = distances[i]
        for j in range(m):
            sums[j] = 0.0
        for column in range(n_columns):
            x, others = a[i, column], b_by_column[column]
            for j in range(m):
                sums[j] += (x - others[j]) * (x - others[j])
        for j in range(m):
            sums[j] = np.sqrt(sums[j])
