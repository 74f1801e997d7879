"""Python that makes a map again."""

import keyword
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from inspect import signature
from pathlib import PurePath
from typing import Any

import numpy as np

from ordinate._fitting.model import Model
from ordinate._map.mapper import Mapper

_WIDTH = 88
_INDENT = "    "
_WITHOUT_EFFECT = ("n_jobs", "verbose", "checkpoint", "scheduler")  # On the map, that is.


@dataclass
class Script:
    """Lines of Python and their imports. `unknowns` are names that the user has to define."""

    statements: list[str] = field(default_factory=list)
    imports: set[str] = field(default_factory=lambda: {"import ordinate"})
    unknowns: list[str] = field(default_factory=list)
    defined: set[str] = field(default_factory=set)  # Names that the statements supply after all.

    def __str__(self) -> str:
        names = ", ".join(dict.fromkeys(name for name in self.unknowns if name not in self.defined))
        remark = [f"# As in the original fit: {names}"] if names else []
        return "\n".join([*sorted(self.imports, key=_modules_first), "", *remark, *self.statements])

    def assign(self, name: str, function: str, *args: Any, **keywords: Any) -> None:
        call = self._call(function, args, keywords, room=_WIDTH - len(name) - 3)
        self.statements.append(f"{name} = {call}")

    def expression(self, value: Any, name: str = "value", room: int = _WIDTH) -> str:
        """A value that cannot be written out, such as an array, stands as its `name`."""
        if isinstance(value, np.generic | PurePath):
            value = value.item() if isinstance(value, np.generic) else str(value)
        if isinstance(value, float) and not math.isfinite(value):
            return f"float('{value}')"
        if value is None or type(value) in (bool, int, float, str):
            return repr(value)
        if hasattr(value, "get_params") and not isinstance(value, type):
            return self._call(self._class_name(value), (), changed_params(value), room)
        inner = _WIDTH - 2 * len(_INDENT)
        if isinstance(value, Mapping):
            items = (
                f"{self.expression(key, name)}: {self.expression(each, str(key), inner)}"
                for key, each in value.items()
            )
            return _bracketed("{", list(items), "}", room)
        if isinstance(value, list | tuple):
            parts = [self.expression(each, name, inner) for each in value]
            opening, closing = "[]" if isinstance(value, list) else "()"
            if isinstance(value, tuple) and len(parts) == 1:
                return f"({parts[0]},)"
            return _bracketed(opening, parts, closing, room)
        return self._unknown(getattr(value, "__name__", ""), name)

    def _call(
        self, function: str, args: Sequence[Any], keywords: Mapping[str, Any], room: int
    ) -> str:
        inner = _WIDTH - len(_INDENT)
        parts = [self.expression(each, room=inner) for each in args]
        parts += [f"{k}={self.expression(v, k, inner - len(k) - 1)}" for k, v in keywords.items()]
        return _bracketed(f"{function}(", parts, ")", room)

    def _class_name(self, estimator: Any) -> str:
        """The name of its class, imported from the shortest module path that exports it."""
        cls, path = type(estimator), type(estimator).__module__.split(".")
        modules = (".".join(path[: depth + 1]) for depth in range(len(path)))
        home = next((m for m in modules if getattr(sys.modules.get(m), cls.__name__, 0) is cls), "")
        if home == "ordinate":
            return f"ordinate.{cls.__name__}"
        if home in ("", "__main__"):
            return self._unknown(cls.__name__)
        self.imports.add(f"from {home} import {cls.__name__}")
        return str(cls.__name__)

    def _unknown(self, *names: str) -> str:
        usable = (name for name in names if name.isidentifier() and not keyword.iskeyword(name))
        self.unknowns.append(next(usable, "value"))
        return self.unknowns[-1]


@dataclass(frozen=True)
class Origin:
    """Where a map's input came from, so that the report can say how to make the map again.

    `reading` is Python that loads the input, and `arguments` the text that passes it to `fit`.
    `refit` takes a model and an output's name, and gives the command that fits it to that input.
    """

    reading: Script
    arguments: str
    command: str | None = None
    refit: Callable[[Model, str], str] | None = None

    @classmethod
    def unknown(cls, command: str | None, has_weights: bool) -> "Origin":
        """That of a fit in Python, whose input the reader has to supply."""
        if has_weights:
            return cls(Script(unknowns=["X", "weights"]), "X, weights=weights", command)
        return cls(Script(unknowns=["X"]), "X", command)

    def python(self, estimator: Any) -> str:
        read = self.reading
        script = Script([*read.statements], {*read.imports}, [*read.unknowns], read.defined)
        script.statements.append(f"model = {script.expression(estimator, room=_WIDTH - 8)}")
        if isinstance(estimator, Mapper):
            script.statements.append(f"coordinates = model.fit({self.arguments}).to_frame()")
        else:
            script.statements.append(f"coordinates = model.fit_transform({self.arguments})")
        return str(script)


def changed_params(estimator: Any) -> dict[str, Any]:
    """Those that bear on the map and are not at their defaults, in the order of the signature."""
    params = estimator.get_params(deep=False)
    defaults = {name: each.default for name, each in signature(type(estimator)).parameters.items()}
    return {
        name: params[name]
        for name in dict.fromkeys([*defaults, *params])
        if name in params
        and name not in _WITHOUT_EFFECT
        and repr(params[name]) != repr(defaults.get(name, ...))
    }


def _bracketed(opening: str, parts: list[str], closing: str, room: int) -> str:
    line = opening + ", ".join(parts) + closing
    if len(line) <= room and "\n" not in line:
        return line
    lines = (_INDENT + part.replace("\n", "\n" + _INDENT) + "," for part in parts)
    return "\n".join([opening, *lines, closing])


def _modules_first(statement: str) -> tuple[bool, str]:
    return statement.startswith("from"), statement
