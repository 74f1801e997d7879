"""Indices of the distances in a map: how tree-like they are, and how unequal."""

from typing import Any

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.checks import check_switch
from ordinate._core.jit import fast_kernel
from ordinate.indices._configuration import Configuration
from ordinate.indices._options import choice, number, options

_MOST_POINTS = 5_000  # Clustering holds two condensed arrays, here of 100 MB each.


@options(
    linkage=choice(("single", "complete", "average", "weighted", "ward")),
    p=number(at_least=1),
    exact=check_switch,
)
def hierarchy(X: Any, linkage: str = "complete", *, p: float = 2, exact: bool = False) -> float:
    """How well a dendrogram accounts for the distances, from 0 to 1.

    With distances d and cophenetic distances u it is max(0, 1 − Σ(d − u)² / Σ(d − mean d)²),
    or for p ≠ 2, max(0, 1 − Σ|d − u| / Σ|d − median d|).

    Parameters
    ----------
    X : array of shape (n, n_components)
    linkage : {"complete", "single", "average", "weighted", "ward"}
        Complete linkage often gives exactly 0 on maps without clear clusters. Average linkage
        tells such maps apart, and so suits a search better.
    p : float
        The power of the Minkowski distance.
    exact : bool
        Use every point, in O(n²) memory, rather than a fixed sample of at most 5,000.
    """
    from scipy.cluster import hierarchy as clustering
    from scipy.spatial.distance import pdist

    configuration = Configuration.of(X)
    if not exact:
        configuration = configuration.at_most(_MOST_POINTS)
    # A power of two keeps ties as they are, and high powers of the differences in range.
    points = np.ldexp(configuration.points, -np.frexp(configuration.ranges.max())[1])
    distances = pdist(points) if p == 2 else pdist(points, "minkowski", p=p)
    noise = 1e-12 * distances.max()
    residuals = clustering.cophenet(clustering.linkage(distances, linkage))
    residuals -= distances
    if np.abs(residuals, out=residuals).max() <= noise:
        return 1.0
    distances -= distances.mean() if p == 2 else np.median(distances, overwrite_input=True)
    deviations = np.abs(distances, out=distances)
    error, spread = (v @ v if p == 2 else v.sum() for v in (residuals, deviations))
    return 1 - error / spread if error < spread else 0.0


@options()
def inequality(X: Any) -> float:
    """The standard deviation of the distances divided by their mean: 0 or more.

    It is 0 if all distances are equal, as they are when all points coincide.

    Parameters
    ----------
    X : array of shape (n, n_components)
    """
    configuration = Configuration.of(X)
    n, columns = configuration.n, configuration.columns
    n_pairs = n * (n - 1) / 2
    mean = _sum_distances(columns) / n_pairs
    if mean == 0:
        return 0.0
    squares = n * n * (columns - columns[:, :1]).var(axis=1).sum()  # Σd² over the pairs.
    return np.sqrt(max(0.0, squares - n_pairs * mean**2) / (n_pairs - 1)) / mean


@fast_kernel
def _sum_distances(columns: Floats) -> float:
    n_columns, n = columns.shape
    total, squares = 0.0, np.zeros(n)
    for i in range(n):
        for axis in range(n_columns):
            column = columns[axis]
            for j in range(i):
                squares[j] += (column[j] - column[i]) ** 2
        row_total = 0.0
        for j in range(i):
            row_total += np.sqrt(squares[j])
            squares[j] = 0.0
        total += row_total
    return total
