"""Colours for a column, which people with colour blindness can tell apart."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import to_hex, to_rgba_array

from ordinate._core.arrays import Floats, Ints
from ordinate._core.errors import InputError
from ordinate.diagnostics._tables import are_codes, categories, measurements

BLUE, ORANGE, RED, INK, GREY, PALE = (
    *("#0072b2", "#e69f00", "#d55e00"),
    *("#22272e", "#8a9099", "#cfd3d8"),
)
SCALE = "viridis"
# Okabe and Ito (2008), without their yellow, which is lost on white. Then Petroff's (2021) ten.
_FEW = (BLUE, ORANGE, "#009e73", "#cc79a7", "#56b4e9", RED, INK)
_MANY = (
    *("#3f90da", "#ffa90e", "#bd1f01", "#94a4a2", "#832db6"),
    *("#a96b59", "#e76300", "#b9ac70", "#717581", "#92dadd"),
)
_MARKERS = ("o", "^", "s")
_SHAPES = (*_MARKERS, "D", "v", "P", "*", "<", ">", "p", "h", "d")
_MOST_LEVELS = 200
_MOST_SINGLE = 30  # More levels, of one object or two each, are the objects' names.
_CLASS = re.compile(r"class|label|cluster|group|target|categor|digit|leiden|louvain|code|\bid$")
_MEASURE = re.compile(r"hour|day|week|month|year|time|\bage|score|rank|count|depth|dose|\bn\b")


@dataclass(frozen=True)
class Group:
    """`is_level` is false for the objects with no value, and for the rare levels put together."""

    name: str
    color: str
    marker: str = "o"
    is_level: bool = True


@dataclass(frozen=True)
class Grouping:
    """Each object's place in `groups`."""

    title: Any
    codes: Ints
    groups: list[Group]


@dataclass(frozen=True)
class Gradient:
    """Each object's number, or NaN. Dates are days from 1970."""

    title: Any
    values: Floats
    is_date: bool = False


def coloring(column: pd.Series) -> Grouping | Gradient:
    values = measurements(column)
    if values is None:
        return _grouping(column.name, *categories(column))
    is_date = pd.api.types.is_datetime64_any_dtype(column)
    distinct = pd.unique(values[~np.isnan(values)])
    if not len(distinct):
        return _grouping(column.name, np.full(len(values), -1), [])
    if (
        len(distinct) == 1
        or are_codes(values)
        or (not is_date and _are_classes(column.name, values))
    ):
        return _grouping(column.name, *categories(column.where(~np.isnan(values))))
    return Gradient(column.name, values, is_date)


def _are_classes(name: Any, values: Floats) -> bool:
    """Whether numbers run through many classes, as 1 to 26 do. Counts thin out at the top."""
    distinct, sizes = np.unique(values[~np.isnan(values)], return_counts=True)
    if (distinct % 1).any() or len(distinct) > min(_MOST_LEVELS, sizes.sum() / 3):
        return False
    words = str(name).lower().replace("_", " ")
    is_run = distinct[0] in (-1, 0, 1) and (np.diff(distinct) == 1).all()
    is_even = len(distinct) <= 50 and sizes.min() >= sizes.mean() / 3
    return bool(is_run and not _MEASURE.search(words) and (_CLASS.search(words) or is_even))


@cache
def _palette() -> list[str]:
    """After Petroff's ten, each colour is the farthest from all before it, and from the greys."""

    def seen(rgb: Floats) -> Floats:  # Lightness, and the two axes of opposed colours.
        return rgb @ [[0.45, 0.6, 0.3], [0.9, -0.6, 0.3], [0.15, 0, -0.6]]

    grid = np.array(list(product(np.linspace(0.08, 0.86, 10), repeat=3)))
    grid = grid[(seen(grid)[:, 0] > 0.25) & (seen(grid)[:, 0] < 1.05)]  # Clear on white.
    colors, places = list(_MANY), seen(grid)
    taken = seen(to_rgba_array([*colors, PALE])[:, :3])
    gaps = np.linalg.norm(places[:, None] - taken, axis=2).min(axis=1)
    while len(colors) < _MOST_LEVELS:
        colors.append(to_hex(tuple(grid[best := gaps.argmax()])))
        gaps = np.minimum(gaps, np.linalg.norm(places - places[best], axis=1))
    return colors


def shaping(column: pd.Series) -> Grouping:
    """A second grouping, which is shown by the shapes of the markers alone."""
    codes, levels = categories(column)
    if len(levels) > len(_SHAPES):
        raise InputError(f"Markers can tell {len(_SHAPES)} groups apart, not {len(levels):,}.")
    groups = [Group(level_name(x), INK, shape) for x, shape in zip(levels, _SHAPES, strict=False)]
    groups += [Group("(no value)", INK, "X", is_level=False)] * bool((codes < 0).any())
    return Grouping(column.name, codes % len(groups), groups)


def level_name(level: Any) -> str:
    """As it was probably typed: a gap in a column turns its whole numbers into floats."""
    if isinstance(level, pd.Timestamp) and level == level.normalize():
        return str(level.date())
    return str(int(level) if isinstance(level, float) and level.is_integer() else level)


def _grouping(title: Any, codes: Ints, levels: list[Any]) -> Grouping:
    sizes = np.bincount(codes[codes >= 0], minlength=len(levels))
    are_names = len(levels) > max(_MOST_SINGLE, sizes.sum() / 2)
    count = len(_MANY) if are_names else min(len(levels), _MOST_LEVELS)
    shown = np.sort(np.argsort(-sizes, kind="stable")[:count])
    colors, markers = (_FEW, _MARKERS[:1]) if count <= len(_FEW) else (_palette(), _MARKERS)
    groups = [
        Group(level_name(levels[level]), colors[at], markers[at % len(markers)])
        for at, level in enumerate(shown)
    ]
    places = np.full(len(levels) + 1, count)
    places[shown] = np.arange(count)
    if count < len(levels):
        groups.append(Group(f"({len(levels) - count:,} others)", PALE, is_level=False))
    if (codes < 0).any():
        places[-1] = len(groups)
        groups.append(Group("(no value)", PALE, "X", is_level=False))
    return Grouping(title, places[codes], groups)
