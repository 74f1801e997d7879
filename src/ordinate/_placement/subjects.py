"""Placing new objects on the common map of several subjects.

Unlike in `Placer`, an object has a dissimilarity to each anchor for each subject, and one position
must fit them all.
"""

from dataclasses import dataclass

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.encoding import saved
from ordinate._placement.placer import Placer
from ordinate._placement.row_descent import anchored_loss, descend_rows, spread_out
from ordinate._transformations.recipe import Recipe


@saved("subject_placer")
@dataclass(frozen=True, kw_only=True)
class SubjectPlacer(Placer):
    """Subject k sees the anchors times `stretches[k]`, and has its targets from `recipes[k]`.

    The last of each is for an average subject.
    """

    stretches: Floats
    recipes: list[Recipe]

    def __call__(self, values: Floats) -> Floats:
        table = values.reshape(len(values), len(self.recipes), -1)
        # An object is a copy of an anchor only if every subject says so.
        farthest = np.fmin(np.fmax.reduce(table, axis=1), np.inf)
        placed = self.anchors[farthest.argmin(axis=1)]
        if (new := farthest.min(axis=1) > self.same).any():
            placed[new] = self._descended(table[new] / self.unit) * self.scale
        return placed

    def _descended(self, table: Floats) -> Floats:
        points, known = self.anchors / self.scale, ~np.isnan(table)
        subjects = np.flatnonzero(known.any(axis=(0, 2)))
        targets = {k: self.recipes[k].targets(np.nan_to_num(table[:, k])) for k in subjects}

        def objective(places: Floats, rows: Ints) -> tuple[Floats, Floats]:
            losses, gradients = np.zeros(len(rows)), np.zeros(places.shape)
            for k in subjects:
                stretch, terms = self.stretches[k], (targets[k][rows], 1.0 * known[rows, k])
                own = anchored_loss(
                    self.recipes[k].loss, None, points * stretch, places * stretch, *terms
                )
                losses, gradients = losses + own[0], gradients + own[1] * stretch
            return losses, gradients

        nearest = np.fmin(np.fmin.reduce(table, axis=1), np.inf).argmin(axis=1)
        own, common = [0.99 * points[nearest]], 1.1 * spread_out(points, 6)
        return descend_rows(objective, own, common, 0.1 * points.std(), tries=None)
