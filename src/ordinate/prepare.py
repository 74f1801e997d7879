"""Steps that turn data into what a model expects. None of them is ever applied unasked.

Each function returns new data of the type that it was given: a DataFrame keeps its labels.
"""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._core.arrays import Floats
from ordinate._core.checks import check_choice, check_number
from ordinate._core.errors import InputError, listing, warn

__all__ = ["from_similarity", "sqrt", "standardize", "symmetrize", "wisconsin"]

_CONVERSIONS = ("subtract", "sqrt", "log")


def from_similarity(S: Any, *, method: str = "subtract", maximum: float | None = None) -> Any:
    """Convert similarities s to dissimilarities δ. NaN stays NaN, and the diagonal becomes 0.

    Parameters
    ----------
    S : array or DataFrame of shape (n, n), or a condensed array
    method : {"subtract", "sqrt", "log"}
        δ = m − s; δ = √(m − s), which is Euclidean for correlations and cosines; or
        δ = log(m / s), which inverts Shepard's exponential law of generalisation.
    maximum : float, optional
        m, the similarity of identical objects. By default it is the largest value on the
        diagonal. Where the diagonal is absent or is not the largest, it is 1 if no similarity
        exceeds 1, and otherwise the largest similarity, with a warning.
    """
    return _Preparation(similarity=method, maximum=maximum).learn(S)


def symmetrize(D: Any) -> Any:
    """Average a square matrix with its transpose. A pair known in one direction keeps its value."""
    D = _in_row_order(D)
    values = _pairwise(D)
    if values.ndim == 1:
        return _like(D, values.copy())
    mean = values / 2 + values.T / 2
    return _like(D, np.where(np.isnan(mean), np.fmax(values, values.T), mean))


def standardize(X: Any) -> Any:
    """Give each column mean 0 and standard deviation 1, with divisor n. A constant becomes 0."""
    return _Preparation(standardize=True).learn(X)


def wisconsin(X: Any) -> Any:
    """Divide each column (species) by its maximum, and then each row (site) by its total.

    This is the double standardisation of Bray and Curtis (1957). Empty rows and columns stay 0.
    """
    return _Preparation(wisconsin=True).learn(X)


def sqrt(X: Any) -> Any:
    """Take the square root of each abundance, which damps the commonest species."""
    values = _abundances(X, "The square root")
    return _like(X, values.sqrt() if sparse.issparse(values) else np.sqrt(values))


@dataclass
class _Preparation:
    """Chosen steps, with the statistics of the training data that repeat them on new objects.

    Features go through `sqrt`, `wisconsin` and `standardize` in that order, and matrices through
    `symmetrize` and the conversion that `similarity` names.
    """

    sqrt: bool = False
    wisconsin: bool = False
    standardize: bool = False
    symmetrize: bool = False
    similarity: str | None = None
    maximum: float | None = None
    column_maxima: list[float] | None = None
    means: list[float] | None = None
    deviations: list[float] | None = None

    def __post_init__(self) -> None:
        if self.similarity is not None:
            check_choice("The conversion of similarities", self.similarity, _CONVERSIONS)
        if self.maximum is not None:
            check_number("maximum", self.maximum, above=0 if self.similarity == "log" else None)

    def learn(self, data: Any) -> Any:
        """Take the statistics from the training data, and return those data prepared."""
        if self.symmetrize:
            data = symmetrize(data)
        if self.similarity is None:
            return self._prepare_features(data, learning=True)
        data = _in_row_order(data)
        values = _pairwise(data)
        self.maximum = _self_similarity(values, self.maximum)
        converted = self._convert(values)
        if converted.ndim == 2:
            np.fill_diagonal(converted, 0)
        return _like(data, converted)

    def apply(self, data: Any) -> Any:
        """Prepare new rows of features, or new × training similarities, as `learn` did."""
        if self.similarity is None:
            return self._prepare_features(data, learning=False)
        return _like(data, self._convert(_numbers(data)))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, state: Any) -> Self:
        try:
            return cls(**state)
        except TypeError as error:
            raise InputError(f"The saved preparation is damaged: {error}.") from None

    def _convert(self, similarities: Floats) -> Floats:
        top = _learned(self.maximum, ())
        # A new object may be more similar than any training pair. It is then a twin.
        capped = np.where(np.isposinf(similarities), np.inf, np.minimum(similarities, top))
        if self.similarity != "log":
            gaps = np.abs(top - capped)
            return gaps if self.similarity == "subtract" else np.sqrt(gaps)
        with np.errstate(divide="ignore", invalid="ignore"):
            # A similarity of 0 or less is infinitely far, and the model's checks name the pair.
            return np.abs(np.log(top / np.maximum(capped, 0)))

    def _prepare_features(self, data: Any, *, learning: bool) -> Any:
        if self.sqrt:
            data = sqrt(data)
        if self.wisconsin:
            values = _abundances(data, "The Wisconsin transform")
            if learning:
                self.column_maxima = _column_maxima(values).tolist()
            values = values * _inverse(_learned(self.column_maxima, values.shape[1:]))
            totals = values.sum(axis=1) if sparse.issparse(values) else np.nansum(values, axis=1)
            data = _like(data, values * _inverse(totals)[:, None])
        if self.standardize:
            if sparse.issparse(data):
                raise InputError("Standardising would fill a sparse matrix. Pass X.toarray().")
            values = _features(data)
            if learning:
                self.means, self.deviations = (each.tolist() for each in _moments(values))
            centred = values - _learned(self.means, values.shape[1:])
            data = _like(data, centred * _inverse(_learned(self.deviations, values.shape[1:])))
        return data


