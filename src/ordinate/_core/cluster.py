"""The connection to a Dask scheduler."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ordinate._core.errors import InputError

_PATIENCE = 10  # Seconds.


@contextmanager
def connected(scheduler: Any) -> Iterator[Any]:
    """A client for an address, closed afterwards, or else the client that is given."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A cluster needs Dask: pip install 'ordinate[dask]'.") from None
    if isinstance(scheduler, Client):
        yield scheduler
        return
    try:
        client = Client(scheduler, timeout=_PATIENCE, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {scheduler!r}: {error}") from None
    with client:
        yield client
