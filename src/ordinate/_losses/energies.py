"""Losses that balance an attraction against a repulsion."""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from ordinate._core.encoding import saved
from ordinate._kernels.elementary import expm1, if_less, inverse_root, log
from ordinate._losses.traits import Traits


@saved("box_cox_energy")
class BoxCoxEnergy(NamedTuple):
    """BC_a(u) − BC_b(u) for u = d / δ and t = log δ, with BC_a(u) = (uᵃ − 1) / a and a > b.

    It is 0 at d = δ, so the sum needs no large constant taken off.
    """

    attraction_power: float
    repulsion_power: float
    distance_power: float = 1.0

    @property
    def traits(self) -> Traits:
        return Traits(has_log_targets=True)

    def pair(self, d2: Any, t: Any) -> tuple[Any, Any]:
        log_u = log(d2) * 0.5 - t
        pull = expm1(log_u * self.attraction_power)
        push = expm1(log_u * self.repulsion_power)
        attraction = _box_cox(pull, log_u, self.attraction_power)
        return attraction - _box_cox(push, log_u, self.repulsion_power), (pull - push) * 0.5 / d2

    def stiffness(self, d2: Any, t: Any) -> Any:
        log_d = np.maximum(np.log(d2) / 2, t)
        growth = np.exp(np.minimum(self.attraction_power * (log_d - t) - 2 * log_d, 300))
        return growth * (self.attraction_power - self.repulsion_power) / 2


@register_jitable
def _box_cox(power_minus_one: Any, log_u: Any, power: float) -> Any:
    return log_u if power == 0 else power_minus_one * (1 / power)


@saved("local_energy")
class LocalEnergy(NamedTuple):
    """d²/2 − t d between neighbours. Other pairs are marked by t < 0, and cost t d."""

    distance_power: float = 1.0

    @property
    def traits(self) -> Traits:
        return Traits(has_fixed_stiffness=True)

    def pair(self, d2: Any, t: Any) -> tuple[Any, Any]:
        inverse = inverse_root(d2)
        spring = if_less(t, 0.0, 0.0, 1.0)
        push = if_less(t, 0.0, 0.0 - t, t) * inverse
        return (spring * 0.5 - push) * d2, (spring - push) * 0.5

    def stiffness(self, d2: Any, t: Any) -> Any:
        return 0.5 * (t >= 0)