def _self_similarity(values: Floats, stated: float | None) -> float:
    finite = np.isfinite(values)
    if not finite.any():
        raise InputError("There are no similarities to convert.")
    largest = float(values.max(where=finite, initial=-np.inf))
    slack = 1e-6 * abs(largest)  # A computed correlation can exceed 1 by round-off.
    if stated is not None:
        if stated < largest - slack:
            raise InputError(f"The maximum is {stated:g}, but one similarity is {largest:g}.")
        return float(stated)
    if values.ndim == 2 and (values.diagonal() >= largest - slack).any():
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


def _inverse(values: Floats) -> Floats:
    return np.divide(1, values, out=np.zeros(values.shape), where=values > 0)


def _learned(statistic: Any, shape: tuple[int, ...]) -> Floats:
    try:
        values = np.asarray(statistic, dtype=float)
    except (TypeError, ValueError):
        values = np.asarray(np.nan)
    if not np.isfinite(values).all():
        raise InputError("The preparation holds no statistics of the training data.")
    if values.shape != shape:
        raise InputError(f"The preparation was learned on {values.size:,} columns, not {shape}.")
    return values


def _numbers(data: Any) -> Floats:
    if isinstance(data, pd.DataFrame):
        text = [name for name, dtype in data.dtypes.items() if dtype.kind not in "biuf"]
        if text:
            raise InputError(f"These columns do not hold numbers: {listing(text)}.")
        return data.to_numpy(dtype=float, na_value=np.nan)
    try:
        return np.asarray(data, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The data must be an array of numbers: {error}") from None


def _pairwise(data: Any) -> Floats:
    values = _numbers(data)
    if values.ndim != 1 and (values.ndim != 2 or len(values) != values.shape[1]):
        raise InputError(f"The matrix must be square or condensed, not of shape {values.shape}.")
    return values


def _in_row_order(data: Any) -> Any:
    """A labelled matrix may list its columns in another order than its rows."""
    is_labelled = isinstance(data, pd.DataFrame) and data.index.is_unique and data.columns.is_unique
    return data[data.index] if is_labelled and set(data.columns) == set(data.index) else data


def _features(data: Any) -> Any:
    values = sparse.csr_array(data, dtype=float) if sparse.issparse(data) else _numbers(data)
    if values.ndim != 2:
        raise InputError(f"The features must be rows × columns, not of shape {values.shape}.")
    _refuse(data, abs(values) == np.inf, "Features must be finite")
    return values


def _abundances(data: Any, step: str) -> Any:
    values = _features(data)
    _refuse(data, values < 0, f"{step} needs values of 0 or more")
    return values


def _refuse(data: Any, faults: Any, rule: str) -> None:
    rows, columns = faults.nonzero()
    if len(rows):
        row, column = rows[0], columns[0]
        if isinstance(data, pd.DataFrame):
            row, column = listing([data.index[row]]), listing([data.columns[column]])
        raise InputError(f"{rule}: see row {row}, column {column}.")


def _like(data: Any, values: Any) -> Any:
    if isinstance(data, pd.DataFrame):
        return pd.DataFrame(values, index=data.index, columns=data.columns, copy=False)
    return type(data)(values) if sparse.issparse(data) else values
