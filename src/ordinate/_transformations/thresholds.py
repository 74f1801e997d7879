"""Isotonic regression with primary ties, without sorting the distances within each run of ties.

Between runs k and k + 1 lies a threshold t_k, and a run's disparities are its distances clipped to
the thresholds on either side. The thresholds minimise, in rising order, the sum over k of

    Σ_{run k} w (d − t_k)₊² + Σ_{run k + 1} w (t_k − d)₊².

Each term is convex in one threshold, so pooling adjacent violators solves it (Best, Chakravarti
and Ubhaya, 2000).
"""

import math
from typing import Any

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import fast_kernel

_MOST_STEPS = 200


class Thresholds:
    """`order` ranks the pairs, and `starts` marks in it the first of each run of ties."""

    def __init__(self, order: Ints, starts: Any, weights: Floats | None, n_pairs: int) -> None:
        self._order, self._bounds = order, np.append(np.flatnonzero(starts), len(order))
        self._weights = None if weights is None else weights[order]
        self._ranked: Floats = np.empty(0)
        sizes = np.diff(self._bounds)
        dtype = np.uint16 if len(sizes) < 2**16 else np.uint32
        self._run_of: Ints = np.full(n_pairs, len(sizes), dtype)  # Past the last, if unranked.
        self._run_of[order] = np.arange(len(sizes), dtype=dtype).repeat(sizes)

    def __call__(self, values: Floats, sum_of_squares: float) -> None:
        """Replace distances by disparities, scaled to this weighted sum of squares."""
        if not len(self._ranked) or self._ranked.dtype != values.dtype:
            self._ranked = np.empty(len(self._order), values.dtype)
        ranking = self._order, self._bounds, self._run_of
        _clip(values, *ranking, self._weights, self._ranked, sum_of_squares)


@fast_kernel
def _clip(
    values: Floats,
    order: Ints,
    bounds: Ints,
    run_of: Ints,
    weights: Floats | None,
    ranked: Floats,
    sum_of_squares: float,
) -> None:
    for at in range(len(order)):
        ranked[at] = values[order[at]]

    # A pool is the thresholds from run `firsts` to the next pool's, with the runs between them.
    n_runs = len(bounds) - 1
    firsts, heights = np.empty(n_runs, np.int64), np.empty(n_runs)
    sums, masses = np.empty(n_runs), np.empty(n_runs)
    count = 0
    for run in range(1, n_runs):
        first, total, mass = run - 1, 0.0, 0.0
        while True:
            floor = heights[count - 1] if count else 0.0
            runs = (bounds[first], bounds[first + 1], bounds[run], bounds[run + 1])
            height = _threshold(ranked, weights, runs, total, mass, floor)
            if height >= floor or not count:
                break
            count -= 1
            part, weight = _between(ranked, weights, runs[0], runs[1], -math.inf, math.inf)
            first, total = firsts[count], total + part + sums[count]
            mass += weight + masses[count]
        firsts[count], heights[count], sums[count], masses[count] = first, height, total, mass
        count += 1

    limits = np.empty(n_runs + 1)  # Run k is clipped to lie between limits k and k + 1.
    squares, pool, limits[0] = 1e-300, 0, 0.0
    for run in range(n_runs):
        if pool + 1 < count and firsts[pool + 1] == run:
            pool += 1
        low, high = limits[run], heights[pool] if run + 1 < n_runs else math.inf
        limits[run + 1] = high
        tied = ranked[bounds[run] : bounds[run + 1]]
        for at in range(len(tied)):
            clipped = min(max(tied[at], low), high)
            squares += clipped * clipped * (1.0 if weights is None else weights[bounds[run] + at])

    # Clipping again, in the pairs' own order, is ten times quicker than scattering through `order`.
    scale = math.sqrt(sum_of_squares / squares)
    for at in range(len(values)):
        run = run_of[at]
        if run < n_runs:
            values[at] = scale * min(max(values[at], limits[run]), limits[run + 1])


@fast_kernel
def _threshold(
    ranked: Floats,
    weights: Floats | None,
    runs: tuple[int, int, int, int],
    total: float,
    mass: float,
    floor: float,
) -> float:
    """The mean of a pool's inner runs, of the lower run above it, and of the upper run below it.

    Newton's steps find it exactly. If it is below `floor`, any number below that is returned.
    """
    height, low, high = floor, floor, math.inf
    for step in range(_MOST_STEPS):
        above, n_above = _between(ranked, weights, runs[0], runs[1], height, math.inf)
        below, n_below = _between(ranked, weights, runs[2], runs[3], -math.inf, height)
        if mass + n_above + n_below == 0:
            break
        mean = (total + above + below) / (mass + n_above + n_below)
        if mean < floor and step == 0:
            return mean
        if not abs(mean - height) > 50 * np.finfo(ranked.dtype).eps * height:
            return mean
        low, high = (height, high) if mean > height else (low, height)
        height = mean if low < mean < high else (low + high) / 2
    return height


@fast_kernel
def _between(
    ranked: Floats, weights: Floats | None, first: int, stop: int, low: float, high: float
) -> tuple[float, float]:
    """The weighted sum, and the weight, of a run's distances that lie between two bounds."""
    total = mass = 0.0
    for at in range(np.uint64(first), np.uint64(stop)):
        weight = 1.0 if weights is None else weights[at]
        weight = weight if (low < ranked[at]) & (ranked[at] < high) else 0.0
        total, mass = total + weight * ranked[at], mass + weight
    return total, mass
