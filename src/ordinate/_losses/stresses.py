"""Losses that are the square of a residual."""

from typing import Any, NamedTuple

import numpy as np

from ordinate._core.encoding import saved
from ordinate._kernels.elementary import exp, if_less, inverse_root, log
from ordinate._losses.traits import Traits


@saved("stress")
class Stress(NamedTuple):
    """(d − t)²."""

    distance_power: float = 1.0  # Always 1, for code that treats the stresses alike.

    @property
    def traits(self) -> Traits:
        return Traits(is_plain=True, has_fixed_stiffness=True, has_powered_targets=True)

    def pair(self, d2: Any, t: Any) -> tuple[Any, Any]:
        inverse = inverse_root(d2)
        residual = d2 * inverse - t
        return residual * residual, residual * inverse

    def stiffness(self, d2: Any, t: Any) -> Any:
        return 1.0


@saved("powered_stress")
class PoweredStress(NamedTuple):
    """(d^κ − t)²."""

    distance_power: float

    @property
    def traits(self) -> Traits:
        return Traits(has_powered_targets=True)

    def pair(self, d2: Any, t: Any) -> tuple[Any, Any]:
        fitted = exp(log(d2) * (self.distance_power / 2))
        residual = fitted - t
        return residual * residual, residual * fitted * self.distance_power / d2

    def stiffness(self, d2: Any, t: Any) -> Any:
        power = self.distance_power
        return power**2 * np.maximum(np.maximum(d2**power, t * t), 1e-60) ** (1 - 1 / power)


@saved("ratio_stress")
class RatioStress(NamedTuple):
    """(1 − t / d^κ)².

    A pair that is far too long costs at most 1, so a map can give it up. One that is far too short
    costs without bound, so false neighbours are parted.
    """

    distance_power: float

    @property
    def traits(self) -> Traits:
        return Traits(has_powered_targets=True, has_hollows=True)

    def pair(self, d2: Any, t: Any) -> tuple[Any, Any]:
        inverse = inverse_root(d2)
        if self.distance_power == 0.125:  # The default, for which roots are quicker.
            fourth = inverse_root(inverse_root(inverse))
            ratio = t * fourth * inverse_root(fourth)
        else:
            ratio = t * exp(log(d2) * (-self.distance_power / 2))
        residual = 1.0 - ratio
        return residual * residual, residual * ratio * self.distance_power * inverse * inverse

    def stiffness(self, d2: Any, t: Any) -> Any:
        return self.distance_power**2 / np.maximum(d2, t ** (2 / self.distance_power))


@saved("cut_stress")
class CutStress(NamedTuple):
    """(min(d^κ, cutoff) − t)².

    Its gradient is that of stress with weight 0 beyond the cutoff. Unlike that stress it is
    continuous, so a line search can follow it.
    """

    distance_power: float
    cutoff: float

    @property
    def traits(self) -> Traits:
        return Traits(has_best_scale=False, has_hollows=True, has_plateaus=True)

    def pair(self, d2: Any, t: Any) -> tuple[Any, Any]:
        if self.distance_power == 1:
            fitted = d2 * inverse_root(d2)
        else:
            fitted = exp(log(d2) * (self.distance_power / 2))
        residual = if_less(fitted, self.cutoff, fitted, self.cutoff) - t
        slope = residual * fitted * self.distance_power / d2
        return residual * residual, if_less(fitted, self.cutoff, slope, 0.0)

    def stiffness(self, d2: Any, t: Any) -> Any:
        within = np.minimum(d2 ** (self.distance_power / 2), t) <= self.cutoff
        return within * PoweredStress(self.distance_power).stiffness(d2, t)


@saved("log_stress")
class LogStress(NamedTuple):
    """(log d − t)², Ramsay's limit of `PoweredStress`."""

    distance_power: float = 0.0

    @property
    def traits(self) -> Traits:
        return Traits(has_log_targets=True, has_hollows=True, resolves_any_distance=True)

    def pair(self, d2: Any, t: Any) -> tuple[Any, Any]:
        residual = log(d2) * 0.5 - t
        return residual * residual, residual / d2

    def stiffness(self, d2: Any, t: Any) -> Any:
        return 1 / np.maximum(d2, np.exp(2 * t))
