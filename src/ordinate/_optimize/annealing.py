"""Simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983)."""

import numpy as np

from ordinate._optimize.base import Optimizer
from ordinate._optimize.space import Point

_FIRST_STEP, _LAST_STEP = 0.3, 0.03
_FIRST_HEAT, _LAST_HEAT = 0.3, 0.003


class Annealing(Optimizer):
    """A Metropolis walk from the best initial point, whose step and temperature fall geometrically.

    A rise in loss of Δ is accepted with probability exp(−Δ/T). T is measured in the gap between
    the median loss and the best, so it needs no unit.
    """

    def _prepare(self) -> None:
        self._current: Point | None = None
        self._n_judged = 0

    def _propose(self) -> Point | None:
        progress = (len(self._seen) - self.n_initial) / max(1, self.n_trials - self.n_initial)
        progress = min(1, progress)
        if self._current is None:
            self._current = self._best()
        else:
            heat = _FIRST_HEAT * (_LAST_HEAT / _FIRST_HEAT) ** progress
            self._current = self._walk(self._current, heat)
        self._n_judged = len(self._losses)
        if self._current is None:
            return None
        step = _FIRST_STEP * (_LAST_STEP / _FIRST_STEP) ** progress
        return self._new_near(self._rng.normal(self._unit(self._current), step))

    def _walk(self, current: Point, heat: float) -> Point:
        """Accept or reject each trial that was told since the last proposal."""
        finite = sorted(filter(np.isfinite, self._losses.values())) or [0.0]
        temperature = heat * (finite[len(finite) // 2] - finite[0])
        for point, loss in list(self._losses.items())[self._n_judged :]:
            if loss - self._losses[current] <= temperature * self._rng.exponential():
                current = point
        return current
