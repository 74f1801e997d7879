"""The terms of a test on dissimilarities: read, matched to the objects, and checked."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats, Ints
from ordinate._core.checks import check_choice
from ordinate._core.errors import InputError, listing, warn
from ordinate.diagnostics._designs.formula import ADVICE, parse_formula
from ordinate.diagnostics._tables import (
    aligned,
    aligned_column,
    are_codes,
    categories,
    measurements,
)


@dataclass(frozen=True)
class Term:
    """One term of a model. `values` has each object's number(s), or its place among `levels`.

    For an interaction, `crosses` holds the terms of which it is the product.
    """

    name: Any
    values: Any
    levels: list[Any] | None = None
    crosses: tuple["Term", ...] = ()

    @property
    def label(self) -> str:
        return listing([self.name])

    @property
    def parts(self) -> tuple["Term", ...]:
        return self.crosses or (self,)

    @property
    def names(self) -> frozenset[Any]:
        return frozenset(part.name for part in self.parts)

    def varies_within(self, codes: Ints) -> Any:
        """For each group of `codes`, whether its objects differ in this term."""
        values = self.values.reshape(len(codes), -1)
        differs = (values != values[np.unique(codes, return_index=True)[1]][codes]).any(axis=1)
        return np.bincount(codes, differs) > 0


@dataclass(frozen=True)
class Design:
    """`rows` are the objects that take part. The rest is given for those alone."""

    rows: Ints
    terms: list[Term]
    strata: Ints | None
    units: Ints | None

    def only_term(self) -> Term:
        if len(self.terms) > 1:
            raise InputError(f"groups must be one column, not {len(self.terms)}.")
        return self.terms[0]


def read_design(
    ids: pd.Index,
    groups: Any,
    strata: Any,
    missing: str,
    *,
    numbers: bool,
    units: Any = None,
    formula: str | None = None,
) -> Design:
    """Without `numbers`, every column is taken for groups."""
    check_choice("missing", missing, ("error", "drop"))
    table = _named(ids, groups, "groups")
    if parsed := None if formula is None else parse_formula(formula):
        table = table.rename(columns=str)
        if unknown := [name for name in parsed.names if name not in table]:
            raise InputError(
                f"The formula names {listing(unknown)}, which is no column. There is "
                f"{listing(table.columns, 10)}. {ADVICE}"
            )
        table = table[list(dict.fromkeys(name for term in parsed.terms for name in term))]
    if not table.shape[1]:
        raise InputError("groups has no columns, so there is nothing to test.")
    if table.columns.has_duplicates:
        raise InputError(f"{listing(table.columns[table.columns.duplicated()])} is given twice.")
    given = {"strata": strata, "units": units}
    blocks = {name: aligned_column(ids, x, name) for name, x in given.items() if x is not None}
    blocks = {name: x.rename(name) if x.name is None else x for name, x in blocks.items()}
    columns = [*(column for _, column in table.items()), *blocks.values()]

    rows = np.flatnonzero(np.all([_known(column, missing) for column in columns], axis=0))
    if len(rows) < 3:
        raise InputError(f"A test needs at least 3 objects with labels, and there are {len(rows)}.")
    terms = [_term(column.iloc[rows], numbers) for _, column in table.items()]
    if parsed:
        plain, model = {term.name: term for term in terms}, set(map(frozenset, parsed.terms))
        terms = [crossed([plain[name] for name in names], model) for names in parsed.terms]
    codes = {name: categories(column.iloc[rows])[0] for name, column in blocks.items()}
    design = Design(rows, terms, codes.get("strata"), codes.get("units"))
    _check_strata(design)
    return design


def crossed(parts: Sequence[Term], model: Set[frozenset[Any]] | None = None) -> Term:
    """An interaction: the cells of its groups, each with a slope on its quantities' product.

    Quantities are centred first, since products of large numbers such as dates lose precision.
    That is skipped if the `model` lacks one of the simpler terms, as it would then change the fit.
    """
    if len(parts) == 1:
        return parts[0]
    name, n = ":".join(str(part.name) for part in parts), len(parts[0].values)
    quantities = [part for part in parts if part.levels is None]
    cells = np.zeros(n, np.int64)
    for part in (part for part in parts if part.levels):
        cells = np.unique(cells * n + part.values, return_inverse=True)[1]
    if not quantities:
        return Term(name, cells, list(range(cells.max() + 1)), tuple(parts))
    names, product = frozenset(part.name for part in parts), np.ones(n)
    for part in quantities:
        is_free = model is None or names - {part.name} in model
        values = part.values - part.values.mean() * is_free
        product *= values / np.abs(values).max()
    slopes = (cells[:, None] == np.arange(cells.max() + 1)) * product[:, None]
    return Term(name, slopes, None, tuple(parts))


def _named(ids: pd.Index, given: Any, name: str) -> pd.DataFrame:
    table = aligned(ids, given, name)
    is_unnamed = not isinstance(given, pd.DataFrame | dict) and getattr(given, "name", None) is None
    return table.set_axis([name], axis=1) if is_unnamed and table.shape[1] == 1 else table


def _known(column: pd.Series, missing: str) -> Any:
    values = measurements(column)
    if values is None:
        gaps = (column.isna() | (column.astype(str).str.strip() == "")).to_numpy()
    else:
        gaps = np.isnan(values)
    if gaps.any():
        fact = (
            f"{listing([column.name])} is missing for {gaps.sum():,} of the {len(gaps):,} objects: "
            f"{listing(column.index[gaps])}."
        )
        if missing == "error":
            raise InputError(f"{fact} Fill it in, or leave them out with missing='drop'.")
        warn(f"{fact} The test leaves them out.")
    return ~gaps


def _term(column: pd.Series, numbers: bool) -> Term:
    name, values = listing([column.name]), measurements(column)
    if numbers and values is not None:
        _check_quantity(name, values, is_date=column.dtype.kind in "mM")
        return Term(column.name, values)
    codes, levels = categories(column)
    if len(levels) < 2:
        raise InputError(
            f"{name} is constant: all objects are in the one group {listing(levels)}, and a test "
            "needs at least two groups."
        )
    if len(levels) == len(codes):
        raise InputError(
            f"{name} puts each of the {len(codes):,} objects in a group of its own, which leaves "
            "no variation within groups to test against."
        )
    return Term(column.name, codes, levels)


def _check_quantity(name: str, values: Floats, is_date: bool) -> None:
    count = len(np.unique(values))
    if count == 1:
        raise InputError(
            f"{name} is constant, so it can explain nothing. A term needs at least two values or "
            "two groups."
        )
    if count > 2 and not is_date and are_codes(values):  # Two values give one test either way.
        warn(
            f"{name} holds {count} whole numbers, which are tested as a quantity with one degree "
            "of freedom. If they stand for groups, use .astype('category'), or --categorical."
        )


def _check_strata(design: Design) -> None:
    strata, units = design.strata, design.units
    if strata is None:
        return
    if strata.max() + 1 == len(strata):
        raise InputError("Each object is a stratum of its own, so nothing can be permuted.")
    if units is not None and Term("strata", strata).varies_within(units).any():
        raise InputError(
            "A unit is permuted whole, so it must lie in one stratum, and some lie in several. If "
            "each stratum numbers its units afresh, give every unit a name of its own."
        )
    for term in design.terms:
        if not term.varies_within(strata).any():
            warn(
                f"{term.label} is constant within each stratum, so no permutation changes it and "
                "its p-value tests nothing. If it was given to whole plots, pass those as units "
                "(--units), not as strata."
            )
