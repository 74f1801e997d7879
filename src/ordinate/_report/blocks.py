"""What the page is made of: panels with a picture or a table, and data for its scripts."""

import base64
import io
import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from jinja2.utils import htmlsafe_json_dumps
from matplotlib.figure import Figure

from ordinate._core.arrays import Floats
from ordinate.plot._saving import write_figure

_LONGEST_TEXT = 300
_PHONE_CHARACTERS = 42  # As many as fit across a table, also in the narrowest panel.
_PANEL_INCHES = (3.7, 3.2)  # As wide as a phone, so that its text need not shrink.


@dataclass(frozen=True)
class TextTable:
    """Cells as text. `numeric` tells the columns that are set flush right."""

    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]

    @classmethod
    def of(cls, frame: pd.DataFrame, decimals: int | None = None) -> "TextTable":
        numeric = [pd.api.types.is_any_real_numeric_dtype(dtype) for dtype in frame.dtypes]
        columns = [_cells(column, decimals) for _, column in frame.items()]
        return cls(
            list(map(text, frame.columns)), list(map(list, zip(*columns, strict=True))), numeric
        )

    @property
    def is_wide(self) -> bool:
        """Whether a phone has no room for the columns side by side."""
        columns = zip(self.header, *self.rows, strict=True)
        return sum(2 + max(map(len, column)) for column in columns) > _PHONE_CHARACTERS


@dataclass(frozen=True)
class Panel:
    title: str
    caption: str
    picture: str | None = None
    table: TextTable | None = None


def text(value: Any, longest: int = _LONGEST_TEXT) -> str:
    """A value as text, cut short so that a few very long names cannot fill the page."""
    whole = str(value)
    return whole if len(whole) <= longest else whole[:longest] + "…"


def _cells(column: pd.Series, decimals: int | None) -> list[str]:
    """A gap turns a column of whole numbers into floats, which still get no decimals."""
    if pd.api.types.is_float_dtype(column) and decimals is None:
        known = column.dropna()
        decimals = 0 if ((known == known.round()) & (known.abs() < 1e9)).all() else None
    return ["" if value is None else cell(value, decimals) for value in column.tolist()]


def cell(value: Any, decimals: int | None = None) -> str:
    """A float gets its `decimals`, or else three significant digits."""
    if isinstance(value, bool | Integral) or not isinstance(value, Real):
        return text(value)
    number = float(value)
    if np.isnan(number):
        return "–"
    if decimals is None and 100 <= abs(number) < 1e9:
        decimals = 0
    digits = f"{number:#.3g}" if decimals is None else f"{number:,.{decimals}f}"
    return digits.replace("-", "−")


def picture(
    draw: Callable[..., Any], subject: Any, size: Any = _PANEL_INCHES, **options: Any
) -> str:
    """A figure as a data URL. In SVG its text is set by the browser, which has more fonts."""
    figure, stream = Figure(figsize=size, layout="constrained"), io.BytesIO()
    draw(subject, ax=figure.subplots(), **options)
    write_figure(figure, stream, "svg")
    return "data:image/svg+xml;base64," + base64.b64encode(stream.getvalue()).decode()


def rounded(values: Floats, digits: int) -> list[float | None]:
    """Short numbers for JSON, which has no NaN. Whole ones keep all their digits."""

    def short(number: float) -> float | None:
        if number.is_integer() and abs(number) < 2**53:
            return int(number)
        return float(f"{number:.{digits}g}") if math.isfinite(number) else None

    return list(map(short, values.astype(float).tolist()))


def as_json(data: Any) -> str:
    """JSON in which nothing can end the script element that holds it."""
    return htmlsafe_json_dumps(data, separators=(",", ":"), allow_nan=False)
