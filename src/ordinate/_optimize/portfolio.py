"""A search of several spaces at once, with one optimiser for each.

Their parameters have nothing in common, so one surrogate over them all would learn nothing from
one space about another, and would pay for every idle dimension.
"""

import math
from collections.abc import Callable, Mapping
from itertools import zip_longest
from typing import Any

from ordinate._optimize.base import Optimizer
from ordinate._optimize.space import Params, Space

_OTHERS_EVERY = 4  # After the initial design, one trial in so many goes to a space that is behind.


class Branches:
    """Several spaces, one for each model. The entry `key` of a trial's params names the branch.

    Each branch has a start, its model's untuned settings. That is a valid trial even if it lies
    outside the branch's space, or the branch has no space.
    """

    def __init__(
        self, key: str, spaces: Mapping[str, Space | None], starts: Mapping[str, Params]
    ) -> None:
        self.key, self.starts = key, dict(starts)
        self.spaces = {name: space for name, space in spaces.items() if space is not None}
        inner = (name for space in self.spaces.values() for name in space.names)
        self.names = (key, *dict.fromkeys(inner))

    def contains(self, params: Mapping[str, Any]) -> bool:
        return self.point(params) is not None

    def point(self, params: Mapping[str, Any]) -> tuple[Any, ...] | None:
        """What equal trials have in common, or None for params that lie outside."""
        branch = params.get(self.key, "")
        space = self.spaces.get(branch)
        if space is not None and (point := space.point(params)) is not None:
            return branch, *point
        own = {name: value for name, value in params.items() if name != self.key}
        return (branch,) if own == self.starts.get(branch) else None


class Portfolio:
    """Has the `ask` and `tell` of an `Optimizer`. `make(space, budget, start)` makes a branch's.

    The initial design is every start and then each optimiser's own. Most later trials go to the
    branch with the best result so far.
    """

    def __init__(
        self, space: Branches, n_trials: int, make: Callable[[Space, int, Params], Optimizer]
    ) -> None:
        self.space, self.n_trials = space, n_trials
        n_outside = sum(
            name not in space.spaces or not space.spaces[name].contains(start)
            for name, start in space.starts.items()
        )
        share = max(1, (n_trials - n_outside) // max(1, len(space.spaces)))
        self._optimizers = {
            name: make(each, share, space.starts[name]) for name, each in space.spaces.items()
        }
        designs = [
            [(name, params) for params in each.ask(each.n_initial) if params != space.starts[name]]
            for name, each in self._optimizers.items()
        ]
        in_turn = [entry for row in zip_longest(*designs) for entry in row if entry]
        self._design = [*space.starts.items(), *in_turn][:n_trials]
        self.n_initial, self._n_asked = len(self._design), 0
        self._best = dict.fromkeys(self._optimizers, math.inf)

    def ask(self, n: int = 1) -> list[Params]:
        asked: list[Params] = []
        while len(asked) < n and (entry := self._next()):
            asked.append({self.space.key: entry[0], **entry[1]})
            self._n_asked += 1
        return asked

    def tell(self, params: Mapping[str, Any], loss: float) -> None:
        if (name := params[self.space.key]) in self._optimizers:
            self._optimizers[name].tell(params, loss)
            self._best[name] = min(self._best[name], loss if math.isfinite(loss) else math.inf)

    def _next(self) -> tuple[str, Params] | None:
        if self._n_asked < self.n_initial:
            return self._design[self._n_asked]
        order = sorted(self._best, key=self._best.__getitem__)
        turn, step = divmod(self._n_asked - self.n_initial + 1, _OTHERS_EVERY)
        if step == 0 and len(order) > 1:
            order.insert(0, order.pop(1 + (turn - 1) % (len(order) - 1)))
        for name in order:
            if proposals := self._optimizers[name].ask():
                return name, proposals[0]
        return None
