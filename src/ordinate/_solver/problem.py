"""A loss over all pairs, as the solver sees it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.triangle import row_chunks, side
from ordinate._dissimilarity.groups import group_means, group_sums
from ordinate._solver import preconditioner
from ordinate._solver.descent import Objective, Preconditioner, inner
from ordinate._solver.disparities import Level
from ordinate._solver.distances import distance_blocks, map_distances
from ordinate._solver.losses import Loss, Stress
from ordinate._solver.pair_sum import PairSum

# Stiffness is uneven where its mean square is this many times its squared mean.
_UNEVEN = 2.5
_CHEAP_TO_FACTORISE = 150
_SINGLE_FROM = 400  # With fewer objects, a pass costs too little for its precision to matter.


@dataclass(frozen=True)
class Problem:
    """Minimise Σ w loss(d, t) over condensed `targets` t and `weights` w.

    Objects with the same number in `groups` share one position. `level` makes the `Level` that
    refits the targets as the map moves.
    """

    loss: Loss
    targets: Floats
    weights: Floats | None = None
    groups: Ints | None = None
    minkowski_p: float | None = None
    level: Callable[[Floats, Floats | None], Level] | None = None

    @property
    def n(self) -> int:
        return side(len(self.targets))

    @property
    def is_uniform(self) -> bool:
        """Whether all pairs are equally stiff."""
        return self.weights is None and isinstance(self.loss, Stress)

    @property
    def has_even_weights(self) -> bool:
        """Whether the pairs that count weigh about the same."""
        weights = self.weights
        return (
            weights is None or weights.min(where=weights > 0, initial=np.inf) >= weights.max() / 10
        )

    @cached_property
    def may_use_single(self) -> bool:
        """Whether single precision is worth trying, and can hold the weights."""
        return self.n >= _SINGLE_FROM and (
            self.weights is None or 1e-10 < self.weights.max() < 1e10
        )

    @cached_property
    def single_targets(self) -> Floats:
        return self.targets.astype(np.float32, copy=False)

    @cached_property
    def single_weights(self) -> Floats | None:
        return None if self.weights is None else self.weights.astype(np.float32, copy=False)

    @property
    def total_weight(self) -> float:
        return len(self.targets) if self.weights is None else self.weights.sum(dtype=float)

    @cached_property
    def sum_of_squares(self) -> float:
        """Σ w t², in double precision and with no large temporary."""
        total = 0.0
        for run in row_chunks(len(self.targets), 1, 2**18):
            part = self.targets[run].astype(np.float64, copy=False)
            total += inner(part, part if self.weights is None else part * self.weights[run])
        return total

    def reduce(self, points: Floats) -> Floats:
        """One position for each group, from one for each object."""
        return points if self.groups is None else group_means(points, self.groups)

    def pick(self, points: Floats) -> Floats:
        """`reduce` for points that groups share already, without the round-off of a mean."""
        if self.groups is None:
            return points
        return points.take(np.unique(self.groups, return_index=True)[1], axis=1)

    def expand(self, points: Floats) -> Floats:
        """One position for each object, from one for each group."""
        return points if self.groups is None else points.take(self.groups, axis=1)

    def objective(
        self,
        axes: int,
        *,
        single: bool = False,
        level: Level | None = None,
        smoothing: float = 0.0,
        n_jobs: int | None,
    ) -> Objective:
        """The loss and gradient at the groups' positions. `smoothing` is added to each d²."""
        dtype = np.float32 if single else np.float64
        if level is not None:
            targets: Floats = np.zeros(len(self.targets), dtype)
        else:
            targets = self.single_targets if single else self.targets
        weights = self.single_weights if single else self.weights
        shape, p = (axes, self.n), self.minkowski_p
        pair_sum = PairSum(
            self.loss,
            targets,
            weights,
            shape,
            minkowski_p=p,
            dtype=dtype,
            smoothing=smoothing,
            n_jobs=n_jobs,
        )

        def objective(positions: Floats) -> tuple[float, Floats]:
            points = self.expand(positions)
            if level is not None:
                level.fit(map_distances(points, p), targets)
            loss, gradient = pair_sum(points)
            return loss, gradient if self.groups is None else group_sums(gradient, self.groups)

        return objective

    def preconditioner(self, positions: Floats) -> tuple[Preconditioner, float]:
        """The preconditioner at these positions, and the ratio of most to typical stiffness."""
        if self.is_uniform:
            return preconditioner.uniform(self.n, self.groups), 1.0
        if self.n > preconditioner.MOST_TO_FACTORISE:
            peak = max(
                block.max() / max(block.mean(), 1e-300) for block in self._stiffness(positions)
            )
            return preconditioner.diagonal(self._stiffness(positions), self.n, self.groups), peak
        stiffness = np.concatenate(list(self._stiffness(positions)))
        shares = stiffness / max(stiffness.max(), 1e-300)
        sample = shares[:: 1 + len(shares) // 2000]
        contrast = 1 / max(np.median(sample[sample > 0]) if sample.any() else 1, 1e-300)
        if self.n <= _CHEAP_TO_FACTORISE or np.square(shares).mean() > _UNEVEN * shares.mean() ** 2:
            return preconditioner.laplacian(stiffness, self.groups), contrast
        return preconditioner.diagonal([stiffness], self.n, self.groups), contrast

    def _stiffness(self, positions: Floats) -> Iterator[Floats]:
        for run, distances in distance_blocks(self.expand(positions)):
            squares = np.square(distances) + 1e-100
            with np.errstate(over="ignore"):
                springs = self.loss.stiffness(squares, self.targets[run].astype(np.float64))
                weights = np.ones(len(squares)) if self.weights is None else self.weights[run]
                yield np.minimum(np.minimum(springs, 1e150) * weights, 1e250)
