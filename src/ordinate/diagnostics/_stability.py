"""How far objects move when the data change a little.

De Leeuw and Meulman (1986), A special jackknife for multidimensional scaling. Jacoby and Armstrong
(2014), Bootstrap confidence regions for multidimensional scaling solutions.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats, Ints
from ordinate._core.checks import Seed, check_choice, check_number, draw_seed
from ordinate._core.errors import InputError
from ordinate._core.words import axis_names
from ordinate._map.mapper import Mapper
from ordinate._pairs.pairs import Pairs
from ordinate.diagnostics._columns import FeatureTable, check_interchangeable
from ordinate.diagnostics._fit import Fit
from ordinate.diagnostics._procrustes import best_move
from ordinate.diagnostics._refits import refit, replicate

# Gives the objects of one replicate, as rows of the map, and their dissimilarities.
Resampler = Callable[[int, np.random.Generator], tuple[Ints, Pairs]]


@dataclass(frozen=True, eq=False)
class Stability:
    """Refitted maps, each aligned to the original.

    Attributes
    ----------
    method : {"jackknife", "bootstrap"}
    stability : float
        1 − the summed variance of the objects' positions, as a share of the map's own. It is 1
        if nothing moves.
    objects : DataFrame
        By id: the original coordinates, `error` (the standard error of the position, in the
        map's units), `relative_error` (over the map's root mean square radius), and the number of
        `replicates` that held the object.
    covariances : array of shape (n, k, k)
        Of each object's position.
    replicates : array of shape (replicates, n, k)
        NaN where an object was left out.
    stress : Series
        Of each replicate.
    """

    method: str
    stability: float
    objects: pd.DataFrame = field(repr=False)
    covariances: Floats = field(repr=False)
    replicates: Floats = field(repr=False)
    stress: pd.Series = field(repr=False)


def jackknife(
    model: Mapper,
    X: Any = None,
    *,
    n_groups: int = 100,
    weights: Any = None,
    random_state: Seed = 0,
) -> Stability:
    """Leave each object out in turn, refit, and see how far the others move.

    Parameters
    ----------
    model : fitted model, STOPS or LandmarkMDS
    X, weights
        What was passed to `fit`. Only precomputed dissimilarities must be given again.
    n_groups : int
        With more objects than this, they are dealt into this many groups, each left out in turn.
    random_state : int, Generator or RandomState, optional
        Deals the groups.
    """
    fit = Fit.of(model)
    check_number("n_groups", n_groups, at_least=3, whole=True)
    pairs = fit.with_all_pairs(X, weights, "The jackknife").pairs
    count = min(n_groups, pairs.n)
    groups = np.arange(pairs.n) % count
    if count < pairs.n:
        np.random.default_rng(draw_seed(random_state)).shuffle(groups)

    def without_group(number: int, rng: np.random.Generator) -> tuple[Ints, Pairs]:
        rows = np.flatnonzero(groups != number)
        return rows, pairs.among(rows)

    return _stability("jackknife", fit, without_group, count, 0)


def bootstrap(
    model: Mapper,
    X: Any = None,
    *,
    n_replicates: int = 100,
    resample: str = "objects",
    weights: Any = None,
    random_state: Seed = None,
) -> Stability:
    """Refit on data drawn with replacement, and see how far the objects move.

    Parameters
    ----------
    model : fitted model, STOPS or LandmarkMDS
    X, weights
        What was passed to `fit`. Only precomputed dissimilarities must be given again.
    n_replicates : int
    resample : {"objects", "columns"}
        What is a sample from a population: the objects, or the columns of their table, such as
        the people who rated them.
    random_state : int, Generator or RandomState, optional
    """
    fit = Fit.of(model)
    check_number("n_replicates", n_replicates, at_least=2, whole=True)
    check_choice("resample", resample, ("objects", "columns"))
    if resample == "columns":
        check_interchangeable(fit.map)
    measured = fit.with_all_pairs(X, weights, "The bootstrap")
    pairs = measured.pairs
    table = FeatureTable.of(fit.map, measured) if resample == "columns" else None

    def redrawn(number: int, rng: np.random.Generator) -> tuple[Ints, Pairs]:
        if table is None:
            rows = np.sort(rng.integers(pairs.n, size=pairs.n))
            return rows, pairs.among(rows)
        items = table.objects.items
        width = items.shape[1]
        return np.arange(pairs.n), table.pairs_of(items[:, rng.integers(width, size=width)])

    return _stability("bootstrap", fit, redrawn, n_replicates, random_state)


def _stability(
    method: str, fit: Fit, resampler: Resampler, count: int, random_state: Seed
) -> Stability:
    original = fit.map.coordinates
    n, k = original.shape
    if n < k + 2:
        raise InputError(f"The {method} needs at least {k + 2} objects in {k} dimensions.")

    def run(number: int, rng: np.random.Generator) -> tuple[Floats, float]:
        rows, pairs = resampler(number, rng)
        # From the map itself, so that objects move with the data and not with the luck of a start.
        start = original[rows] if np.ptp(original[rows], axis=0).all() else "classical"
        fitted = refit(fit.map, pairs, init=start, n_init=1)
        points = np.full((n, k), np.nan)
        points[rows] = best_move(fitted.coordinates, original[rows])(fitted.coordinates)
        return points, fitted.stress

    results = replicate(method.capitalize(), run, count, fit.map, random_state)
    replicates = np.stack([points for points, _ in results.values()])
    stress = pd.Series({number: value for number, (_, value) in results.items()}, name="stress")

    largest = np.abs(original).max()
    radius = largest * np.sqrt(np.var(original / largest, axis=0).sum())
    held = np.isfinite(replicates[:, :, 0]).sum(axis=0)
    means = np.nansum(replicates, axis=0) / np.maximum(held, 1)[:, None]
    gaps = np.nan_to_num(replicates - means) / radius
    scatter = np.einsum("rna,rnb->nab", gaps, gaps)
    # Jackknife samples are nearly the same, so their variance is inflated by their number less 1.
    usable = np.where(held > 1, held, np.nan)
    factor = (usable - 1) / usable if method == "jackknife" else 1 / (usable - 1)
    covariances = scatter * factor[:, None, None]
    errors = np.sqrt(np.trace(covariances, axis1=1, axis2=2))
    objects = pd.DataFrame(original, fit.ids, axis_names(k)).assign(
        error=errors * radius, relative_error=errors, replicates=held
    )
    stability = float(max(0, 1 - np.nanmean(errors**2)))
    with np.errstate(over="ignore"):  # Data in huge units can overflow when squared.
        covariances = covariances * radius * radius
    return Stability(
        method, stability, objects, covariances, replicates, stress.rename_axis("replicate")
    )
