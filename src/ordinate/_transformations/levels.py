"""The levels of measurement by name, and their use with several subjects."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise, starmap

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._transformations.disparities import (
    Curve,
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
    """None if there is nothing to fit. A spline's knots are quantiles of `typical`, if given."""
    if level == "ordinal":
        return partial(OrdinalLevel, primary=ties == "primary")
    if level == "spline":
        return partial(LinearLevel, basis=monotone_spline(degree, knots, typical))
    bases = {"interval": rising(np.positive), "log": logarithm, "exp": rising(np.exp)}
    return partial(LinearLevel, basis=bases[level]) if level in bases else None


class BySubject(Level):
    """A level of its own for each subject, whose pairs lie between two of the `bounds`."""

    def __init__(
        self, values: Floats, weights: Floats | None, bounds: Ints, make: LevelMaker
    ) -> None:
        super().__init__(values, weights)
        self._runs = list(starmap(slice, pairwise(bounds.tolist())))
        self._tops = [float(values[run].max()) for run in self._runs]
        self._levels = []
        for run, top in zip(self._runs, self._tops, strict=True):
            self._levels.append(make(values[run] / top, None if weights is None else weights[run]))
            self._levels[-1].sum_of_squares *= top**2

    def fit_in_place(self, values: Floats) -> None:
        for run, level in zip(self._runs, self._levels, strict=True):
            level.fit_in_place(values[run])

    def curves(self) -> list[Curve]:
        return [each.curve().widened(x) for each, x in zip(self._levels, self._tops, strict=True)]
