"""PERMANOVA: the analysis of variance of dissimilarities, tested by permutation.

Anderson (2001), A new method for non-parametric multivariate analysis of variance.
McArdle and Anderson (2001), Fitting multivariate models to community data.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats, Ints
from ordinate._core.checks import Seed, check_choice, check_number, draw_seed
from ordinate._core.errors import InputError, listing, warn
from ordinate._core.progress import report
from ordinate._metrics.catalogue import MetricLike
from ordinate._solver.spectrum import inner_products
from ordinate.diagnostics._designs.asked import measured_design
from ordinate.diagnostics._designs.measured import Measured
from ordinate.diagnostics._designs.spans import columns_of, indicators, new_directions
from ordinate.diagnostics._designs.sums_of_squares import (
    along_columns,
    total_squares,
    within_groups,
)
from ordinate.diagnostics._designs.terms import Design, Term
from ordinate.diagnostics._designs.units import TestByUnits, plan_by_units
from ordinate.diagnostics._shuffles import p_value, random_orders
from ordinate.prepare._preparation import Steps

_MOST_GROUPS_AS_COLUMNS = 4  # With more, visiting the pairs within groups is quicker.
BY = ("terms", "margin", "model")
_ROUND_OFF = 1e-12


def permanova(
    X: Any,
    groups: Any = None,
    *,
    formula: str | None = None,
    by: str = "terms",
    metric: MetricLike = "auto",
    metric_params: dict[str, Any] | None = None,
    prepare: Steps = None,
    strata: Any = None,
    units: Any = None,
    n_permutations: int = 999,
    missing: str = "error",
    random_state: Seed = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Test how much of the dissimilarities each term explains, as vegan's `adonis2` does.

    Parameters
    ----------
    X : array, DataFrame or DistanceMatrix
        What a model's `fit` takes. The test does not use a map.
    groups : Series, DataFrame, dict, array, or names of columns of X
        The terms, or the columns that `formula` names. Text, booleans and pandas categories are
        groups, and numbers and dates are quantities. Rows are matched by id if both sides have ids.
        A column of `X` that is a term, a stratum or a unit is no feature.
    formula : str, optional
        Such as "site * depth", which is both and their interaction "site:depth". It holds names
        and operators, and is never run as code. A name with signs goes in backquotes.
    by : {"terms", "margin", "model"}
        Credit each term with what it adds to those before it, or to all others, or test them
        together, which is the test of a dbRDA. "margin" has no row for a part of an interaction.
    metric, metric_params, prepare
        As for the models, except that "auto" is Bray-Curtis after steps for abundances, such as
        "sqrt".
    strata : Series, array or name, optional
        Blocks of the design. Objects are permuted only within a block.
    units : Series, array or name, optional
        The plot or subject of each object, if some were sampled repeatedly. A term that is
        constant in each unit is tested by permuting whole units, and any other by the changes
        within them. Only the p-values depend on this.
    n_permutations : int
    missing : {"error", "drop"}
        What to do with an object that lacks a value of some term.
    random_state : int, Generator or RandomState, optional
    n_jobs : int, optional

    Returns
    -------
    DataFrame
        By term: `df`, `residual_df`, `sum_of_squares`, its share `r2` of the total, the pseudo-F
        `f`, `p_value`, and the number of objects `n`. With `units`, also what was `permuted`.
    """
    check_number("n_permutations", n_permutations, at_least=0, whole=True)
    seed = draw_seed(random_state)
    measuring = metric, metric_params, prepare
    measured, design = measured_design(
        X,
        groups,
        measuring,
        n_jobs,
        missing,
        numbers=True,
        strata=strata,
        units=units,
        formula=formula,
    )
    return permanova_table(measured, plan_tests(design, by), n_permutations, seed, n_jobs)


@dataclass(frozen=True)
class Plan:
    """The `tested` terms, checked before any dissimilarity is measured.

    `steps` build the whole model. For marginal tests, each of `others` builds it without one term.
    Where objects come in units, `by_units` has each term's own way of permuting them.
    """

    design: Design
    by: str
    tested: list[Term]
    steps: list["_Submodel"]
    others: list[list["_Submodel"]]
    by_units: list[TestByUnits]


def plan_tests(design: Design, by: str = "terms") -> Plan:
    check_choice("by", by, BY)
    terms, n = design.terms, len(design.rows)
    if by == "model":
        parts = tuple(part for term in terms for part in term.parts)
        if (units := design.units) is not None and len(
            {x.varies_within(units).any() for x in parts}
        ) > 1:
            raise InputError(
                "Some terms change within the units and some do not, so no one way of permuting "
                "tests them together. Test them term by term."
            )
        terms = [Term("model", columns_of(*terms, n=n), None, parts)]
    steps, others = _steps(terms), []
    contexts = [(term, terms[:at], terms[at + 1 :]) for at, term in enumerate(terms)]
    if by == "margin" and len(terms) > 1:
        contexts = [
            (term, before + after, [])
            for term, before, after in contexts
            if not any(term.names < other.names for other in terms)
        ]
        for term, rest, _ in contexts:
            others.append(_steps(rest))
            if others[-1][-1].rank == steps[-1].rank:
                raise InputError(
                    f"{term.label} follows from the other terms, so nothing is left for it to "
                    "explain after them. Leave one out, or test the terms in order."
                )
    by_units = [] if design.units is None else [plan_by_units(design, *each) for each in contexts]
    return Plan(design, by, [term for term, _, _ in contexts], steps, others, by_units)


