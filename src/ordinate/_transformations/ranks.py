"""Ranks as the transformation of dissimilarities and of weights.

With rᵢⱼ the rank of j among i's neighbours, and uᵢⱼ the share of all pairs that are nearer:

    s = √((rᵢⱼ − ½) (rⱼᵢ − ½))^(1 − blend) (n uᵢⱼ)^blend
    t² = (g(s) / g(n))² + floor²,    w = (rᵢⱼ + offset)^ρ + (rⱼᵢ + offset)^ρ

log g rises with the slope `power` up to s = `knee`, and with at most 0.45 beyond.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.encoding import saved
from ordinate._losses import Loss
from ordinate._transformations.ranking import Ladders, ranks_by_mass

# With one steep slope throughout, the neighbourhoods of a large map would be too small to see.
_KNEE, _KNEE_SHARE, _FAR_POWER = 300, 0.025, 0.45
_BLUR = 0.005
_HOLD, _HOLDING_RANK = 0.25, 3


class Tuning(NamedTuple):
    """What suits the model to a map's size, so that its parameters mean much the same at any.

    The more crowding counts, the more the near ranks must hold, or neighbourhoods would dissolve.
    """

    crowding: float
    power_factor: float  # On the power's excess over that of an even plane.
    steeper: float  # Taken off `weight_power`.
    blend_power: float
    offset: float  # The order of the very nearest is partly noise, so it evens their weights.
    floor: float  # Finer detail would not be seen.

    @classmethod
    def of(cls, n: int, axes: int, known_share: float) -> Self:
        """Crowding would part neighbours whose pair is missing, so gaps count as fewer objects."""
        size = n * known_share**3
        rows = (_FEW, _SOME, _SOME, _MANY) if axes == 2 else (_FEW, _ROOMY, _ROOMY, _ROOMY)
        return cls(*(float(np.interp(size, _SIZES, column)) for column in zip(*rows, strict=True)))


_SIZES = 100, 200, 1000, 4000
_FEW = Tuning(0, 1, 0, 1, 2, 0.006)
_SOME = Tuning(0.23, 1.12, 0, 0.75, 0.5, 0.006)
_MANY = Tuning(1.3, 1.12, 0.53, 1.2, 1.2, 0.005)
_ROOMY = Tuning(0, 1, 0, 1, 0.5, 0.006)  # Crowding is of plane maps. More axes give room enough.


@saved("rank_formula")
class RankFormula(NamedTuple):
    """What turns ranks into ideal distances and weights."""

    power: float
    weight_power: float
    blend: float
    knee: float
    offset: float
    floor: float

    @classmethod
    def of(cls, power: float, weight_power: float, blend: float, n: int, tuning: Tuning) -> Self:
        knee = max(_KNEE, _KNEE_SHARE * n)
        power += (tuning.power_factor - 1) * max(power - 0.5, 0)
        weight_power, blend = weight_power - tuning.steeper, blend**tuning.blend_power
        return cls(power, weight_power, blend, knee, tuning.offset, tuning.floor)

    def __call__(
        self, forward: Floats, backward: Floats, quantile: Floats, n: int
    ) -> tuple[Floats, Floats]:
        """The ideal distances, which are at most about 1, and the weights of some pairs.

        `forward` and `backward` are rᵢⱼ and rⱼᵢ among n objects: 1 for the nearest, and the mean
        for ties. `quantile` is uᵢⱼ. The results have the shape and the precision of these arrays.
        """
        # The r-th nearest lies between the disc that holds r − 1 others and that which holds r.
        logs = np.log((forward - 0.5) * (backward - 0.5)) * ((1 - self.blend) / 2)
        logs += np.log(np.maximum(quantile * n, 0.5)) * self.blend
        distances = np.exp(self._log_radius(logs) - float(self._log_radius(np.log(n))))
        distances = np.sqrt(distances * distances + self.floor**2)
        return distances, self.weights(forward) + self.weights(backward)

    def weights(self, ranks: Floats) -> Floats:
        """The part of each pair's weight that comes from one of its two ranks."""
        return (ranks + self.offset) ** self.weight_power

    def _log_radius(self, logs: Floats) -> Floats:
        bend = max(0, self.power - _FAR_POWER)
        return self.power * logs - bend * np.maximum(logs - math.log(self.knee), 0)


