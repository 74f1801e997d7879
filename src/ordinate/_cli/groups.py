"""Groups of options that several commands share, each declared once as a dataclass."""

import functools
import inspect
import re
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import fields, is_dataclass
from typing import Any, get_args

typed: ContextVar[list[str]] = ContextVar("typed")  # The words after the program's name.


def flattened(command: Callable[..., None]) -> Callable[..., None]:
    """Typer takes only flat parameters. Show it the fields of each dataclass, at any depth."""

    @functools.wraps(command)
    def run(**values: Any) -> None:
        _call(command, values)

    shown = [p.replace(kind=inspect.Parameter.KEYWORD_ONLY) for p in _flat_parameters(command)]
    run.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in shown}
    run.__doc__ = re.sub(r"(?<!\n)\n(?!\n)", " ", inspect.getdoc(command) or "")  # Typer wraps it.
    return run


def _flat_parameters(owner: Any) -> Iterator[inspect.Parameter]:
    """In the order of the help: the owner's own first, and then those of its groups."""
    own = inspect.signature(owner).parameters.values()
    for p in sorted(own, key=lambda p: is_dataclass(p.annotation)):
        yield from _flat_parameters(p.annotation) if is_dataclass(p.annotation) else [p]


def _call(owner: Any, values: dict[str, Any]) -> Any:
    arguments = {
        name: _call(p.annotation, values) if is_dataclass(p.annotation) else values[name]
        for name, p in inspect.signature(owner).parameters.items()
    }
    return owner(**arguments)


def flags(group: Any) -> list[str]:
    """The words that give a group its values."""
    words = []
    for field in fields(group):
        if (value := getattr(group, field.name)) == field.default:
            continue
        name = get_args(field.type)[1].default  # In `Annotated`, Typer keeps the first name there.
        if isinstance(value, bool):
            words.append(name.split("/")[not value])
        else:
            for each in value if isinstance(value, list) else [value]:
                words += [name, str(each)]
    return words
