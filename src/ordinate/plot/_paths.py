"""Lines that join each unit's objects in order, such as a plot's samples through time."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ordinate._core.arrays import Floats, Ints
from ordinate._core.errors import InputError, listing
from ordinate._inputs.scales import calendar_ranks
from ordinate.diagnostics._tables import categories, measurements, word_ranks
from ordinate.plot._colors import GREY, Grouping

Path = list[Ints]  # The rows at each stop. The line goes through their mean.

_MOST_HEADS = 200
# The part of a name that gives its order: an ISO date, or a number at the start or the end.
_COUNTER = r"\d{4}-\d\d-\d\d[\d:T .]*|^\d+|(?<![-−])\d+$"


def paths_of(order: pd.Series, units: pd.Series | None) -> list[Path]:
    """Objects that lack a place in the `order`, or a unit, are on no path."""
    stops = _stops(order)
    owners = np.zeros(len(stops), np.int64) if units is None else categories(units)[0]
    rows = np.flatnonzero((stops >= 0) & (owners >= 0))
    if units is None and len(set(stops[rows])) < len(rows):
        raise InputError(
            f"Several objects have the same {listing([order.name])}. Say which belong on one path "
            "by units (--units)."
        )
    paths: dict[int, dict[int, list[int]]] = {}
    for row in rows[np.argsort(stops[rows], kind="stable")]:
        paths.setdefault(owners[row], {}).setdefault(stops[row], []).append(row)
    found = [list(map(np.array, path.values())) for path in paths.values() if len(path) > 1]
    if not found:
        raise InputError(f"No unit has two values of {listing([order.name])}, so none has a path.")
    return found


def _stops(order: pd.Series) -> Ints:
    codes, levels = categories(order)
    if measurements(order) is None and not isinstance(order.dtype, pd.CategoricalDtype):
        if calendar_ranks(names := list(map(str, levels))):
            return _from_first(codes, names)
        words = pd.Series(names, dtype=str).str.replace(_COUNTER, "", n=1, regex=True)
        if words.nunique() > 1 and np.isnan(word_ranks(names) or np.nan).any():
            raise InputError(
                f"A path needs an order, and {listing(levels, 3)} have none. Give numbers, dates "
                "like 2024-05-31, seasons, months, or names like 'week 2'."
            )
    return codes


def _from_first(codes: Ints, names: list[str]) -> Ints:
    """A study may start in autumn. It does if its rows go round the year from there."""
    met = pd.unique(codes[codes >= 0])
    goes_round = (np.diff(met) % len(names) == 1).all()
    if not goes_round or [names[code] for code in met] == sorted(names):
        return codes
    return np.where(codes < 0, codes, (codes - met[0]) % len(names))


def draw_paths(ax: Axes, points: Floats, paths: list[Path], colors: Any) -> None:
    """Each has its group's colour if it stays in one group, and an arrowhead on its last step."""
    lines = [np.array([points[rows].mean(axis=0) for rows in path]) for path in paths]
    shades = [GREY] * len(paths)
    if isinstance(colors, Grouping):
        groups = (set(colors.codes[np.concatenate(path)]) for path in paths)
        shades = [colors.groups[each.pop()].color if len(each) == 1 else GREY for each in groups]
    ax.add_collection(LineCollection(lines, colors=shades, linewidths=0.9, alpha=0.7, zorder=1.5))
    for line, shade in zip(lines, shades, strict=True) if len(lines) <= _MOST_HEADS else ():
        style = {"arrowstyle": "-|>", "color": shade, "lw": 0, "shrinkA": 0, "shrinkB": 3}
        ax.annotate("", line[-1], line[-2], arrowprops=style, zorder=1.5, in_layout=False)
