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
from ordinate.diagnostics._tables import measurements
from ordinate.diagnostics._variables import untested, worth_drawing
from ordinate.plot._overlays import arrow_tips
from ordinate.plot._text import shortened_apart

_MOST_AXES = 6
_MOST_CELLS = 150_000  # Over all pairs of axes.


def arrow_data(points: Floats, metadata: pd.DataFrame, made_from: list[Any]) -> Any:
    """The numeric columns on each pair of as many axes as can be afforded, or else None."""
    axes = min(points.shape[1], _MOST_AXES)
    rows = sample_rows(len(points), MOST_FOR_VARIABLES)
    columns = {name: measurements(column) for name, column in metadata.iloc[rows].items()}
    numeric = pd.DataFrame({name: each for name, each in columns.items() if each is not None})
    numeric = numeric.loc[:, numeric.nunique() > 1]
    if numeric.empty or axes < 2:
        return None
    while axes > 3 and numeric.size * axes * (axes - 1) // 2 > _MOST_CELLS:
        axes -= 1

    def arrows(plane: list[int]) -> list[dict[str, Any]]:
        with collected_warnings():  # An axis may be all zeros.
            fitted = fit_variables(points[rows][:, plane], numeric, random_state=0)
        return _arrows(points[:, plane], untested(fitted, made_from))

    return {
        "tested": numeric.shape[1],
        "madeFrom": int(numeric.columns.isin(made_from).sum()),
        "axes": axes,
        "centre": rounded(points[:, :axes].mean(axis=0), 6),
        "planes": {f"{a},{b}": arrows([a, b]) for a, b in combinations(range(axes), 2)},
    }


def _arrows(points: Floats, fitted: FittedVariables) -> list[dict[str, Any]]:
    shown = worth_drawing(fitted, fitted.arrows, LEVEL)
    tips = arrow_tips(points, shown, shown.columns[:2])
    named = zip(shortened_apart(tips.index), tips.to_numpy(), strict=True)
    return [{"label": name, "tip": rounded(tip, 6)} for name, tip in named]
