"""The panels on a search: what it was compared with, and pictures of its course."""

from typing import Any

import numpy as np
import pandas as pd

from ordinate import plot
from ordinate._report.blocks import Panel, TextTable, cell, picture
from ordinate._report.search.choice import MEANINGS
from ordinate.plot._search import badness

_MOST_PARAMETERS = 6
_MOST_FOR_REACHABILITY = 10_000


def _labelled(table: pd.DataFrame, name: str) -> TextTable:
    table = table.dropna(axis="columns", how="all")
    return TextTable.of(table.rename_axis(name).reset_index(allow_duplicates=True))


def _formula(search: Any) -> str:
    terms = [
        (f"{name}²" if name == badness(search) else name, cell(weight))
        for name, weight in search.weights_.items()
        if weight
    ]
    if search.combine_ == "multiplicative":
        return " × ".join(f"({name})^{weight}" for name, weight in terms)
    return " + ".join(f"{weight} {name}" for name, weight in terms).replace("+ −", "− ")


def comparisons(search: Any) -> list[Panel]:
    explained = [name for name, weight in search.weights_.items() if weight and name in MEANINGS]
    terms = "".join(f" {name.capitalize()} is {MEANINGS[name]}." for name in explained)
    caption = (
        "Each trial gets one score, its Stoploss, of which less is better. Here it is "
        f"{_formula(search)}.{terms}"
    )
    panels = [Panel("What tuning changed", caption, table=_labelled(search.comparison_, "Map"))]
    if search.null_ is not None:
        caption = (
            "The same search on data without structure: shuffled, or for clusters one cloud of the "
            "data's shape. Separation is the widest valley between groups, and is the test of "
            "clusters. What the search finds there too may be its own work. p cannot be below "
            f"{cell(1 / (1 + search.n_null))} with this number of repeats."
        )
        names = {
            "null": "against",
            "null_mean": "their mean",
            "null_min": "least",
            "null_max": "most",
        }
        table = search.null_.rename(columns=names | {"p_value": "p"})
        panels.append(Panel("Would noise look the same?", caption, table=_labelled(table, "Index")))
    return panels


def pictures(search: Any) -> list[Panel]:
    caption = "If the best value was still falling at the end, more trials may help."
    panels = [Panel("Progress", caption, picture(plot.search_progress, search))]
    for name in list(search.space_)[:_MOST_PARAMETERS]:
        is_range = isinstance(search.space_[name], tuple)
        caption = "Each dot is a trial, and lower is better."
        caption += " If the best lie at one end of the range, widen it." * is_range
        drawn = picture(plot.stoploss_by_parameter, search, parameter=name)
        panels.append(Panel(f"Stoploss by {name}", caption, drawn))
    if search.weights_.get("clusteredness") and len(search.embedding_) <= _MOST_FOR_REACHABILITY:
        panels.append(_reachability(search))
    return panels


def _reachability(search: Any) -> Panel:
    """On the scale and with the options that the search scored it by."""
    points = search.embedding_ / np.abs(search.embedding_).max()
    points = points / points.std(axis=0, ddof=1).max() if search.rescale else search.embedding_
    drawn = picture(plot.reachability, points, **search.structure_params_["clusteredness"])
    caption = "The chosen map's objects, each after its nearest. A valley is a cluster."
    return Panel("Clusters", caption, drawn)
