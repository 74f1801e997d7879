"""The objects among which regions are sought, with their traits and their dissimilarities."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import cdist, squareform

from ordinate._core.arrays import Floats, Ints
from ordinate._core.errors import InputError, collected_warnings, warn
from ordinate._inputs.dataset import Dataset, unpacked
from ordinate._inputs.objects import Objects, as_pandas
from ordinate._map.mapper import parts_of
from ordinate._metrics.lookup import among
from ordinate._pairs.reference import Reference, prepared
from ordinate.diagnostics._fit import Fit
from ordinate.diagnostics._regions.traits import Trait, lone_steps, own_traits

MOST_OBJECTS = 4000
_COSTLY = ("objects", "strings")  # Kinds of metric: a Python function, or edits of long strings.


class Sample(NamedTuple):
    """`rows` of the map. `lone` names the columns that were left out of the `dissimilarities`.

    `strings` are the objects, if they are such. The input `is_unnamed` if its columns are.
    """

    rows: Ints
    dissimilarities: Floats
    traits: list[Trait]
    lone: list[str]
    strings: Any = None
    is_unnamed: bool = False


def sample_of(fit: Fit, points: Floats, X: Any) -> Sample:
    parts, n = parts_of(fit.mapper), len(points)
    rows = np.delete(np.arange(n), [] if parts.strays is None else parts.strays.rows)
    reference = getattr(fit.mapper._fitted_, "everyone", None) or parts.reference
    is_part = reference is not None and len(reference.objects) < n and fit.rows is not None
    kept = fit.rows if is_part and fit.rows is not None else np.arange(n)
    rows = np.intersect1d(rows, kept)
    if reference is not None and reference.metric.kind in _COSTLY and fit.rows is not None:
        rows = np.intersect1d(rows, fit.rows)  # No more pairs than the fit could afford.
    rows = np.sort(np.random.default_rng(0).permutation(rows)[:MOST_OBJECTS])
    if reference is None or not reference.metric.is_one_set:
        return Sample(rows, cdist(points[rows], points[rows]), [], [])
    given = None if X is None else _read(reference, X, n)
    if reference.metric.kind == "dissimilarity":
        return Sample(rows, _filled(_looked_up(fit, reference, given, rows), points[rows]), [], [])

    objects = told = reference.objects.take(np.searchsorted(kept, rows))
    is_coded = not reference.preparation
    if given is not None and not reference.preparation.mixes_columns:
        told, is_coded = given.take(rows), True
        if not reference.preparation:
            _check_same(told, objects)
    traits = own_traits(reference, told, _cells(reference, X, rows), is_coded)
    lone = lone_steps(traits, len(rows))
    if len(lone) and isinstance(items := objects.items, np.ndarray) and items.dtype.kind in "iuf":
        items = items.copy()
        items[:, lone] = np.fmax.reduce(items[:, lone])
        objects = replace(objects, items=items)
    with collected_warnings():  # The fit has already issued the same warnings.
        values = reference.metric.condensed(objects, None, fit.mapper.n_jobs)[0]
    names = list(dict.fromkeys(trait.column.name for trait in traits if trait.place in lone))
    strings = objects.items if reference.metric.kind == "strings" else None
    is_unnamed = reference.columns is None and reference.kind != "strings"
    square = _filled(squareform(_single(values)), points[rows])
    return Sample(rows, square, traits, names, strings, is_unnamed)


def _read(reference: Reference, X: Any, n: int) -> Objects:
    with collected_warnings():
        given = reference.as_input(X).objects
    if (count := reference.metric.count(given)) != n:
        raise InputError(f"X has {count:,} objects, but the map was fitted on {n:,}.")
    return given


def _check_same(given: Objects, kept: Objects) -> None:
    if isinstance(kept.items, np.ndarray) and kept.items.dtype.kind in "biuf":
        items = given.items.toarray() if sparse.issparse(given.items) else given.items
        if not np.allclose(items, kept.items, 1e-4, 1e-5, equal_nan=True):
            raise InputError("X is not what the map was fitted on. Pass the same rows, in order.")


def _cells(reference: Reference, X: Any, rows: Ints) -> pd.DataFrame | None:
    """The raw columns that shaped the map, if any of them is text, which a map does not keep."""
    encoder = reference.encoder
    if X is None or not encoder or not (encoder.vocabulary or encoder.codings):
        return None
    is_raw = isinstance(X, Dataset) and X.table is not None and encoder.columns
    X = as_pandas(X.table if is_raw else unpacked(X))
    if encoder.columns and np.ndim(X) == 2:
        return encoder.features_in(X).iloc[rows]
    return pd.DataFrame(replace(encoder, vocabulary=None)(X).items[rows])


def _looked_up(fit: Fit, reference: Reference, given: Objects | None, rows: Ints) -> Floats:
    """Part of a precomputed matrix, with NaN for the pairs that are not known."""
    square = np.full((len(rows), len(rows)), np.nan, np.float32)
    if given is not None:
        with collected_warnings():
            matrix = prepared(given, reference.metric, reference.preparation)[1].items
        part = among(matrix, rows, reference.metric.count(given))
        if not sparse.issparse(part):
            return _single(part if part.ndim == 2 else squareform(part))
        square[(part := part.tocoo()).coords] = _single(part.data)
    elif fit.fitted and (kept := fit.map.layout.sample).is_whole and len(fit.ids) == len(rows):
        square[kept.objects(len(rows))] = kept.values
    else:
        warn(
            "A model does not keep precomputed dissimilarities, so the regions were checked "
            "against the map alone. Pass them as X."
        )
    return square


def _single(values: Any) -> Floats:
    """In single precision, and in a unit in which their squares fit it."""
    return np.divide(values, np.fmax.reduce(values, axis=None, initial=0) or 1, dtype=float).astype(
        np.float32
    )


def _filled(square: Floats, points: Floats) -> Floats:
    """The map stands in for the pairs that are not known."""
    np.fill_diagonal(square, 0)
    if np.isnan(square).any():
        square, distances = np.fmin(square, square.T), cdist(points, points)
        is_known = ~np.isnan(square)
        scale = square[is_known].sum() / (distances[is_known].sum() or 1) or 1
        square[~is_known] = scale * distances[~is_known]
    return square
