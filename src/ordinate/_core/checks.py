"""Checks of parameters, each of which raises an `InputError` that names the parameter."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from ordinate._core.errors import InputError, listing

Seed = int | np.integer[Any] | np.random.RandomState | np.random.Generator | None


def check_number(
    name: str,
    value: Any,
    *,
    above: float | None = None,
    at_least: float | None = None,
    at_most: float | None = None,
    whole: bool = False,
) -> None:
    """Require a finite number, or a whole one, within the bounds that are given."""
    number: Any = value
    if (
        isinstance(value, Integral if whole else Real)
        and not isinstance(value, bool)
        and math.isfinite(number)
        and (above is None or number > above)
        and (at_least is None or number >= at_least)
        and (at_most is None or number <= at_most)
    ):
        return
    bounds = {"above": above, "of at least": at_least, "of at most": at_most}
    limits = " and".join(
        f" {word} {bound:g}" for word, bound in bounds.items() if bound is not None
    )
    kind = "a whole number" if whole else "a number"
    raise InputError(f"{name} must be {kind}{limits}, not {value!r}.")


def check_switch(name: str, value: object) -> None:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r}.")


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    """Require one of a few words."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {listing(choices, len(choices))}, not {value!r}.")


def draw_seed(random_state: Seed) -> int:
    """Turn None, a whole number, a `RandomState` or a `Generator` into one seed."""
    if random_state is None:  # As in scikit-learn, so that np.random.seed repeats a run.
        return int(np.random.randint(2**31 - 1))  # noqa: NPY002
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31 - 1))
    check_number("random_state", random_state, at_least=0, whole=True)
    return int(random_state)
