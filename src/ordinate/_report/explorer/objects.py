"""The data of the interactive map: as many objects as the page has room for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex

from ordinate import plot
from ordinate._core.arrays import Ints
from ordinate._map.mapper import parts_of
from ordinate._map.strays import Strays
from ordinate._report.blocks import as_json, picture, rounded, text
from ordinate._report.evidence import Evidence
from ordinate._report.explorer.arrows import arrow_data
from ordinate._report.explorer.columns import LONGEST_VALUE, ColorColumn, place_data
from ordinate._report.explorer.regions import color_column, region_data
from ordinate.diagnostics import Regions
from ordinate.diagnostics._circular import made_from
from ordinate.diagnostics._fit import Fit
from ordinate.diagnostics._tables import coordinates
from ordinate.plot._colors import BLUE, PALE, SCALE
from ordinate.plot._paths import Path
from ordinate.plot._regions import region_places
from ordinate.plot._text import shortened_apart
from ordinate.plot._view import axis_titles

MOST_AXES = 20
_MOST_BYTES = 12_000_000
_MOST_COMPARED = 50  # Further columns are known as features by their names alone.
_ERROR = "Error (1 is average)"
_ROLE = "Person or item"


@dataclass(frozen=True)
class Explorer:
    """`data` is about the objects in `rows`. `overview` draws all, as a still picture."""

    rows: Ints
    data: dict[str, Any]
    overview: Callable[[], str]
    is_sample: bool
    remarks: list[str]


def build(
    fit: Fit,
    metadata: pd.DataFrame,
    color: Any,
    evidence: Evidence,
    paths: Sequence[Path] = (),
    regions: Regions | None = None,
) -> Explorer:
    """`regions` are named on the map, and colour it if there is no `color`."""
    if fit.n_items:
        metadata, color = _with_roles(metadata, fit.n_items), color or _ROLE
    frame = coordinates(fit.mapper)
    n, k = frame.shape
    points = frame.to_numpy()[:, :MOST_AXES]
    titles = axis_titles(fit.mapper, frame.columns)[:MOST_AXES]
    if k == 1:
        points = np.column_stack([points, frame.iloc[:, 0].rank(method="first")])
        titles.append("Rank")
    features = made_from(fit.mapper, metadata.iloc[:, :_MOST_COMPARED])
    features += [name for name in metadata.columns[_MOST_COMPARED:] if _shapes(fit, name)]
    columns = [
        ColorColumn.of(column, name in features, points) for name, column in metadata.items()
    ]
    places, by_region = [], None
    if regions is not None and len(regions.table):
        places, by_region = region_places(regions, points), len(columns)
        columns.append(color_column(regions))
    if evidence.objects is not None:
        errors = np.full(n, np.nan)
        errors[slice(None) if fit.rows is None else fit.rows] = evidence.objects["relative"]
        columns.append(ColorColumn.of_errors(_ERROR, errors))

    def about(rows: Ints) -> dict[str, Any]:
        ids = [text(name, LONGEST_VALUE) for name in fit.names[rows].tolist()]
        labels = enumerate(shortened_apart(ids))
        return {
            "ids": ids,
            "labels": {at: label for at, label in labels if label != ids[at]},
            "points": [rounded(axis, 6) for axis in points[rows].T],
            "columns": [column.data(rows) for column in columns],
        }

    first = np.arange(n - fit.n_items, n) if fit.n_items else fit.rows
    rows, data = _within_budget(_by_priority(n, first, parts_of(fit.mapper).strays), about)
    start = None if color is None else list(metadata.columns).index(color)
    data |= {
        "total": n,
        "firstItem": len(rows) - fit.n_items,
        "axes": titles,
        "width": min(k, MOST_AXES),
        "isPlane": k > 1,
        "color": by_region if start is None else start,
        "regions": regions and region_data(regions, by_region),
        "arrows": arrow_data(points[:, :k], metadata.iloc[:, :_MOST_COMPARED], features),
        "paths": _whole_paths(paths, rows),
        "places": list(map(place_data, places)),
        "palette": {"plain": BLUE, "missing": PALE, "scale": _scale()},
    }
    remarks = []
    if len(rows) < n:
        remarks.append(
            f"The interactive map holds a random sample of {len(rows):,} of the {n:,} objects. "
            "The picture below it shows them all."
        )
    if lacking := len(paths) - len(data["paths"]):
        remarks.append(f"{lacking:,} paths are left out, since the sample lacks objects of theirs.")
    if k > MOST_AXES:
        remarks.append(f"The interactive map has the first {MOST_AXES} of the {k} axes.")
    if any(len(name) > LONGEST_VALUE for name in data["ids"]):
        remarks.append(f"Ids are cut off after {LONGEST_VALUE:,} characters.")
    plane = pd.DataFrame(frame.to_numpy()[:, :2], fit.names, titles[: min(k, 2)])
    overview = partial(_overview, plane, None if start is None else metadata.iloc[:, start])
    return Explorer(rows, data, overview, len(rows) < n, remarks)


def _with_roles(table: pd.DataFrame, n_items: int) -> pd.DataFrame:
    """The last rows are items, which form a group of their own beside the people's."""
    is_item = np.arange(len(table)) >= len(table) - n_items
    table = table.copy()
    for name in table.select_dtypes(exclude=["number", "datetime", "datetimetz"]):
        table[name] = table[name].astype(object).mask(is_item, "(item)")
    return table.assign(**{_ROLE: np.where(is_item, "item", "person")})


def _shapes(fit: Fit, name: Any) -> bool:
    reference = parts_of(fit.mapper).reference
    if reference is not None and reference.encoder is not None:
        return any(name == column.name for column in reference.encoder.features)
    return name in getattr(fit.mapper, "feature_names_in_", ())


def _whole_paths(paths: Sequence[Path], rows: Ints) -> list[list[list[int]]]:
    """Those that lie among `rows`, by their places there."""
    places = {row: place for place, row in enumerate(rows.tolist())}
    whole = (path for path in paths if all(row in places for stop in path for row in stop))
    return [[[places[row] for row in stop] for stop in path] for path in whole]


def _overview(plane: pd.DataFrame, color: pd.Series | None) -> str:
    by_place = None if color is None else color.reset_index(drop=True)
    return picture(plot.embedding, plane, (6.8, 4.8), color=by_place)


def _by_priority(n: int, fitted_rows: Ints | None, strays: Strays | None) -> Ints:
    """The order in which objects get room: outliers, then those fitted exactly, then the rest."""
    order = np.random.default_rng(0).permutation(n)
    for rows in fitted_rows, None if strays is None else strays.rows:
        if rows is not None:
            order = order[np.argsort(~np.isin(order, rows), kind="stable")]
    return order


def _within_budget(
    order: Ints, about: Callable[[Ints], dict[str, Any]]
) -> tuple[Ints, dict[str, Any]]:
    """The first rows of `order` that there is room for, in the map's order, and their data."""
    pilot = order[-2000:]
    count = min(len(order), max(1, _MOST_BYTES * len(pilot) // len(as_json(about(pilot)))))
    while True:
        rows = np.sort(order[:count])
        size = len(as_json(data := about(rows)))
        if size <= 1.1 * _MOST_BYTES or count == 1:
            return rows, data
        count = max(1, count * _MOST_BYTES // size)


def _scale() -> list[str]:
    return [to_hex(color) for color in colormaps[SCALE](np.linspace(0, 1, 64))]
