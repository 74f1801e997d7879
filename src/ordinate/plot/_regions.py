"""A map's regions as colours and as names, in a figure and on the page."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ordinate import diagnostics
from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError
from ordinate.diagnostics import Regions
from ordinate.plot._colors import PALE, Group, Grouping, coloring
from ordinate.plot._places import Place
from ordinate.plot._view import View

_LETTERS_IN_VIEW, _LETTERS_A_FRAME = 700, 8  # More names than fit this would bury the map.
_LONGEST_ON_TOP = 26  # A longer name stands beside its region, which it would hide.


def regions_of(map: Any, asked: Any, n: int) -> Regions | None:
    """What the option `regions` asks for."""
    if asked is None or isinstance(asked, bool):
        return diagnostics.regions(map) if asked else None
    if not isinstance(asked, Regions) or len(asked.labels) != n:
        raise InputError("regions must be True, or what diagnostics.regions found on this map.")
    return asked


def region_column(found: Regions) -> pd.Series:
    """Each object's region as a category, whose code is its label."""
    return pd.Series(
        pd.Categorical.from_codes(found.labels, found.table["name"]), name="Region of the map"
    )


def region_colors(found: Regions) -> Grouping:
    colors = coloring(region_column(found))
    assert isinstance(colors, Grouping)
    if (found.labels < 0).any():
        colors.groups[-1] = Group("(none)", PALE, is_level=False)
    return colors


def region_places(found: Regions, points: Floats, colors: Grouping | None = None) -> list[Place]:
    """Each level is named from the magnification at which its names have room."""
    levels, places = found.levels, []
    letters = [sum(len(name) + _LETTERS_A_FRAME for name in each.table["name"]) for each in levels]
    zooms = [None, *np.sqrt(np.maximum.accumulate(letters)[1:] / _LETTERS_IN_VIEW).tolist(), None]
    # A level that has room on the whole map stays when one zooms out, and needs no coarser one.
    first = max(k for k, zoom in enumerate(zooms[:-1]) if zoom is None or zoom <= 1)
    zooms[first] = None
    for k, level in list(enumerate(levels))[first:]:
        for region, name in enumerate(level.table["name"]):
            is_in = level.labels.to_numpy() == region
            color = (
                colors.groups[colors.codes[is_in][0]].color if colors and level is found else None
            )
            place = Place.among(points[is_in], name, color)
            radius = place.radius * (len(name) <= _LONGEST_ON_TOP)
            places.append(replace(place, radius=radius, zoom=(zooms[k], zooms[k + 1])))
    return places


def named_places(found: Regions, view: View, colors: Grouping | None) -> list[Place]:
    """The regions, or else the traits that rise across the map, where they are highest."""
    if len(found.table):
        return region_places(found, view.points, colors)
    tops = view.project(found.along.iloc[:, 3:], "regions")
    return [Place(*each) for each in zip(found.along["trait"], tops, strict=True)]
