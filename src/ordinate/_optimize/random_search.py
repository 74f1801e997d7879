"""Random search (Bergstra and Bengio, 2012)."""

from ordinate._optimize.base import Optimizer
from ordinate._optimize.space import Point


class RandomSearch(Optimizer):
    """Independent uniform draws, without repeats."""

    def _initial_points(self, n: int) -> list[Point]:
        return []

    def _propose(self) -> Point | None:
        return self._any_new()