@saved("rank_recipe")
@dataclass(frozen=True)
class RankRecipe:
    """The targets and weights of `formula`, for a map of `n` objects.

    `ladders` has a row for each anchor, and `overall` one row for all pairs. If `is_smooth`,
    a new object does not leap where its dissimilarities tie, or where it meets an anchor.
    """

    loss: Loss
    formula: RankFormula
    n: int
    ladders: Ladders
    overall: Ladders
    is_smooth: bool = False

    @property
    def ideal_power(self) -> float:
        """No power of δ: the map has the size of the largest, whatever the ranks."""
        return 1.0

    def of_ranks(
        self, forward: Floats, backward: Floats, quantile: Floats
    ) -> tuple[Floats, Floats]:
        """The ideal distances and the weights."""
        return self.formula(forward, backward, quantile, self.n)

    def between(self, i: Ints, j: Ints, values: Floats) -> tuple[Floats, Floats]:
        """The ideal distances and the weights of pairs of anchors, as their ladders give them."""
        forward, backward = self.ladders.ranks(values, i), self.ladders.ranks(values, j)
        return self.of_ranks(forward, backward, self._quantiles(values))

    def from_one_end(self, i: Ints, j: Ints, values: Floats) -> tuple[Floats, Floats]:
        """`between`, with only that part of each weight which comes from the rank of j for i."""
        forward, backward = self.ladders.ranks(values, i), self.ladders.ranks(values, j)
        ideal = self.of_ranks(forward, backward, self._quantiles(values))[0]
        return ideal, self.formula.weights(np.maximum(forward, 1))

    def terms(
        self, values: Floats, masses: Floats, anchors: Ints | None = None
    ) -> tuple[Floats, Floats]:
        """Targets and weights between new objects and all anchors, or else these `anchors`.

        `masses` are 0 for missing pairs.
        """
        ideal, weights = self._to_anchors(values, masses, anchors)
        return ideal**self.loss.distance_power, weights * masses

    def ideal_distances(self, values: Floats, masses: Floats | None = None) -> Floats:
        """To the anchors, which stand for equal shares of the objects unless they have `masses`."""
        masses = np.full(1, self.n / values.shape[1]) if masses is None else masses
        return self._to_anchors(values, masses * ~np.isnan(values))[0]

    def holds(self, values: Floats, anchors: Ints | None = None) -> Floats:
        """How firmly each anchor holds a new object, where the loss as a whole has the weight 1.

        To the loss, even a near copy is a neighbour to be kept at a distance, and the best place
        for it may not be where the fit left its original. So the hold grows without bound near an
        anchor. It is 0 beyond a quarter of the way to the anchor's third nearest.
        """
        heights = self.ladders.heights[:, :_HOLDING_RANK][:, -1]
        reach = _HOLD * (heights if anchors is None else heights[anchors])
        return np.square(np.fmax(reach / np.maximum(values, 1e-100) - 1, 0))

    def take(self, rows: Ints, least_neighbors: int) -> Self:
        return replace(self, ladders=replace(self.ladders, heights=self.ladders.heights[rows]))

    def _to_anchors(
        self, values: Floats, masses: Floats, anchors: Ints | None = None
    ) -> tuple[Floats, Floats]:
        rows = np.arange(values.shape[1]) if anchors is None else anchors
        blurs = self._blurs(values) if self.is_smooth else None
        backward = self.ladders.ranks(values, rows, blurs)
        masses = np.array(np.broadcast_to(masses, values.shape), np.float64)
        known = np.where(masses > 0, values, np.inf)
        least = ranks_by_mass(
            known, np.argsort(known), masses, np.zeros(values.shape) if blurs is None else blurs
        )
        # Any of the missing anchors may be nearer. Within those bounds, ranks are about mutual.
        unknown = np.maximum(self.n - masses.sum(axis=1, keepdims=True), 0)
        forward = np.clip(backward, least, least + unknown * (unknown > 1e-9 * self.n))
        return self.of_ranks(forward, backward, self._quantiles(values, blurs))

    def _blurs(self, values: Floats) -> Floats:
        """A share of each value, or of their spread if they lie close together and far from 0."""
        rungs, heights = self.overall.rungs, self.overall.heights[0]
        above = heights[np.searchsorted(rungs, rungs[-1] / 2) :] - heights[0]
        return _BLUR * np.fmin(values, above.min(where=above > 0, initial=1), dtype=np.float64)

    def _quantiles(self, values: Floats, blurs: Floats | None = None) -> Floats:
        return (self.overall.ranks(values, 0, blurs) - 0.5) / self.overall.rungs[-1]
