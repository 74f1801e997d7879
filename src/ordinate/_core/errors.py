"""The product's own error and warning."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class InputError(ValueError):
    """Data, a file or a parameter that cannot be used. The message names the cause."""


class OrdinateWarning(UserWarning):
    """A result was produced, and there is something to know before trusting it."""


class CollapseWarning(OrdinateWarning):
    """A map has degenerated. A search counts it as a failed trial."""


_collected: ContextVar[list[Warning] | None] = ContextVar("collected", default=None)


def warn(message: str | Warning) -> None:
    """Issue a warning, by default an `OrdinateWarning`, unless `collected_warnings` takes it."""
    warning = OrdinateWarning(message) if isinstance(message, str) else message
    collected = _collected.get()
    if collected is None:
        warnings.warn(warning, stacklevel=2)
    else:
        collected.append(warning)


@contextmanager
def collected_warnings() -> Iterator[list[Warning]]:
    """Gather what this thread passes to `warn`. `warnings.catch_warnings` is not thread-safe."""
    collected: list[Warning] = []
    token = _collected.set(collected)
    try:
        yield collected
    finally:
        _collected.reset(token)


def listing(names: Iterable[object], most: int = 5) -> str:
    """Quote the first few names for a message: `'a', 'b' and 7 more`."""
    quoted = [repr(str(name)) for name in names]
    more = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more
