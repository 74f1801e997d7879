"""`--test`, `--formula` and `--variables`: tests of the dissimilarities that were mapped."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from ordinate._cli.console import Console
from ordinate._cli.groups import flags
from ordinate._cli.inputs import Given
from ordinate._cli.options import Invocation, OutputOptions, TestOptions
from ordinate._core.checks import check_choice, check_number
from ordinate._core.errors import InputError, collected_warnings, warn
from ordinate._pairs.constraints import Variables
from ordinate.diagnostics._designs.measured import Measured, measure
from ordinate.diagnostics._designs.pairwise import pairwise_table
from ordinate.diagnostics._designs.permanova import BY, permanova_table, plan_tests
from ordinate.diagnostics._designs.permdisp import distances_to_centers, permdisp_table
from ordinate.diagnostics._designs.terms import Design, read_design

_MOST_FOR_MEDIANS = 3000
_MOST_UNASKED = 3000  # With more objects, the test of --variables takes longer than the map.
_HOW = dict(zip(BY, ("terms in order", "each term after all others", "all terms"), strict=True))


def run_tests(given: Given, asked: Invocation, speaker: Console) -> dict[str, pd.DataFrame]:
    """Print the tables, and return them by the names that `write_report` has for them."""
    tests, variables = asked.tests, given.constraints.get("variables")
    _check(tests, variables is not None, asked.outputs)
    count, seed, jobs = tests.permutations, asked.fitting.seed, asked.fitting.jobs
    tables = {}
    with speaker.progress():
        if tests.test or tests.formula:
            tables = _of_terms(given, tests, seed, jobs)
        if variables is not None:
            try:
                tables["dbrda"] = _of_variables(given, tests, seed, jobs)
            except InputError as error:
                speaker.note(f"The test of --variables is left out. {error}")
    scheme = f"{count:,} permutations" + f" by units of {tests.units}" * bool(tests.units)
    scheme += f" within {tests.strata}" * bool(tests.strata)
    titles = {
        "permanova": f"PERMANOVA of the dissimilarities, {_HOW[tests.by]}, {scheme}:",
        "pairwise": "PERMANOVA of each two groups alone, with p adjusted by Holm's method:",
        "permdisp": "PERMDISP, of whether the groups differ in spread, to which PERMANOVA also "
        "responds:",
        "dbrda": f"dbRDA, of whether the variables explain the dissimilarities, {scheme}:",
    }
    for name, table in tables.items():
        speaker.say(titles[name])
        speaker.say(table.rename_axis(None).to_string(float_format="{:.4g}".format))
    return tables


def _check(tests: TestOptions, has_variables: bool, outputs: OutputOptions) -> None:
    check_number("--permutations", tests.permutations, at_least=1, whole=True)
    check_choice("--by", tests.by, BY)
    if tests.test and tests.formula:
        raise InputError("--test and --formula both name the terms. Use one of them.")
    if tests.test or tests.formula:
        return
    if has_variables:
        tests = TestOptions(by=tests.by, pairs=tests.pairs)
    units = None if outputs.path else tests.units
    is_shown = outputs.plot or outputs.report or tests.categorical == [outputs.color]
    categorical = None if is_shown else tests.categorical
    if idle := flags(replace(tests, units=units, categorical=categorical)):
        raise InputError(f"{idle[0]} would do nothing: such options need --test or --formula.")


def _design(given: Given, tests: TestOptions, terms: pd.DataFrame, formula: str | None) -> Design:
    """`terms` are in the order of the objects, as the metadata are."""
    if given.weights is not None:
        raise InputError("A test cannot weight pairs. Run it without --weights.")
    ids = terms.index if terms.index.is_unique else pd.RangeIndex(len(terms))
    terms = terms.set_axis(ids)
    terms = terms.astype({name: "category" for name in tests.categorical or () if name in terms})
    strata, units = (
        given.metadata[name].set_axis(ids) if name else None for name in (tests.strata, tests.units)
    )
    return read_design(ids, terms, strata, "drop", numbers=True, units=units, formula=formula)


def _of_terms(
    given: Given, tests: TestOptions, seed: int, jobs: int | None
) -> dict[str, pd.DataFrame]:
    columns = given.metadata[tests.test] if tests.test else given.metadata
    design, count = _design(given, tests, columns, tests.formula), tests.permutations
    plan = plan_tests(design, tests.by)
    groupings = [replace(design, terms=[x]) for x in design.terms if x.levels and not x.crosses]
    if tests.pairs and not groupings:
        raise InputError("--pairwise needs a term of groups. --categorical takes numbers for them.")
    measured = measure(given.dataset, **given.measuring, n_jobs=jobs)
    tables = {"permanova": permanova_table(measured, plan, count, seed, jobs)}
    if tests.pairs:
        pairs = {
            each.terms[0].name: pairwise_table(measured, each, count, seed, jobs).astype(
                {"first": str, "second": str}
            )
            for each in groupings
        }
        tables["pairwise"] = pd.concat(pairs, names=["term"]).droplevel(1)
    if spreads := list(_spreads(measured, groupings, count, seed)):
        tables["permdisp"] = pd.concat(spreads)
    return tables


def _of_variables(given: Given, tests: TestOptions, seed: int, jobs: int | None) -> pd.DataFrame:
    if len(given.dataset.ids) > _MOST_UNASKED:
        raise InputError(f"Above {_MOST_UNASKED:,} objects, ask for it by --test and --by model.")
    # The terms are those of the map. Its fit warns of them, so the test need not.
    table = given.constraints["variables"]
    with collected_warnings():
        terms = Variables.read(table.reset_index(drop=True), None, len(table)).terms
        varied = pd.DataFrame(terms[:, (terms != terms[0]).any(axis=0)], table.index)
        design = _design(given, tests, varied, None)
        if len(design.rows) < len(table):
            raise InputError("Some objects lack a unit or a stratum.")
    plan = plan_tests(design, "model")
    measured = measure(given.dataset, **given.measuring, n_jobs=jobs)
    return permanova_table(measured, plan, tests.permutations, seed, jobs)


def _spreads(
    measured: Measured, groupings: list[Design], count: int, seed: int
) -> Iterator[pd.DataFrame]:
    for design in groupings:
        center = "median" if len(design.rows) <= _MOST_FOR_MEDIANS else "centroid"
        try:
            distances = distances_to_centers(measured, design, center)
            yield permdisp_table(distances, design, count, seed).assign(center=center)
        except InputError as error:
            warn(f"PERMDISP is left out. {error}")
