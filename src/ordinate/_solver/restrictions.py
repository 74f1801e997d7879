"""Maps that are not free: on a sphere, linear in known variables, or with some objects fixed.

De Leeuw and Heiser (1980), Multidimensional scaling with restrictions on the configuration.
"""

from dataclasses import dataclass

import numpy as np

from ordinate._core.arrays import Bools, Floats
from ordinate._solver.descent import Preconditioner
from ordinate._solver.orientation import centred, principal_turn
from ordinate._solver.parametrisation import Parametrisation


class Restriction(Parametrisation):
    """A parametrisation that allows only some maps."""


@dataclass(frozen=True, eq=False)
class Projected(Restriction):
    """The positions that `within` varies, taken to the nearest that are allowed."""

    within: Parametrisation

    def __post_init__(self) -> None:
        object.__setattr__(self, "groups", self.within.groups)

    def nearest(self, positions: Floats) -> Floats:
        raise NotImplementedError

    def along(self, positions: Floats, forces: Floats) -> Floats:
        """The derivative of `nearest`, transposed and applied to `forces`."""
        raise NotImplementedError

    def points(self, parameters: Floats) -> Floats:
        return self.within.points(self.nearest(parameters))

    def gradient(self, parameters: Floats, by_point: Floats) -> Floats:
        return self.along(parameters, self.within.gradient(parameters, by_point))

    def preconditioner(self, parameters: Floats, by_group: Preconditioner) -> Preconditioner:
        # What is allowed changes as the parameters move, so a projection made here would go stale.
        # None is needed: `nearest` undoes the part of a step that is not allowed.
        return lambda gradient: by_group(centred(gradient))


class Sphere(Projected):
    """Each position gives a direction from the origin, and their mean length is the radius."""

    def nearest(self, positions: Floats) -> Floats:
        lengths = _lengths(positions)
        return positions * (lengths.mean() / lengths)

    def along(self, positions: Floats, forces: Floats) -> Floats:
        lengths = _lengths(positions)
        directions = positions / lengths
        outward = (forces * directions).sum(axis=0)
        turning = (forces - outward * directions) * (lengths.mean() / lengths)
        return turning + outward.mean() * directions

    def start(self, points: Floats) -> Floats:
        centre, gap = best_sphere(points)
        points = points - centre if gap < 1e-6 else points
        points = np.where(points.any(axis=0), points, 1e-3 * np.abs(points).max())
        # Objects in one direction from the centre meet on the sphere. A second round parts them.
        for _ in range(2):
            points = self.points(parameters := self.within.start(points))
        return self.nearest(parameters)

    def oriented(self, parameters: Floats, may_turn: bool) -> Floats:
        if not may_turn:
            return parameters
        return np.einsum("ab,bn->an", principal_turn(self.points(parameters)), parameters)


def best_sphere(points: Floats) -> tuple[Floats, float]:
    """The centre c that best solves ‖x‖² = 2 c · x + k, and the relative error that is left."""
    offsets = centred(points)
    squares = np.square(offsets).sum(axis=0)
    shift = np.linalg.lstsq(2 * offsets.T, squares - squares.mean(), rcond=1e-9)[0][:, None]
    lengths = _lengths(offsets - shift)
    return points.mean(axis=1, keepdims=True) + shift, float(lengths.std() / lengths.mean())


def _lengths(positions: Floats) -> Floats:
    return np.maximum(np.sqrt(np.square(positions).sum(axis=0)), 1e-150)


@dataclass(frozen=True, eq=False)
class Pinned(Projected):
    """The positions that are `held` keep the centred `shape`, as one body that does not turn.

    The body may shift and, unless it is `rigid`, grow or shrink. That restricts the map just as
    fixed coordinates do, because the finished map is shifted and scaled back onto them.
    """

    held: Bools
    shape: Floats
    rigid: bool

    def size(self, positions: Floats) -> float:
        """The multiple of `shape` that the body has."""
        return 1.0 if self.rigid else self._share(positions)

    def nearest(self, positions: Floats) -> Floats:
        return self._with_body(positions, self.size(positions))

    def along(self, positions: Floats, forces: Floats) -> Floats:
        return self._with_body(forces, 0.0 if self.rigid else self._share(forces))

    def start(self, points: Floats) -> Floats:
        positions = self.within.start(points)
        if self.shape.any():
            left, _, right = np.linalg.svd(self.shape @ positions[:, self.held].T)
            # Turn the start onto the fixed objects, unless it is there already: with few of them
            # several turns fit equally well, and a finished map must stay as it is.
            if not np.allclose(self.nearest(positions), positions, 1e-9, 1e-12):
                positions = np.einsum("ab,bn->an", left @ right, positions)
        return self.nearest(positions)

    def scaled(self, parameters: Floats, factor: float) -> Floats | None:
        return None if self.rigid and self.shape.any() else parameters * factor

    def oriented(self, parameters: Floats, may_turn: bool) -> Floats:
        return (
            centred(parameters) if self.shape.any() else self.within.oriented(parameters, may_turn)
        )

    def _share(self, positions: Floats) -> float:
        return float((positions[:, self.held] * self.shape).sum() / np.square(self.shape).sum())

    def _with_body(self, positions: Floats, size: float) -> Floats:
        result = positions.copy()
        result[:, self.held] = positions[:, self.held].mean(axis=1)[:, None] + size * self.shape
        return result


@dataclass(frozen=True, eq=False)
class Linear(Restriction):
    """Each axis is a sum of the orthonormal and centred rows of `basis`."""

    basis: Floats

    def points(self, parameters: Floats) -> Floats:
        return np.einsum("ar,rn->an", parameters, self.basis)

    def gradient(self, parameters: Floats, by_point: Floats) -> Floats:
        return np.einsum("an,rn->ar", by_point, self.basis)

    def start(self, points: Floats) -> Floats:
        parameters = self.gradient(points, points)
        # If the variables explain none of an axis, it would start flat and stay so.
        least = 1e-3 * np.linalg.norm(points)
        left, sizes, right = np.linalg.svd(parameters, full_matrices=False)
        return (left * np.maximum(sizes, least)) @ right

    def preconditioner(self, parameters: Floats, by_group: Preconditioner) -> Preconditioner:
        return lambda gradient: self.gradient(parameters, by_group(self.points(gradient)))

    def oriented(self, parameters: Floats, may_turn: bool) -> Floats:
        if not may_turn:
            return parameters
        turned = principal_turn(self.points(parameters)) @ parameters
        turned[len(self.basis) :] = 0
        return turned
