"""Ordinal fits of few objects, whose steps are so cheap that Python would take most of the time.

The descent is the usual one, compiled around plain stress and the pooling of the ordinal level.
No part may be a `fast_kernel`: its sums could be reordered when it is inlined, and the map would
then depend on whether the loop ran compiled.
"""

from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import is_compiled, kernel
from ordinate._kernels.distances import fill_rows
from ordinate._solver import descent
from ordinate._transformations.pooling import Pooling, pool

MOST_OBJECTS = 100
# Compiling the loop takes seconds. Until that has been done, a process runs this many in Python.
_IN_PYTHON, _descents = 6, count()


class SmallStress(NamedTuple):
    """An objective over all pairs, equally weighted. With an `order`, it refits its `targets`."""

    targets: Floats
    smoothing: float
    sum_of_squares: float
    order: Ints
    starts: Any
    has_ties: bool
    primary: bool
    ends: Ints
    n_blocks: Ints

    @classmethod
    def of(
        cls, targets: Floats, smoothing: float, pooling: Pooling | None, sum_of_squares: float
    ) -> "SmallStress":
        terms = (pooling or _NO_POOLING).terms
        return cls(targets, float(smoothing), float(sum_of_squares), *terms)

    def __call__(self, points: Floats) -> tuple[float, Floats]:
        return _evaluate(self, np.ascontiguousarray(points))

    def descend(self, in_python: Any, state: descent.State, *limits: Any) -> Any:
        """`descent.iterate`, with the preconditioner of equal springs."""
        if not is_compiled(_iterate) and next(_descents) < _IN_PYTHON:
            return descent.iterate(in_python, state, *limits)
        points, loss, gradient = state
        return _iterate(self, descent.State(np.ascontiguousarray(points), loss, gradient), *limits)


_NO_POOLING = Pooling(np.zeros(0, np.uint32), np.zeros(0, bool), None, True)


@kernel
def _evaluate(own: SmallStress, points: Floats) -> tuple[float, Floats]:
    distances, targets = np.empty(len(own.targets)), own.targets
    fill_rows(points, None, np.intp(0).item(), points.shape[1], distances)
    if len(own.order):
        for at in range(len(targets)):
            targets[at] = distances[at]
        order, starts, ends, size = own.order, own.starts, own.ends, own.sum_of_squares
        pool(targets, order, starts, None, own.has_ties, own.primary, ends, own.n_blocks, size)
    return _stress(points, distances, targets, own.smoothing)


@kernel
def _stress(
    points: Floats, pulls: Floats, targets: Floats, smoothing: float
) -> tuple[float, Floats]:
    """Stress and its gradient. `pulls` holds the distances at first, and is reused for forces."""
    residuals, n = np.empty(len(pulls)), points.shape[1]
    for at in range(len(pulls)):
        distance = np.sqrt(pulls[at] ** 2 + (smoothing + 1e-100))
        residuals[at] = distance - targets[at]
        pulls[at] = 2 * residuals[at] / distance
    gradient = np.empty(points.shape)
    for axis in range(len(points)):
        along, forces, at = points[axis], gradient[axis], 0
        for i in range(n):
            forces[i] = 0.0
        for i in range(n - 1):
            row, others, theirs, total = pulls[at:], along[i + 1 :], forces[i + 1 :], 0.0
            for j in range(n - i - 1):
                force = row[j] * (along[i] - others[j])
                total += force
                theirs[j] -= force
            forces[i] += total
            at += n - i - 1
    return descent.inner(residuals, residuals), gradient


@overload(descent.value_at)
def _value_at(system: Any, points: Any) -> Any:
    def compiled(system: Any, points: Any) -> Any:
        return _evaluate(system, points)

    return compiled


@overload(descent.preconditioned)
def _preconditioned(system: Any, gradient: Any) -> Any:
    def compiled(system: Any, gradient: Any) -> Any:
        return gradient * (0.5 / gradient.shape[1])

    return compiled


@overload(descent.announce)
def _announce(system: Any, n_iter: Any, loss: Any) -> Any:
    def compiled(system: Any, n_iter: Any, loss: Any) -> None:
        pass

    return compiled


@kernel
def _iterate(
    system: SmallStress, state: descent.State, max_iter: int, tol: float, floor: float, done: int
) -> Any:
    return descent.iterate(system, state, max_iter, tol, floor, done)
