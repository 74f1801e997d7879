"""The levels of measurement, by name."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._transformations.disparities import (
    Level,
    LinearLevel,
    logarithm,
    monotone_spline,
    rising,
)
from ordinate._transformations.ordinal import OrdinalLevel

LEVELS = ("absolute", "ratio", "interval", "log", "exp", "spline", "ordinal")
LevelMaker = Callable[[Floats, Floats | None], Level]


def level_maker(
    level: str, ties: str, degree: int = 2, knots: int = 2, typical: Floats | None = None
) -> LevelMaker | None:
    """None if the level is not free. A spline has its knots at quantiles of `typical`, if given."""
    if level == "ordinal":
        return partial(OrdinalLevel, primary=ties == "primary")
    if level == "spline":
        return partial(LinearLevel, basis=monotone_spline(degree, knots, typical))
    bases = {"interval": rising(np.positive), "log": logarithm, "exp": rising(np.exp)}
    return partial(LinearLevel, basis=bases[level]) if level in bases else None
