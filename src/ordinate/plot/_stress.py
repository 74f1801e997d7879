"""Figures of how well a map fits."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ordinate import diagnostics
from ordinate._core.checks import check_number
from ordinate._core.errors import InputError
from ordinate.plot._axes import (
    key,
    legend_above,
    name_axes,
    name_ticks,
    prepared,
    scatter,
    whole_ticks,
)
from ordinate.plot._colors import BLUE, INK, RED
from ordinate.plot._density import DensityGrid
from ordinate.plot._points import marker_style

_MOST_PAIRS_AS_MARKERS = 5000
_MOST_CORNERS = 2000


def shepard(diagram: Any, *, ax: Axes | None = None) -> Axes:
    """Distances against dissimilarities, with the curve on which a perfect map's pairs would lie.

    `diagram` is the result of `diagnostics.shepard`, or a fitted estimator to pass to it.
    """
    if not isinstance(diagram, diagnostics.ShepardDiagram):
        diagram = diagnostics.shepard(diagram)
    ax, pairs = prepared(ax), diagram.pairs
    points = pairs[["dissimilarity", "distance"]].to_numpy()
    if len(points) > _MOST_PAIRS_AS_MARKERS:
        DensityGrid(points, square=False).draw_counts(ax, "Pairs in a cell")
    else:
        style = marker_style(8 * len(points)) | {"alpha": 0.55, "linewidths": 0}
        scatter(ax, points, color=BLUE, **style)
    ax.set_ylim(ax.get_ylim())  # Where weights are slight, the curve may soar far above the pairs.
    curve = np.sort(pairs[["dissimilarity", "disparity"]].to_numpy(), axis=0)  # Both rise together.
    corners = np.linspace(0, len(curve) - 1, min(len(curve), _MOST_CORNERS)).astype(int)
    ax.plot(*curve[corners].T, color=RED, lw=1.6, zorder=3)
    fits = {"Non-metric": diagram.nonmetric_r2, "Linear": diagram.linear_r2}
    ax.text(
        0.03,
        0.98,
        "\n".join(f"{name} R² = {r2:.3f}" for name, r2 in fits.items() if not np.isnan(r2)),
        transform=ax.transAxes,
        va="top",
        fontsize="small",
        bbox={"facecolor": "white", "alpha": 0.7, "lw": 0},
    )
    name_axes(ax, "Dissimilarity", "Distance in the map")
    return ax


def object_stress(table: Any, *, count: int = 20, ax: Axes | None = None) -> Axes:
    """The `count` objects with the largest shares of the error.

    `table` is the result of `diagnostics.object_stress`, or a fitted estimator to pass to it.
    """
    check_number("count", count, at_least=1, whole=True)
    table = _table(table, diagnostics.object_stress, "share")
    ax, worst = prepared(ax), table["share"].nlargest(count)
    ax.barh(range(len(worst)), worst.to_numpy(), height=0.7, color=BLUE)
    name_ticks(ax.yaxis, worst.index, fontsize="small")
    ax.tick_params(axis="y", length=0)
    ax.set_ylim(len(worst) - 0.4, -0.6)
    ax.set_xlim(0, 1.05 * max(worst.max(), 1 / len(table)))
    ax.locator_params(axis="x", nbins=5)
    ax.xaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
    mean = ax.axvline(1 / len(table), color=INK, lw=1, linestyle="--")
    legend_above(ax, [(mean, f"Mean of all {len(table):,} objects")])
    ax.set_xlabel("Share of the error")
    return ax


def stress_by_dimension(table: Any, *, ax: Axes | None = None) -> Axes:
    """Stress against the number of dimensions.

    `table` is the result of `diagnostics.stress_by_dimension`, or a fitted estimator to pass to it.
    """
    table = _table(table, diagnostics.stress_by_dimension, "current")
    ax, own = prepared(ax), table[table["current"]]
    ax.plot(table.index, table["stress"], "o-", color=BLUE, clip_on=False)
    if len(own):
        ax.plot(own.index, own["stress"], "o", color=RED, markersize=9, clip_on=False)
        legend_above(ax, [(key(RED), "This map's dimensions")])
    ax.set_ylim(0, 1.08 * max(table["stress"].max(), 1e-3))
    whole_ticks(ax.xaxis)
    name_axes(ax, "Dimensions", "Stress")
    return ax


def _table(given: Any, diagnostic: Any, column: str) -> pd.DataFrame:
    if not isinstance(given, pd.DataFrame):
        return diagnostic(given)
    if column not in given.columns:
        raise InputError(f"This table is not the result of diagnostics.{diagnostic.__name__}.")
    return given
