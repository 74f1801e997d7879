"""A search of many objects tunes on a subset, and then fits them all with what it chose."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from ordinate._core.arrays import Ints
from ordinate._core.errors import collected_warnings
from ordinate._core.sampling import sample_rows
from ordinate._fitting.far_pairs import estimates
from ordinate._fitting.model import Model, read_input
from ordinate._fitting.plan import subset_size
from ordinate._metrics.input import Input
from ordinate._metrics.lookup import among
from ordinate._pairs.population import Population
from ordinate._pairs.weights import read_weights

_FEWEST_PARTNERS = 30
_SEED = 0  # The same for every search, so that a checkpoint finds its objects again.


class Subset(NamedTuple):
    """The input of the trials. `rows` is None if that is all of it."""

    X: Any
    weights: Any
    rows: Ints | None = None


def tuning_subset(model: Any, X: Any, weights: Any, *, across: bool, is_brief: bool) -> Subset:
    """A random subset if the plan calls for one, and if enough pairs within it are known."""
    size = isinstance(X, Input) and subset_size(model, X.n, across=across, is_brief=is_brief)
    if not size:
        return Subset(X, weights)
    metric, objects, n = X.metric, X.objects, X.n
    if metric.is_list(objects):
        return _of_list(model, X, weights, size)
    everyone = Population.read(X)[0]
    rows = everyone.sample(size, np.random.default_rng(_SEED))
    given = read_weights(weights, n, objects.ids)
    subset = Subset(
        everyone.as_input(rows, X), None if given is None else among(given, rows, n), rows
    )
    return Subset(X, weights) if _is_sparse(subset, metric.kind) else subset


def _of_list(model: Model, X: Input, weights: Any, size: int) -> Subset:
    """A subset holds few of the listed pairs, so it serves only if paths can estimate the rest."""
    if X.steps:  # The trials would take its steps a second time.
        return Subset(X, weights)
    with collected_warnings():  # The fit of all objects gives them again.
        pairs = read_input(model, X, weights).pairs
    if not pairs.are_nearest:
        return Subset(X, weights)
    rows = sample_rows(pairs.n, size, _SEED)
    ids = pd.Index(rows if pairs.ids is None else pairs.ids[rows], dtype=object)
    matrix = pd.DataFrame(estimates(pairs)(rows, rows), ids, ids)
    return Subset(replace(X, X=matrix, objects=X.metric.read(matrix)), None, rows)


def _is_sparse(subset: Subset, kind: str) -> bool:
    """Whether the subset leaves an object too few known pairs."""
    known = np.ones((subset.X.n, subset.X.n), bool)
    if kind == "dissimilarity":
        known &= np.asarray(subset.X.X.notna())
    if subset.weights is not None:
        given = np.asarray(subset.weights)
        known &= (given if given.ndim == 2 else squareform(given)) > 0
    return bool(known.sum(axis=1).min() < _FEWEST_PARTNERS)
