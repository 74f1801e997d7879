"""What is known of the objects beforehand and restricts their map: variables, or fixed places."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats, Ints
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError, listing, warn
from ordinate._inputs.ids import find_rows
from ordinate._inputs.objects import Objects, as_pandas, labels, name_objects, object_array
from ordinate._metrics.features import as_numbers, select_columns

_COLLINEAR = 1e-7  # A term adds nothing if less than this share of it is left beside earlier ones.


class Span(NamedTuple):
    """Orthonormal rows that span the centred terms: `basis` is `mix` @ (terms − their means)ᵀ."""

    basis: Floats
    mix: Floats


@saved("variables")
@dataclass(frozen=True)
class Variables:
    """The `terms` of each object: a numeric column as it is, and one of classes as indicators.

    `classes` has an entry for each of `columns`, which is None if that holds numbers. The first
    class is the baseline, and has no term.
    """

    terms: Floats
    columns: list[str]
    classes: list[list[str] | None]

    @property
    def names(self) -> list[str]:
        return [
            name
            for column, classes in zip(self.columns, self.classes, strict=True)
            for name in ([column] if classes is None else [f"{column}={c}" for c in classes[1:]])
        ]

    @cached_property
    def span(self) -> Span:
        """By Gram and Schmidt in the order given, so that later terms give way to earlier ones."""
        sizes = np.maximum(np.abs(self.terms).max(axis=0), 1e-300)
        scaled = self.terms / sizes
        n, count = scaled.shape
        basis, mix = np.empty((0, n)), np.empty((0, count))
        for term, recipe in zip((scaled - scaled.mean(axis=0)).T, np.diag(1 / sizes), strict=True):
            least = max(_COLLINEAR * np.linalg.norm(term), 1e-14 * np.sqrt(n))
            for _ in range(2):  # The second round takes off the round-off of the first.
                shares = basis @ term
                term, recipe = term - shares @ basis, recipe - shares @ mix
            if (length := np.linalg.norm(term)) > least:
                basis, mix = np.vstack([basis, term / length]), np.vstack([mix, recipe / length])
        return Span(basis, mix)

    def of_new(self, variables: Any, ids: Any, n: int | None) -> Floats:
        """The terms of `n` new objects, or else of one for each row of `variables`."""
        table = _as_table(variables)
        table = select_columns(table, Objects(None, columns=object_array(self.columns)))
        if table.shape[1] != len(self.columns):
            raise InputError(
                f"The map was fitted on {len(self.columns)} variables, not {table.shape[1]}."
            )
        if n is None:
            return self._coded(table, labels(table.index))
        return self._coded(_in_order(table, ids, n), ids)

    def _coded(self, table: pd.DataFrame, ids: Any) -> Floats:
        parts = []
        for name, classes, (_, cells) in zip(
            self.columns, self.classes, table.items(), strict=True
        ):
            if classes is None:
                values = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
                known = np.isfinite(values) & cells.notna().to_numpy()  # NaT is a number too.
                parts.append(values[:, None])
            else:
                codes = pd.Index(classes).get_indexer(cells.map(str))
                known = cells.notna().to_numpy()
                if (unseen := known & (codes < 0)).any():
                    raise InputError(
                        f"The variable {name!r} has the class {listing(cells[unseen].unique())}, "
                        f"and the map knows only {listing(classes, 10)}."
                    )
                parts.append(codes[:, None] == np.arange(1, len(classes)))
            if not known.all():
                raise InputError(
                    f"The variable {name!r} has no usable value for object "
                    f"{name_objects(ids, np.flatnonzero(~known))}. Fill it in, or leave out the "
                    "variable or the object."
                )
        return np.hstack(parts, dtype=np.float64)

    @classmethod
    def read(cls, variables: Any, ids: Any, n: int) -> "Variables":
        table = _in_order(_as_table(variables), ids, n)
        classes = [_classes(str(name), cells) for name, cells in table.items()]
        blank = cls(np.empty((n, 0)), list(map(str, table.columns)), classes)
        read = replace(blank, terms=blank._coded(table, ids))
        read.check_span()
        return read

    def check_span(self) -> None:
        rank, n = self.span.basis.shape
        if not rank:
            raise InputError("No variable varies between the objects, so all would coincide.")
        if idle := [name for at, name in enumerate(self.names) if not self.span.mix[:, at].any()]:
            warn(
                f"The variable {listing(idle)} is constant, or collinear with those before it. It "
                "adds nothing, and has the coefficient 0."
            )
        if rank == n - 1:
            warn(
                f"{rank} independent variables allow any map of {n} objects, and restrict nothing."
            )


class Constraints(NamedTuple):
    """`fixed` has a row of coordinates for each object, which is NaN if that is free."""

    variables: Variables | None = None
    fixed: Floats | None = None

    def __bool__(self) -> bool:
        return self.variables is not None or self.fixed is not None

    def take(self, rows: Ints) -> "Constraints":
        variables, fixed = self
        return Constraints(
            variables and replace(variables, terms=variables.terms[rows]),
            None if fixed is None else fixed[rows],
        )


def read_constraints(variables: Any, fixed: Any, ids: Any, n: int) -> Constraints:
    return Constraints(
        variables if isinstance(variables, Variables | None) else Variables.read(variables, ids, n),
        None if fixed is None else _read_fixed(fixed, ids, n),
    )


def _read_fixed(fixed: Any, ids: Any, n: int) -> Floats:
    if isinstance(fixed, Mapping):
        fixed = pd.DataFrame(list(fixed.values()), list(fixed))
    if isinstance(fixed, pd.DataFrame):
        fixed = _with_free_rows(fixed, ids, n)
    points = as_numbers(fixed).astype(np.float64)
    if len(points) != n:
        raise InputError(
            f"fixed must have a row for each of the {n:,} objects, not {len(points):,} rows. The "
            "row of a free object is NaN."
        )
    free = np.isnan(points).all(axis=1)
    if (bad := np.flatnonzero(~free & ~np.isfinite(points).all(axis=1))).size:
        raise InputError(
            f"Object {name_objects(ids, bad)} is fixed only in part. Give all its coordinates as "
            "finite numbers, or leave all NaN."
        )
    if (points == points[0]).all():
        raise InputError("fixed holds every object at one point. The row of a free object is NaN.")
    return points


def _in_order(variables: pd.DataFrame, ids: Any, n: int) -> pd.DataFrame:
    return variables.iloc[find_rows(range(n) if ids is None else ids, variables.index, "variables")]


def _with_free_rows(fixed: pd.DataFrame, ids: Any, n: int) -> pd.DataFrame:
    """A row for each object, which is NaN for those that `fixed` leaves out."""
    own: Any = fixed.index
    if ids is None and len(fixed) != n:  # Only their numbers can say which objects are meant.
        ids, own = list(range(n)), list(own)
    rows = find_rows(range(n) if ids is None else ids, own, "fixed", "allow")
    if len(unknown := fixed.index.delete(rows[rows >= 0])):
        raise InputError(f"fixed has a row for {listing(unknown)}, which is no object's id.")
    return fixed.reset_index(drop=True).reindex(rows)


def _as_table(variables: Any) -> pd.DataFrame:
    try:
        table = pd.DataFrame(as_pandas(variables)).infer_objects()
    except (TypeError, ValueError) as error:
        raise InputError(f"variables must be a table with a row for each object: {error}") from None
    if not table.shape[1]:
        raise InputError("variables has no columns.")
    return table


def _classes(name: str, cells: Any) -> list[str] | None:
    if pd.api.types.is_numeric_dtype(cells) or cells.dtype.kind in "mM":
        return None
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return list(map(str, cells.cat.remove_unused_categories().cat.categories))
    known = cells.dropna()
    if (are_numbers := pd.to_numeric(known, errors="coerce").notna()).mean() > 0.5:
        if are_numbers.all():
            return None
        raise InputError(
            f"The variable {name!r} holds numbers and {listing(known[~are_numbers].unique())}. "
            "Correct those cells, or make the column categorical."
        )
    return sorted(set(map(str, known)))
