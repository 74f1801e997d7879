"""The columns by which the interactive map is coloured."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats, Ints
from ordinate._report.blocks import rounded, text
from ordinate.diagnostics._tables import categories
from ordinate.plot._colors import Gradient, Grouping, coloring, level_name
from ordinate.plot._text import shortened, shortened_apart

LONGEST_VALUE = 2000  # Of an id or a text. It leaves room for a marker gene's sequence.
_SYMBOLS = {"o": "circle", "^": "triangle", "s": "square", "X": "cross"}


@dataclass(frozen=True)
class ColorColumn:
    """The colours come from all objects, so that every sample of them is coloured alike."""

    colors: Grouping | Gradient
    categories: tuple[Ints, list[Any]] | None = None
    is_error: bool = False
    is_feature: bool = False  # Whether it shaped the map.

    @classmethod
    def of(cls, column: pd.Series, is_feature: bool) -> Self:
        colors = coloring(column)
        levels = categories(column) if isinstance(colors, Grouping) else None
        return cls(colors, levels, is_feature=is_feature)

    @classmethod
    def of_errors(cls, name: str, errors: Floats) -> Self:
        """Each trial of a search has its own values of this column."""
        return cls(Gradient(name, errors.round(2)), is_error=True)

    def data(self, rows: Ints) -> dict[str, Any]:
        """Numbers as `values`. Otherwise `codes` of `levels`, each in one of `groups`."""
        colors = self.colors
        names: dict[str, Any] = {"name": text(colors.title), "label": shortened(colors.title)}
        names["isFeature"] = self.is_feature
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
        labels = shortened_apart([group.name for group in colors.groups])
        return names | {
            "codes": places.tolist(),
            "levels": [
                None if code < 0 else text(level_name(levels[code]), LONGEST_VALUE) for code in used
            ],
            "groupOf": colors.codes[rows[first]].tolist(),
            "groups": [
                {
                    "name": text(g.name),
                    "label": label,
                    "color": g.color,
                    "symbol": _SYMBOLS[g.marker],
                }
                for g, label in zip(colors.groups, labels, strict=True)
            ],
        }
