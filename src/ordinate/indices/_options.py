"""The parameters of indices, declared so that a search can check them before its first fit."""

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial, wraps
from typing import Any, TypeVar, cast

import numpy as np

from ordinate._core.checks import check_choice, check_number
from ordinate._core.errors import InputError, listing

F = TypeVar("F", bound=Callable[..., float])
Check = Callable[[str, Any], None]
Aggregate = str | Callable[[Any], float]

_AGGREGATES: dict[str, Callable[[Any], Any]] = {
    "max": np.max,
    "min": np.min,
    "mean": np.mean,
    "median": np.median,
}


def options(**checks: Check) -> Callable[[F], F]:
    """Give an index a check for each parameter, which runs on every call."""

    def decorate(function: F) -> F:
        signature = inspect.signature(function)

        @wraps(function)
        def checked(*args: Any, **kwargs: Any) -> float:
            arguments = signature.bind(*args, **kwargs).arguments
            for name in arguments.keys() & checks.keys():
                arguments[name] = plain(arguments[name])
                checks[name](name, arguments[name])
            return float(function(**arguments))

        vars(checked)["_checks"] = checks
        return cast(F, checked)

    return decorate


def check_options(index: Callable[..., float], params: Mapping[str, Any]) -> None:
    """Check the parameters of an index without computing it."""
    checks = vars(index)["_checks"]
    for name, value in params.items():
        if name not in checks:
            known = (
                f"Its parameters are {listing(checks, len(checks))}" if checks else "It has none"
            )
            raise InputError(f"{index.__name__} has no parameter {name!r}. {known}.")
        checks[name](f"{name} of {index.__name__}", plain(value))


def plain(value: Any) -> Any:
    """Turn NumPy's scalars into Python's, which suit JSON and bring no narrow type along."""
    if type(value) in (tuple, list):
        return type(value)(map(plain, value))
    return value.item() if isinstance(value, np.generic) else value


def number(**bounds: Any) -> Check:
    return partial(check_number, **bounds)


def choice(choices: Collection[str]) -> Check:
    return partial(check_choice, choices=choices)


def optional(check: Check) -> Check:
    return lambda name, value: None if value is None else check(name, value)


def check_aggregate(name: str, value: Any) -> None:
    if not callable(value):
        check_choice(name, value, _AGGREGATES)


def aggregated(values: Iterable[float], aggregate: Aggregate) -> float:
    """Reduce the values of the column pairs to one."""
    function = aggregate if callable(aggregate) else _AGGREGATES[aggregate]
    return finite_result("aggregate", function(np.fromiter(values, float)))


def finite_result(name: str, value: Any) -> float:
    """Require that a user's function returned one finite number."""
    array = np.asarray(value)
    if array.size != 1 or array.dtype.kind not in "biuf" or not np.isfinite(array):
        raise InputError(f"{name} must return one finite number, not {value!r}.")
    return float(array.item())
