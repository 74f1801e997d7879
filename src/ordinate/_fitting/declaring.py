"""How a model's file declares it: one decorator, and parameters that carry their own limits."""

from collections.abc import Sequence
from dataclasses import field
from functools import partial
from typing import Any, TypeVar, dataclass_transform

from ordinate._core.checks import check_choice, check_number, check_switch
from ordinate._fitting.documentation import documented
from ordinate._fitting.model import parameters
from ordinate._map.mapper import savable

C = TypeVar("C", bound=type[Any])


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(field,))
def public_model(cls: C) -> C:
    """Write a model's `__init__`, complete its docstring, and let it be saved."""
    savable(documented(parameters(cls)))
    return cls


def number(default: float, **limits: Any) -> Any:
    """A parameter that `fit` checks against the `limits` of `check_number`."""
    return field(default=default, metadata={"check": partial(check_number, **limits)})


def choice(default: str, options: Sequence[str]) -> Any:
    return field(default=default, metadata={"check": partial(check_choice, choices=options)})


def switch(default: bool) -> Any:
    return field(default=default, metadata={"check": check_switch})
