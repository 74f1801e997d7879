"""Figures of the trials of a `STOPS` search."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter

from ordinate._core.arrays import Bools, Floats
from ordinate._core.checks import check_choice
from ordinate._core.errors import InputError
from ordinate._map.mapper import Mapper
from ordinate._search import STOPS
from ordinate.diagnostics._fit import Fit
from ordinate.plot._axes import (
    key,
    legend_above,
    name_axes,
    name_ticks,
    prepared,
    scatter,
    whole_ticks,
)
from ordinate.plot._colors import BLUE, GREY, INK, RED

_CHOSEN: dict[str, Any] = {
    "marker": "*",
    "s": 190,
    "color": RED,
    "edgecolors": "white",
    "lw": 0.6,
    "zorder": 5,
}


def search_progress(search: Mapper, *, ax: Axes | None = None) -> Axes:
    """Each trial's Stoploss in turn, and the lowest so far. Trials are numbered as in `trials_`."""
    search = _search_in(search)
    ax, losses = prepared(ax), search.trials_["stoploss"]
    entries = _draw_losses(ax, search, losses.index.to_numpy())
    lowest = losses.mask(passed_over(search)).cummin().ffill()
    (best,) = ax.step(losses.index, lowest, where="post", color=INK, lw=1.2)
    whole_ticks(ax.xaxis)
    legend_above(ax, [*entries, (best, "Best so far")])
    name_axes(ax, "Trial", "Stoploss")
    return ax


