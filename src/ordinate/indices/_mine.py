"""The MINE statistics of Reshef et al. (2011): four summaries of one characteristic matrix."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.checks import check_number, check_switch
from ordinate._core.errors import InputError
from ordinate.indices._characteristic_matrix import characteristic_matrix
from ordinate.indices._configuration import Configuration
from ordinate.indices._options import (
    Aggregate,
    aggregated,
    check_aggregate,
    number,
    optional,
    options,
)

_MOST_WORK = 1e6  # Points × cells. The time grows about as points² × cells.


def _check_alpha(name: str, value: Any) -> None:
    check_number(name, value, above=0)
    if 1 < value < 4:
        raise InputError(
            f"{name} must be a power of at most 1 or a number of cells of at least 4, not {value}."
        )


_CHECKS = {
    "alpha": _check_alpha,
    "clump_factor": number(at_least=1, whole=True),
    "exact": check_switch,
    "aggregate": check_aggregate,
}


@options(**_CHECKS)
def association(
    X: Any,
    alpha: float = 0.6,
    *,
    clump_factor: int = 15,
    exact: bool = False,
    aggregate: Aggregate = "max",
) -> float:
    """The strength of any relation between two columns, from 0 to 1.

    It is the maximal information coefficient, MIC = max M, where M(a, b) is the most mutual
    information on a grid of a × b cells, divided by log min(a, b). A constant column gives 0.

    Parameters
    ----------
    X : array of shape (n, n_components)
    alpha : float
        Grids have at most max(n^alpha, 4) cells or, for alpha ≥ 4, min(alpha, n).
    clump_factor : int
        How many places to cut are tried for each column of a grid.
    exact : bool
        Use every point. Otherwise a fixed sample keeps points × cells within a million: 1,000
        points for alpha = 1, and 5,623 for alpha = 0.6.
    aggregate : {"max", "min", "mean", "median"} or callable
        Reduces the values of the column pairs to one.
    """
    matrices = _matrices(X, alpha, clump_factor, exact)
    return aggregated((0 if M is None else float(np.nanmax(M)) for M in matrices), aggregate)


@options(**_CHECKS)
def nonmonotonicity(
    X: Any,
    alpha: float = 1,
    *,
    clump_factor: int = 15,
    exact: bool = False,
    aggregate: Aggregate = "max",
) -> float:
    """How far the relation between two columns is from monotone, from 0 to 1.

    It is the maximum asymmetry score, MAS = max `|M(a, b) − M(b, a)|`. See `association` for M and
    the parameters.
    """
    matrices = _matrices(X, alpha, clump_factor, exact)
    return aggregated((0 if M is None else np.nanmax(abs(M - M.T)) for M in matrices), aggregate)


@options(**_CHECKS)
def functionality(
    X: Any,
    alpha: float = 1,
    *,
    clump_factor: int = 15,
    exact: bool = False,
    aggregate: Aggregate = "max",
) -> float:
    """How close one column is to a function of another, from 0 to 1.

    It is the maximum edge value, MEV = max M(a, b) with a = 2 or b = 2. With alpha = 1 the grids
    are so fine that even noise scores near 1. See `association` for M and the parameters.
    """
    matrices = _matrices(X, alpha, clump_factor, exact)
    return aggregated((0 if M is None else np.nanmax([M[2], M[:, 2]]) for M in matrices), aggregate)


@options(zeta=optional(number(at_least=0, at_most=1)), **_CHECKS)
def complexity(
    X: Any,
    alpha: float = 1,
    *,
    zeta: float | None = None,
    clump_factor: int = 15,
    exact: bool = False,
    aggregate: Aggregate = "min",
) -> float:
    """How fine a grid the relation between two columns needs, from 2 to log₂ of the most cells.

    It is the minimum cell number, MCN = min log₂(ab) with M(a, b) + 10⁻⁴ ≥ (1 − zeta) · MIC, and
    0 with a constant column. `zeta` defaults to 1 − MIC. See `association` for M and the other
    parameters.
    """
    matrices = _matrices(X, alpha, clump_factor, exact)
    return aggregated((0 if M is None else _cell_number(M, zeta) for M in matrices), aggregate)


def _cell_number(matrix: Floats, zeta: float | None) -> float:
    mic = np.nanmax(matrix)
    a, b = np.nonzero(matrix + 1e-4 >= (mic if zeta is None else 1 - zeta) * mic)
    return float(np.log2((a * b).min()))


def _matrices(X: Any, alpha: float, clump_factor: int, exact: bool) -> Iterator[Floats | None]:
    """The matrix of each column pair, or None where a column is constant."""
    configuration = Configuration.of(X)
    configuration.require_two_columns()
    if not exact:
        size = _MOST_WORK ** (1 / (1 + alpha)) if alpha <= 1 else _MOST_WORK / min(alpha, 1000)
        configuration = configuration.at_most(int(size))
    n = configuration.n
    cells = max(4, int(n**alpha if alpha <= 1 else min(alpha, n)))
    for i, j in combinations(range(configuration.n_columns), 2):
        yield configuration.shared(_matrix, i, j, cells, min(clump_factor, n))


def _matrix(
    configuration: Configuration, i: int, j: int, cells: int, clump_factor: int
) -> Floats | None:
    if not (configuration.varies[i] and configuration.varies[j]):
        return None
    x, y = configuration.columns[[i, j]]
    return characteristic_matrix(x, y, cells, clump_factor)
