"""Local quadratic regression with tricube weights (Cleveland and Devlin 1988)."""

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.jit import fast_kernel

_SPAN = 0.75
_KNOTS = 40


def loess(x: Floats, y: Floats, weights: Floats) -> Floats:
    """The fitted value at each x, interpolated between exact fits at a few of them."""
    order = np.argsort(x)
    ordered = x[order]
    knots = _knots(ordered)
    moments = _moments(ordered, y[order], weights[order], knots, max(1, int(_SPAN * len(x))))
    normal = moments[:, [[0, 1, 2], [1, 2, 3], [2, 3, 4]]]
    # Ties can leave fewer than three distinct x in a window. The knot is one of them, so every
    # least-squares solution has the same value there.
    values = np.sum(np.linalg.pinv(normal, 1e-13, hermitian=True)[:, 0] * moments[:, 5:], axis=1)
    fitted = np.empty(len(x))
    fitted[order] = np.interp(ordered, knots, values)
    return fitted


def _knots(x: Floats) -> Floats:
    """Values of the sorted x, close together both in rank and on the axis."""
    distinct = x[np.append(True, x[1:] > x[:-1])]
    if len(distinct) <= 3 * _KNOTS:
        return distinct
    by_rank = np.linspace(0, len(distinct) - 1, _KNOTS).astype(int)
    after = np.searchsorted(distinct, np.linspace(x[0], x[-1], _KNOTS)[1:-1])
    wide = distinct[after] - distinct[after - 1] > (x[-1] - x[0]) / _KNOTS
    return distinct[np.unique(np.concatenate([by_rank, after, after[wide] - 1]))]


@fast_kernel
def _moments(x: Floats, y: Floats, weights: Floats, knots: Floats, size: int) -> Floats:
    """For each knot, Σwuᵏ for k ≤ 4 and Σwuᵏy for k ≤ 2, with u = (x − knot) / radius."""
    n = len(x)
    moments = np.empty((len(knots), 8))
    start = 0
    for k in range(len(knots)):
        knot = knots[k]
        while start + size < n and x[start + size] - knot < knot - x[start]:
            start += 1
        stop = start + size
        radius = max(knot - x[start], x[stop - 1] - knot)
        if radius == 0:  # The window is all ties, and takes in the rest of them.
            radius = 1.0
            while stop < n and x[stop] == knot:
                stop += 1
        xs, ys, ws = x[start:stop], y[start:stop], weights[start:stop]
        m0 = m1 = m2 = m3 = m4 = y0 = y1 = y2 = 0.0
        for j in range(stop - start):
            u = (xs[j] - knot) / radius
            w0 = ws[j] * (1 - abs(u) ** 3) ** 3
            w1, w2 = w0 * u, w0 * u * u
            m0, m1, m2, m3, m4 = m0 + w0, m1 + w1, m2 + w2, m3 + w2 * u, m4 + w2 * u * u
            y0, y1, y2 = y0 + w0 * ys[j], y1 + w1 * ys[j], y2 + w2 * ys[j]
        for place, moment in enumerate((m0, m1, m2, m3, m4, y0, y1, y2)):
            moments[k, place] = moment
    return moments
