"""What every optimiser shares: the record of trials, the initial design, and no repeats."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._optimize.space import Params, Point, Space, squared_distances

_DESIGN_SIZE = 10
_DESIGN_DRAWS = 200


class Optimizer(ABC):
    """Minimises a loss over a space by proposing points (`ask`) and hearing results (`tell`).

    The first `n_initial` proposals depend on no loss. A subclass supplies the rest in `_propose`.
    """

    def __init__(
        self, space: Space, *, n_trials: int, seed: int, start: Mapping[str, Any] | None = None
    ) -> None:
        self.space = space
        self.n_trials = n_trials
        self.n_initial = int(min(_DESIGN_SIZE, max(3, n_trials // 2), n_trials, space.size))
        self._rng = np.random.default_rng(seed)
        self._seen: dict[Point, None] = {}  # Every point asked or told, in order.
        self._losses: dict[Point, float] = {}  # Infinite for a failed trial.

        first = None if start is None else space.point(start)
        self._design = [] if first is None else [first]
        self._design += self._initial_points(self.n_initial - len(self._design))
        self._prepare()

    def ask(self, n: int = 1) -> list[Params]:
        """Up to `n` points that were never asked or told; fewer only if the space runs out."""
        asked: list[Params] = []
        while len(asked) < n and len(self._seen) < self.space.size:
            point = self._first_new(self._design) or self._propose() or self._any_new()
            if point is None:
                break
            self._seen[point] = None
            asked.append(self.space.params(point))
        return asked

    def tell(self, params: Mapping[str, Any], loss: float) -> None:
        """Record a trial, asked for or not. A loss that is not finite marks a failure.

        A point outside the space is ignored.
        """
        point = self.space.point(params)
        if point is not None:
            self._seen[point] = None
            self._losses[point] = float(loss) if math.isfinite(loss) else math.inf

    @abstractmethod
    def _propose(self) -> Point | None:
        """A point not yet seen, or None to leave the choice to chance."""

    def _prepare(self) -> None:  # noqa: B027
        """Set up a subclass's own state, once the initial design is known."""

    def _initial_points(self, n: int) -> list[Point]:
        """The best spread of many Latin hypercubes, each stretched to touch every bound."""
        if n < 2:
            return self.space.to_points(self._rng.random((n, len(self.space))))
        shape = (_DESIGN_DRAWS, n, len(self.space))
        cubes = self._rng.random(shape).argsort(axis=1) + self._rng.random(shape)
        cubes = (cubes - cubes.min(axis=1, keepdims=True)) / np.ptp(cubes, axis=1, keepdims=True)
        start = self.space.to_unit(self._design)
        best = max(cubes, key=lambda cube: _least_gap(np.vstack([start, cube])))

        taken = list(self._design)
        for unit in best:  # Rounding to whole numbers and choices can make rows collide.
            nearby = [*self._around(unit), *self.space.grid(_DESIGN_SIZE**2)]
            taken += [point for point in nearby if point not in taken][:1]
        return taken[len(self._design) :]

    def _best(self) -> Point | None:
        """The point of lowest loss, or None until a trial has succeeded."""
        best = min(self._losses, key=self._losses.__getitem__, default=None)
        return None if best is None or math.isinf(self._losses[best]) else best

    def _unit(self, point: Point) -> Floats:
        return self.space.to_unit([point])[0]

    def _around(self, unit: Floats) -> list[Point]:
        """The point at `unit`, and then random ones ever farther from it."""
        radii = np.append(0, np.geomspace(0.01, 1, 50))[:, None]
        return self.space.to_points(unit + radii * self._rng.normal(size=(len(radii), len(unit))))

    def _new_near(self, unit: Floats) -> Point | None:
        return self._first_new(self._around(unit))

    def _first_new(self, points: Iterable[Point]) -> Point | None:
        return next((point for point in points if point not in self._seen), None)

    def _any_new(self) -> Point | None:
        draws = self.space.to_points(self._rng.random((100, len(self.space))))
        if point := self._first_new(draws):
            return point
        # So few points are left that they are quicker to list than to hit.
        return self._first_new(self.space.grid(100 * len(self._seen)))


def _least_gap(unit: Floats) -> float:
    return float(squared_distances(unit, unit)[np.tri(len(unit), k=-1, dtype=bool)].min())
