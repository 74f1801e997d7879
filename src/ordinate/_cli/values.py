"""Values as people type them after a flag."""

import ast
from collections.abc import Iterable
from typing import Any

from ordinate._core.errors import InputError

_WORDS = {"none": None, "true": True, "false": False}


def parse_value(text: str) -> Any:
    """A number or other Python literal, or else the text itself."""
    text = text.strip().replace("−", "-")
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    try:
        return ast.literal_eval(text)
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        return text


def split_settings(flag: str, settings: Iterable[str] | None, form: str) -> dict[str, str]:
    """The text after `=` by the name before it, in which a hyphen may stand for an underscore."""
    found: dict[str, str] = {}
    for setting in settings or ():
        name, equals, text = setting.partition("=")
        name = name.strip().replace("-", "_")
        if not (name and equals and text.strip()):
            raise InputError(f"{flag} takes {form}, not {setting!r}.")
        if name in found:
            raise InputError(f"{flag} gives {name} twice.")
        found[name] = text
    return found


def parse_settings(flag: str, settings: Iterable[str] | None) -> dict[str, Any]:
    found = split_settings(flag, settings, "NAME=VALUE")
    return {name: parse_value(text) for name, text in found.items()}


def by_column(flag: str, settings: Iterable[str] | None, form: str) -> dict[str, str]:
    """The text after the last `=`, by the name of a column as it was typed."""
    found: dict[str, str] = {}
    for setting in settings or ():
        name, _, text = map(str.strip, setting.rpartition("="))
        if not (name and text):
            raise InputError(f"{flag} takes {form}, not {setting!r}.")
        if name in found:
            raise InputError(f"{flag} gives {name} twice.")
        found[name] = text
    return found


def parse_structure_params(settings: Iterable[str] | None) -> dict[str, dict[str, Any]]:
    params: dict[str, dict[str, Any]] = {}
    for key, value in parse_settings("--structure-param", settings).items():
        index, _, name = key.partition(".")
        if not name:
            raise InputError(
                f"--structure-param takes INDEX.NAME=VALUE, such as clusteredness.min_points=5, "
                f"not {key!r}."
            )
        params.setdefault(index, {})[name] = value
    return params


def parse_structures(structures: list[str]) -> list[str] | dict[str, Any]:
    """Names to be balanced, or names with their weights."""
    weighted = ["=" in structure for structure in structures]
    if not any(weighted):
        return structures
    if not all(weighted):
        raise InputError(
            "Give a weight to every --structure, or to none so that they are balanced for you."
        )
    return parse_settings("--structure", structures)


def parse_ranges(ranges: Iterable[str] | None, whole: Iterable[str]) -> dict[str, Any]:
    """`power=1:6` is a range of real numbers. Only the parameters in `whole` count in steps."""
    space: dict[str, Any] = {}
    form = "NAME=LOW:HIGH, NAME=LOW:HIGH:log or NAME=A,B,C"
    for name, text in split_settings("--range", ranges, form).items():
        if ":" not in text:
            space[name] = [parse_value(choice) for choice in text.split(",")]
            continue
        low, high, *scale = map(parse_value, text.split(":"))
        if not all(isinstance(end, int | float) for end in (low, high)):
            raise InputError(f"--range takes {form}, and {text!r} does not hold two numbers.")
        if name in whole and (low % 1 or high % 1):
            raise InputError(f"{name} is a whole number, so its range cannot be {text}.")
        number = int if name in whole else float
        space[name] = (number(low), number(high), *scale)
    return space
