"""Where a batch of trials runs: on this machine's threads, or on a Dask cluster."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from ordinate._core.threads import thread_map
from ordinate._dask.connection import connected, explaining
from ordinate._optimize import Params
from ordinate._search.trial import Fitter, Judge, Trial

# Runs numbered trials, and hands over each as it finishes.
Runner = Callable[[Mapping[int, Params], Judge, Callable[[int, Trial], None]], None]


def on_threads(fitter: Fitter, n_jobs: int | None, side_by_side: bool) -> Runner:
    """Threads go to whole trials if `side_by_side`, and otherwise to each fit in turn."""

    def run(batch: Mapping[int, Params], judge: Judge, done: Callable[[int, Trial], None]) -> None:
        outer, inner = (n_jobs, 1) if side_by_side and len(batch) > 1 else (1, n_jobs)
        thread_map(lambda number: done(number, judge(fitter(batch[number], inner))), batch, outer)

    return run


@contextmanager
def on_cluster(fitter: Fitter, scheduler: Any) -> Iterator[Runner]:
    """The data travel to the workers once, and each trial sends back its map."""
    with connected(scheduler) as client:
        from distributed import as_completed

        sent: dict[int, Any] = {}

        def send(value: Any) -> Any:
            if id(value) not in sent:  # A task, unlike scattered data, outlives a lost worker.
                sent[id(value)] = client.submit(partial(_itself, value), pure=False)
            return sent[id(value)]

        def run(
            batch: Mapping[int, Params], judge: Judge, done: Callable[[int, Trial], None]
        ) -> None:
            with explaining(client, "Give them more memory."):
                shared = send(fitter), send(judge)
                futures = {
                    client.submit(partial(_run, params), *shared, pure=False): number
                    for number, params in batch.items()
                }
                for future in as_completed(futures, client.loop):
                    done(futures[future], future.result())

        yield run


def _itself(value: Any) -> Any:
    return value


def _run(params: Params, fitter: Fitter, judge: Judge) -> Trial:
    return judge(fitter(params, 1))
