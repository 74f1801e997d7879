"""The objects of a map, as markers or as density, in their colours."""

from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba_array
from matplotlib.markers import MarkerStyle

from ordinate._core.arrays import Floats, Ints
from ordinate.plot._axes import color_bar, key, scatter
from ordinate.plot._colors import BLUE, PALE, SCALE, Gradient, Grouping
from ordinate.plot._density import DensityGrid

_MOST_AS_VECTORS = 5000  # With more markers, an SVG or PDF file is slow to open.


def marker_style(n: int) -> dict[str, Any]:
    """Markers shrink as they grow in number."""
    return {
        "s": float(np.clip(800 / np.sqrt(n), 3, 42)),
        "alpha": 1.0 if n <= 100 else 0.85,
        "linewidths": 0.5 if n <= 1000 else 0,
        "edgecolors": "white",
        "rasterized": n > _MOST_AS_VECTORS,
        "zorder": 2,
    }


def draw_points(
    ax: Axes,
    points: Floats,
    colors: Grouping | Gradient | None,
    cells: DensityGrid | None,
    shapes: Grouping | None = None,
) -> list[tuple[Any, str]]:
    """Draw as density if there are `cells`. Returns the entries for a legend."""
    if isinstance(colors, Grouping):
        _draw_groups(ax, points, colors, cells, shapes or colors)
        patch = "s" if cells else "_" if shapes else None
        style = {"markeredgewidth": 3.5} if shapes else {}  # A bar, which is no group's shape.
        return [(key(g.color, patch or g.marker, **style), g.name) for g in colors.groups]
    if isinstance(colors, Gradient):
        _draw_gradient(ax, points, colors, cells, shapes)
        return [(key(PALE), "(no value)")] if np.isnan(colors.values).any() else []
    if cells:
        cells.draw_counts(ax, "Objects in a cell")
    else:
        _draw_markers(ax, points, np.arange(len(points)), shapes, color=BLUE)
    return []


def _draw_markers(
    ax: Axes, points: Floats, order: Ints, shapes: Grouping | None, **color: Any
) -> None:
    markers = scatter(ax, points[order], **color, **marker_style(len(points)))
    if shapes:
        styles = [MarkerStyle(group.marker) for group in shapes.groups]
        paths = [style.get_path().transformed(style.get_transform()) for style in styles]
        markers.set_paths([paths[code] for code in shapes.codes[order]])


def _draw_groups(
    ax: Axes, points: Floats, grouping: Grouping, cells: DensityGrid | None, shapes: Grouping
) -> None:
    palette = to_rgba_array([group.color for group in grouping.groups])
    if cells:
        means = [cells.means(palette[grouping.codes, channel]) for channel in range(3)]
        cells.draw_colors(ax, np.dstack(means))
        return
    # In random order, so that no group hides another, but with the unnamed ones beneath.
    is_level = np.array([group.is_level for group in grouping.groups])[grouping.codes]
    order = np.argsort(is_level + np.random.default_rng(0).random(len(points)))
    _draw_markers(ax, points, order, shapes, c=palette[grouping.codes[order]])


def _draw_gradient(
    ax: Axes, points: Floats, gradient: Gradient, cells: DensityGrid | None, shapes: Grouping | None
) -> None:
    values = gradient.values
    scale = ScalarMappable(Normalize(float(np.nanmin(values)), float(np.nanmax(values))), SCALE)
    scale.set_cmap(scale.get_cmap().with_extremes(bad=PALE))
    if cells:
        cells.draw_colors(ax, scale.to_rgba(cells.means(values)))
    else:
        order = np.argsort(~np.isnan(values), kind="stable")
        _draw_markers(ax, points, order, shapes, c=scale.to_rgba(values[order]))
    bar = color_bar(ax, scale, gradient.title)
    if gradient.is_date:
        locator = dates.AutoDateLocator(minticks=3, maxticks=7)
        bar.ax.yaxis.set(major_locator=locator, major_formatter=dates.AutoDateFormatter(locator))
