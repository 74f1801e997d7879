"""The priors of Gramacy and Lee (2008), for inputs in [0, 1]ᵖ and responses of range 1."""

import math
from random import Random
from typing import NamedTuple

# The nugget is exponential. Gramacy and Lee's rate of 1 expects as much noise as signal, but a loss
# that is computed, not measured, has only its roughness.
NUGGET_RATE = 20
LEAST_NUGGET = 1e-8  # Keeps every correlation matrix safely positive definite.
LEAST_SHAPE = 2.0
LEAST_SCALE = 1e-4  # Without it, a leaf that lies on a plateau has unbounded likelihood.

_SHORT_RATE = 20
_LONG_SHAPE = _LONG_RATE = 10
_LONG_CONSTANT = _LONG_RATE**_LONG_SHAPE / math.gamma(_LONG_SHAPE)


class Correlation(NamedTuple):
    """K(x, x′) = exp(−Σⱼ bⱼ (xⱼ − x′ⱼ)² / dⱼ), plus g on the diagonal.

    With every bⱼ = 0 it is the limiting linear model instead, K = (1 + g) I.
    """

    ranges: tuple[float, ...]  # d
    curved: tuple[bool, ...]  # b
    nugget: float  # g


class VariancePrior(NamedTuple):
    """σ² ~ InverseGamma(a / 2, c / 2) in every leaf."""

    shape: float  # a
    scale: float  # c

    def log_density(self, variance: float) -> float:
        a, c = self.shape / 2, self.scale / 2
        return a * math.log(c / variance) - math.lgamma(a) - math.log(variance) - c / variance

    def log_hyperprior(self) -> float:
        """a ~ Exponential(rate 0.2) and c ~ Exponential(rate 10), up to a constant."""
        return -0.2 * self.shape - 10 * self.scale


def split_chance(depth: int) -> float:
    return 0.5 / (1 + depth) ** 2


def log_range_density(d: float) -> float:
    """½ Gamma(1, rate 20) + ½ Gamma(10, rate 10): a surface is either wavy or smooth."""
    short = _SHORT_RATE * math.exp((_LONG_RATE - _SHORT_RATE) * d)
    long = _LONG_CONSTANT * d ** (_LONG_SHAPE - 1)
    return math.log((short + long) / 2) - _LONG_RATE * d


def curved_chance(d: float) -> float:
    """P(b = 1 | d). The longer the range, the likelier the jump to the linear model."""
    return 0.8 - 0.7 / (1 + math.exp(-10 * (d - 0.5)))


def draw_range(rng: Random) -> float:
    if rng.random() < 0.5:
        return rng.gammavariate(1, 1 / _SHORT_RATE)
    return rng.gammavariate(_LONG_SHAPE, 1 / _LONG_RATE)


def draw_curved(ranges: tuple[float, ...], rng: Random) -> tuple[bool, ...]:
    return tuple(rng.random() < curved_chance(d) for d in ranges)


def draw_correlation(n_inputs: int, rng: Random) -> Correlation:
    ranges = tuple(draw_range(rng) for _ in range(n_inputs))
    return Correlation(
        ranges, draw_curved(ranges, rng), LEAST_NUGGET + rng.expovariate(NUGGET_RATE)
    )
