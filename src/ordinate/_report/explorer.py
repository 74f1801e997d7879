"""The data of the interactive map: as many objects as the page has room for."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex

from ordinate import plot
from ordinate._core.arrays import Ints
from ordinate._report.blocks import as_json, picture, rounded, text
from ordinate._report.evidence import Evidence
from ordinate.diagnostics._fit import Fit
from ordinate.diagnostics._tables import categories, coordinates
from ordinate.plot._colors import BLUE, PALE, SCALE, Gradient, coloring, level_name
from ordinate.plot._overlays import arrow_tips
from ordinate.plot._view import axis_titles

_MOST_OBJECTS = 100_000
_MOST_BYTES = 9_000_000
_MOST_AXES = 20
_MOST_ARROWS = 10
_SYMBOLS = {"o": "circle", "^": "triangle-up", "s": "square", "X": "x"}


@dataclass(frozen=True)
class Explorer:
    """`data` is about the objects in `rows`. If they are a sample, `overview` pictures them all."""

    rows: Ints
    data: dict[str, Any]
    overview: str | None
    remarks: list[str]


def build(fit: Fit, metadata: pd.DataFrame, color: Any, evidence: Evidence) -> Explorer:
    frame = coordinates(fit.mapper)
    n, k = frame.shape
    points = frame.to_numpy()[:, :_MOST_AXES]
    titles = axis_titles(fit.mapper, frame.columns)[:_MOST_AXES]
    if k == 1:
        points = np.column_stack([points, frame.iloc[:, 0].rank(method="first")])
        titles.append("Rank")
    columns = [column for _, column in metadata.items()]
    if evidence.objects is not None:
        misfits = np.full(n, np.nan)
        misfits[slice(None) if fit.rows is None else fit.rows] = evidence.objects["relative"]
        columns.append(pd.Series(misfits.round(2), name="Misfit (1 is average)"))

    def about(rows: Ints) -> dict[str, Any]:
        return {
            "ids": [text(name) for name in fit.names[rows]],
            "points": [rounded(axis, 6) for axis in points[rows].T],
            "columns": [_column(column.iloc[rows]) for column in columns],
        }

    rows, data = _within_budget(_drawing_order(n, fit.rows), about)
    start = None if color is None else list(metadata.columns).index(color)
    data |= {
        "total": n,
        "axes": titles,
        "isPlane": k > 1,
        "color": start,
        "arrows": _arrows(points, evidence) if k > 1 else [],
        "palette": {"plain": BLUE, "missing": PALE, "scale": _scale()},
    }
    overview, remarks = None, []
    if len(rows) < n:
        colors = None if start is None else columns[start].reset_index(drop=True)
        overview = picture(plot.embedding, frame.to_numpy(), (8, 5.6), color=colors, density=True)
        remarks.append(
            f"The interactive map holds a random sample of {len(rows):,} of the {n:,} objects. "
            "The picture below it shows them all."
        )
    if k > _MOST_AXES:
        remarks.append(f"The interactive map has the first {_MOST_AXES} of the {k} axes.")
    return Explorer(rows, data, overview, remarks)


def _drawing_order(n: int, fitted_rows: Ints | None) -> Ints:
    """Random, so that no group hides another. Objects with diagnostics of their own come first."""
    order = np.random.default_rng(0).permutation(n)
    if fitted_rows is not None:
        is_fitted = np.isin(order, fitted_rows)
        order = np.concatenate([order[is_fitted], order[~is_fitted]])
    return order[:_MOST_OBJECTS]


def _within_budget(order: Ints, about: Any) -> tuple[Ints, dict[str, Any]]:
    pilot = order[:500]
    count = min(len(order), _MOST_BYTES * len(pilot) // len(as_json(about(pilot))))
    while (size := len(as_json(data := about(order[:count])))) > _MOST_BYTES and count > 1:
        count = max(1, int(0.95 * count * _MOST_BYTES / size))
    return order[:count], data


def _column(column: pd.Series) -> dict[str, Any]:
    """Numbers as `values`. Otherwise `codes` of `levels`, each of which is in one of `groups`."""
    colors, name = coloring(column), text(column.name)
    if isinstance(colors, Gradient):
        values = rounded(colors.values, 11 if colors.is_date else 6)
        return {"name": name, "values": values, "isDate": colors.is_date}
    codes, levels = categories(column)
    group_of = np.zeros(len(levels) + 1, int)
    group_of[codes + 1] = colors.codes
    return {
        "name": name,
        "codes": (codes + 1).tolist(),
        "levels": [None, *(text(level_name(level)) for level in levels)],
        "groupOf": group_of.tolist(),
        "groups": [
            {"name": text(group.name), "color": group.color, "symbol": _SYMBOLS[group.marker]}
            for group in colors.groups
        ],
    }


def _arrows(points: Any, evidence: Evidence) -> list[dict[str, Any]]:
    if evidence.variables is None or not len(arrows := evidence.variables.arrows):
        return []
    arrows = arrows[arrows["p_value"] <= 0.05].nlargest(_MOST_ARROWS, "r2")
    vectors = arrows.iloc[:, :2].to_numpy() * np.sqrt(arrows[["r2"]].to_numpy())
    centre = rounded(points[:, :2].mean(axis=0), 6)
    return [
        {"name": text(name), "tail": centre, "tip": rounded(tip, 6)}
        for name, tip in zip(arrows.index, arrow_tips(points[:, :2], vectors), strict=True)
    ]


def _scale() -> list[str]:
    return [to_hex(color) for color in colormaps[SCALE](np.linspace(0, 1, 64))]
