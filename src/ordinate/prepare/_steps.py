"""Each step of a preparation. Its fields are its settings, and what it learnt from the data."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ordinate._core.arrays import Floats
from ordinate._core.checks import check_choice, check_number
from ordinate._core.errors import InputError, warn
from ordinate.prepare import _entries as entries
from ordinate.prepare._tables import abundances, features, in_row_order, like, pairwise


@dataclass(frozen=True)
class Step:
    """A step takes rows of features, or else a matrix if it is `for_pairs`.

    It is `by_column` if no column's result depends on the other columns.
    """

    name: ClassVar[str]
    for_pairs: ClassVar[bool] = False
    by_column: ClassVar[bool] = False

    def learn(self, data: Any) -> Self:
        """The step with the statistics of these training data, unless it has some already."""
        return self

    def unlearnt(self) -> Self:
        """The step as it was before `learn`. Steps on features have no other settings."""
        return self if self.for_pairs else type(self)()

    def on_training(self, data: Any) -> Any:
        return self.on_new(data)

    def on_new(self, data: Any) -> Any:
        """Prepare new rows of features, or new × training pairs. Some steps leave those alone."""
        return data


class MissingAsZero(Step):
    name, by_column = "missing_as_zero", True

    def on_new(self, data: Any) -> Any:
        if sparse.issparse(data):
            return entries.converted(data, _without_gaps)
        return like(data, _without_gaps(features(data)))


def _without_gaps(values: Floats) -> Floats:
    return np.where(np.isnan(values), 0, values)


class Sqrt(Step):
    name, by_column = "sqrt", True

    def on_new(self, data: Any) -> Any:
        values = abundances(data, "The square root")
        return like(data, values.sqrt() if sparse.issparse(values) else np.sqrt(values))


class Relative(Step):
    name = "relative"

    def on_new(self, data: Any) -> Any:
        return like(data, _as_shares(abundances(data, "Relative abundance")))


@dataclass(frozen=True)
class Wisconsin(Step):
    name = "wisconsin"
    column_maxima: ArrayLike | None = None

    def learn(self, data: Any) -> Self:
        if self.column_maxima is not None:
            return self
        maxima = _column_maxima(abundances(data, "The Wisconsin transform"))
        return replace(self, column_maxima=maxima)

    def on_new(self, data: Any) -> Any:
        values = abundances(data, "The Wisconsin transform")
        return like(data, _as_shares(values * _inverse(_by_column(self.column_maxima, values))))


@dataclass(frozen=True)
class Standardize(Step):
    name, by_column = "standardize", True
    means: ArrayLike | None = None
    deviations: ArrayLike | None = None

    def learn(self, data: Any) -> Self:
        if self.means is not None or self.deviations is not None:
            return self
        means, deviations = _moments(self._dense(data))
        return replace(self, means=means, deviations=deviations)

    def on_new(self, data: Any) -> Any:
        values = self._dense(data)
        centred = values - _by_column(self.means, values)
        if ((deviations := _by_column(self.deviations, values)) < 0).any():
            raise InputError("A standard deviation of the step 'standardize' is negative.")
        return like(data, centred * _inverse(deviations))

    def _dense(self, data: Any) -> Floats:
        if sparse.issparse(data):
            raise InputError("Standardising would fill a sparse matrix. Pass X.toarray().")
        return features(data)


class Symmetrize(Step):
    name, for_pairs = "symmetrize", True

    def on_training(self, data: Any) -> Any:
        if sparse.issparse(data):
            return entries.symmetrized(data)
        data = in_row_order(data)
        values = pairwise(data)
        if values.ndim == 1:
            return like(data, values.copy())
        mean = values / 2 + values.T / 2
        return like(data, np.where(np.isnan(mean), np.fmax(values, values.T), mean))


class IgnoreDiagonal(Step):
    name, for_pairs = "ignore_diagonal", True

    def on_training(self, data: Any) -> Any:
        if sparse.issparse(data):
            return entries.without_diagonal(data)
        data = in_row_order(data)
        return like(data, _zero_diagonal(pairwise(data).copy()))


def _zero_diagonal(values: Floats) -> Floats:
    if values.ndim == 2:
        np.fill_diagonal(values, 0)
    return values


class ClipNegative(Step):
    name, for_pairs = "clip_negative", True

    def on_new(self, data: Any) -> Any:
        return entries.converted(data, lambda values: np.maximum(values, 0))


@dataclass(frozen=True)
class FromSimilarity(Step):
    name, for_pairs = "from_similarity", True
    method: str = "subtract"
    maximum: float | None = None

    def __post_init__(self) -> None:
        check_choice("The conversion of similarities", self.method, ("subtract", "sqrt", "log"))
        if self.maximum is not None:
            check_number("maximum", self.maximum, above=0 if self.method == "log" else None)

    def learn(self, data: Any) -> Self:
        if sparse.issparse(data):
            values, diagonal = entries.with_diagonal(data)
        else:
            values = pairwise(in_row_order(data))
            diagonal = values.diagonal() if values.ndim == 2 else np.zeros(0)
        return replace(self, maximum=_self_similarity(values, diagonal, self.maximum))

    def on_training(self, data: Any) -> Any:
        if sparse.issparse(data):
            return self.on_new(entries.without_diagonal(data))
        data = in_row_order(data)
        return like(data, _zero_diagonal(self._convert(pairwise(data))))

    def on_new(self, data: Any) -> Any:
        return entries.converted(data, self._convert)

    def _convert(self, similarities: Floats) -> Floats:
        top = _learnt(self.maximum)
        # A new object may exceed the largest similarity of the fit. It then counts as identical.
        capped = np.where(np.isposinf(similarities), np.inf, np.minimum(similarities, top))
        if self.method != "log":
            gaps = np.abs(top - capped)
            return gaps if self.method == "subtract" else np.sqrt(gaps)
        with np.errstate(divide="ignore", invalid="ignore"):
            # A similarity of 0 or less is infinitely far, and the model's checks name the pair.
            return np.abs(np.log(top / np.maximum(capped, 0)))


STEPS: dict[str, type[Step]] = {step.name: step for step in Step.__subclasses__()}


def _self_similarity(values: Floats, diagonal: Floats, stated: float | None) -> float:
    finite = np.isfinite(values)
    if not finite.any():
        raise InputError("There are no similarities to convert.")
    largest = float(values.max(where=finite, initial=-np.inf))
    slack = 1e-6 * abs(largest)  # A computed correlation can exceed 1 by round-off.
    if stated is not None:
        if stated < largest - slack:
            raise InputError(f"The maximum is {stated:g}, but one similarity is {largest:g}.")
        return float(stated)
    if (diagonal >= largest - slack).any():
        return largest
    if largest <= 1 + slack:
        return 1.0
    warn(
        f"The similarity of an object to itself is not given, so it is taken to be {largest:g}, "
        "the largest value, and the most similar pair will coincide. Give the top of the scale "
        "as maximum= (--max-similarity)."
    )
    return largest


def _moments(values: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation over its known values, at any magnitude."""
    known = ~np.isnan(values)
    count = np.maximum(known.sum(axis=0), 1)
    unit = _column_maxima(np.abs(values))
    # Division makes a constant column exactly ±1, so its deviation is 0 and not round-off.
    scaled = values / np.where(unit > 0, unit, 1)
    mean = scaled.sum(axis=0, where=known) / count
    variance = np.square(scaled - mean).sum(axis=0, where=known) / count
    return mean * unit, np.sqrt(variance) * unit


def _column_maxima(values: Any) -> Floats:
    if sparse.issparse(values):
        return values.max(axis=0).toarray().ravel()
    return np.fmax.reduce(values, axis=0, initial=0.0)


def _as_shares(values: Any) -> Any:
    totals = values.sum(axis=1) if sparse.issparse(values) else np.nansum(values, axis=1)
    return values * _inverse(totals)[:, None]


def _inverse(values: Floats) -> Floats:
    return np.divide(1, values, out=np.zeros(values.shape), where=values > 0)


def _learnt(statistic: ArrayLike | None) -> Floats:
    try:
        values = np.asarray(statistic, dtype=float)
    except (TypeError, ValueError):
        values = np.asarray(np.nan)
    if not np.isfinite(values).all():
        raise InputError("The preparation holds no statistics of the training data.")
    return values


def _by_column(statistic: ArrayLike | None, table: Any) -> Floats:
    values = _learnt(statistic)
    if values.shape != table.shape[1:]:
        raise InputError(
            f"The preparation was learnt on {values.size:,} columns, not {table.shape[1]:,}."
        )
    return values
