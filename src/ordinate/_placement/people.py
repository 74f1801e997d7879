"""Placing new people among the fixed items of an unfolding.

Unlike in `Placer`, a person has no dissimilarity to the other people, so a copy is known by its
whole row. And a person may have a transformation of their own, which is refitted as they move.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.encoding import saved
from ordinate._losses import Stress
from ordinate._pairs.preferences import row_keys
from ordinate._placement.placer import Placer
from ordinate._placement.row_descent import RowObjective, anchored_loss, descend_rows, spread_out
from ordinate._transformations.penalised import PartFits, by_row, ranks_within, steadied
from ordinate._transformations.recipe import Recipe


@saved("person_placer")
@dataclass(frozen=True, kw_only=True)
class PersonPlacer(Placer):
    """The anchors are the people of `table`, and then its items.

    With a `row_level`, a person minimises their stress + `pull` × flatness, as `penalised.py`
    defines them. Without one, they minimise the plain stress of `rule`.
    """

    table: Floats
    row_level: str | None
    pull: float

    def __call__(self, values: Floats) -> Floats:
        keys, (known, people) = row_keys(values), self._people
        at = np.minimum(np.searchsorted(known, keys), len(known) - 1)
        placed, new = self.anchors[people[at]], known[at] != keys
        if new.any():
            items = self.anchors[len(self.table) :] / self.scale
            assert isinstance(self.rule, Recipe)
            how = self.rule, self.row_level, self.pull
            placed[new] = place_people(items, values[new] / self.unit, *how) * self.scale
        return placed

    @cached_property
    def _people(self) -> tuple[Any, Ints]:
        return np.unique(row_keys(self.table), return_index=True)


def place_people(
    items: Floats,
    table: Floats,
    recipe: Recipe,
    row_level: str | None,
    pull: float,
    start: Floats | None = None,
) -> Floats:
    """The best position for each row of `table`. One who likes all items alike is put midway."""
    known, centre = ~np.isnan(table), items.mean(axis=0)
    if row_level is None:
        targets = recipe.targets(np.nan_to_num(table))

        def objective(points: Floats, rows: Ints) -> tuple[Floats, Floats]:
            return anchored_loss(Stress(), None, items, points, targets[rows], 1.0 * known[rows])

    around = centre + 1.2 * (spread_out(items, 6) - centre)
    own = [near_favourites(items, table)]
    loss = objective if row_level is None else _by_row(items, table**recipe.power, row_level, pull)
    placed = descend_rows(loss, own if start is None else [start, *own], around, 0.2 * items.std())
    return placed if row_level is None else np.where(is_indifferent(table)[:, None], centre, placed)


def is_indifferent(table: Floats) -> Any:
    return np.fmin.reduce(table, axis=1) == np.fmax.reduce(table, axis=1)


def near_favourites(items: Floats, table: Floats) -> Floats:
    """The mean of the items, weighted towards those that each person likes best."""
    low, high = (f.reduce(table, axis=1, keepdims=True) for f in (np.fmin, np.fmax))
    shares = np.nan_to_num(np.exp(-4 * (table - low) / np.maximum(high - low, 1e-300)))
    return np.einsum("pi,ia->pa", shares / shares.sum(axis=1, keepdims=True), items)


def _by_row(items: Floats, table: Floats, level: str, pull: float) -> RowObjective:
    order = np.argsort(table, axis=1, kind="stable")
    ranked = np.take_along_axis(table, order, axis=1)
    known = ~np.isnan(ranked)
    if level == "ordinal":
        ranked[known] = ranks_within(ranked[known], np.r_[0, known.sum(axis=1).cumsum()])

    def objective(points: Floats, rows: Ints) -> tuple[Floats, Floats]:
        counts = known[rows].sum(axis=1)
        starts = np.concatenate([[0], counts.cumsum()])
        gaps = points.repeat(counts, axis=0) - items[order[rows][known[rows]]]
        distances = np.sqrt(np.einsum("pa,pa->p", gaps, gaps) + 1e-100)
        values = ranked[rows][known[rows]]
        project = by_row(level, values, starts)
        if level == "ordinal":
            project = steadied(project, values, starts)
        projected = project(distances)
        parts = PartFits.of(distances, projected, starts)
        forces = gaps * (parts.slopes(distances, projected, pull) / distances)[:, None]
        return parts.stresses + pull * parts.flatness, np.add.reduceat(forces, starts[:-1])

    return objective
