"""`--test`: PERMANOVA and PERMDISP of the dissimilarities that were mapped."""

from collections.abc import Iterator

import pandas as pd

from ordinate._cli.console import Console
from ordinate._cli.inputs import Input
from ordinate._cli.options import ModelOptions, TestOptions
from ordinate._core.checks import check_number
from ordinate._core.errors import InputError, warn
from ordinate.diagnostics._measured import Measured, measure
from ordinate.diagnostics._permanova import permanova_table, plan_tests
from ordinate.diagnostics._permdisp import distances_to_centers, permdisp_table
from ordinate.diagnostics._terms import Design, read_design

_MOST_FOR_MEDIANS = 3000


def run_tests(
    given: Input, asked: TestOptions, fitting: ModelOptions, speaker: Console
) -> dict[str, pd.DataFrame]:
    """Print the tables, and return them by name."""
    design, count, seed = _design(given, asked), asked.permutations, fitting.seed
    with speaker.progress():
        measured = measure(given.X, **given.measuring, n_jobs=fitting.jobs)
        tables = {
            "permanova": permanova_table(measured, plan_tests(design), count, seed, fitting.jobs)
        }
        if spreads := list(_spreads(measured, design, count, seed)):
            tables["permdisp"] = pd.concat(spreads)
    within = "" if asked.strata is None else f" within {asked.strata}"
    titles = (
        f"PERMANOVA of the dissimilarities, terms in order, {count:,} permutations{within}:",
        "PERMDISP, of whether the groups differ in spread, to which PERMANOVA also responds:",
    )
    for title, table in zip(titles, tables.values(), strict=False):
        speaker.say(title)
        speaker.say(table.rename_axis(None).to_string(float_format="{:.4g}".format))
    return tables


def _design(given: Input, asked: TestOptions) -> Design:
    if not asked.test:
        raise InputError("--strata, --categorical and --permutations need --test.")
    check_number("--permutations", asked.permutations, at_least=1, whole=True)
    if given.weights is not None:
        raise InputError("--test cannot weight pairs. Run it without --weights.")
    ids = pd.RangeIndex(len(given.dataset.ids)) if given.metadata.index.has_duplicates else None
    table = given.metadata if ids is None else given.metadata.set_axis(ids)
    table = table.astype(dict.fromkeys(asked.categorical or (), "category"))
    strata = None if asked.strata is None else table[asked.strata]
    return read_design(table.index, table[asked.test], strata, "drop", numbers=True)


def _spreads(measured: Measured, design: Design, count: int, seed: int) -> Iterator[pd.DataFrame]:
    center = "median" if len(design.rows) <= _MOST_FOR_MEDIANS else "centroid"
    for term in (term for term in design.terms if term.levels is not None):
        alone = Design(design.rows, [term], design.strata, None)
        try:
            distances = distances_to_centers(measured, alone, center)
            yield permdisp_table(distances, alone, count, seed).assign(center=center)
        except InputError as error:
            warn(f"PERMDISP is left out. {error}")
