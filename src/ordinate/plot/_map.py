"""The map itself."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ordinate._core.arrays import Floats
from ordinate._core.checks import check_choice, check_number
from ordinate._core.errors import InputError
from ordinate._inputs.objects import labels as own_labels
from ordinate._map.mapper import Mapper, parts_of
from ordinate.diagnostics._fit import Fit
from ordinate.diagnostics._tables import aligned_column, coordinates
from ordinate.plot._axes import key, legend_beside, prepared, scatter, with_section
from ordinate.plot._colors import BLUE, INK, RED, Gradient, Grouping, coloring, shaping
from ordinate.plot._density import DensityGrid
from ordinate.plot._labels import Labels
from ordinate.plot._overlays import draw_outlines, draw_surface, draw_variables
from ordinate.plot._paths import draw_paths, paths_of
from ordinate.plot._places import draw_places, group_places
from ordinate.plot._points import draw_points, marker_style
from ordinate.plot._regions import named_places, region_colors, regions_of
from ordinate.plot._view import MOST_NAMED_UNASKED, View, named_rows

_MOST_AS_MARKERS = 20_000
_MOST_SPECIES_NAMED = 40
_MOST_OUTLIERS_NAMED = 10
_MOST_KEYS = 48


def embedding(
    map: Any,
    *,
    color: Any = None,
    marker: Any = None,
    path: Any = None,
    units: Any = None,
    labels: Any = None,
    dims: Sequence[int] | None = None,
    regions: Any = None,
    outline: str | None = None,
    variables: Any = None,
    max_p: float | None = None,
    species: Any = None,
    surface: Any = None,
    items: Any = None,
    new: Any = None,
    outliers: Sequence[int] | None = None,
    density: bool | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a map, with equal scales on both axes.

    Parameters
    ----------
    map : fitted estimator, DataFrame or array
    color : Series or array, optional
        A value for each object, matched by id if both sides have ids. Text, categories and
        numbers that look like codes are groups. Other numbers, and dates, are a scale. More than 7
        groups are named where they lie, unless `labels` is false.
    marker : Series or array, optional
        A second grouping, of up to 12 groups, which is shown by the markers' shapes.
    path, units : Series or array, optional
        Join the objects of each unit in the order of `path`: numbers, dates, pandas categories, or
        names such as "week 2". The line goes through the mean of a unit's objects that tie.
    labels : bool or list of ids, optional
        The objects to name. By default all, if they have ids, are at most 100 and have no `items`
        beside them. A label that finds no room is left out.
    dims : (int, int), optional
        The axes to show, counted from 1. A single one is shown against rank.
    regions : bool or Regions, optional
        Write the names from `diagnostics.regions`, and colour by region unless there is a `color`.
        A map without regions gets the traits that rise across it, where they are highest.
    outline : {"hull", "ellipse"}, optional
        Around each group of `color`. An ellipse holds 95% of a normal distribution like it.
    variables : FittedVariables, optional
        Arrows and centroids from `diagnostics.fit_variables`.
    max_p : float, optional
        Draw only the variables whose p-value is at most this.
    species : DataFrame, optional
        From `diagnostics.species_scores`. Up to 40 are named, where that hides no object.
    surface : Surface, optional
        Contours from `diagnostics.fit_surface`.
    items : DataFrame, optional
        Coordinates to draw as named squares. By default, those of a fitted `Unfolding`.
    new : DataFrame or array, optional
        The coordinates of new objects, from `transform`. Those that `place` flagged are marked.
    outliers : list of int, optional
        The rows to ring as not to scale. By default, those that the fit set aside.
    density : bool, optional
        Draw cells shaded by their number of objects. By default, above 20,000 objects.
    ax : Axes, optional
    """
    view = View(map, dims)
    ids, points = view.frame.index, view.points
    colors = None if color is None else coloring(aligned_column(ids, color, "color"))
    found = regions_of(map, regions, len(points))
    by_region = region_colors(found) if found and len(found.table) and not colors else None
    colors = colors or by_region
    shapes = None if marker is None else shaping(aligned_column(ids, marker, "marker"))
    if shapes and density:
        raise InputError("marker cannot go with density, which draws no markers.")
    owners = None if units is None else aligned_column(ids, units, "units")
    paths = [] if path is None else paths_of(aligned_column(ids, path, "path"), owners)
    items = _items_of(map) if items is None else items
    rows = named_rows(ids, False if labels is None and items is not None else labels)
    if max_p is not None:
        check_number("max_p", max_p, at_least=0, at_most=1)
    if outline is not None:
        check_choice("outline", outline, ("hull", "ellipse"))
        view.require_plane("Outlines")
        if not isinstance(colors, Grouping):
            raise InputError("outline needs groups: give color a column of text or categories.")

    ax = prepared(ax)
    as_density = len(points) > _MOST_AS_MARKERS and not shapes if density is None else density
    cells = DensityGrid(points, square=view.is_plane) if as_density else None
    entries = draw_points(ax, points, colors, cells, shapes)
    if paths:
        draw_paths(ax, points, paths, colors)
    if outline is not None and isinstance(colors, Grouping):
        draw_outlines(ax, points, colors, outline)
    if surface is not None:
        entries.append(draw_surface(ax, view, surface))
    texts = Labels(ax)
    texts.avoid(points)
    if found is not None:
        draw_places(texts, named_places(found, view, by_region))
    if by_region:  # The names say what the colours are.
        colors, entries = None, []
    if isinstance(colors, Grouping) and labels is not False:
        draw_places(texts, group_places(points, colors).values())
        entries = _largest(entries, colors)
    if items is not None:
        people = [] if entries or colors else [(key(BLUE), "People")]
        entries += [*people, _draw_items(ax, view, coordinates(items), texts)]
    if variables is not None:
        draw_variables(ax, view, variables, max_p, texts)
    if new is not None:
        entries += _draw_new(ax, view, new, labels is not False, texts)
    if len(far := _outliers_of(map) if outliers is None else list(outliers)):
        entries.append(_ring(ax, points[far]))
        rows = np.union1d(rows, far[:_MOST_OUTLIERS_NAMED]) if labels is None else rows
    for row in rows:
        texts.add(ids[row], points[row])
    if species is not None:
        entries.append(_draw_species(ax, view, coordinates(species), texts))
    if shapes:
        keys = [(key(group.color, group.marker), group.name) for group in shapes.groups]
        entries = with_section(entries, shapes.title, keys)
    if entries:
        gap = 0.75 if shapes and isinstance(colors, Gradient) else 0
        legend_beside(ax, entries, colors.title if isinstance(colors, Grouping) else None, gap)
    view.finish(ax, has_labels=bool(ax.texts))
    return ax


