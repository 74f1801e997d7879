"""Estimates of the inverse Hessian, from pairs seen as springs of a given stiffness.

The Hessian is about twice the Laplacian of the stiffnesses. For plain stress, a step by its
inverse is SMACOF's Guttman transform. Where stiffness is spread evenly its diagonal does as well.
"""

import numpy as np
from scipy import sparse

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import fast_kernel
from ordinate._solver.descent import Preconditioner

_PANEL = 64
_SLACK = 1e-300  # Keeps a pivot above 0 where an object has no springs left.


def uniform(n: int, groups: Ints | None) -> Preconditioner:
    """For springs of stiffness 1 between all pairs."""
    factor = 0.5 / n / (1 if groups is None else np.bincount(groups))
    return lambda gradient: gradient * factor


def diagonal(totals: Floats, groups: Ints | None) -> Preconditioner:
    """Divide by each object's total stiffness."""
    pooled = totals if groups is None else np.bincount(groups, totals)
    factor = 0.5 / np.maximum(pooled, 1e-9 * np.median(pooled) + _SLACK)
    return lambda gradient: gradient * factor


def laplacian(matrix: Floats, groups: Ints | None) -> Preconditioner:
    """Solve with the whole Laplacian of a square matrix of stiffnesses, which it overwrites.

    Each pivot is the sum of its row's other entries (Grassmann, Taksar and Heyman, 1985). Nothing
    is subtracted, so stiffnesses may span any number of orders of magnitude, where Cholesky's
    factorisation fails beyond 16.
    """
    has_gaps = np.count_nonzero(matrix) < len(matrix) * (len(matrix) - 1)
    if groups is not None:
        members = sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
        matrix = np.ascontiguousarray(members @ (members @ matrix).T)
    n = len(matrix)
    # A faint spring between all pairs, or a barely attached piece would get an enormous step.
    matrix += 1e-9 * np.median(matrix.mean(axis=1)) / n + _SLACK if has_gaps else _SLACK
    pivots = np.ones(n)
    for first in range(0, n - 1, _PANEL):
        stop = min(first + _PANEL, n - 1)
        above = matrix[:first, first:]
        matrix[first:stop, first:] += (above[:, : stop - first].T * pivots[:first]) @ above
        _eliminate(matrix, first, stop, pivots)

    def solve(gradient: Floats) -> Floats:
        step = gradient * 0.5
        _substitute(matrix, pivots, step)
        return step - step.mean(axis=1, keepdims=True)

    return solve


@fast_kernel
def _eliminate(matrix: Floats, first: int, stop: int, pivots: Floats) -> None:
    """Turn rows of the upper triangle into shares that sum to 1, updating the panel's others."""
    for i in range(first, stop):
        row = matrix[i, i + 1 :]
        pivot = 0.0
        for j in range(len(row)):
            pivot += row[j]
        pivots[i] = pivot
        for j in range(len(row)):
            row[j] /= pivot
        for k in range(i + 1, stop):
            spring, source, target = matrix[i, k] * pivot, matrix[i, k + 1 :], matrix[k, k + 1 :]
            for j in range(len(source)):
                target[j] += spring * source[j]


@fast_kernel
def _substitute(shares: Floats, pivots: Floats, vectors: Floats) -> None:
    """Solve in place, with the last object held still."""
    n = len(pivots)
    for i in range(n - 1):
        row = shares[i, i + 1 :]
        for vector in vectors:
            force, later = vector[i], vector[i + 1 :]
            for j in range(len(row)):
                later[j] += force * row[j]
    for vector in vectors:
        vector[n - 1] = 0.0
    for i in range(n - 2, -1, -1):
        row = shares[i, i + 1 :]
        for vector in vectors:
            total, later = 0.0, vector[i + 1 :]
            for j in range(len(row)):
                total += row[j] * later[j]
            vector[i] = vector[i] / pivots[i] + total
