"""From a fitted estimator to the finished page."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from ordinate._core.errors import InputError, listing
from ordinate._core.file_kinds import WEB_PAGE, check_kind
from ordinate._core.files import PathLike, replacing
from ordinate._core.words import suggestion
from ordinate._inputs.dataset import column_in
from ordinate._inputs.objects import labels
from ordinate._report import settings, summary
from ordinate._report.blocks import as_json
from ordinate._report.evidence import gather
from ordinate._report.explorer import objects
from ordinate._report.explorer.regions import page_regions
from ordinate._report.findings import findings
from ordinate._report.group_tests import test_panels
from ordinate._report.panels import diagnostic_panels
from ordinate._report.scripts import bundle
from ordinate._report.search import trials, tuning
from ordinate._report.search.choice import choice
from ordinate._report.source import Origin
from ordinate.diagnostics._fit import Fit, map_ids
from ordinate.diagnostics._tables import aligned
from ordinate.plot._paths import paths_of


def write_report(
    path: PathLike,
    fitted: Any,
    X: Any = None,
    *,
    ids: Sequence[Any] | None = None,
    metadata: Any = None,
    color: Any = None,
    path_by: Any = None,
    units: Any = None,
    regions: Any = True,
    weights: Any = None,
    title: str | None = None,
    notes: Sequence[str] = (),
    warnings: Sequence[str] = (),
    command: str | Origin | None = None,
    permanova: pd.DataFrame | None = None,
    permdisp: pd.DataFrame | None = None,
    pairwise: pd.DataFrame | None = None,
    dbrda: pd.DataFrame | None = None,
) -> None:
    """Write one HTML page that works offline: the map, its diagnostics and its settings.

    Parameters
    ----------
    path : path
    fitted : fitted model, STOPS or LandmarkMDS
    X, weights
        What was passed to `fit`. Only precomputed dissimilarities and the input of `LandmarkMDS`
        must be given again, and without them the page has fewer diagnostics.
    ids : sequence, optional
        The objects' names, in the map's order. By default, those that they came with.
    metadata : DataFrame or Series, optional
        Columns to colour by, and to fit to the map. Rows are matched by id if both sides have ids.
    color : optional
        The name of the column of `metadata`, or else of `X`, to start with.
    path_by, units : optional
        Names of such columns too. Each unit's objects are joined in the order of `path_by`.
    regions : bool or Regions
        Name the map's regions, as `diagnostics.regions` does. The page then holds the means of a
        few features in each.
    title : str, optional
    notes, warnings : list of str
        Sentences to show: notes beside the settings, and warnings at the top.
    command : str, optional
        The command line that made the map.
    permanova, permdisp, pairwise, dbrda : DataFrame, optional
        The results of those tests, to show. The last is `permanova(by="model")` of the variables.
    """
    check_kind(path, WEB_PAGE, "write_report")
    fit, table = with_metadata(fitted, X, ids, metadata, color, path_by=path_by, units=units)
    paths = [] if path_by is None else paths_of(table[path_by], table.get(units))

    origin = (
        command if isinstance(command, Origin) else Origin.unknown(command, weights is not None)
    )
    evidence = gather(fit, X, weights, table)
    shown = objects.build(fit, table, color, evidence, paths, page_regions(fit, X, regions))
    search = None if fit.search is None else trials.build(fit, evidence, origin, shown.rows)

    page = (
        templates()
        .get_template("page.html")
        .render(
            title=title or summary.title(fit),
            subtitle=summary.subtitle(fit),
            measuring=summary.measuring(fit),
            figures=summary.key_figures(fit, evidence),
            warnings=summary.all_warnings(fit, _sentences(warnings)),
            findings=findings(fit, evidence),
            choice=fit.search and choice(fit),
            explorer=shown,
            tests=test_panels(
                permanova=permanova, pairwise=pairwise, permdisp=permdisp, dbrda=dbrda
            ),
            panels=diagnostic_panels(fit, evidence),
            search=search,
            comparisons=fit.search and tuning.comparisons(fit.search),
            pictures=fit.search and tuning.pictures(fit.search),
            notes=_sentences(notes),
            sampling=[*shown.remarks, *evidence.remarks, *(search.remarks if search else [])],
            command=origin.command,
            repeat=settings.build(fit, origin),
            script=bundle("main"),
            data=as_json({"map": shown.data, "search": search and search.data}),
        )
    )
    with replacing(path) as stream:
        stream.write(page.encode(errors="replace"))


def with_metadata(
    fitted: Any, X: Any, ids: Any, metadata: Any, color: Any, **named: Any
) -> tuple[Fit, pd.DataFrame]:
    """The fit under its objects' names, and a row for each, with the columns that are named."""
    fit = Fit.of(fitted)
    names = map_ids(fitted) if ids is None else pd.Index(ids, tupleize_cols=False)
    if len(names) != len(fitted.embedding_):
        raise InputError(f"There are {len(names):,} ids for {len(fitted.embedding_):,} objects.")
    table = _metadata(metadata, names, renamed=ids is not None)
    if color is not None and color not in table and (own := column_in(X, color)) is not None:
        table[color] = aligned(names, own.to_numpy(), "X").iloc[:, 0].array
    if fit.n_items:
        names = names.append(fit.ids[-fit.n_items :])
        table = table.reset_index(drop=True).reindex(range(len(names))).set_axis(names)
    fit = replace(fit, names=names)
    known = f"Its columns are {listing(table.columns, 20)}." if table.shape[1] else "It has none."
    known += " Pass the table that holds it as X." * (X is None and not table.shape[1])
    for role, name in ({"color": color} | named).items():
        if name is not None and name not in table.columns:
            hint = f"{suggestion(name, table.columns)} {known}"
            raise InputError(f"{role} must name a column of metadata, unlike {name!r}.{hint}")
    return fit, table


def _metadata(metadata: Any, names: pd.Index, renamed: bool) -> pd.DataFrame:
    if metadata is None:
        return pd.DataFrame(index=names)
    is_table = isinstance(metadata, pd.DataFrame | pd.Series)
    if renamed and is_table and labels(metadata.index) is None and len(metadata) == len(names):
        metadata = metadata.set_axis(names)  # Like the ids, its rows are in the map's order.
    return aligned(names, metadata, "metadata")


def _sentences(given: Sequence[Any]) -> list[str]:
    return [given] if isinstance(given, str) else [str(sentence) for sentence in given]


@cache
def templates() -> Environment:
    return Environment(
        loader=PackageLoader(__package__, "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
