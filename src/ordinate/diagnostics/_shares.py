"""The share of the data's variance that lies along each axis of a map.

With B the double-centred −½ δ², an axis of unit length u holds uᵀ B u, out of the sum of B's
positive eigenvalues. For principal coordinates that is the axis's eigenvalue, and no other map
can hold more.
"""

from typing import Any

import numpy as np
from scipy.spatial.distance import squareform

from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError, collected_warnings
from ordinate._map.mapper import Mapper
from ordinate._pairs.graphs import filled_values
from ordinate._pairs.pairs import make_pairs
from ordinate._solver.spectrum import all_eigenvalues, inner_products
from ordinate.diagnostics._fit import Fit

_MOST_OBJECTS = 1500


def axis_shares(mapper: Mapper, X: Any = None, weights: Any = None) -> Floats | None:
    """What each axis adds to those before it. None if too few of the pairs are known."""
    fit = Fit.of(mapper)
    if fit.map.layout.axes is not None:
        return fit.map.layout.axes.shares
    if fit.n_items:
        return None
    pairs = fit.measure(X, weights).pairs
    rows = np.sort(np.random.default_rng(0).permutation(pairs.n)[:_MOST_OBJECTS])
    try:
        with collected_warnings():  # The fit has already issued the same warnings.
            some = make_pairs(squareform(pairs.between(rows, rows), checks=False), 1.0, None)
    except InputError:
        return None
    # Gaps are filled with shortest paths. With many, the total variance would be mostly a guess.
    if 2 * some.n_missing > len(some.values):
        return None
    values, points = filled_values(some, exact=True), fit.map.coordinates[rows]
    axes, triangle = np.linalg.qr(points - points.mean(axis=0))
    lengths = np.abs(triangle.diagonal())
    held = np.einsum("na,na->a", inner_products(values) @ axes, axes)
    held *= lengths > 1e-9 * lengths.max()  # A flat axis has no direction.
    return np.maximum(held, 0) / np.maximum(all_eigenvalues(values), 0).sum()
