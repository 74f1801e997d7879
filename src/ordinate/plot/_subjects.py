"""How the subjects of an `IndividualMDS` differ."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from ordinate._core.errors import InputError
from ordinate._map.details import SubjectWeights
from ordinate._map.mapper import Mapper
from ordinate.diagnostics._fit import Fit
from ordinate.diagnostics._tables import chosen_axes
from ordinate.plot._axes import name_axes, prepared, scatter
from ordinate.plot._colors import BLUE, GREY
from ordinate.plot._labels import Labels
from ordinate.plot._view import MOST_NAMED_UNASKED


def subject_weights(model: Mapper, *, dims: Sequence[int] = (1, 2), ax: Axes | None = None) -> Axes:
    """Each subject by its weights on two axes. Those on the diagonal see the common map.

    The direction shows which axis counts for more. The distance from the origin, over all axes, is
    √(1 − stress²), so the subject's own unit plays no part.
    """
    detail = Fit.of(model).map.layout.detail
    if not isinstance(detail, SubjectWeights):
        raise InputError("Only a fitted IndividualMDS has weights of subjects.")
    if len(dims) != 2:
        raise InputError(f"The weights are shown on two axes, not dims={dims!r}.")
    weights = detail.table().drop(columns="stress")
    lengths = np.sqrt(1 - detail.stresses**2) / np.linalg.norm(weights, axis=1)
    ax, points = prepared(ax), chosen_axes(weights, dims).to_numpy() * lengths[:, None]
    ax.plot([0, 0.8], [0, 0.8], color=GREY, lw=0.8, linestyle="--")
    scatter(ax, points, s=30, color=BLUE, edgecolors="white", zorder=3)
    if len(points) <= MOST_NAMED_UNASKED:
        Labels(ax).add_all(detail.subjects, points)
    ax.set(xlim=(0, 1.2), ylim=(0, 1.2), aspect="equal")
    name_axes(ax, *(f"Weight on dimension {dim}" for dim in dims))
    return ax
