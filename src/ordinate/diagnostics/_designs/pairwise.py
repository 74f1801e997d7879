"""PERMANOVA of each pair of groups, adjusted for the number of pairs.

Holm (1979), A simple sequentially rejective multiple test procedure.
"""

from collections import Counter
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats, Ints
from ordinate._core.checks import Seed, check_number, draw_seed
from ordinate._core.errors import InputError, collected_warnings, listing, warn
from ordinate._metrics.catalogue import MetricLike
from ordinate.diagnostics._designs.asked import measured_design
from ordinate.diagnostics._designs.measured import Measured
from ordinate.diagnostics._designs.permanova import permanova_table, plan_tests
from ordinate.diagnostics._designs.terms import Design, Term
from ordinate.diagnostics._shuffles import LEVEL
from ordinate.prepare._preparation import Steps

_MOST_GROUPS = 100
_KEPT = ["r2", "f", "p_value"]


def pairwise_permanova(
    X: Any,
    groups: Any,
    *,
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
    """Test which groups differ, by a PERMANOVA of the objects of each two.

    `groups` is one column of up to 100 groups, even if it holds numbers. The other parameters are
    those of `permanova`. The dissimilarities are measured once, on all objects.

    Returns
    -------
    DataFrame
        By pair: `first`, `second`, `r2`, `f`, `p_value`, and `p_adjusted` by Holm's method, which
        bounds the chance of any false finding among the pairs.
    """
    check_number("n_permutations", n_permutations, at_least=0, whole=True)
    seed = draw_seed(random_state)
    measuring = metric, metric_params, prepare
    measured, design = measured_design(
        X, groups, measuring, n_jobs, missing, strata=strata, units=units
    )
    return pairwise_table(measured, design, n_permutations, seed, n_jobs)


def pairwise_table(
    measured: Measured, design: Design, n_permutations: int, seed: int, n_jobs: int | None
) -> pd.DataFrame:
    term = design.only_term()
    levels = term.levels or []
    if len(levels) > _MOST_GROUPS:
        raise InputError(
            f"{term.label} has {len(levels):,} groups. Pairwise tests take up to {_MOST_GROUPS}."
        )
    rows, failures = [], {}
    remarks: Counter[str] = Counter()
    for pair in combinations(range(len(levels)), 2):
        names, kept = [levels[code] for code in pair], np.isin(term.values, pair)
        two = Term(term.name, _recoded(term.values, kept), names)
        strata, units = (_recoded(each, kept) for each in (design.strata, design.units))
        try:
            with collected_warnings() as caught:
                plan = plan_tests(Design(design.rows[kept], [two], strata, units))
                found = permanova_table(measured, plan, n_permutations, seed, n_jobs)
            remarks.update(map(str, caught))
            rows.append([*names, *found[_KEPT].iloc[0]])
        except InputError as error:
            failures["{} with {}".format(*names)] = error
            rows.append([*names, *[np.nan] * len(_KEPT)])
    if len(failures) == len(rows):
        raise next(iter(failures.values()))
    for remark, count in remarks.items():
        warn(f"In {count:,} of the {len(rows):,} pairs of groups: {remark}")
    if failures:
        warn(f"There is no test of {listing(failures)}. {next(iter(failures.values()))}")
    if n_permutations and (needed := round(len(rows) / LEVEL)) > n_permutations + 1:
        warn(
            f"With {len(rows):,} pairs, no adjusted p-value can reach {LEVEL} in under {needed:,} "
            "permutations. Raise n_permutations (--permutations)."
        )
    table = pd.DataFrame(rows, columns=["first", "second", *_KEPT])
    return table.assign(p_adjusted=_holm(table["p_value"].to_numpy()))


def _recoded(codes: Ints | None, kept: Any) -> Any:
    return None if codes is None else np.unique(codes[kept], return_inverse=True)[1]


def _holm(p: Floats) -> Floats:
    """The kth smallest of m is multiplied by m + 1 − k, and none falls below a smaller one."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = p.copy()
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
