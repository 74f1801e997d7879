"""The variables that a map was made from. They follow it by construction, so no test applies.

They are recognised by their values, since a copy may have another name, unit or scale.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._core.arrays import Floats
from ordinate._map.mapper import Mapper, parts_of
from ordinate._map.restricted import constraints_of
from ordinate._pairs.reference import Reference
from ordinate.diagnostics._tables import categories, measurements

_MOST_CELLS = 500_000
_RECODED = ("mixed", "tfidf", "levenshtein")  # Their columns may not be known by their values.
_FEW_OBJECTS = 12  # With fewer, two unrelated columns often rank the objects alike by chance.
_NAMESAKE = 0.9  # The rank correlation at which a column of the same name is a rounded copy.


def made_from(map: Any, table: pd.DataFrame) -> list[Any]:
    """The columns of `table`, whose rows are in the map's order, that went into the map."""
    if not isinstance(map, Mapper):
        return []
    parts = parts_of(map)
    rows = np.arange(len(table)) if parts.rows is None else parts.rows
    if parts.map is None:  # Another library's model keeps no features.
        return [name for name in table if name in list(getattr(map, "feature_names_in_", ()))]

    found = copies_of_features(parts.map.reference, table.iloc[rows])
    if (variables := constraints_of(parts.map.layout).variables) is not None:
        basis, terms = variables.span.basis, _Features(variables.terms, variables.names)
        for name, column in table.iloc[rows].items():
            if terms.has(column) or _is_spanned(column, basis):
                found.add(name)
    return [name for name in table if name in found]


def copies_of_features(reference: Reference, table: pd.DataFrame) -> set[Any]:
    """The columns of `table`, which has a row for each object, that the metric measures."""
    found: set[Any] = set()
    if reference.encoder is not None and reference.encoder.metric in _RECODED:
        found |= {column.name for column in reference.encoder.features}
    items, columns = reference.objects.items, reference.objects.columns
    names = [] if columns is None else [str(name) for name in columns]
    if reference.metric.kind != "dissimilarity" and items.ndim == 2:
        if reference.preparation.mixes_columns:  # Such a step changes the order within a column.
            found |= set(names)
        count = min(items.shape[0], max(100, _MOST_CELLS // items.shape[1]))
        sample = np.linspace(0, items.shape[0] - 1, count).astype(np.intp)
        features = _Features(items[sample], names)
        found |= {name for name, column in table.iloc[sample].items() if features.has(column)}
    return found & set(table)


def _is_spanned(column: pd.Series, basis: Floats) -> bool:
    """Whether a column is a linear function of the variables of a restriction."""
    if (values := measurements(column)) is None:
        codes, levels = categories(column)
        # Arbitrary scores for the levels are in the span only if every level's indicator is.
        values = np.append(np.random.default_rng(0).normal(size=len(levels)), np.nan)[codes]
    known = ~np.isnan(values)
    terms = np.column_stack([np.ones(len(values)), basis.T])[known]
    values = values[known]
    if len(values) < 2 or not np.ptp(values):
        return False
    values = (values - values.mean()) / np.ptp(values)
    left = values - terms @ np.linalg.lstsq(terms, values, rcond=None)[0]
    return bool(left @ left <= 1e-3 * (values @ values))  # A copy may be rounded.


class _Features:
    """Some rows of a map's features, as numbers. Words are numbered."""

    def __init__(self, items: Any, names: list[str]) -> None:
        if sparse.issparse(items):
            filled = np.unique(items.tocsr().indices)
            items, names = items.tocsr()[:, filled].toarray(), names and [names[j] for j in filled]
        if items.dtype.kind not in "biuf":
            columns = pd.DataFrame(items).infer_objects().items()
            items = np.column_stack([_as_numbers(column) for _, column in columns])
        self.values, self.names = items.astype(float), names

    def has(self, column: pd.Series) -> bool:
        values = _as_numbers(column)
        known = ~np.isnan(values)
        values, features = values[known], self.values[known]
        if (variety := len(np.unique(values))) < 2:
            return column.name in self.names
        is_namesake = np.array([name == column.name for name in self.names], bool)
        are_copies = _in_one_order(values, features)
        if is_word := measurements(column) is None:
            are_copies = _in_same_groups(values, features) & (2 * variety <= len(values))
        elif len(values) < _FEW_OBJECTS:
            are_copies[are_copies] = [
                abs(np.corrcoef(values, each)[0, 1]) > 1 - 1e-9 for each in features.T[are_copies]
            ]
        if is_namesake.any():
            namesake = pd.Series(features[:, is_namesake.argmax()])
            alike = namesake.nunique() > 1 and namesake.corr(pd.Series(values), "spearman")
            if is_word or abs(alike) > _NAMESAKE:
                return True
        # A two-valued match is no proof of a copy: a species may occur in just one treatment.
        return bool(are_copies.any()) and (variety > 2 or not self.names)


def _as_numbers(column: pd.Series) -> Floats:
    if (values := measurements(column)) is not None:
        return values
    codes = categories(column)[0]
    return np.where(codes < 0, np.nan, codes)


def _steps(values: Floats, features: Floats) -> tuple[Floats, Floats]:
    """Whether the values and each feature rise, stay or fall, along the order of the values."""
    order = np.argsort(values)
    return np.sign(np.diff(values[order]))[:, None], np.sign(np.diff(features[order], axis=0))


def _in_one_order(values: Floats, features: Floats) -> Any:
    """For each feature, whether it is a rising or a falling function of the values."""
    own, steps = _steps(values, features)
    return (steps == own).all(axis=0) | (steps == -own).all(axis=0)


def _in_same_groups(codes: Floats, features: Floats) -> Any:
    own, steps = _steps(codes, features)
    variety = np.count_nonzero(np.diff(np.sort(features, axis=0), axis=0), axis=0)
    return (np.abs(steps) == own).all(axis=0) & (variety == own.sum())
