"""The kinds of parameter, each laid along the unit interval.

A parameter's *code* is a hashable stand-in for its value: the number itself in a range, and the
position in a list of choices. `code` gives None for a value that the parameter cannot take.
`size` is the number of values, and a parameter is `ordered` if neighbouring codes should act alike.
"""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.checks import check_number
from ordinate._core.errors import InputError

_LARGEST_WHOLE = 2**50  # Codes pass through floats, which hold whole numbers and halves up to here.


@dataclass(frozen=True)
class Range:
    """Real or whole numbers from `low` to `high`, both included."""

    low: float
    high: float
    whole: bool
    log: bool
    ordered = True

    @property
    def size(self) -> float:
        return self.high - self.low + 1 if self.whole or self.low == self.high else math.inf

    def to_codes(self, unit: Floats) -> Floats:
        first, last = self._ends()
        numbers = (1 - unit) * first + unit * last
        numbers = np.exp(numbers) if self.log else numbers
        numbers = np.clip(np.rint(numbers) if self.whole else numbers, self.low, self.high)
        # exp(log(low)) can miss low by a rounding error, and the best point is often on a bound.
        return np.where(unit <= 0, self.low, np.where(unit >= 1, self.high, numbers))

    def to_unit(self, codes: Floats) -> Floats:
        first, last = self._ends()
        if first == last:
            return np.full_like(codes, 0.5)
        return np.clip(((np.log(codes) if self.log else codes) - first) / (last - first), 0, 1)

    def code(self, value: Any) -> float | None:
        if not _is_number(value) or not self.low <= value <= self.high:
            return None
        return None if self.whole and value % 1 else float(value)

    def value(self, code: float) -> Any:
        return int(code) if self.whole else code

    def _ends(self) -> tuple[float, float]:
        # The margin gives the first and last whole numbers as wide a share as the others.
        margin = 0.5 if self.whole else 0.0
        first, last = self.low - margin, self.high + margin
        return (math.log(first), math.log(last)) if self.log else (first, last)


@dataclass(frozen=True)
class Choices:
    """A list of values of any kind. A list of numbers alone is kept in rising order."""

    values: list[Any]
    ordered: bool

    @property
    def size(self) -> float:
        return len(self.values)

    def to_codes(self, unit: Floats) -> Floats:
        return np.clip(np.floor(unit * self.size), 0, self.size - 1)

    def to_unit(self, codes: Floats) -> Floats:
        return (codes + 0.5) / self.size

    def code(self, value: Any) -> float | None:
        return next((float(i) for i, own in enumerate(self.values) if _same(own, value)), None)

    def value(self, code: float) -> Any:
        return self.values[int(code)]


Parameter = Range | Choices


def parse_parameter(name: str, entry: Any) -> Parameter:
    """Read one entry of a search space."""
    if isinstance(entry, list | range) or (isinstance(entry, np.ndarray) and entry.ndim == 1):
        return _parse_choices(name, entry)
    if isinstance(entry, tuple) and len(entry) >= 2 and all(map(_is_number, entry[:2])):
        log = len(entry) == 3 and _same(entry[2], "log")
        if log or len(entry) == 2:
            return _parse_range(name, entry[0], entry[1], log)
    raise InputError(
        f"The space of {name!r} must be a tuple (low, high), a tuple (low, high, 'log') "
        f"or a list of choices, not {entry!r}."
    )


def _parse_range(name: str, low: Any, high: Any, log: bool) -> Range:
    whole = isinstance(low, Integral) and isinstance(high, Integral)
    if whole and max(abs(low), abs(high)) > _LARGEST_WHOLE:
        raise InputError(f"The whole numbers of {name!r} must lie within ±2^50.")
    subject = f"{name!r} on a log scale" if log else repr(name)
    check_number(f"The lower bound of {subject}", low, above=0 if log else None)
    check_number(f"The upper bound of {subject}", high, at_least=low)
    return Range(float(low), float(high), whole, log)


def _parse_choices(name: str, entry: Any) -> Choices:
    values = [value.item() if isinstance(value, np.generic) else value for value in entry]
    if not values:
        raise InputError(f"The list of choices for {name!r} is empty.")
    if all(_is_number(value) and not math.isnan(value) for value in values):
        return Choices(sorted(set(values)), ordered=True)
    distinct: list[Any] = []
    for value in values:
        if not any(_same(value, earlier) for earlier in distinct):
            distinct.append(value)
    return Choices(distinct, ordered=len(distinct) <= 2)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _same(first: Any, second: Any) -> bool:
    """Equality that tells True from 1, and that has an answer for arrays and dicts of them."""
    if first is second:
        return True
    if _is_number(first) != _is_number(second):
        return False
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return np.array_equal(first, second)
    try:
        return bool(first == second)
    except ValueError:
        return False
