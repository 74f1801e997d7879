"""Linear correlation and distance correlation between the axes of a map."""

from itertools import combinations
from typing import Any

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.checks import check_switch
from ordinate._core.jit import fast_kernel
from ordinate.indices._configuration import Configuration
from ordinate.indices._options import (
    Aggregate,
    aggregated,
    check_aggregate,
    number,
    options,
)


@options(rotate=check_switch, aggregate=check_aggregate)
def linearity(X: Any, *, rotate: bool = False, aggregate: Aggregate = "max") -> float:
    """How well one column is a linear function of the others, from 0 to 1.

    Each column gives √R² from its regression on the rest, or 0 if it is constant. In two
    dimensions that is the absolute correlation, which is 0 for any map on principal axes.

    Parameters
    ----------
    X : array of shape (n, n_components)
    rotate : bool
        Give instead the largest correlation over rotations of the two leading principal axes,
        (λ₁ − λ₂)/(λ₁ + λ₂) for their variances λ. In a search this is the default.
    aggregate : {"max", "min", "mean", "median"} or callable
        Reduces the columns' values to one. It has no part to play with `rotate`.
    """
    configuration = Configuration.of(X)
    configuration.require_two_columns()
    if not configuration.varies.any():
        return 0.0
    if rotate:
        second, first = np.linalg.eigvalsh(np.cov(configuration.columns))[-2:]
        return min(1.0, (first - second) / (first + second))

    varying = np.flatnonzero(configuration.varies).tolist()
    design = np.column_stack([configuration.standardized(column) for column in varying])
    design = np.linalg.qr(design).R  # The same regressions, on no more rows than columns.
    values = np.zeros(configuration.n_columns)
    for place, column in enumerate(varying):
        others = np.delete(design, place, axis=1)
        fitted = others @ np.linalg.lstsq(others, design[:, place], rcond=1e-10)[0]
        values[column] = min(1.0, np.sqrt(fitted @ fitted / configuration.n))
    return aggregated(values, aggregate)


@options(alpha=number(above=0, at_most=2), aggregate=check_aggregate)
def dependence(X: Any, alpha: float = 1, *, aggregate: Aggregate = "max") -> float:
    """The distance correlation of two columns, from 0 (independent) to 1 (on a line).

    See Székely, Rizzo and Bakirov (2007). There is no bias correction. A constant column gives 0.

    Parameters
    ----------
    X : array of shape (n, n_components)
    alpha : float in (0, 2]
        The power of the distances. At 2 the index is the absolute correlation.
    aggregate : {"max", "min", "mean", "median"} or callable
        Reduces the values of the column pairs to one.
    """
    configuration = Configuration.of(X)
    configuration.require_two_columns()
    pairs = combinations(range(configuration.n_columns), 2)
    return aggregated((_distance_correlation(configuration, *p, alpha) for p in pairs), aggregate)


def _distance_correlation(configuration: Configuration, i: int, j: int, alpha: float) -> float:
    if not (configuration.varies[i] and configuration.varies[j]):
        return 0.0
    n = configuration.n
    products, sums = _moments(
        configuration.standardized(i), configuration.standardized(j), float(alpha)
    )
    # Double centring needs only the row sums: ΣAB = Σab − (2/n) Σ aᵢ·bᵢ· + a··b··/n².
    totals = sums.sum(axis=1)
    centered = products - 2 / n * sums @ sums.T + np.outer(totals, totals) / n**2
    square = centered[0, 1] / np.sqrt(centered[0, 0] * centered[1, 1])
    return float(np.sqrt(np.clip(square, 0, 1)))


@fast_kernel
def _moments(x: Floats, y: Floats, alpha: float) -> tuple[Floats, Floats]:
    """For the matrices a = |xᵢ − xⱼ|^α and b = |yᵢ − yⱼ|^α: their inner products and row sums."""
    n = len(x)
    products, sums = np.zeros((2, 2)), np.zeros((2, n))
    a, b, a_sums, b_sums = np.empty(n), np.empty(n), sums[0], sums[1]
    for i in range(n):
        for j in range(i):
            a[j], b[j] = abs(x[i] - x[j]), abs(y[i] - y[j])
        if alpha != 1:
            for j in range(i):
                a[j], b[j] = a[j] ** alpha, b[j] ** alpha
        a_sum = b_sum = aa = ab = bb = 0.0
        for j in range(i):
            a_sums[j] += a[j]
            b_sums[j] += b[j]
            a_sum, b_sum = a_sum + a[j], b_sum + b[j]
            aa, ab, bb = aa + a[j] * a[j], ab + a[j] * b[j], bb + b[j] * b[j]
        a_sums[i], b_sums[i] = a_sum, b_sum
        products[0, 0] += 2 * aa
        products[0, 1] += 2 * ab
        products[1, 1] += 2 * bb
    products[1, 0] = products[0, 1]
    return products, sums
