"""`--plot` and `--scree`, and what is drawn over the map."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from ordinate import diagnostics, plot
from ordinate._cli.console import Console
from ordinate._cli.inputs import Given
from ordinate._cli.options import FigureOptions, Invocation
from ordinate._core.checks import check_choice
from ordinate._core.errors import InputError, listing
from ordinate._map.mapper import Mapper
from ordinate.diagnostics._fit import with_ids
from ordinate.diagnostics._shuffles import LEVEL
from ordinate.diagnostics._tables import measurements
from ordinate.plot._colors import Grouping, coloring, shaping
from ordinate.plot._paths import paths_of
from ordinate.plot._saving import save_drawn, save_figure

_SPECIES = 20
_SIZE = re.compile(r"(\d+\.?\d*)[x×,](\d+\.?\d*)(mm|cm|in|)")
_PER_INCH = {"mm": 25.4, "cm": 2.54, "in": 1, "": 1}


def check_figure(given: Given, asked: Invocation) -> None:
    """Refuse, before the fit, what cannot be drawn."""
    figure, color = asked.figure, asked.outputs.color
    if len(_axes(figure, asked.fitting.dim)) < 2 and (
        figure.outline or figure.arrows or figure.arrow or figure.surface
    ):
        raise InputError("--outline, --arrows and --surface need two axes.")
    _inches(figure.size)
    columns = _columns(given, asked)
    if figure.marker is not None:
        shaping(columns["marker"])
    if asked.outputs.path is not None:
        paths_of(columns["path"], columns.get("units"))
    if figure.outline is not None:
        check_choice("--outline", figure.outline, ("hull", "ellipse"))
        if color is None or not isinstance(coloring(given.metadata[color]), Grouping):
            raise InputError("--outline needs --color with a column of groups.")
    if figure.arrows and not _numeric(given):
        raise InputError(
            "--arrows needs numbers in --metadata. --arrow takes a column of the input."
        )
    named = [*(figure.arrow or ()), *filter(None, [figure.surface])]
    if words := [name for name in named if name not in _numeric(given)]:
        raise InputError(f"An arrow or a surface needs numbers, and {listing(words)} holds text.")
    if figure.species:
        table = given.dataset.frame
        if given.dataset.kind != "features" or not (table.select_dtypes("number") >= 0).all(
            axis=None
        ):
            raise InputError(
                "--species needs a table of abundances, with no gap or negative value."
            )


def draw(
    path: str, fitted: Mapper, given: Given, asked: Invocation, speaker: Console, regions: Any
) -> None:
    figure = asked.figure
    dims = _axes(figure, fitted.embedding_.shape[1])
    fitted = with_ids(fitted, given.dataset.ids)
    if given.metadata is not None:
        given = replace(given, metadata=given.metadata.set_axis(given.dataset.ids))
    overlays: dict[str, Any] = {"dims": dims, "outline": figure.outline, "labels": figure.labels}
    if columns := figure.arrow or (figure.arrows and _numeric(given)):
        table, seed = given.metadata[columns], asked.fitting.seed
        found = diagnostics.fit_variables(fitted, table, dims=dims, random_state=seed)
        overlays |= {"variables": found, "max_p": None if figure.arrow else LEVEL}
        drawn = "All are drawn" if figure.arrow else f"Those with p ≤ {LEVEL} are drawn"
        speaker.say(f"Arrows point the way in which a column rises fastest. {drawn}:")
        table = found.arrows[["r2", "p_value", "n"]]
        speaker.say(table.to_string(float_format="{:.3g}".format, na_rep="-"))
        if found.made_from:
            speaker.say(
                f"The map was made from {listing(found.made_from)}, and follows any such column by "
                "construction. So these are drawn without a test."
            )
    if figure.surface is not None:
        column = given.metadata[figure.surface]
        overlays["surface"] = surface = diagnostics.fit_surface(fitted, column, dims=dims)
        speaker.say(f"The surface of {surface.name} explains {surface.r2:.0%} of its variance.")
    if figure.species:
        table = given.dataset.frame.select_dtypes("number").set_axis(given.dataset.ids)
        table = table.loc[:, table.sum() > 0]
        scores = diagnostics.species_scores(fitted, table, expand=True)
        overlays["species"] = scores.iloc[np.argsort(-table.sum().to_numpy())[:_SPECIES]]
        if len(scores) > _SPECIES:
            speaker.say(f"The figure has the {_SPECIES} most abundant of {len(scores):,} species.")
    overlays |= {"title": asked.outputs.title, "size": _inches(figure.size), "regions": regions}
    save_figure(path, fitted, **_columns(given, asked), **overlays)


def draw_scree(path: str, fitted: Mapper, given: Given) -> None:
    spectrum = diagnostics.spectrum(fitted, given.dataset, weights=given.weights)
    save_drawn(path, plot.scree, spectrum, n_components=fitted.embedding_.shape[1])


def _columns(given: Given, asked: Invocation) -> dict[str, Any]:
    """The arguments of `embedding` that are columns of metadata."""
    names = {"color": asked.outputs.color, "marker": asked.figure.marker}
    names |= {"path": asked.outputs.path, "units": asked.tests.units}
    return {role: given.metadata[name] for role, name in names.items() if name is not None}


def _inches(size: str | None) -> tuple[float, float] | None:
    if size is None:
        return None
    if found := _SIZE.fullmatch(size.replace(" ", "").lower()):
        width, height = (float(found[side]) / _PER_INCH[found[3]] for side in (1, 2))
        if 1.5 <= min(width, height) <= max(width, height) <= 30:
            return width, height
    raise InputError(
        "--size takes a width and a height of 1.5 to 30 inches, such as 7x5, 17x12cm or 170x120mm, "
        f"not {size!r}."
    )


def _axes(figure: FigureOptions, count: int) -> list[int]:
    if figure.axes is None:
        return [1, 2][:count]
    words = figure.axes.replace(",", " ").split()
    dims = [int(word) for word in words if word.isdecimal() and 1 <= int(word) <= count]
    if len(set(dims)) != len(words) or len(dims) not in (1, 2):
        raise InputError(
            f"--axes takes one or two of the map's {count} axes, such as 1,{count}, not "
            f"{figure.axes!r}. --dim sets their number."
        )
    return dims


def _numeric(given: Given) -> list[str]:
    columns = () if given.metadata is None else given.metadata.items()
    return [name for name, column in columns if measurements(column) is not None]
