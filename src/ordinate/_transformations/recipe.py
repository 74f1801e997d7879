"""How dissimilarities become the targets and weights of a loss, in a fit and in a placement."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.encoding import saved
from ordinate._core.triangle import row_chunks
from ordinate._losses import LocalEnergy, Loss
from ordinate._neighbors.tables import reach_of
from ordinate._pairs.graphs import TIED
from ordinate._transformations.disparities import Curve
from ordinate._transformations.ranks import RankRecipe

_MOST_LOG_WEIGHT = 230.0  # Weights stay within 1e±100, so that their products stay finite.


@saved("recipe")
@dataclass(frozen=True)
class Recipe:
    """Targets f(δ^power) and weights δ^weight_power, for δ on a scale where the largest is 1.

    In a weight or a logarithm, a δ below `least` counts as `least`.
    """

    loss: Loss
    least: float
    power: float = 1.0
    weight_power: float = 0.0
    curve: Curve | None = None

    @property
    def is_logarithmic(self) -> bool:
        return self.loss.traits.has_log_targets

    @property
    def ideal_power(self) -> float:
        """The e for which d = δ^e costs nothing."""
        return self.power / (self.loss.distance_power or 1)

    def targets(self, values: Floats) -> Floats:
        if self.is_logarithmic:
            return self.power * np.log(np.maximum(values, self.least))
        powers = values if self.power == 1 else values**self.power
        return powers if self.curve is None else self.curve(powers)

    def weights(self, values: Floats) -> Floats | None:
        """None if all are 1. A common factor keeps them from overflowing."""
        if self.weight_power == 0:
            return None
        span = abs(self.weight_power * np.log(self.least)) / 2
        weights = np.empty(values.shape, values.dtype if span < 30 else np.float64)
        for run in row_chunks(len(values), values[0].size):
            logs = np.log(np.maximum(values[run], self.least, dtype=np.float64))
            # The weight is 1 at δ = 1 for a positive power, and at √least for a negative one.
            logs = self.weight_power * (logs - (self.weight_power < 0) * np.log(self.least) / 2)
            weights[run] = np.exp(np.clip(logs, -_MOST_LOG_WEIGHT, _MOST_LOG_WEIGHT))
        return weights

    def terms(
        self, values: Floats, masses: Floats, anchors: Ints | None = None
    ) -> tuple[Floats, Floats]:
        """Targets and weights between new objects and all anchors, or else these `anchors`.

        `masses` are 0 for missing pairs.
        """
        weights = self.weights(values)
        return self.targets(values), masses if weights is None else weights * masses

    def ideal_distances(self, values: Floats) -> Floats:
        """The distances that would cost nothing."""
        if self.curve is not None:
            return self.targets(values)
        return values if self.ideal_power == 1 else values**self.ideal_power

    def take(self, rows: Ints, least_neighbors: int) -> Self:
        """The recipe for some of the anchors."""
        return self


@saved("local_recipe")
@dataclass(frozen=True)
class LocalRecipe:
    """Springs to neighbours and a constant `push` from all others.

    A new object's neighbours are its `n_neighbors` nearest, and each anchor i within `reach[i]`.
    If the anchors are landmarks, it takes only its `sampled_neighbors` nearest.
    """

    push: float
    reach: Floats
    n_neighbors: int
    sampled_neighbors: int | None = None

    @property
    def loss(self) -> Loss:
        return LocalEnergy()

    @property
    def ideal_power(self) -> float:
        return 1.0

    def terms(
        self, values: Floats, masses: Floats, anchors: Ints | None = None
    ) -> tuple[Floats, Floats]:
        known = np.where(masses > 0, values, np.inf)
        if anchors is not None:  # They come in order, from the nearest.
            is_own = masses.cumsum(axis=1) - masses < self.n_neighbors
            own = values.max(axis=1, where=is_own & (masses > 0), initial=0, keepdims=True)
            near = known <= np.maximum(own * (1 + TIED), self.reach[anchors])
            return np.where(near, values, -self.push), masses
        own = nearest_reach(known, self.sampled_neighbors or self.n_neighbors)
        near = (known <= np.maximum(own, self.reach)) & (masses > 0)
        if self.sampled_neighbors is not None:
            # Together, the near landmarks may pull no harder than `n_neighbors` objects would.
            pull = np.sum(near * masses, axis=1, keepdims=True)
            masses = np.where(near, masses * np.minimum(1, self.n_neighbors / pull), masses)
        return np.where(near, values, -self.push), masses

    def ideal_distances(self, values: Floats) -> Floats:
        return values

    def take(self, rows: Ints, least_neighbors: int) -> Self:
        count = sampled_count(self.n_neighbors, len(rows) / len(self.reach), least_neighbors)
        return replace(self, reach=self.reach[rows], sampled_neighbors=count)


AnyRecipe = Recipe | LocalRecipe | RankRecipe


def nearest_reach(values: Floats, count: int) -> Floats:
    """A column of the radii that hold each row's `count` smallest values, and their ties."""
    return reach_of(values, count)[:, None] * (1 + TIED)


def sampled_count(n_neighbors: int, fraction: float, least: int) -> int:
    """How many of a sample of the objects lie as near as `n_neighbors` of them all."""
    return max(min(least, n_neighbors), round(n_neighbors * fraction))
