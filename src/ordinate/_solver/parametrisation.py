"""What the solver may vary, and how that gives each object its coordinates."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats, Ints
from ordinate._pairs.groups import group_means, group_sums
from ordinate._solver.descent import Preconditioner
from ordinate._solver.orientation import centred, on_principal_axes


class Parametrisation:
    """Free parameters to coordinates of shape (axes, n), and the gradient back.

    Here the parameters are the coordinates themselves. A restriction overrides what differs.
    """

    # Each object's group, if some share a position. The preconditioner adds up a group's stiffness.
    groups: Ints | None = None

    def points(self, parameters: Floats) -> Floats:
        return parameters

    def gradient(self, parameters: Floats, by_point: Floats) -> Floats:
        """The gradient by the parameters, from that by the coordinates."""
        return by_point

    def start(self, points: Floats) -> Floats:
        """Parameters from which to descend, whose coordinates are near these."""
        return separated(points)

    def preconditioner(self, parameters: Floats, by_group: Preconditioner) -> Preconditioner:
        """The preconditioner of the parameters, from that of the groups' positions."""
        return by_group

    def scaled(self, parameters: Floats, factor: float) -> Floats | None:
        """The parameters of a multiple of the map. None if its size is not free."""
        return parameters * factor

    def oriented(self, parameters: Floats, may_turn: bool) -> Floats:
        """The same map as it is shown, moved only in ways that leave the loss alone."""
        return on_principal_axes(parameters) if may_turn else centred(parameters)


@dataclass(frozen=True, eq=False)
class Tied(Parametrisation):
    """Objects with the same number in `groups` share one position, as twins do."""

    groups: Ints

    def points(self, parameters: Floats) -> Floats:
        return parameters.take(self.groups, axis=1)

    def gradient(self, parameters: Floats, by_point: Floats) -> Floats:
        return group_sums(by_point, self.groups)

    def start(self, points: Floats) -> Floats:
        # Averaging offsets from a member leaves a group that is together exactly where it is.
        firsts = self._firsts(points)
        return separated(firsts + group_means(points - self.points(firsts), self.groups))

    def oriented(self, parameters: Floats, may_turn: bool) -> Floats:
        return self._firsts(super().oriented(self.points(parameters), may_turn))

    def _firsts(self, points: Floats) -> Floats:
        return points.take(np.unique(self.groups, return_index=True)[1], axis=1)


def tying(groups: Ints | None) -> Parametrisation:
    """Free coordinates, with one position for each of the `groups` if there are any."""
    return Parametrisation() if groups is None else Tied(groups)


def separated(positions: Floats) -> Floats:
    """Nudge apart objects that start on one spot, where the gradient between them is 0."""
    size = float(np.abs(positions).max()) or 1.0
    keys = np.round(positions * (1e7 / size))
    if len(pd.unique(keys[0] + 4e7 * keys[-1])) == len(keys[0]):
        return positions
    order = np.lexsort(keys)
    repeats = order[1:][~np.diff(keys[:, order]).any(axis=0)]
    if len(repeats):
        positions = positions.copy()
        noise = np.random.default_rng(0).normal(size=(len(positions), len(repeats)))
        positions[:, repeats] += 1e-4 * size * noise
    return positions
