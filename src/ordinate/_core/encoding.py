"""Values as JSON and plain arrays.

Decoding builds only the types listed here and the classes marked `@saved`, so it runs no code
from the file. A value that JSON lacks becomes `{"type": name, "value": content}`.
"""

import dataclasses
import math
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._core.errors import InputError

C = TypeVar("C", bound=type)

_CLASSES: dict[str, Any] = {}
_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}


def saved(cls: C) -> C:
    """Let instances be saved: a dataclass, a named tuple, or a class with `_state`/`_restore`.

    The class's name and its fields are then part of the file format.
    """
    if _CLASSES.setdefault(cls.__name__, cls) is not cls:
        raise TypeError(f"two saved classes are called {cls.__name__}")
    return cls


@saved
@dataclasses.dataclass(frozen=True)
class Absent:
    """Stands in for code, which is never saved."""

    name: str

    @classmethod
    def of(cls, code: Any) -> "Absent":
        return cls(getattr(code, "__name__", type(code).__name__))

    def __call__(self, *_: Any, **__: Any) -> Any:
        raise InputError(f"{self.name!r} is code, so it was not saved with the map. Pass it again.")


@dataclasses.dataclass(frozen=True)
class MetricName:
    """Marks the place of a metric function, which whoever opens the file must supply."""

    function: Any


def encode(value: Any, arrays: list[Any]) -> Any:
    """The JSON form of `value`. Its numeric arrays are appended to `arrays` and named by place."""
    if isinstance(value, np.generic) and value.dtype.kind in "biufUS":
        value = value.item()
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, list):
        return [encode(item, arrays) for item in value]
    if isinstance(value, np.ndarray) and value.dtype != object:
        place = next((place for place, seen in enumerate(arrays) if seen is value), len(arrays))
        arrays[place : place + 1] = [value]
        return {"type": "array", "value": place}
    if (fields := _fields(value)) is not None:
        content = {name: encode(field, arrays) for name, field in fields.items()}
        return {"type": type(value).__name__, "value": content}
    kind, parts = _take_apart(value)
    return {"type": kind, "value": encode(parts, arrays)}


def _fields(value: Any) -> Mapping[str, Any] | None:
    if _CLASSES.get(type(value).__name__) is not type(value):
        return None
    if hasattr(value, "_state"):
        return value._state()
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value._asdict()


def _take_apart(value: Any) -> tuple[str, Any]:
    for name, collection in _COLLECTIONS.items():
        if isinstance(value, collection):
            return name, list(value)
    if isinstance(value, float):
        return "float", repr(value)
    if isinstance(value, bytes):
        return "bytes", value.hex()
    if isinstance(value, Mapping):
        return "dict", [list(item) for item in value.items()]
    if isinstance(value, np.ndarray):
        return "objects", [list(value.shape), value.ravel().tolist()]
    if isinstance(value, pd.DataFrame):
        index = None if value.index.equals(pd.RangeIndex(len(value))) else value.index.to_numpy()
        return "table", [{name: column.to_numpy() for name, column in value.items()}, index]
    if sparse.issparse(value):
        rows = sparse.csr_array(value)
        return "sparse", [rows.data, rows.indices, rows.indptr, list(rows.shape)]
    if isinstance(value, MetricName):
        return "metric", Absent.of(value.function).name
    if callable(value):
        return "code", Absent.of(value).name
    raise InputError(
        f"Cannot save a value of type {type(value).__name__}. A saved map holds only numbers, "
        "text and arrays, and lists, tuples, sets and dicts of them."
    )


def decode(node: Any, array: Callable[[int], Any], metric: Callable[[str], Any]) -> Any:
    """Undo `encode`. `array` fetches an array by its place, and `metric` a function by name."""
    if isinstance(node, list):
        return [decode(item, array, metric) for item in node]
    if not isinstance(node, dict):
        return node
    kind, content = node["type"], node["value"]
    if kind in _CLASSES:
        cls = _CLASSES[kind]
        fields = {name: decode(field, array, metric) for name, field in content.items()}
        return getattr(cls, "_restore", cls)(**fields)
    builders = {"array": array, "metric": metric, **_BUILDERS}
    return builders[kind](decode(content, array, metric))


def _objects(parts: list[Any]) -> Any:
    shape, items = parts
    return np.fromiter(items, object, len(items)).reshape(shape)


def _sparse(parts: list[Any]) -> Any:
    rows = sparse.csr_array(tuple(parts[:3]), shape=tuple(parts[3]))
    rows.check_format()
    return rows


_BUILDERS: dict[str, Any] = {
    **_COLLECTIONS,
    "code": Absent,
    "float": float,
    "bytes": bytes.fromhex,
    "dict": dict,
    "objects": _objects,
    "table": lambda parts: pd.DataFrame(*parts),
    "sparse": _sparse,
}
