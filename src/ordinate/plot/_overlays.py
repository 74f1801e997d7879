"""What is drawn over a map's objects: fitted variables, a surface, and the outlines of groups."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.path import Path

from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError, listing
from ordinate.diagnostics import FittedVariables, Surface
from ordinate.diagnostics._variables import worth_drawing
from ordinate.plot._axes import scatter
from ordinate.plot._colors import INK, Grouping, level_name
from ordinate.plot._labels import Labels
from ordinate.plot._outlines import outline_of
from ordinate.plot._view import View

_GRID, _GREEN = 200, "#4a7f62"


def draw_outlines(ax: Axes, points: Floats, grouping: Grouping, kind: str) -> None:
    for code, group in enumerate(grouping.groups):
        if group.is_level:
            corners = outline_of(points[grouping.codes == code], kind)
            ax.fill(*corners.T, fc=to_rgba(group.color, 0.1), ec=group.color, lw=1, zorder=1)


def draw_surface(ax: Axes, view: View, surface: Any) -> tuple[Any, str]:
    """Contours within the objects' hull, beyond which the surface is a guess."""
    if not isinstance(surface, Surface):
        raise InputError("surface must be the result of ordinate.diagnostics.fit_surface.")
    if list(surface.points.columns) != list(view.shown.columns):
        raise InputError(f"The surface was fitted on the axes {listing(surface.points.columns)}.")
    points = surface.points.to_numpy()
    x, y = np.meshgrid(*np.linspace(points.min(axis=0), points.max(axis=0), _GRID).T)
    grid = np.column_stack([x.ravel(), y.ravel()])
    is_inside = Path(outline_of(points, "hull")).contains_points(grid)
    heights = np.ma.masked_array(surface.predict(grid), ~is_inside).reshape(x.shape)
    contours = ax.contour(
        x, y, heights, 8, colors=_GREEN, linewidths=0.8, linestyles="-", zorder=0.8
    )
    contours.sticky_edges.x[:] = contours.sticky_edges.y[:] = []
    ax.clabel(contours, fontsize=7, fmt=lambda value: f"{value:g}".replace("-", "−"))
    return Line2D([], [], color=_GREEN, lw=0.8), str(surface.name or "Surface")


def arrow_tips(points: Floats, arrows: pd.DataFrame, axes: Any) -> pd.DataFrame:
    """Where `FittedVariables.arrows` end on two `axes`, from the strongest on.

    They start at the centre. Their lengths are in proportion to their correlations with the map,
    √r², and the longest nearly reaches the edge.
    """
    arrows, centre = arrows.sort_values("r2", ascending=False), points.mean(axis=0)
    vectors = arrows[axes].to_numpy(float) * np.sqrt(arrows[["r2"]].to_numpy(float))
    room = np.where(vectors > 0, points.max(axis=0) - centre, centre - points.min(axis=0))
    room = np.maximum(room, np.ptp(points, axis=0).max() / 4)
    tips = centre + 0.9 * vectors / ((np.abs(vectors) / room).max(initial=0) or 1)
    return pd.DataFrame(tips, arrows.index)


def draw_variables(
    ax: Axes, view: View, variables: Any, max_p: float | None, labels: Labels
) -> None:
    if not isinstance(variables, FittedVariables):
        raise InputError("variables must be the result of ordinate.diagnostics.fit_variables.")
    view.require_plane("Variables")
    axes = list(view.shown.columns)
    if lacking := [axis for axis in axes if axis not in variables.centroids.columns]:
        raise InputError(f"The variables were not fitted on the axis {listing(lacking)}.")
    arrows, factors = (
        table if max_p is None else worth_drawing(variables, table, max_p)
        for table in (variables.arrows, variables.factors)
    )

    centre, tips = view.points.mean(axis=0), arrow_tips(view.points, arrows, axes)
    style = {"arrowstyle": "-|>", "color": INK, "lw": 0.9, "shrinkA": 0, "shrinkB": 0}
    for name, tip in zip(tips.index, tips.to_numpy(), strict=True):
        ax.annotate("", tip, centre, arrowprops=style, zorder=4, in_layout=False)
        labels.avoid(np.linspace(centre, tip, 20))
        labels.add(
            name, tip, (tip - centre) / (np.linalg.norm(tip - centre) or 1), fontweight="bold"
        )
    ax.update_datalim(tips.to_numpy())

    centroids = variables.centroids
    centroids = centroids[centroids.index.get_level_values(0).isin(factors.index)]
    points = centroids[axes].to_numpy(float)
    scatter(ax, points, s=60, marker="P", color=INK, edgecolors="white", zorder=4)
    names = (f"{name}: " * (len(factors) > 1) + level_name(x) for name, x in centroids.index)
    labels.add_all(names, points, fontweight="bold")
