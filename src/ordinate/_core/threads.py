"""Threads for kernels that release the GIL.

Numba's own threading layers abort after `fork` or under concurrent callers, so work is spread
over an ordinary pool. Callers cut work into pieces that do not depend on the number of threads.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from numbers import Integral
from typing import TypeVar

from ordinate._core.errors import InputError

T = TypeVar("T")
R = TypeVar("R")


@cache
def _cores() -> int:
    import joblib  # Unlike os.cpu_count, it respects affinity and container quotas.

    return int(joblib.cpu_count())


def thread_count(n_jobs: int | None) -> int:
    """None and -1 mean all cores, -2 all but one, and so on."""
    if n_jobs is None:
        return _cores()
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"n_jobs must be None or a whole number other than 0, not {n_jobs!r}.")
    return int(n_jobs) if n_jobs > 0 else max(1, _cores() + 1 + int(n_jobs))


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(4, _cores()), thread_name_prefix="ordinate")


if hasattr(os, "register_at_fork"):  # A forked child inherits the pool but not its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


def thread_map(function: Callable[[T], R], items: Iterable[T], n_jobs: int | None) -> list[R]:
    """Apply `function` to each item on up to `n_jobs` threads, and return the results in order.

    The caller works too and never waits for a helper that has not started, so calls may nest.
    """
    items = list(items)
    helpers = min(thread_count(n_jobs), len(items)) - 1
    if helpers < 1:
        return [function(item) for item in items]

    results: dict[int, R] = {}
    queue = deque(enumerate(items))

    def work() -> None:
        try:
            while True:
                try:
                    position, item = queue.popleft()
                except IndexError:
                    return
                results[position] = function(item)
        finally:
            queue.clear()  # After an error or Ctrl-C, the other threads take no more items.

    futures = [_pool().submit(copy_context().run, work) for _ in range(helpers)]
    work()
    for future in futures:
        if not future.cancel():
            future.result()
    return [results[position] for position in range(len(items))]
