"""Where the stress lies: by pair and by object."""

from dataclasses import dataclass, field
from functools import cached_property, singledispatch
from typing import Any

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats, Ints
from ordinate._core.checks import check_number
from ordinate._core.memory import check_memory
from ordinate._core.triangle import position
from ordinate._map.mapper import Mapper
from ordinate._map.sample import PairSample
from ordinate._pairs.pairs import Pairs
from ordinate._pairs.subjects import SubjectPairs
from ordinate.diagnostics._fit import Fit

MAX_PAIRS = 2_000_000
_BYTES_PER_PAIR = 150


@dataclass(frozen=True, eq=False)
class ShepardDiagram:
    """The map's distances against the dissimilarities.

    Attributes
    ----------
    pairs : DataFrame
        One row for each known pair: the ids `first` and `second`, `dissimilarity`, `distance`,
        `disparity` (the distance that the model would like), `residual` (distance − disparity)
        and `share` (the pair's part of the error, out of 1). `IndividualMDS` adds the `subject`.
    nonmetric_r2 : float
        1 − S², where S is Kruskal's stress of the best monotone curve through the pairs.
    linear_r2 : float
        The squared correlation of the distances with that curve.
    metric_r2 : float
        The squared correlation of the distances with the dissimilarities.
    sampled : bool
        Whether `pairs` is a sample.
    """

    pairs: pd.DataFrame = field(repr=False)
    nonmetric_r2: float
    linear_r2: float
    metric_r2: float
    sampled: bool


def shepard(
    model: Mapper, X: Any = None, *, weights: Any = None, max_pairs: int | None = MAX_PAIRS
) -> ShepardDiagram:
    """The data of a Shepard diagram, with its R².

    Parameters
    ----------
    model : fitted model, STOPS or LandmarkMDS
    X, weights
        What was passed to `fit`. Only precomputed dissimilarities must be given again.
    max_pairs : int or None
        With more pairs than this, use a sample in which all objects have equally many partners.
    """
    return Residuals.of(Fit.of(model), X, weights, max_pairs).diagram()


def object_stress(
    model: Mapper, X: Any = None, *, weights: Any = None, max_pairs: int | None = MAX_PAIRS
) -> pd.DataFrame:
    """Each object's part of the error. The parameters are those of `shepard`.

    Returns
    -------
    DataFrame
        By id, in the map's order: `share`, which sums to 1 (to 0 for a perfect map), `relative`,
        the share as a multiple of the mean, and `pairs`, the number of pairs behind it. In
        unfolding, people are compared with people and items with items.
    """
    return Residuals.of(Fit.of(model), X, weights, max_pairs).by_object()


def worst_pairs(
    model: Mapper,
    X: Any = None,
    *,
    count: int = 10,
    weights: Any = None,
    max_pairs: int | None = None,
) -> pd.DataFrame:
    """The `count` rows of `shepard(...).pairs` with the largest shares, by default of all pairs."""
    check_number("count", count, at_least=1, whole=True)
    return Residuals.of(Fit.of(model), X, weights, max_pairs).worst(count)


