"""Metropolis–Hastings proposals that leave the tree's shape alone.

Each returns new parameters, with the logarithm of the acceptance ratio apart from the likelihood.
"""

import math
from random import Random

from ordinate._optimize.treed_gp import priors
from ordinate._optimize.treed_gp.priors import Correlation, VariancePrior

# Gramacy and Lee's stride is 4/3, for chains of thousands of rounds. Short ones need a longer one.
_STRIDE = 2.0


def move_ranges(old: Correlation, rng: Random) -> tuple[Correlation, float]:
    """Move all the ranges, or those of the curved inputs, or those of the linear ones."""
    kinds = rng.choice(((False, True), (True,), (False,)))
    ranges, log_ratio = list(old.ranges), 0.0
    for axis, (d, curved) in enumerate(zip(old.ranges, old.curved, strict=True)):
        if curved in kinds:
            ranges[axis], log_step = _step_range(d, rng)
            before, after = priors.curved_chance(d), priors.curved_chance(ranges[axis])
            log_ratio += log_step + math.log(
                after / before if curved else (1 - after) / (1 - before)
            )
    return Correlation(tuple(ranges), old.curved, old.nugget), log_ratio


def jump_all(old: Correlation, rng: Random) -> tuple[Correlation, float]:
    """Move all the ranges, and draw afresh which inputs are curved."""
    ranges, log_ratios = zip(*(_step_range(d, rng) for d in old.ranges), strict=True)
    return Correlation(ranges, priors.draw_curved(ranges, rng), old.nugget), sum(log_ratios)


def jump_one(old: Correlation, rng: Random) -> tuple[Correlation, float]:
    """Draw one input's range and curvature from the prior, whose two modes no step can bridge."""
    ranges, curved = list(old.ranges), list(old.curved)
    axis = rng.randrange(len(ranges))
    ranges[axis] = priors.draw_range(rng)
    curved[axis] = rng.random() < priors.curved_chance(ranges[axis])
    return Correlation(tuple(ranges), tuple(curved), old.nugget), 0.0


def move_nugget(old: Correlation, rng: Random) -> tuple[Correlation, float]:
    nugget, log_hastings = _step(old.nugget, priors.LEAST_NUGGET, rng)
    log_prior_ratio = priors.NUGGET_RATE * (old.nugget - nugget)
    return Correlation(old.ranges, old.curved, nugget), log_hastings + log_prior_ratio


def move_shape(old: VariancePrior, rng: Random) -> tuple[VariancePrior, float]:
    shape, log_hastings = _step(old.shape, priors.LEAST_SHAPE, rng)
    new = VariancePrior(shape, old.scale)
    return new, log_hastings + new.log_hyperprior() - old.log_hyperprior()


def move_scale(old: VariancePrior, rng: Random) -> tuple[VariancePrior, float]:
    scale, log_hastings = _step(old.scale, priors.LEAST_SCALE, rng)
    new = VariancePrior(old.shape, scale)
    return new, log_hastings + new.log_hyperprior() - old.log_hyperprior()


def _step_range(d: float, rng: Random) -> tuple[float, float]:
    new, log_hastings = _step(d, 0, rng)
    return new, log_hastings + priors.log_range_density(new) - priors.log_range_density(d)


def _step(value: float, least: float, rng: Random) -> tuple[float, float]:
    """Scale the excess over `least` by a uniform factor, whose inverse is the Hastings factor."""
    factor = rng.uniform(1 / _STRIDE, _STRIDE)
    return least + factor * (value - least), -math.log(factor)
