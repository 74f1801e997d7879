"""The OPTICS cordillera: how much the reachability plot rises and falls.

Rusch, Hornik and Mair (2018), Assessing and quantifying clusteredness: the OPTICS cordillera.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.checks import check_number
from ordinate._core.errors import InputError
from ordinate._core.jit import kernel
from ordinate.indices._configuration import Configuration, UndefinedIndexError
from ordinate.indices._neighbors import neighbor_distances
from ordinate.indices._options import choice, number, optional, options

_INFINITY_BITS = 0x7FF0000000000000


def _check_epsilon(name: str, value: Any) -> None:
    if not (isinstance(value, float) and value == math.inf):
        check_number(name, value, above=0)


def _check_range(name: str, value: Any) -> None:
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise InputError(f"{name} must be a pair (low, high), not {value!r}.")
    check_number(f"The low end of {name}", value[0], at_least=0)
    check_number(f"The high end of {name}", value[1], above=value[0])


_CHECKS = {
    "q": number(above=0),
    "epsilon": optional(_check_epsilon),
    "d_max": optional(number(above=0)),
    "d_range": optional(_check_range),
    "scale": optional(choice(("std", "rms", "max_std", "max_rms"))),
}


@options(min_points=number(at_least=2, whole=True), **_CHECKS)
def clusteredness(
    X: Any,
    min_points: int = 2,
    q: float = 2,
    epsilon: float | None = None,
    d_max: float | None = None,
    *,
    d_range: tuple[float, float] | None = None,
    scale: str | None = None,
) -> float:
    """How far the points fall into many tight clusters that lie well apart, from 0 to 1.

    With reachabilities r in OPTICS order and k = `min_points`, it is
    [Σ|rᵢ₊₁ − rᵢ|^q / (d_max^q (⌈(n − 1)/k⌉ + ⌊(n − 1)/k⌋))]^(1/q).

    Parameters
    ----------
    X : array of shape (n, n_components)
        The ordering starts at the first row, so the value depends on the order of the rows.
    min_points : int
        The fewest points that make a cluster.
    q : float
        The power of the jumps in reachability.
    epsilon : float, optional
        The radius within which points are neighbours. By default there is no limit.
    d_max : float, optional
        The cap on reachabilities, by default the largest finite one. Fix it to compare maps.
    d_range : (low, high), optional
        Overrides `d_max`: reachabilities are capped at high, and jumps divided by high − low.
    scale : {"std", "rms", "max_std", "max_rms"}, optional
        First divide each column by its standard deviation or its root mean square, or all
        columns by the largest of these.
    """
    reach = Configuration.of(X).shared(reachabilities, min_points, epsilon, scale)
    cap = unit = largest_finite(reach)
    if d_range is not None:
        cap, unit = min(cap, d_range[1]), d_range[1] - d_range[0]
    elif d_max is not None:
        cap, unit = min(cap, d_max), d_max
    if cap == 0:
        return 0.0
    jumps = np.abs(np.diff(np.minimum(reach, cap))) / cap
    jumps[jumps < 1e-10] = 0  # Rounding noise, which would keep a lattice from scoring 0.
    most = math.ceil((len(reach) - 1) / min_points) + (len(reach) - 1) // min_points
    share = np.sum(jumps**q) / most
    with np.errstate(over="ignore"):  # A tiny q can overflow, on the way to being capped at 1.
        return min(1.0, cap / unit * share ** (1 / q))


@options(**_CHECKS)
def regularity(
    X: Any,
    q: float = 1,
    epsilon: float | None = None,
    d_max: float | None = None,
    *,
    d_range: tuple[float, float] | None = None,
    scale: str | None = None,
) -> float:
    """How evenly the points are spaced, from 0 to 1, the value of a square lattice.

    It is 1 − `clusteredness` with `min_points=2`, and has that index's other parameters.
    """
    return 1 - clusteredness(X, 2, q, epsilon, d_max, d_range=d_range, scale=scale)


def data_defaults(configuration: Configuration, params: Mapping[str, Any]) -> dict[str, float]:
    """The `d_max` that this map implies, unless the parameters settle it."""
    if params.get("d_max") is not None or params.get("d_range") is not None:
        return {}
    epsilon = params.get("epsilon")
    min_points = int(params.get("min_points", 2))
    reach = configuration.shared(reachabilities, min_points, epsilon, params.get("scale"))
    d_max = largest_finite(reach) or epsilon or math.inf
    if d_max == math.inf:
        raise UndefinedIndexError("d_max cannot be taken from a map whose points all coincide.")
    return {"d_max": float(d_max)}


def largest_finite(reach: Floats) -> float:
    return float(reach.max(where=np.isfinite(reach), initial=0))


def _scaled(configuration: Configuration, scale: str) -> Configuration:
    points = configuration.points
    deviations = points - points.mean(axis=0) if scale.endswith("std") else points
    sizes = np.sqrt(np.sum(deviations**2, axis=0) / (configuration.n - 1))
    if scale.startswith("max"):
        return Configuration(points / (sizes.max() or 1))
    return Configuration(points / np.where(configuration.varies, sizes, np.inf))


def reachabilities(
    configuration: Configuration, min_points: int, epsilon: float | None, scale: str | None
) -> Floats:
    if min_points > configuration.n:
        raise UndefinedIndexError(
            f"min_points must be at most the number of points, {configuration.n}, not {min_points}."
        )
    if scale is not None:
        configuration = configuration.shared(_scaled, scale)
    # With 2 points the core distance is the least of a point's distances, and so never binds.
    cores: Floats = np.zeros(configuration.n)
    if min_points > 2:
        cores = neighbor_distances(configuration, min_points)
    return optics(configuration.columns, cores, epsilon or math.inf)[1]


def optics(columns: Floats, cores: Floats, epsilon: float = math.inf) -> tuple[Ints, Floats]:
    """The rows in visiting order, and their reachabilities. With `cores` of 0 it is Prim's tree."""
    rows, reach = np.arange(len(cores)), np.full(len(cores), np.inf)
    squares, visited = np.empty(len(cores)), np.empty(len(cores))
    bits = reach.view(np.int64)  # Ordered as the floats are, and their minimum vectorises.
    _optics(columns.copy(), rows, reach, bits, cores, float(epsilon), squares, visited)
    return rows[::-1], visited


