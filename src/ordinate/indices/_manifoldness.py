"""The maximal correlation of two columns, by alternating conditional expectations (ACE).

Breiman and Friedman (1985), Estimating optimal transformations for multiple regression and
correlation.
"""

import math
from itertools import permutations
from typing import Any

import numpy as np

from ordinate._core.arrays import Floats
from ordinate.indices._configuration import Configuration
from ordinate.indices._options import Aggregate, aggregated, check_aggregate, options
from ordinate.indices._super_smoother import Design, prepare, smooth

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
    pairs = permutations(np.flatnonzero(configuration.varies).tolist(), 2)
    values = [value for pair in pairs if (value := _ace(configuration, *pair)) is not None]
    return aggregated(values, aggregate) if values else 0.0


def _design(configuration: Configuration, column: int) -> Design:
    return prepare(configuration.columns[column, configuration.orders[column]])


def _centered_smooth(configuration: Configuration, column: int, values: Floats) -> Floats:
    order = configuration.orders[column]
    fitted = smooth(configuration.shared(_design, column), values[order])
    result = np.empty_like(fitted)
    result[order] = fitted - fitted.sum() / len(fitted)
    return result


def _mean_square(values: Floats) -> float:
    return float(values @ values) / len(values)


def _ace(configuration: Configuration, i: int, j: int) -> float | None:
    x, theta = configuration.standardized(i), configuration.standardized(j)
    phi = x * (x @ theta / len(x))
    history = [0.0]
    for iteration in range(1, _MOST_ITERATIONS + 1):
        candidate = _centered_smooth(configuration, i, theta)
        if 1 - _mean_square(theta - candidate) > history[-1]:
            phi = candidate
        theta = _centered_smooth(configuration, j, phi)
        variance = _mean_square(theta)
        if variance < _NOISE:
            return None
        theta /= math.sqrt(variance)
        history.append(1 - _mean_square(theta - phi))
        if iteration >= 3 and max(history[-3:]) - min(history[-3:]) <= _SETTLED:
            break
    correlation = phi @ theta / len(x) / math.sqrt(_mean_square(phi))
    return min(1.0, max(0.0, correlation))
