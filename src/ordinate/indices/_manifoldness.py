"""The maximal correlation of two columns, by alternating conditional expectations (ACE).

Breiman and Friedman (1985), Estimating optimal transformations for multiple regression and
correlation.
"""

import math
from itertools import permutations
from typing import Any

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.jit import fast_kernel, kernel
from ordinate.indices._configuration import Configuration
from ordinate.indices._options import Aggregate, aggregated, check_aggregate, options
from ordinate.indices._super_smoother import Smoother, centered_smooth, prepare

_MOST_ITERATIONS = 20
_SETTLED = 0.01  # The span of the last three values of R².
_NOISE = 1e-24  # A variance below this, beside that of 1 for θ, is rounding error.


@options(aggregate=check_aggregate)
def manifoldness(X: Any, *, aggregate: Aggregate = "max") -> float:
    """How close the points lie to a smooth curve φ(x) = θ(y), from 0 to 1.

    It is the correlation of the transformations φ and θ that ACE finds for a pair of columns.
    Pairs without one, such as those with a constant column, are skipped. If all are, it is 0.

    Parameters
    ----------
    X : array of shape (n, n_components)
    aggregate : {"max", "min", "mean", "median"} or callable
        Reduces the values of the ordered column pairs to one.
    """
    configuration = Configuration.of(X)
    configuration.require_two_columns()
    columns = [
        (configuration.standardized(i), prepare(configuration.columns[i], configuration.orders[i]))
        for i in np.flatnonzero(configuration.varies).tolist()
    ]
    values = [_ace(*first, *second) for first, second in permutations(columns, 2)]
    values = [value for value in values if not math.isnan(value)]
    return aggregated(values, aggregate) if values else 0.0


@fast_kernel
def _mean_product(a: Floats, b: Floats) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total / len(a)


@kernel
def _r_squared(theta: Floats, phi: Floats) -> float:
    """1 − mean((θ − φ)²), where θ has a mean square of 1."""
    return 2 * _mean_product(theta, phi) - _mean_product(phi, phi)


@kernel
def _ace(x: Floats, x_smoother: Smoother, y: Floats, y_smoother: Smoother) -> float:
    """The correlation of φ(x) and θ(y), or NaN if they collapse. x and y are standardised."""
    theta, slope = y, _mean_product(x, y)
    phi: Floats = np.empty(len(x))
    for j in range(len(x)):
        phi[j] = slope * x[j]
    older = old = latest = 0.0
    for iteration in range(1, _MOST_ITERATIONS + 1):
        candidate = centered_smooth(x_smoother, theta)
        if _r_squared(theta, candidate) > latest:
            phi = candidate
        theta = centered_smooth(y_smoother, phi)
        variance = _mean_product(theta, theta)
        if variance < _NOISE:
            return math.nan
        for j in range(len(x)):
            theta[j] *= 1 / math.sqrt(variance)
        older, old, latest = old, latest, _r_squared(theta, phi)
        if iteration >= 3 and max(older, old, latest) - min(older, old, latest) <= _SETTLED:
            break
    return min(1.0, max(0.0, _mean_product(theta, phi) / math.sqrt(_mean_product(phi, phi))))
