"""The axes, legends and colour bars that all figures share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from ordinate.plot._text import literal, shortened, shortened_apart

_LEGEND_ROWS = 16


def prepared(ax: Axes | None) -> Axes:
    if ax is None:
        import matplotlib.pyplot as plt  # It picks a backend, which saving a file has no need of.

        ax = plt.subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def name_axes(ax: Axes, x: Any, y: Any) -> None:
    ax.set_xlabel(**literal(x, "xlabel"))
    ax.set_ylabel(**literal(y, "ylabel"))


def equal_scales(ax: Axes) -> None:
    """Distances on the page must be those of the map."""
    is_shared = len(ax.get_shared_x_axes().get_siblings(ax)) > 1
    is_shared |= len(ax.get_shared_y_axes().get_siblings(ax)) > 1
    ax.set_aspect("equal", adjustable="box" if is_shared else "datalim")


def whole_ticks(axis: Any) -> None:
    axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def name_ticks(axis: Any, names: Sequence[Any], **style: Any) -> None:
    """Ticks at 0, 1, 2 and so on."""
    texts = [literal(name, "text") for name in shortened_apart(names)]
    axis.set_ticks(range(len(texts)), [text["text"] for text in texts])
    for label, text in zip(axis.get_ticklabels(), texts, strict=True):
        label.set(**text, **style)


def scatter(ax: Axes, points: Any, **style: Any) -> Any:
    """Markers at n × 2 points."""
    return ax.scatter(*np.asarray(points, float).T, **style)


def key(color: Any, marker: str = "o", **style: Any) -> Line2D:
    """A legend's symbol for points, of a legible size whatever theirs."""
    return Line2D([], [], color=color, marker=marker, linestyle="", markersize=6, **style)


def with_section(entries: list[Any], title: Any, more: list[Any]) -> list[tuple[Any, str]]:
    """A legend's entries, and `more` under a title. In two columns, each has its own."""
    blank = Line2D([], [], visible=False)
    parts = [entries, more if title is None else [(blank, str(title)), *more]]
    rows = max(map(len, parts)) if sum(map(len, parts)) > _LEGEND_ROWS else 0
    return [entry for part in parts for entry in part + [(blank, "")] * (rows - len(part))]


def legend_beside(
    ax: Axes, entries: Sequence[tuple[Any, str]], title: Any = None, gap: float = 0
) -> None:
    """`gap` is the room to leave for a colour bar, in inches."""
    beyond = ax.transAxes + ScaledTranslation(gap, 0, ax.figure.dpi_scale_trans)
    columns = -(-len(entries) // _LEGEND_ROWS)
    legend = _legend(
        ax,
        entries,
        loc="upper left",
        bbox_to_anchor=(1.02, 1),
        bbox_transform=beyond,
        ncols=columns,
    )
    if title is not None:
        legend.set_title("-")
        legend.get_title().set(**literal(shortened(title), "text"), fontweight="bold", size="small")


def legend_above(ax: Axes, entries: Sequence[tuple[Any, str]]) -> None:
    _legend(ax, entries, loc="lower left", bbox_to_anchor=(0, 1), ncols=len(entries))


def _legend(ax: Axes, entries: Sequence[tuple[Any, str]], **place: Any) -> Any:
    # Names are set afterwards, because Matplotlib hides one that begins with an underscore.
    legend = ax.legend(
        [handle for handle, _ in entries],
        ["-"] * len(entries),
        frameon=False,
        fontsize="small",
        alignment="left",
        borderaxespad=0,
        handlelength=1.3,
        handletextpad=0.4,
        columnspacing=1.2,
        **place,
    )
    names = shortened_apart(name for _, name in entries)
    for text, name, (handle, _) in zip(legend.get_texts(), names, entries, strict=True):
        text.set(**literal(name, "text"), fontweight="normal" if handle.get_visible() else "bold")
    return legend


def color_bar(ax: Axes, mappable: Any, title: Any) -> Any:
    # As an inset, the bar follows the axes and leaves the rest of the caller's figure alone.
    bar = ax.figure.colorbar(mappable, cax=ax.inset_axes((1.03, 0.0, 0.03, 0.6)))
    bar.outline.set_visible(False)
    bar.ax.tick_params(labelsize="small")
    bar.set_label(**literal(shortened(title or ""), "label"), size="small")
    return bar
