"""More points than can be told apart, drawn as an image of how many fall in each cell."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.ticker import LogLocator, NullFormatter

from ordinate._core.arrays import Floats
from ordinate.plot._axes import color_bar

_SHADES = ListedColormap(colormaps["Blues"](np.linspace(0.3, 1, 256)))


class DensityGrid:
    """A grid over n × 2 points, finer the more there are. Its cells are `square` on a map."""

    def __init__(self, points: Floats, *, square: bool) -> None:
        # A cell narrower than a pixel can vanish, and with it all pairs of one dissimilarity.
        across = int(np.clip(0.7 * np.sqrt(len(points)), 60, 320 if square else 120))
        low, spans = points.min(axis=0), np.ptp(points, axis=0)
        spans = np.where(spans > 0, spans, spans.max() or np.abs(low).max() or 1)
        sides = (np.full(2, spans.max()) if square else spans) / (across - 1)
        columns, rows = np.rint((points - low) / sides).astype(np.int64).T
        self._shape = rows.max() + 1, columns.max() + 1
        self._cell = rows * self._shape[1] + columns
        first, last = low - sides / 2, low + sides * (np.array(self._shape[::-1]) - 0.5)
        self._extent = first[0], last[0], first[1], last[1]
        self._counts = self._sums(None)

    def _sums(self, values: Floats | None) -> Any:
        return np.bincount(self._cell, values, self._shape[0] * self._shape[1]).reshape(self._shape)

    def means(self, values: Floats) -> Floats:
        """Of the values that are not NaN, and NaN where there are none."""
        known = self._sums(1.0 * ~np.isnan(values))
        return self._sums(np.nan_to_num(values)) / np.where(known > 0, known, np.nan)

    def draw_counts(self, ax: Axes, title: str) -> None:
        most = max(2, self._counts.max())
        counts = np.ma.masked_equal(self._counts, 0)
        bar = color_bar(ax, self._draw(ax, counts, cmap=_SHADES, norm=LogNorm(1, most)), title)
        bar.set_ticks(LogLocator(subs=(1, 2, 5) if most < 300 else (1,)))
        bar.ax.yaxis.set(major_formatter="{x:,.0f}", minor_formatter=NullFormatter())

    def draw_colors(self, ax: Axes, colors: Floats) -> None:
        """Each cell in its colour, and the more opaque the more points it holds."""
        full = max(2, np.quantile(self._counts[self._counts > 0], 0.9))
        depth = np.log(np.clip(self._counts, 1, full)) / np.log(full)
        opacity = np.where(self._counts > 0, 0.4 + 0.6 * depth, 0)
        self._draw(ax, np.dstack([np.clip(np.nan_to_num(colors[..., :3]), 0, 1), opacity]))

    def _draw(self, ax: Axes, cells: Any, **style: Any) -> Any:
        ax.use_sticky_edges = False
        image = ax.imshow(
            cells, origin="lower", extent=self._extent, aspect="auto", interpolation="none", **style
        )
        ax.autoscale()
        return image
