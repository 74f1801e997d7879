"""Figures written to files, with no display."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ordinate._core.errors import InputError, warn
from ordinate._core.files import PathLike, replacing
from ordinate.diagnostics._fit import Fit
from ordinate.diagnostics._tables import coordinates
from ordinate.plot._axes import name_axes
from ordinate.plot._map import embedding
from ordinate.plot._text import literal
from ordinate.plot._view import axis_titles

_METADATA: dict[str, dict[str, Any]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
# Text stays text, which can be searched and edited, and the same figure gives the same bytes.
_SETTINGS: Any = {"svg.fonttype": "none", "svg.hashsalt": "ordinate", "pdf.fonttype": 42}
_LACKS_GLYPH = r"Glyph (\d+) .*missing from|Matplotlib currently does not support \w+ natively"


def check_figure_path(path: PathLike) -> str:
    """The format that a file's extension asks for."""
    extension = Path(path).suffix.lower().removeprefix(".")
    if extension not in _METADATA:
        raise InputError(f"A figure's name must end in .png, .svg or .pdf, unlike {str(path)!r}.")
    return extension


def save_figure(
    path: PathLike, fitted: Any, *, ids: Sequence[Any] | None = None, color: Any = None
) -> None:
    """Draw the map into a file. `ids` and `color` are in the order of its objects."""
    extension, fit = check_figure_path(path), Fit.of(fitted)
    frame = coordinates(fitted)
    if ids is not None:
        frame = frame.set_axis(pd.Index(ids))
    if color is not None:
        color = pd.Series(color).set_axis(frame.index)
    figure = Figure(figsize=(8, 6), layout="constrained")
    ax = embedding(frame, color=color, ax=figure.subplots())
    name_axes(ax, *[*axis_titles(fitted, frame.columns), ax.get_ylabel()][:2])
    ax.set_title(**literal(_title(fit), "label"), loc="left", fontsize="medium")
    with replacing(path) as stream:
        lacking = write_figure(figure, stream, extension)
    if lacking and extension != "svg":
        warn(
            f"No installed font has {lacking[:10]!r}, so {Path(path).name} shows boxes instead. "
            "Install one, or save as .svg, which leaves the text to the viewer."
        )


def write_figure(figure: Figure, stream: BinaryIO, extension: str) -> str:
    """Returns the characters that no font had, instead of Matplotlib's warning for each."""
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", _LACKS_GLYPH)
        figure.savefig(stream, format=extension, dpi=200, metadata=_METADATA[extension])
    lacking = set()
    for warning in caught:
        if not (match := re.match(_LACKS_GLYPH, str(warning.message))):
            warnings.warn(warning.message, stacklevel=2)
        elif match[1]:
            lacking.add(chr(int(match[1])))
    return "".join(sorted(lacking))


def model_name(fit: Fit) -> str:
    level = getattr(fit.estimator, "level", None)
    name = type(fit.estimator).__name__
    name = f"{level.capitalize()} MDS" if name == "MDS" and level else name
    return "Non-metric MDS" if level == "ordinal" else name


def _title(fit: Fit) -> str:
    n, stress = len(fit.mapper.embedding_), fit.mapper.stress_
    title = f"{model_name(fit)}{'' if fit.search is None else ', tuned'}: {n:,} objects"
    if np.isnan(stress):
        return title
    is_sampled = fit.rows is not None and len(fit.rows) < n
    return f"{title}, stress {stress:.3f}" + (f" on {len(fit.ids):,} of them" if is_sampled else "")
