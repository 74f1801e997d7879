"""Labels that keep clear of each other, placed anew whenever the figure is drawn."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.text import Annotation, Text

from ordinate._core.arrays import Floats
from ordinate.plot._colors import GREY, INK
from ordinate.plot._text import literal, shortened

_SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
_GAPS = np.array([4.5, 13, 22, 34])  # In points. Beyond the first, a line leads to the label.
_MARKER_RADIUS = 3.0
_MOST_OBSTACLES = 2000


class Labels(Artist):
    """Gives each label in turn the nearest free place, and hides one that finds none."""

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self._labels: list[tuple[Annotation, Floats]] = []
        self._obstacles = np.empty((0, 2))
        self.set(zorder=0, in_layout=False)  # It is drawn before the texts that it moves.
        self._ax = ax
        ax.add_artist(self)

    def avoid(self, points: Floats) -> None:
        self._obstacles = np.vstack(
            [self._obstacles, points[:: 1 + len(points) // _MOST_OBSTACLES]]
        )

    def add(self, name: Any, point: Floats, toward: Any = (0, 0), **style: Any) -> None:
        """Earlier labels get the better places. One leans `toward` a unit vector."""
        style = {"fontsize": 8, "color": INK, "zorder": 6, **style}
        label = self._ax.annotate(
            **literal(shortened(name), "text"),
            xy=(point[0], point[1]),
            xytext=(0, 0),
            textcoords="offset points",
            ha="center",
            va="center",
            arrowprops={"arrowstyle": "-", "color": GREY, "lw": 0.6, "shrinkA": 0, "shrinkB": 3},
            bbox={"boxstyle": "round,pad=0.1", "facecolor": "white", "alpha": 0.65, "lw": 0},
            in_layout=False,
            **style,
        )
        self._labels.append((label, np.asarray(toward, float)))

    def draw(self, renderer: Any) -> None:
        per_point, frame = renderer.points_to_pixels(1), self._ax.bbox.get_points()
        low, high = frame / per_point
        obstacles = self._ax.transData.transform(self._obstacles) / per_point
        sides, gaps = np.tile(_SIDES, (len(_GAPS), 1)), np.repeat(_GAPS, len(_SIDES))
        units = sides / np.linalg.norm(sides, axis=1, keepdims=True)
        taken = np.empty((0, 4))
        for label, toward in self._labels:
            label.set_visible(True)
            half = Text.get_window_extent(label, renderer).size / per_point / 2 + 0.75
            offsets = units * gaps[:, None] + sides * half
            centres = self._ax.transData.transform(label.xy) / per_point + offsets
            is_free = ((centres - half >= low) & (centres + half <= high)).all(axis=1)
            is_free &= ~_overlaps(centres, half + taken[:, 2:], taken[:, :2]).any(axis=1)
            covered = _overlaps(centres, half + _MARKER_RADIUS, obstacles).sum(axis=1)
            costs = gaps / 10 + 4 * np.minimum(covered, 3) - units @ toward
            best = np.argmin(np.where(is_free, costs, np.inf))
            label.set_visible(bool(is_free[best]))
            if is_free[best] and label.arrow_patch is not None:
                label.xyann = tuple(offsets[best])
                label.arrow_patch.set_visible(bool(gaps[best] > _GAPS[0]))
                taken = np.vstack([taken, [*centres[best], *half]])


def _overlaps(centres: Floats, reach: Floats, others: Floats) -> Any:
    return (np.abs(centres[:, None] - others) < reach).all(axis=2)
