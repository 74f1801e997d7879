"""A search space, and its three coordinate systems.

- *Params* are what callers see: a dict from name to value.
- A *point* is a tuple of codes, one per parameter. Equal points are the same trial.
- *Unit* coordinates lie in [0, 1]ᵖ. Optimisers move in them, whatever the parameters' kinds.
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError
from ordinate._optimize.parameters import parse_parameter

Params = dict[str, Any]
Point = tuple[float, ...]


def squared_distances(first: Floats, second: Floats) -> Floats:
    """Between the rows of two small arrays. Importing SciPy's would take longer than a search."""
    return np.square(first[:, None] - second).sum(axis=2)


class Space:
    """The values that a search may give to each parameter.

    `mapping` takes a name to `(low, high)`, to `(low, high, "log")` or to a list of choices.
    A range between two integers holds whole numbers only, and includes both ends.
    """

    def __init__(self, mapping: Mapping[str, Any]) -> None:
        if not isinstance(mapping, Mapping) or not all(isinstance(key, str) for key in mapping):
            raise InputError(f"space must be a dict from names to ranges, not {mapping!r}.")
        if not mapping:
            raise InputError("space must hold at least one parameter.")
        self.names = tuple(mapping)
        self.parameters = [parse_parameter(name, entry) for name, entry in mapping.items()]
        self.size = math.prod(float(parameter.size) for parameter in self.parameters)

    def __len__(self) -> int:
        return len(self.names)

    def contains(self, params: Mapping[str, Any]) -> bool:
        """Whether `params` gives every parameter an allowed value. Other keys are ignored."""
        return self.point(params) is not None

    def point(self, params: Mapping[str, Any]) -> Point | None:
        """The point of `params`, or None if they lie outside the space."""
        codes = []
        for name, parameter in zip(self.names, self.parameters, strict=True):
            code = parameter.code(params[name]) if name in params else None
            if code is None:
                return None
            codes.append(code)
        return tuple(codes)

    def params(self, point: Point) -> Params:
        entries = zip(self.names, self.parameters, point, strict=True)
        return {name: parameter.value(code) for name, parameter, code in entries}

    def to_points(self, unit: Floats) -> list[Point]:
        """The point nearest to each row of an n × p array, which may stray outside the cube."""
        columns = zip(self.parameters, np.clip(unit, 0, 1).T, strict=True)
        return list(zip(*(each.to_codes(column).tolist() for each, column in columns), strict=True))

    def to_unit(self, points: Sequence[Point]) -> Floats:
        """The n × p unit coordinates of points."""
        columns = zip(self.parameters, np.reshape(points, (-1, len(self))).T, strict=True)
        return np.column_stack([each.to_unit(column) for each, column in columns])

    def features(self, points: Sequence[Point]) -> Floats:
        """Coordinates in which distances mean something: unordered choices become indicators."""
        columns = []
        for parameter, unit in zip(self.parameters, self.to_unit(points).T, strict=True):
            if parameter.ordered:
                columns.append(unit)
            else:
                indicators = parameter.to_codes(unit)[:, None] == np.arange(parameter.size)
                columns.append(0.25 + 0.5 * indicators)  # As far apart as two ordered choices.
        return np.column_stack(columns)

    def grid(self, most: int) -> list[Point]:
        """The finest even grid of at most `most` points."""
        levels = [1] * len(self)
        while True:
            total = math.prod(levels)
            can_grow = [
                axis
                for axis, level in enumerate(levels)
                if level < self.parameters[axis].size and total // level * (level + 1) <= most
            ]
            if not can_grow:
                break
            # Unordered choices come first, since nothing is learnt of one that is left out.
            levels[min(can_grow, key=lambda j: (self.parameters[j].ordered, levels[j]))] += 1
        return list(itertools.product(*map(self._axis, range(len(self)), levels)))

    def _axis(self, axis: int, levels: int) -> list[float]:
        parameter = self.parameters[axis]
        if levels == parameter.size:  # An even spacing on a log scale would skip some values.
            first = float(parameter.to_codes(np.zeros(1))[0])
            return [first + step for step in range(levels)]
        unit = np.linspace(0, 1, levels) if levels > 1 else np.array([0.5])
        return np.unique(parameter.to_codes(unit)).tolist()