def _largest(entries: list[Any], grouping: Grouping) -> list[Any]:
    """A longer legend would leave no room for the map."""
    more = len(grouping.groups) - _MOST_KEYS + 1
    if more <= 1:
        return entries
    left_out = set(np.argsort(-np.bincount(grouping.codes), kind="stable")[-more:].tolist())
    kept = [entry for code, entry in enumerate(entries) if code not in left_out]
    return [*kept, (key("none"), f"and {more} more")]


def _items_of(map: Any) -> pd.DataFrame | None:
    """The items of an unfolding, by name."""
    if not isinstance(map, Mapper) or not (fit := Fit.of(map)).n_items:
        return None
    return coordinates(fit.mapper)[-fit.n_items :]


def _outliers_of(map: Any) -> list[int]:
    """The rows that a fit set aside."""
    strays = parts_of(map).strays if isinstance(map, Mapper) else None
    return [] if strays is None else strays.rows.tolist()


def _draw_items(ax: Axes, view: View, items: pd.DataFrame, texts: Labels) -> tuple[Any, str]:
    points = view.project(items, "items")
    scatter(ax, points, s=45, marker="s", color=INK, edgecolors="white", zorder=4)
    texts.add_all(items.index[:MOST_NAMED_UNASKED], points, fontweight="bold")
    return key(INK, "s"), "Items"


def _ring(ax: Axes, points: Floats) -> tuple[Any, str]:
    """An outlier's place is not to scale, and among many objects one dot is easily missed."""
    scatter(ax, points, s=70, marker="o", color="none", edgecolors=RED, linewidths=1, zorder=3)
    return key("none", "o", markeredgecolor=RED), "Outlier, not to scale"


def _draw_new(
    ax: Axes, view: View, new: Any, may_name: bool, texts: Labels
) -> list[tuple[Any, str]]:
    flagged = None
    if isinstance(new, pd.DataFrame) and "flagged" in new:
        flagged, new = new["flagged"].to_numpy(bool), new.filter(regex=r"^dim\d+$")
    points = view.project(new := coordinates(new), "new")
    flagged = np.zeros(len(new), bool) if flagged is None else flagged
    style = marker_style(len(points)) | {"edgecolors": INK, "zorder": 3}
    style["linewidths"] = 1.1 if len(points) <= 300 else 0.4
    entries = []
    for rows, color, name in (~flagged, "white", "New objects"), (flagged, RED, "New and flagged"):
        if rows.any():
            scatter(ax, points[rows], marker="D", color=color, **style)
            entries.append((key(color, "D", markeredgecolor=INK), name))
    named = flagged if len(new) > MOST_NAMED_UNASKED else np.ones(len(new), bool)
    if may_name and own_labels(new.index) is not None and named.sum() <= MOST_NAMED_UNASKED:
        texts.add_all(new.index[named], points[named], fontweight="bold")
    return entries


def _draw_species(ax: Axes, view: View, species: pd.DataFrame, texts: Labels) -> tuple[Any, str]:
    points = view.project(species, "species")
    scatter(ax, points, s=16, marker="+", color=RED, linewidths=0.8, zorder=0.9)
    texts.protect()
    texts.avoid(points)
    # Those far from the centre tell most about the map, and so are named first.
    remoteness = ((points - view.points.mean(axis=0)) ** 2).sum(axis=1)
    for row in (-remoteness).argsort(kind="stable")[:_MOST_SPECIES_NAMED]:
        texts.add(species.index[row], points[row], color=RED, fontsize=7, fontstyle="italic")
    return key(RED, "+"), "Species"
