"""The plane in which a map is shown, and the objects that are named in it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ordinate._core.arrays import Floats, Ints
from ordinate._core.errors import InputError, listing
from ordinate._core.words import axis_names
from ordinate._inputs.ids import Matcher
from ordinate._inputs.objects import labels as own_labels
from ordinate._map.mapper import Mapper
from ordinate._models import ClassicalMDS
from ordinate.diagnostics._fit import Fit
from ordinate.diagnostics._tables import chosen_axes, coordinates
from ordinate.plot._axes import equal_scales, name_axes

MOST_NAMED_UNASKED = 100
_MOST_NAMED = 1000


class View:
    """Two axes of a map. A single axis is shown against the objects' ranks along it."""

    def __init__(self, map: Any, dims: Sequence[int] | None) -> None:
        self.frame = coordinates(map)
        self.dims = (1, 2)[: self.frame.shape[1]] if dims is None else dims
        self.shown = chosen_axes(self.frame, self.dims)
        if len(self.dims) > 2:
            raise InputError(f"A figure shows one or two axes, not dims={dims!r}.")
        self.is_plane = len(self.dims) == 2
        titles = axis_titles(map, self.frame.columns)
        self._titles = [*(titles[dim - 1] for dim in self.dims), "Rank"][:2]
        self.points = self.shown.to_numpy()
        if not self.is_plane:
            ranks = self.shown.iloc[:, 0].rank(method="first")
            self.points = np.column_stack([self.points, ranks])

    def project(self, frame: pd.DataFrame, name: str) -> Floats:
        """Other coordinates on the same axes as the map."""
        if frame.shape[1] != self.frame.shape[1]:
            raise InputError(
                f"{name} must be coordinates on the map's {self.frame.shape[1]} axes, as from "
                f"transform, but it has {frame.shape[1]} columns."
            )
        points = chosen_axes(frame, self.dims).to_numpy()
        if self.is_plane:
            return points
        ranks = np.searchsorted(np.sort(self.points[:, 0]), points[:, 0]) + 0.5
        return np.column_stack([points, ranks])

    def require_plane(self, what: str) -> None:
        if not self.is_plane:
            raise InputError(f"{what} can be drawn only on a map of two or more axes.")

    def finish(self, ax: Axes, has_labels: bool) -> None:
        name_axes(ax, *self._titles)
        ax.margins(0.1 if has_labels else 0.04)
        if self.is_plane:
            equal_scales(ax)


def axis_titles(map: Any, columns: Sequence[Any]) -> list[str]:
    """Only in classical scaling does an axis account for a share of the data's variance."""
    if list(columns) != axis_names(len(columns)):
        return [str(column) for column in columns]
    titles = [f"Dimension {axis + 1}" for axis in range(len(columns))]
    fit = Fit.of(map) if isinstance(map, Mapper) else None
    if (
        fit
        and fit.fitted
        and isinstance(fit.estimator, ClassicalMDS)
        and (axes := fit.map.layout.axes)
    ):
        return [f"{title} ({share:.1%})" for title, share in zip(titles, axes.shares, strict=True)]
    return titles


def named_rows(ids: pd.Index, labels: Any) -> Ints:
    """The rows that the option `labels` asks to name."""
    if labels is None:
        labels = own_labels(ids) is not None and len(ids) <= MOST_NAMED_UNASKED
    if isinstance(labels, bool | np.bool_):
        rows = np.arange(len(ids) if labels else 0)
    else:
        wanted = [labels] if isinstance(labels, str) or not np.iterable(labels) else labels
        names, (codes, distinct) = pd.Index(list(wanted), dtype=object), pd.factorize(ids.map(str))
        found = Matcher(distinct).positions(names)  # An id that is repeated names all its rows.
        if len(unknown := names[found < 0]):
            raise InputError(f"labels must be ids of the map, which has no {listing(unknown)}.")
        rows = np.flatnonzero(np.isin(codes, found))
    if len(rows) > _MOST_NAMED:
        raise InputError(
            f"No figure has room for {len(rows):,} labels. Give labels a list of at most "
            f"{_MOST_NAMED:,} ids."
        )
    return rows
