"""The eigenvalues of classical scaling."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ordinate import diagnostics
from ordinate._core.errors import InputError
from ordinate._map.mapper import Mapper
from ordinate.plot._axes import key, legend_above, name_axes, prepared, whole_ticks
from ordinate.plot._colors import BLUE, GREY, INK, RED

_MOST_BARS = 60


def scree(spectrum: Any, *, n_components: int = 0, ax: Axes | None = None) -> Axes:
    """Each eigenvalue as a share of the positive ones, with the map's `n_components` marked.

    `spectrum` is the result of `diagnostics.spectrum`, or a fitted estimator to pass to it.
    """
    if isinstance(spectrum, Mapper):
        spectrum, n_components = diagnostics.spectrum(spectrum), spectrum.embedding_.shape[1]
    values = np.asarray(spectrum, float)
    if values.ndim != 1 or not (values > 0).any():
        raise InputError("spectrum must be a list of eigenvalues, of which some are positive.")
    ax, shares, axes = prepared(ax), values / values[values > 0].sum(), np.arange(len(values)) + 1
    kinds = {
        "In the map": (BLUE, (axes <= n_components) & (shares > 0)),
        "Left out" if n_components else "Positive": (GREY, (axes > n_components) & (shares > 0)),
        "Negative": (RED, shares < 0),
    }
    for color, chosen in kinds.values():
        if len(axes) <= _MOST_BARS:
            ax.bar(axes[chosen], shares[chosen], color=color)
        else:
            ax.plot(axes[chosen], shares[chosen], "o", color=color, markersize=3)
    if len(axes) <= _MOST_BARS:
        whole_ticks(ax.xaxis)
    else:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.axhline(0, color=INK, lw=0.8)
    ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%".replace("-", "−"))
    legend_above(ax, [(key(color, "s"), name) for name, (color, at) in kinds.items() if at.any()])
    name_axes(ax, "Axis", "Share of the positive eigenvalues")
    return ax
