"""A loss over a set of pairs, as the solver sees it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.memory import MOST_TO_FACTORISE
from ordinate._core.triangle import row_chunks
from ordinate._kernels.sums import weighted_squares
from ordinate._losses import Loss
from ordinate._solver import preconditioner
from ordinate._solver.descent import Objective, Preconditioner
from ordinate._solver.pair_set import PairSet
from ordinate._solver.pair_sum import Summand
from ordinate._solver.parametrisation import Parametrisation
from ordinate._solver.small import MOST_OBJECTS, SmallStress
from ordinate._transformations.disparities import Level
from ordinate._transformations.ordinal import OrdinalLevel

# Stiffness is uneven where its mean square is this many times its squared mean.
_UNEVEN = 2.5
_CHEAP_TO_FACTORISE = 150
_SINGLE_FROM = 400  # With fewer objects, a pass costs too little for its precision to matter.


@dataclass(frozen=True)
class Evaluation:
    """A problem at some coordinates, with its `level` fitted to them.

    `virial` is Σ x · ∂loss/∂x, the loss's derivative by the logarithm of the map's scale. It tells
    what the loss would be at the best scale, without another pass over the pairs.
    """

    points: Floats
    loss: float
    virial: float
    level: Level | None


@dataclass(frozen=True)
class Problem:
    """Minimise Σ w loss(d, t) over `pairs`, which each have one of `targets` and of `weights`.

    `level` makes the `Level` that refits the targets as the map moves. A `sample` of
    the pairs may stand for them while the map is coarse. `crowding` is the weight of that term,
    which only Adam's steps add.
    """

    loss: Loss
    pairs: PairSet
    targets: Floats
    weights: Floats | None = None
    parametrisation: Parametrisation = field(default_factory=Parametrisation)
    minkowski_p: float | None = None
    level: Callable[[Floats, Floats | None], Level] | None = None
    sample: "Problem | None" = None
    crowding: float = 0.0

    @property
    def n(self) -> int:
        return self.pairs.n

    @property
    def is_uniform(self) -> bool:
        """Whether all pairs are equally stiff."""
        return self.weights is None and self.loss.traits.is_plain and self.pairs.is_complete

    @property
    def has_even_weights(self) -> bool:
        """Whether the pairs that count weigh about the same."""
        if self.weights is None:
            return True
        runs = row_chunks(len(self.pairs), 1)
        parts = (self.weights[run] / self.pairs.masses_of(run) for run in runs)
        lows, highs = np.array([(w.min(where=w > 0, initial=np.inf), w.max()) for w in parts]).T
        return bool(lows.min() >= highs.max() / 10)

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
        return weighted_squares(self.targets, self.weights)

    @cached_property
    def _is_small_and_ordinal(self) -> bool:
        is_free = type(self.parametrisation) is Parametrisation and self.minkowski_p is None
        is_ordinal = getattr(self.level, "func", None) is OrdinalLevel
        return is_ordinal and is_free and self.n <= MOST_OBJECTS and self.is_uniform

    def new_level(self) -> Level | None:
        return None if self.level is None else self.level(self.targets, self.weights)

    def objective(
        self,
        axes: int,
        *,
        single: bool = False,
        level: Level | None = None,
        smoothing: float = 0.0,
        n_jobs: int | None,
    ) -> Objective:
        """The loss and its gradient by the coordinates. `smoothing` is added to each d²."""
        dtype, p = np.float32 if single else np.float64, self.minkowski_p
        if level is not None:
            targets: Floats = np.zeros(len(self.targets), dtype)
        else:
            targets = self.single_targets if single else self.targets
        if self._is_small_and_ordinal:
            pooling = level.for_compiled_fit(targets) if isinstance(level, OrdinalLevel) else None
            if pooling is not None or level is None:
                small = SmallStress.of(targets, smoothing, pooling, self.sum_of_squares)
                return cast(Objective, small)
        weights = self.single_weights if single else self.weights
        summand = Summand(self.loss, targets, weights, p, dtype, smoothing)
        summed = self.pairs.summed(summand, axes, n_jobs)
        if level is None:
            return summed

        def refitted(points: Floats) -> tuple[float, Floats]:
            self.pairs.fill_distances(points, p, targets)
            own = level.fit_in_place(targets)
            return summed(points) if own is None else (own, summed(points)[1])

        return refitted

    def by_parameters(self, objective: Objective) -> Objective:
        """Turn a function of the coordinates into one of the parameters that the solver varies."""
        if type(self.parametrisation) is Parametrisation:
            return objective

        def composed(parameters: Floats) -> tuple[float, Floats]:
            loss, gradient = objective(self.parametrisation.points(parameters))
            return loss, self.parametrisation.gradient(parameters, gradient)

        return composed

    def at(self, points: Floats, n_jobs: int | None) -> Evaluation:
        level = self.new_level()
        return evaluation(self.objective(len(points), level=level, n_jobs=n_jobs), points, level)

    def preconditioner(self, parameters: Floats) -> tuple[Preconditioner, float]:
        """The preconditioner at these parameters, and the largest stiffness over a typical one."""
        by_group, contrast = self._by_group(self.parametrisation.points(parameters))
        return self.parametrisation.preconditioner(parameters, by_group), contrast

    def _by_group(self, points: Floats) -> tuple[Preconditioner, float]:
        """The whole Laplacian where it is cheap or stiffness is uneven, and else its diagonal."""
        groups = self.parametrisation.groups
        if self.is_uniform:
            return preconditioner.uniform(self.n, groups), 1.0
        if self.n > MOST_TO_FACTORISE:
            peak = max(block.max() / max(block.mean(), 1e-300) for block in self._stiffness(points))
            return preconditioner.diagonal(self.pairs.totals(self._stiffness(points)), groups), peak
        stiffness = np.concatenate(list(self._stiffness(points)))
        shares = stiffness / max(stiffness.max(), 1e-300)
        sample = shares[:: 1 + len(shares) // 2000]
        contrast = 1 / max(np.median(sample[sample > 0]) if sample.any() else 1, 1e-300)
        if self.n <= _CHEAP_TO_FACTORISE or np.square(shares).mean() > _UNEVEN * shares.mean() ** 2:
            return preconditioner.laplacian(self.pairs.square(stiffness), groups), contrast
        return preconditioner.diagonal(self.pairs.totals([stiffness]), groups), contrast

    def _stiffness(self, points: Floats) -> Iterator[Floats]:
        for run, distances in self.pairs.distance_blocks(points):
            squares = np.square(distances) + 1e-100
            with np.errstate(over="ignore"):
                springs = self.loss.stiffness(squares, self.targets[run].astype(np.float64))
                weights = np.ones(len(squares)) if self.weights is None else self.weights[run]
                yield np.minimum(np.minimum(springs, 1e150) * weights, 1e250)


def evaluation(objective: Objective, points: Floats, level: Level | None = None) -> Evaluation:
    """`level` is the one that the objective refits."""
    loss, gradient = objective(points)
    with np.errstate(invalid="ignore", over="ignore"):
        return Evaluation(points, loss, float((points * gradient).sum()), level)
