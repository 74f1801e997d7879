"""Threads for kernels that release the GIL.

Numba's own threading layers abort after `fork` or under concurrent callers, so work is spread
over an ordinary pool. Callers cut work into pieces that do not depend on the number of threads.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import ContextVar, copy_context
from functools import cache
from numbers import Integral
from threading import Event, Thread
from typing import TypeVar

from ordinate._core.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

# One for each `thread_map` that this thread works for. It is set when its caller has left.
_abandoned: ContextVar[tuple[Event, ...]] = ContextVar("abandoned", default=())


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

    def help_out() -> None:
        _abandoned.set((*_abandoned.get(), has_left))
        work()

    has_left = Event()
    try:
        futures = [_pool().submit(copy_context().run, help_out) for _ in range(helpers)]
        work()
        for future in futures:
            if not future.cancel():
                future.result()
    finally:
        has_left.set()
    return [results[position] for position in range(len(items))]


def stop_if_abandoned() -> None:
    """Ctrl-C reaches only the main thread. Its helpers call this between long steps."""
    if any(event.is_set() for event in _abandoned.get()):
        raise KeyboardInterrupt


def interruptibly(call: Callable[[], R]) -> R:
    """Obey Ctrl-C during one long call of compiled code that releases the GIL.

    The call cannot be stopped, so it runs on a thread that the process does not wait for.
    """
    future: Future[R] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    while not wait([future], timeout=0.1).done:
        stop_if_abandoned()
    return future.result()
