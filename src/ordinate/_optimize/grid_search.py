"""Grid search."""

import numpy as np

from ordinate._optimize.base import Optimizer
from ordinate._optimize.space import Point, squared_distances


class GridSearch(Optimizer):
    """The finest even grid that fits the budget, and then finer ones.

    Each proposal is the grid point farthest from all earlier ones, so a search that is cut short
    has still covered the space.
    """

    def _initial_points(self, n: int) -> list[Point]:
        return []

    def _prepare(self) -> None:
        self._lay_grid(self.n_trials - len(self._design))

    def _propose(self) -> Point | None:
        self._update_gaps()
        if self._gaps.max() == 0:
            self._lay_grid(2 * len(self._seen))
            self._update_gaps()
        return self._first_new([self._grid[self._gaps.argmax()]])

    def _lay_grid(self, most: int) -> None:
        self._grid = self.space.grid(most)
        self._features = self.space.features(self._grid)
        self._gaps = np.full(len(self._grid), np.inf)  # To the nearest point that has been seen.
        self._n_measured = 0

    def _update_gaps(self) -> None:
        for seen in self.space.features(list(self._seen)[self._n_measured :]):
            self._gaps = np.minimum(self._gaps, squared_distances(seen[None], self._features)[0])
        self._n_measured = len(self._seen)
