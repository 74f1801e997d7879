"""The covariance matrix adaptation evolution strategy (Hansen, 2016), from the cmaes package."""

from typing import TYPE_CHECKING

from ordinate._optimize.base import Optimizer
from ordinate._optimize.space import Point

if TYPE_CHECKING:
    from cmaes import CMA

_FIRST_STEP = 0.2


class CmaEs(Optimizer):
    """Starts at the best initial point, and again at the best so far whenever it has converged."""

    def _prepare(self) -> None:
        self._strategy: CMA | None = None
        self._generation: list[Point] = []

    def _propose(self) -> Point | None:
        best = self._best()
        if best is None:
            return None
        if self._strategy is not None:
            self._evolve(self._strategy)
        if self._strategy is None or self._strategy.should_stop():
            from cmaes import CMA

            seed = int(self._rng.integers(2**31))
            self._strategy = CMA(self._unit(best), _FIRST_STEP, seed=seed)

        point = self._new_near(self._strategy.ask())
        if point is not None:
            self._generation.append(point)
        return point

    def _evolve(self, strategy: "CMA") -> None:
        """Once a population's worth of results is in, learn from the best of them."""
        told = [point for point in self._generation if point in self._losses]
        if len(told) >= strategy.population_size:
            ranked = sorted(told, key=self._losses.__getitem__)[: strategy.population_size]
            # Only the order counts, and ranks are finite even for failed trials.
            strategy.tell([(self._unit(point), rank) for rank, point in enumerate(ranked)])
            self._generation = []
