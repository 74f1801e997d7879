"""Labels that keep clear of each other, placed anew whenever the figure is drawn."""

import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.text import Annotation, Text

from ordinate._core.arrays import Floats
from ordinate.plot._colors import GREY, INK
from ordinate.plot._text import literal, shortened, shortened_apart

# The places that a label may take: eight sides at several gaps. All but the nearest gap need a
# leader, which is a line from the label to its point. Only a place's name, which is large, goes
# beyond `_WIDEST_GAP`.
_GAPS, _WIDEST_GAP = np.repeat([4.5, 13, 22, 34, 48, 64, 82, 102, 125], 8), 34
_SIDES = np.tile([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)], (9, 1))
_UNITS = _SIDES / np.linalg.norm(_SIDES, axis=1, keepdims=True)
_DOTS = 14
_MARKER_RADIUS = 3.0
_MOST_OBSTACLES = 2000
_WIDEST = 26  # Letters in a line of a place's name.
_LEAST_RADIUS = 10  # In points. A smaller place would be hidden by its name.


class Labels(Artist):
    """Gives each label in turn the nearest free place, and hides one that finds none."""

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self._labels: list[tuple[Annotation, Floats]] = []
        self._names: list[Any] = []
        self._radii: dict[int, float] = {}  # Of the labels that name places.
        self._obstacles = np.empty((0, 2))
        self._first_minor = self._n_protected = 0
        self.set(zorder=0, in_layout=False)  # It is drawn before the texts that it moves.
        self._ax = ax
        ax.add_artist(self)

    def avoid(self, points: Floats) -> None:
        self._obstacles = np.vstack(
            [self._obstacles, points[:: 1 + len(points) // _MOST_OBSTACLES]]
        )

    def protect(self) -> None:
        """Labels added after this call are hidden rather than cover a point added before it."""
        self._first_minor, self._n_protected = len(self._labels), len(self._obstacles)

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
        self._names.append(name)

    def add_place(self, name: str, point: Floats, radius: float, color: str | None) -> None:
        """A name in a frame, which stands on its point if it would not hide the whole place."""
        self._radii[len(self._labels)] = radius
        self.add("", point, fontweight="bold")
        whole = literal(name, "text")["text"]
        parts = (
            whole.split(", ", 3) if len(whole) > _WIDEST else [whole]
        )  # A list gets a line each.
        most = 4 // len(parts) + (len(parts) > 1)
        lines = [
            "\n".join(textwrap.wrap(p, _WIDEST, max_lines=most, placeholder="…")) for p in parts
        ]
        label = self._labels[-1][0]
        label.set(**literal(name, "text") | {"text": "\n".join(lines)}, size=8 - (len(parts) > 1))
        label.set_bbox({"boxstyle": "round,pad=0.2", "fc": "#ffffffd9", "ec": color or GREY})

    def add_all(self, names: Iterable[Any], points: Floats, **style: Any) -> None:
        """Keep labels clear of the points, and name as many of them as there are `names`."""
        self.avoid(points)
        for name, point in zip(names, points, strict=False):
            self.add(name, point, **style)

    def draw(self, renderer: Any) -> None:
        for at, text in enumerate(shortened_apart(self._names)):
            if text != shortened(self._names[at]):
                self._labels[at][0].set(**literal(text, "text"))
        per_point = renderer.points_to_pixels(1)
        room = _Room(
            self._ax.bbox.get_points() / per_point,
            self._ax.transData.transform(self._obstacles) / per_point,
        )
        scale = self._ax.bbox.width / abs(self._ax.viewLim.width) / per_point
        for at, (label, toward) in enumerate(self._labels):
            room.n_protected = self._n_protected * (at >= self._first_minor)
            label.set_visible(True)
            half = Text.get_window_extent(label, renderer).size / per_point / 2 + 0.75
            half += 1.5 * (at in self._radii)
            anchor = self._ax.transData.transform(label.xy) / per_point
            is_centred = self._radii.get(at, 0) * scale >= _LEAST_RADIUS
            place = (is_centred and room.take_centre(anchor, half)) or room.take(
                anchor, half, toward, _GAPS.max() if at in self._radii else _WIDEST_GAP
            )
            label.set_visible(place is not None)
            if place is not None and label.arrow_patch is not None:
                label.xyann, has_leader = place
                label.arrow_patch.set_visible(has_leader)


class _Room:
    """The free space on the axes, in points. A leader is held as a row of dots along it."""

    def __init__(self, frame: Floats, obstacles: Floats) -> None:
        self._low, self._high = frame
        self._obstacles, self.n_protected = obstacles, 0
        self._centres = self._halves = self._dots = np.empty((0, 2))

    def _is_free(self, centres: Floats, half: Floats) -> Any:
        is_free = ((centres - half >= self._low) & (centres + half <= self._high)).all(axis=-1)
        is_free &= _count_within(centres, half + self._halves, self._centres) == 0
        return is_free & (_count_within(centres, half, self._dots) == 0)

    def _fill(self, centre: Floats, half: Floats) -> None:
        self._centres = np.vstack([self._centres, centre])
        self._halves = np.vstack([self._halves, half])

    def take_centre(self, anchor: Floats, half: Floats) -> tuple[Any, bool] | None:
        if not self._is_free(anchor, half):
            return None
        self._fill(anchor, half)
        return (0, 0), False

    def take(
        self, anchor: Floats, half: Floats, toward: Floats, reach: float
    ) -> tuple[Any, bool] | None:
        """The best offset for a box of twice this size, and whether it needs a leader."""
        gaps, units, sides = (each[reach >= _GAPS] for each in (_GAPS, _UNITS, _SIDES))
        offsets = units * gaps[:, None] + sides * half
        centres, has_leader = anchor + offsets, gaps.min() < gaps
        dots = anchor + offsets[:, None] * np.linspace(0, 1, _DOTS)[1:, None]
        is_free = self._is_free(centres, half)
        is_free &= ~has_leader | ~_count_within(dots, self._halves, self._centres).any(axis=1)
        protected = self._obstacles[: self.n_protected]
        is_free &= _count_within(centres, half + _MARKER_RADIUS, protected) == 0
        if not is_free.any():
            return None

        near = self._obstacles[(np.abs(self._obstacles - anchor) < reach + 3 * half).all(axis=1)]
        others = near[np.abs(near - anchor).max(axis=1) > _MARKER_RADIUS]
        covered = _count_within(centres, half + _MARKER_RADIUS, near)
        crossed = has_leader * _count_within(dots, _MARKER_RADIUS, others).any(axis=1)
        hiding = 6 * np.minimum(covered, 3 + np.log1p(covered))
        costs = gaps / 10 + hiding + 4 * crossed - units @ toward
        best = np.argmin(np.where(is_free, costs, np.inf))
        self._fill(centres[best], half)
        if has_leader[best]:
            self._dots = np.vstack([self._dots, dots[best]])
        return tuple(offsets[best]), bool(has_leader[best])


def _count_within(centres: Floats, reach: Any, others: Floats) -> Any:
    """How many of the `others` lie in the box around each centre."""
    return (np.abs(centres[..., None, :] - others) < reach).all(axis=-1).sum(axis=-1)
