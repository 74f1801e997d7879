"""Figures of how objects move: among refits, and from one map to another."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch

from ordinate._core.errors import InputError
from ordinate.diagnostics import ProcrustesFit, Stability
from ordinate.plot._axes import key, legend_above, prepared, scatter
from ordinate.plot._colors import BLUE, GREY, ORANGE
from ordinate.plot._labels import Labels
from ordinate.plot._outlines import ellipse
from ordinate.plot._points import marker_style
from ordinate.plot._view import View, named_rows


def stability(
    result: Stability,
    *,
    labels: Any = None,
    dims: Sequence[int] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each object in its 95% ellipse, from `diagnostics.jackknife` or `diagnostics.bootstrap`.

    `labels` and `dims` are as in `embedding`.
    """
    if not isinstance(result, Stability):
        raise InputError("This needs the result of diagnostics.jackknife or diagnostics.bootstrap.")
    view = View(result.objects.iloc[:, : result.replicates.shape[2]], dims)
    view.require_plane("Ellipses")
    ax, axes = prepared(ax), np.subtract(view.dims, 1)
    shapes = [
        ellipse(point, covariance[np.ix_(axes, axes)])
        for point, covariance in zip(view.points, result.covariances, strict=True)
        if np.isfinite(covariance).all()
    ]
    style: dict[str, Any] = {
        "facecolor": to_rgba(BLUE, 0.1),
        "edgecolor": to_rgba(BLUE, 0.5),
        "linewidth": 0.6,
    }
    ax.add_collection(PolyCollection(shapes, **style))
    _draw_objects(ax, view, labels, 8)
    legend_above(ax, [(Patch(**style), f"95% ellipse by the {result.method}")])
    return ax


def procrustes(
    result: ProcrustesFit,
    *,
    labels: Any = None,
    dims: Sequence[int] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Two maps, with a line between each object's positions, from `diagnostics.procrustes`.

    `labels` and `dims` are as in `embedding`.
    """
    if not isinstance(result, ProcrustesFit):
        raise InputError("This needs the result of diagnostics.procrustes.")
    view = View(result.reference, dims)
    ax, other = prepared(ax), view.project(result.aligned, "aligned")
    lines = list(np.stack([view.points, other], axis=1))
    style = marker_style(2 * len(other))
    ax.add_collection(LineCollection(lines, color=GREY, lw=0.6, rasterized=style["rasterized"]))
    scatter(ax, other, color=ORANGE, marker="^", **style)
    _draw_objects(ax, view, labels, 2).avoid(other)
    other_name = f"Aligned (m² = {result.m_squared:.3f})"
    legend_above(ax, [(key(BLUE), "Reference"), (key(ORANGE, "^"), other_name)])
    return ax


def _draw_objects(ax: Axes, view: View, labels: Any, crowding: int) -> Labels:
    ids, texts = view.frame.index, Labels(ax)
    scatter(ax, view.points, color=BLUE, **marker_style(crowding * len(ids)))
    texts.avoid(view.points)
    for row in named_rows(ids, labels):
        texts.add(ids[row], view.points[row])
    view.finish(ax, has_labels=bool(ax.texts))
    return texts
