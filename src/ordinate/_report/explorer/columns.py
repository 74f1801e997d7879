"""The columns by which the interactive map is coloured."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats, Ints
from ordinate._report.blocks import rounded, text
from ordinate.diagnostics._tables import categories
from ordinate.plot._colors import Gradient, Grouping, coloring, level_name
from ordinate.plot._places import Place, group_places

LONGEST_VALUE = 2000  # Of an id or a text. It leaves room for a marker gene's sequence.
_SYMBOLS = {"o": "circle", "^": "triangle", "s": "square", "X": "cross"}


def place_data(place: Place) -> dict[str, Any]:
    """As places.js takes it."""
    where = {"point": rounded(place.point, 6), "radius": min(place.radius, 1e300)}
    return where | {"name": text(place.name, 100), "color": place.color, "zoom": place.zoom}


@dataclass(frozen=True)
class ColorColumn:
    """The colours come from all objects, so that every sample of them is coloured alike."""

    colors: Grouping | Gradient
    categories: tuple[Ints, list[Any]] | None = None
    is_error: bool = False
    is_feature: bool = False  # Whether it shaped the map.
    places: dict[int, Place] = field(default_factory=dict)  # By the code of a group.

    @classmethod
    def of(cls, column: pd.Series, is_feature: bool, points: Floats) -> Self:
        colors = coloring(column)
        if isinstance(colors, Gradient):
            return cls(colors, is_feature=is_feature)
        return cls(colors, categories(column), False, is_feature, group_places(points, colors))

    @classmethod
    def of_errors(cls, name: str, errors: Floats) -> Self:
        """Each trial of a search has its own values of this column."""
        return cls(Gradient(name, errors.round(2)), is_error=True)

    def data(self, rows: Ints) -> dict[str, Any]:
        """Numbers as `values`. Otherwise `codes` of `levels`, each in one of `groups`."""
        colors = self.colors
        names: dict[str, Any] = {"name": text(colors.title), "isFeature": self.is_feature}
        if isinstance(colors, Gradient):
            return names | {
                "values": rounded(colors.values[rows], 12),
                "range": rounded(
                    np.array([np.nanmin(colors.values), np.nanmax(colors.values)]), 12
                ),
                "isDate": colors.is_date,
                "isError": self.is_error,
            }
        assert self.categories is not None
        codes, levels = self.categories
        used, first, places = np.unique(codes[rows], return_index=True, return_inverse=True)
        return names | {
            "codes": places.tolist(),
            "levels": [
                None if code < 0 else text(level_name(levels[code]), LONGEST_VALUE) for code in used
            ],
            "groupOf": colors.codes[rows[first]].tolist(),
            "groups": [
                {
                    "name": text(g.name),
                    "place": place_data(self.places[code]) if code in self.places else None,
                    "color": g.color,
                    "symbol": _SYMBOLS[g.marker],
                }
                for code, g in enumerate(colors.groups)
            ],
        }
