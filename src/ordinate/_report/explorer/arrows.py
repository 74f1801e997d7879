"""The arrows of the interactive map."""

from itertools import combinations
from typing import Any

import pandas as pd

from ordinate._core.arrays import Floats
from ordinate._core.errors import collected_warnings
from ordinate._core.sampling import sample_rows
from ordinate._report.blocks import rounded
from ordinate._report.evidence import MOST_FOR_VARIABLES
from ordinate.diagnostics import FittedVariables, fit_variables
from ordinate.diagnostics._shuffles import LEVEL
from ordinate.diagnostics._variables import untested, worth_drawing
from ordinate.plot._overlays import arrow_tips
from ordinate.plot._text import shortened_apart

_MOST_AXES = 6
_MOST_CELLS = 150_000  # Over all pairs of axes.


def arrow_data(points: Floats, metadata: pd.DataFrame, variables: FittedVariables | None) -> Any:
    """The numeric columns on each pair of as many axes as can be afforded. None if there are none.

    `variables` are those on the first two axes.
    """
    axes = min(points.shape[1], _MOST_AXES)
    if variables is None or variables.arrows.empty or axes < 2:
        return None
    rows = sample_rows(len(points), MOST_FOR_VARIABLES)
    numeric = metadata[variables.arrows.index].iloc[rows].reset_index(drop=True)
    while axes > 3 and numeric.size * axes * (axes - 1) // 2 > _MOST_CELLS:
        axes -= 1

    def arrows(plane: list[int]) -> list[dict[str, Any]]:
        if plane == [0, 1]:
            return _arrows(points[:, plane], variables)
        with collected_warnings():  # An axis may be all zeros.
            fitted = fit_variables(points[rows][:, plane], numeric, random_state=0)
        return _arrows(points[:, plane], untested(fitted, variables.made_from))

    return {
        "tested": numeric.shape[1],
        "madeFrom": int(numeric.columns.isin(variables.made_from).sum()),
        "axes": axes,
        "centre": rounded(points[:, :axes].mean(axis=0), 6),
        "planes": {f"{a},{b}": arrows([a, b]) for a, b in combinations(range(axes), 2)},
    }


def _arrows(points: Floats, fitted: FittedVariables) -> list[dict[str, Any]]:
    shown = worth_drawing(fitted, fitted.arrows, LEVEL)
    tips = arrow_tips(points, shown, shown.columns[:2])
    named = zip(shortened_apart(tips.index), tips.to_numpy(), strict=True)
    return [{"label": name, "tip": rounded(tip, 6)} for name, tip in named]
