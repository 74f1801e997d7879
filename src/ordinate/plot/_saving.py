"""Figures written to files, with no display."""

import re
import textwrap
import warnings
from collections.abc import Callable
from math import prod
from pathlib import Path
from typing import Any, BinaryIO

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ordinate._core.errors import InputError, warn
from ordinate._core.files import PathLike, replacing
from ordinate._map.mapper import Mapper
from ordinate.diagnostics._fit import Fit, map_ids
from ordinate.plot._map import embedding
from ordinate.plot._text import literal
from ordinate.plot._titles import figure_title
from ordinate.plot._view import named_rows

_METADATA: dict[str, dict[str, Any]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
# Text stays text, which can be searched and edited, and the same figure gives the same bytes.
_SETTINGS: Any = {"svg.fonttype": "none", "svg.hashsalt": "ordinate", "pdf.fonttype": 42}
_FEW_NAMES, _LETTERS_PER_INCH = 40, 13
_NAMES_PER_SQUARE_INCH = 2
_NARROW = 5  # Inches. One column of a journal takes smaller type.
_DPI, _PRINT_DPI = 200, 300  # A figure of a stated size is meant for a journal.
_LACKS_GLYPH = r"Glyph (\d+) .*missing from|Matplotlib currently does not support \w+ natively"


def check_figure_path(path: PathLike) -> str:
    """The format that a file's extension asks for."""
    extension = Path(path).suffix.lower().removeprefix(".")
    if extension not in _METADATA:
        raise InputError(f"A figure's name must end in .png, .svg or .pdf, unlike {str(path)!r}.")
    return extension


def save_figure(
    path: PathLike,
    fitted: Mapper,
    /,
    *,
    title: str | None = None,
    size: tuple[float, float] | None = None,
    **overlays: Any,
) -> None:
    """Draw the map into a file, whose `size` is in inches. `overlays` go to `embedding`."""
    fit = Fit.of(fitted)
    named = fit.n_items or len(named_rows(map_ids(fitted), overlays.get("labels")))
    if size and overlays.get("labels") is None and named > _NAMES_PER_SQUARE_INCH * prod(size):
        overlays["labels"] = []  # They would bury the points.
    figure = Figure(size or ((11, 8) if named > _FEW_NAMES else (8, 6)), layout="constrained")
    with matplotlib.rc_context({"font.size": 8} if figure.get_figwidth() < _NARROW else {}):
        ax = embedding(fitted, **overlays, ax=figure.subplots())
        _entitle(ax, figure_title(fit) if title is None else title, figure.get_figwidth())
        _save(figure, path, _PRINT_DPI if size else _DPI)


def _entitle(ax: Axes, text: str, width: float) -> None:
    # Matplotlib's own wrapping would read dollar signs as mathematics.
    lines = textwrap.wrap(text, int(_LETTERS_PER_INCH * (width - 0.8)))
    label = ax.set_title(**literal(text, "label"), loc="left", fontsize="medium")
    label.set_text("\n".join(literal(line, "text")["text"] for line in lines))


def save_drawn(path: PathLike, draw: Callable[..., Any], *args: Any, **options: Any) -> None:
    """Write the figure of one of the functions of `plot`."""
    figure = Figure(figsize=(6, 4.5), layout="constrained")
    draw(*args, **options, ax=figure.subplots())
    _save(figure, path)


def _save(figure: Figure, path: PathLike, dpi: int = _DPI) -> None:
    extension = check_figure_path(path)
    with replacing(path) as stream:
        lacking = write_figure(figure, stream, extension, dpi)
    if lacking and extension != "svg":
        warn(
            f"No installed font has {lacking[:10]!r}, so {Path(path).name} shows boxes instead. "
            "Install one, or save as .svg, which leaves the text to the viewer."
        )


def write_figure(figure: Figure, stream: BinaryIO, extension: str, dpi: int = _DPI) -> str:
    """Returns the characters that no font had, instead of Matplotlib's warning for each."""
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", _LACKS_GLYPH)
        figure.savefig(stream, format=extension, dpi=dpi, metadata=_METADATA[extension])
    lacking = set()
    for warning in caught:
        if not (match := re.match(_LACKS_GLYPH, str(warning.message))):
            warnings.warn(warning.message, stacklevel=2)
        elif match[1]:
            lacking.add(chr(int(match[1])))
    return "".join(sorted(lacking))