def permanova_table(
    measured: Measured, plan: Plan, n_permutations: int, seed: int, n_jobs: int | None
) -> pd.DataFrame:
    design, ranks = plan.design, [step.rank for step in plan.steps]
    values, n = measured.among(design.rows), len(design.rows)
    total, residual_df = total_squares(values), n - 1 - ranks[-1]
    df = np.array([ranks[-1] - rest[-1].rank for rest in plan.others] or np.diff([0, *ranks]))

    def shares_and_f(orders: Ints) -> tuple[Floats, Floats]:
        explained = _explained(values, total, plan.steps, orders, n_jobs) / total
        shares, left = np.diff(explained, prepend=0), 1 - explained[:, -1:]
        if plan.others:
            without = [_explained(values, total, rest, orders, n_jobs) for rest in plan.others]
            shares = explained[:, -1:] - np.column_stack([each[:, -1] for each in without]) / total
        for each in (shares, left):
            each[np.abs(each) < _ROUND_OFF] = 0
        with np.errstate(divide="ignore", invalid="ignore"):
            return shares, (shares / df) / (left / residual_df)

    (r2,), (f,) = shares_and_f(np.arange(n)[None])
    if (r2 < 0).any() or (f < 0).any():
        warn(
            "A sum of squares is negative, because the dissimilarities are far from Euclidean, so "
            "R² and F mislead. Test their square roots, or use a metric such as 'hellinger'."
        )
    if plan.by_units:
        products = inner_products(values)
        p = [test.p_value(products, n_permutations, seed) for test in plan.by_units]
    else:
        null = np.empty((0, len(df)))
        for orders in random_orders(n, n_permutations, seed, design.strata, cells=2**21):
            null = np.vstack([null, shares_and_f(orders)[1]])
            report("Permutation", len(null), n_permutations)
        p = [f_p_value(observed, column) for observed, column in zip(f, null.T, strict=True)]
    with np.errstate(over="ignore"):  # Data in huge units can overflow when squared.
        squares = r2 * total * measured.unit * measured.unit
    p = np.where(measured.are_circular(plan.tested, design.rows), np.nan, p).tolist()
    table = result_table(plan.tested, df, residual_df, squares, r2, f, p, n)
    table.attrs["by"] = plan.by  # For the report's caption.
    return (
        table.assign(permuted=[test.permuted for test in plan.by_units]) if plan.by_units else table
    )


def result_table(terms: Sequence[Term], *columns: Any) -> pd.DataFrame:
    names = ("df", "residual_df", "sum_of_squares", "r2", "f", "p_value", "n")
    index = pd.Index([term.name for term in terms], name="term", tupleize_cols=False)
    return pd.DataFrame(dict(zip(names, columns, strict=True)), index)


def f_p_value(observed: float, null: Floats) -> float:
    """The arctangent bounds F, so that huge or infinite values that differ by round-off tie."""
    return p_value(float(np.arctan(observed)), np.arctan(null))


@dataclass(frozen=True)
class _Submodel:
    """The model of the terms so far: that of the step before, and the orthonormal `columns`.

    If `groups` is given, the model is instead those groups plus the columns, which then cover all
    earlier terms. This spares a term of many levels a column for each level.
    """

    groups: Ints | None
    columns: Floats
    rank: int


def _steps(terms: Sequence[Term]) -> list[_Submodel]:
    n = len(terms[0].values)
    groups = np.zeros(n, np.int64)
    basis: Floats = np.empty((n, 0))
    steps: list[_Submodel] = []
    for at, term in enumerate(terms):
        if len(term.levels or ()) > max(_MOST_GROUPS_AS_COLUMNS, groups.max() + 1):
            earlier = np.hstack([indicators(groups), basis])
            groups = term.values
            basis = new_directions(earlier, groups)
            step = _Submodel(groups, basis, groups.max() + basis.shape[1])
        else:
            columns = new_directions(columns_of(term, n=n), groups, basis)
            basis = np.hstack([basis, columns])
            step = _Submodel(None, columns, groups.max() + basis.shape[1])
        if step.rank == (steps[-1].rank if steps else 0):
            instead = "" if term.crosses else ", or put it first"
            raise InputError(
                f"{term.label} is fully confounded with the terms before it "
                f"({listing(each.name for each in terms[:at])}): it follows from them, so nothing "
                f"is left for it to explain. Leave it out{instead}."
            )
        steps.append(step)
    if steps[-1].rank >= n - 1:
        raise InputError(
            f"The terms use all {n - 1:,} degrees of freedom of the {n:,} objects, which leaves no "
            "residual variation to test against. Use fewer terms or fewer groups."
        )
    return steps


def _explained(
    values: Floats, total: float, steps: Sequence[_Submodel], orders: Ints, n_jobs: int | None
) -> Floats:
    """The sum of squares of the model up to each term, by order."""
    basis = np.hstack([step.columns for step in steps])
    by_column = along_columns(values, basis, orders) if basis.size else np.empty((len(orders), 0))
    bounds = np.cumsum([step.columns.shape[1] for step in steps])[:-1]
    sums: list[Floats] = [np.zeros(len(orders))]
    for step, parts in zip(steps, np.split(by_column, bounds, axis=1), strict=True):
        before = sums[-1]
        if step.groups is not None:
            before = total - within_groups(values, step.groups, orders, n_jobs)
        sums.append(before + parts.sum(axis=1))
    return np.column_stack(sums[1:])