def stoploss_by_parameter(
    search: Mapper, parameter: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """Stoploss against one of the parameters in `search.space_`, by default the first."""
    search = _search_in(search)
    parameter = next(iter(search.space_)) if parameter is None else parameter
    check_choice("parameter", parameter, search.space_)
    ax, values, extent = prepared(ax), search.trials_[parameter], search.space_[parameter]
    # Across models, a trial of a model that lacks the parameter has no place on the axis.
    if all(isinstance(value, Real) and not isinstance(value, bool) for value in extent[:2]) and (
        pd.api.types.is_numeric_dtype(values) and (values.notna().all() or is_across(search))
    ):
        entries = _draw_losses(ax, search, values.to_numpy(float))
        if isinstance(extent, tuple) and extent[-1] == "log":
            ax.set_xscale("log")
            ax.xaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
            if extent[1] < 300 * extent[0]:
                ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        elif pd.api.types.is_integer_dtype(values):
            whole_ticks(ax.xaxis)
    else:
        codes, names = pd.factorize(pd.Index([choice_name(v) for v in values]), sort=True)
        entries = _draw_losses(ax, search, codes)
        slant = {"rotation": 30, "ha": "right"} if sum(map(len, names)) > 40 else {}
        name_ticks(ax.xaxis, names, **slant)
        ax.set_xlim(-0.5, len(names) - 0.5)
    legend_above(ax, entries)
    name_axes(ax, parameter, "Stoploss")
    return ax


def pareto_front(search: Mapper, index: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Stress, or across models the misfit, against one of `search.indices_`, by default the first.

    Trials on the front are those that no other beats in stress and in every index at once. The
    line joins those that none beats in the two that are shown.
    """
    search = _search_in(search)
    x, y = criteria(search, index)
    ax, trials = prepared(ax), search.trials_.dropna(subset=[x, y])
    on_front = trials.index.isin(search.pareto_front_.index)
    ax.scatter(trials[x][~on_front], trials[y][~on_front], s=22, color="white", edgecolors=GREY)
    ax.scatter(trials[x][on_front], trials[y][on_front], s=30, color=BLUE, zorder=3)
    edge = trials.loc[front_of_two(search, x, y)]
    ax.step(edge[x], edge[y], where="post", color=BLUE, lw=1, alpha=0.6)
    scatter(ax, trials.loc[search.best_index_, [x, y]], **_CHOSEN)
    entries = [
        (key(RED, "*"), "Chosen"),
        (key(BLUE), "On the front"),
        (key("white", markeredgecolor=GREY), "Beaten"),
    ]
    if (untuned := search.comparison_.loc["untuned", [x, y]]).notna().all():
        scatter(ax, untuned, marker="s", s=90, color="none", edgecolors=INK, zorder=4)
        entries.append((key("none", "s", markeredgecolor=INK), "Untuned"))
    legend_above(ax, entries)
    name_axes(ax, *(criterion_title(search, name) for name in (x, y)))
    return ax


def badness(search: STOPS) -> str:
    """The criterion of badness of fit: "stress", or across models "misfit"."""
    return next(iter(search.weights_))


def is_across(search: STOPS) -> bool:
    return badness(search) == "misfit"


def passed_over(search: STOPS) -> Bools:
    """Which trials the search would not choose, for a flaw in their maps."""
    flaws = search.trials_["flaw"]
    is_guarded = not isinstance(search.structures, Mapping)
    return (flaws != "").to_numpy() & is_guarded & (flaws.index != search.best_index_)


def criteria(search: STOPS, index: str | None = None) -> tuple[str, str]:
    """Stress and an index, or two indices if the estimator has no stress."""
    names = list(search.indices_)
    if index is not None:
        check_choice("index", index, names)
        names = [index, *(name for name in names if name != index)]
    names = names if np.isnan(search.stress_) else [badness(search), *names]
    if len(names) < 2:
        raise InputError("A Pareto front needs two criteria, and this search had one.")
    return names[0], names[1]


def direction(search: STOPS, name: str) -> float:
    """1 if the search favours low values of a criterion, and −1 if high ones."""
    return 1 if name == badness(search) or search.weights_[name] > 0 else -1


def criterion_title(search: STOPS, name: str) -> str:
    better = "lower" if direction(search, name) > 0 else "higher"
    return f"{name.capitalize() if name == badness(search) else name} ({better} is better)"


def front_of_two(search: STOPS, x: str, y: str) -> pd.Index:
    """The trials that no other beats in both criteria, from the best in `x` to the best in `y`."""
    costs = search.trials_[[x, y]].dropna() * [direction(search, x), direction(search, y)]
    ordered = costs.sort_values([x, y])[y]
    return ordered.index[ordered < ordered.cummin().shift(fill_value=np.inf)]


def choice_name(value: object) -> str:
    """pandas turns a None among numbers into NaN."""
    if isinstance(value, float):
        return "None" if np.isnan(value) else f"{value:.4g}"
    return getattr(value, "__name__", str(value))


def _search_in(fitted: Mapper) -> STOPS:
    search = Fit.of(fitted).search
    if search is None:
        raise InputError(f"This needs a fitted STOPS, not a {type(fitted).__name__}.")
    return search


def _draw_losses(ax: Axes, search: STOPS, x: Floats) -> list[tuple[Any, str]]:
    """The trials at `x`. One that failed, or lies far above the rest, is marked at the top edge."""
    losses = search.trials_["stoploss"].to_numpy(float)
    lowest, quartile = np.nanquantile(losses, [0, 0.75])
    is_far = (losses > quartile + 4 * (quartile - lowest)) & (quartile > lowest)
    is_barred = passed_over(search) & ~is_far
    is_plain = ~is_far & ~is_barred
    ax.scatter(x[is_plain], losses[is_plain], s=22, color=BLUE, alpha=0.75, linewidths=0)
    entries = [(key(RED, "*"), "Chosen")]
    if is_barred.any():
        ax.scatter(x[is_barred], losses[is_barred], s=22, color="white", edgecolors=GREY)
        entries.append((key("white", markeredgecolor=GREY), "Passed over"))
    ax.scatter(x[search.best_index_], losses[search.best_index_], **_CHOSEN)
    for rows, marker, name in (is_far, "^", "Off the scale"), (np.isnan(losses), "x", "Failed"):
        if rows.any():
            top = np.full(rows.sum(), 0.98)
            ax.plot(x[rows], top, marker, color=GREY, transform=ax.get_xaxis_transform())
            entries.append((key(GREY, marker), name))
    if span := np.nanmax(losses[~is_far]) - lowest:
        ax.set_ylim(lowest - 0.07 * span, lowest + 1.12 * span)
    return entries