@kernel
def _optics(
    columns: Floats,
    rows: Ints,
    reach: Floats,
    bits: Ints,
    cores: Floats,
    epsilon: float,
    squares: Floats,
    result: Floats,
) -> None:
    """Write the reachabilities in visiting order (Ankerst et al. 1999), in O(n) memory.

    Unvisited points are kept at the front of `columns`, `rows` and `reach`, which are overwritten,
    so that every loop vectorises. `rows` ends as the visiting order, reversed.
    """
    n_columns, n = columns.shape
    chosen = 0
    for left in range(n - 1, -1, -1):
        result[n - 1 - left], core = reach[chosen], cores[rows[chosen]]
        reach[chosen], rows[chosen], rows[left] = reach[left], rows[left], rows[chosen]
        for j in range(left):
            squares[j] = 0.0
        for axis in range(n_columns):
            column = columns[axis]
            here = column[chosen]
            column[chosen] = column[left]
            for j in range(left):
                squares[j] += (column[j] - here) ** 2
        for j in range(left):
            distance = np.sqrt(squares[j])
            distance = core if core > distance else distance
            reach[j] = distance if (distance < reach[j]) & (distance <= epsilon) else reach[j]

        least = bits[0]
        for j in range(left):
            least = bits[j] if bits[j] < least else least
        # Ties go to the highest row or, when nothing is within reach, to the lowest.
        # A key holds the row above the place, so that one integer maximum finds both.
        flip = 2**31 - 1 if least == _INFINITY_BITS else 0
        best = 0
        for j in range(left):
            key = ((rows[j] ^ flip) << 32 | j) if bits[j] == least else 0
            best = key if key > best else best
        chosen = best & 0xFFFFFFFF
