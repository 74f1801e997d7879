"""The connection to a Dask scheduler."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from ordinate._core.errors import InputError, warn

_PATIENCE = 10  # Seconds.


class ClusterError(InputError):
    """Work that had begun on a cluster cannot go on."""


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


@contextmanager
def explaining(client: Any, advice: str) -> Iterator[None]:
    """Say so if there are no workers, or if the cluster fails. `advice` is for workers that die."""
    from distributed import KilledWorker
    from distributed.client import ClosedClientError
    from distributed.comm import CommClosedError

    lost = ClusterError("The connection to the scheduler was lost.")
    try:
        if client.status != "running":
            raise lost
        if not client.nthreads():
            warn("The scheduler has no workers yet. Waiting for `dask worker` to join it.")
        yield
    except KilledWorker:
        raise ClusterError(f"Several workers died on the same task. {advice}") from None
    except (CancelledError, ClosedClientError, CommClosedError):
        raise lost from None
    except Exception:
        if client.status == "running":
            raise
        raise lost from None  # A client that is closing fails in ways of its own.
