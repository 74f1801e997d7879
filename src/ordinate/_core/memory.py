"""Whether work on all pairs fits in memory."""

from contextlib import suppress
from pathlib import Path

import psutil

from ordinate._core.errors import InputError

_ALWAYS_FITS = 2**28
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class TooManyObjectsError(InputError, MemoryError):
    """An exact fit would not fit in memory."""


def available_memory() -> int:
    limits = [psutil.virtual_memory().available]
    for path in _CONTAINER_LIMITS:  # psutil sees the host, not a container's share of it.
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return int(min(limits))


def check_memory(n: int, bytes_per_pair: int) -> None:
    needed = n * (n - 1) // 2 * bytes_per_pair
    if needed > _ALWAYS_FITS and needed > (available := available_memory()):
        raise TooManyObjectsError(
            f"An exact fit of {n:,} objects needs about {needed / 2**30:,.1f} GiB of memory, and "
            f"{available / 2**30:,.1f} GiB is free. Wrap the model in LandmarkMDS, which fits a "
            "sample and places the rest."
        )