@singledispatch
def sample_of(pairs: Pairs, most: int | None) -> PairSample:
    """All pairs, or a sample of about `most` in which all objects have equally many partners.

    For that the objects are put in a ring at random, and each is paired with the next few.
    """
    n, total = pairs.n, len(pairs.values)
    if most is None or total <= max(most, n):
        check_memory(total * _BYTES_PER_PAIR, f"All {total:,} pairs", "Set max_pairs.")
        return PairSample.of(pairs, None)
    if pairs.is_listed:
        return PairSample.of(pairs, most)
    rng = np.random.default_rng(0)
    ring = rng.permutation(n)
    steps = np.arange(1, max(1, most // n) + 1)
    at = np.sort(position(ring[:, None], ring[(np.arange(n)[:, None] + steps) % n], n), axis=None)
    return PairSample.at(pairs, at)


sample_of.register(SubjectPairs, PairSample.of)


class Residuals:
    """Some pairs of a fit, and how well each is fitted."""

    def __init__(self, fit: Fit, sample: PairSample) -> None:
        self.fit, self.ids, self.sampled = fit, fit.ids, not sample.is_whole
        self._subjects = sample.subjects
        self._shepard = fit.map.shepard(sample)
        self._first, self._second = sample.objects(len(self.ids))
        self._weights = sample.known(len(self.ids))[1]
        self._known = np.flatnonzero(self._weights > 0)
        errors = np.where(self._weights > 0, np.maximum(self._shepard.errors, 0), 0)
        # A perfect map has only round-off, and no object is to blame for that.
        is_perfect = fit.map.stress < 1e-7 or not errors.any()
        self._shares = np.zeros(len(errors)) if is_perfect else errors / errors.sum()

    @classmethod
    def of(cls, fit: Fit, X: Any, weights: Any, max_pairs: int | None) -> "Residuals":
        if max_pairs is not None:
            check_number("max_pairs", max_pairs, at_least=1, whole=True)
        kept = fit.map.layout.sample
        has_all = kept.is_whole and (max_pairs is None or len(kept.values) <= max_pairs)
        if X is None and weights is None and has_all:
            return cls(fit, kept)
        return cls(fit, sample_of(fit.measure(X, weights).mapped, max_pairs))

    def __len__(self) -> int:
        return len(self._known)

    def diagram(self) -> ShepardDiagram:
        x, y = (values[self._known] for values in self._shepard[:2])
        fits = monotone_fit(x, y, self._weights[self._known])
        return ShepardDiagram(self._table(self._known), *fits, self.sampled)

    def by_object(self) -> pd.DataFrame:
        def totals(values: Floats) -> Any:
            n = len(self.ids)
            return np.bincount(self._first, values, n) + np.bincount(self._second, values, n)

        shares = totals(self._shares) / 2
        if m := self.fit.n_items:  # An item has many more pairs than a person.
            shares *= 2 * np.repeat([len(shares) - m, m], [len(shares) - m, m]) / len(shares)
        counts = totals(1.0 * (self._weights > 0)).astype(np.int64)
        columns = {"share": shares, "relative": shares * len(shares), "pairs": counts}
        return pd.DataFrame(columns, self.ids)

    def worst(self, count: int) -> pd.DataFrame:
        shares = self._shares[self._known]
        top = np.sort(np.argpartition(shares, -min(count, len(shares)))[-count:])
        return self._table(self._known[top[np.argsort(-shares[top], kind="stable")]])

    def _table(self, at: Ints) -> pd.DataFrame:
        distances, disparities = self._shepard.distances[at], self._disparities[at]
        columns = {
            "first": self.ids[self._first[at]].to_flat_index(),
            "second": self.ids[self._second[at]].to_flat_index(),
            "dissimilarity": self._shepard.dissimilarities[at],
            "distance": distances,
            "disparity": disparities,
            "residual": distances - disparities,
            "share": self._shares[at],
        }
        if self._subjects is not None:
            columns["subject"] = self.fit.estimator.subjects_[self._subjects[at]]
        return pd.DataFrame(columns)

    @cached_property
    def _disparities(self) -> Floats:
        """δ̂ as a distance in the map's units: the d at which s d̂ = δ̂, for stress-1's scale s."""
        model, pairs = self.fit.model, self._shepard
        weights, fitted, targets = pairs.weights, pairs.fitted, pairs.disparities
        power = getattr(model, "distance_power", 1)
        if power == 0:
            ideal = np.exp(targets + np.average(fitted - targets, weights=weights))
        else:
            scale = (weights * fitted) @ targets / ((weights * fitted) @ fitted or 1)
            ideal = (np.maximum(targets, 0) / (scale or 1)) ** (1 / power)
        return ideal * self.fit.map.layout.placer.scale


def monotone_fit(x: Floats, y: Floats, weights: Floats) -> tuple[float, float, float]:
    """The three R² of a `ShepardDiagram` of the distances y against the dissimilarities x."""
    from scipy.optimize import isotonic_regression

    x, y = x / (x.max() or 1), y / (y.max() or 1)
    # By dissimilarity and then by distance, as in Kruskal's primary approach to ties.
    order = np.argsort(np.unique(x, return_inverse=True)[1] + y / 2)
    x, y, weights = x[order], y[order], weights[order]
    curve = isotonic_regression(y, weights=weights).x
    return (
        float(1 - weights @ (y - curve) ** 2 / (weights @ y**2 or 1)),
        _squared_correlation(y, curve, weights),
        _squared_correlation(y, x, weights),
    )


def _squared_correlation(a: Floats, b: Floats, weights: Floats) -> float:
    if np.ptp(a) < 1e-12 or np.ptp(b) < 1e-12:
        return float("nan")
    a, b = (values - np.average(values, weights=weights) for values in (a, b))
    return min(1.0, float((weights @ (a * b)) ** 2 / (weights @ a**2 * (weights @ b**2))))
