"""Adaptive Luus–Jaakola search (Luus and Jaakola, 1973; Rusch, Mair and Hornik, 2021)."""

from ordinate._optimize.base import Optimizer
from ordinate._optimize.space import Point

_FIRST_RADIUS, _LAST_RADIUS = 0.5, 0.02


class LuusJaakola(Optimizer):
    """Uniform draws from a box around the best point, which shrinks after each draw that fails.

    The rate adapts to the budget: a search that never improves ends at the last radius.
    """

    def _propose(self) -> Point | None:
        best = self._best()
        if best is None:
            return None
        losses = list(self._losses.values())
        record, misses = min(losses[: self.n_initial]), 0
        for loss in losses[self.n_initial :]:
            misses += loss >= record
            record = min(record, loss)
        progress = min(1, misses / max(1, self.n_trials - self.n_initial))
        radius = _FIRST_RADIUS * (_LAST_RADIUS / _FIRST_RADIUS) ** progress
        step = self._rng.uniform(-radius, radius, len(self.space))
        return self._new_near(self._unit(best) + step)
