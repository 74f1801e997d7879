"""Fitting a model again, on other dissimilarities or with other settings."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from sklearn.base import clone

from ordinate._core.checks import Seed, draw_seed
from ordinate._core.errors import InputError, collected_warnings, warn
from ordinate._core.progress import report, reporting
from ordinate._core.threads import thread_map
from ordinate._fitting.model import lay_out
from ordinate._map.fitted import FittedMap
from ordinate._map.restricted import constraints_of
from ordinate._pairs.pairs import Pairs
from ordinate._pairs.training import check_count

T = TypeVar("T")
_MOST_IN_PARALLEL = 2000  # Larger fits keep all cores busy, and each takes much memory.


def refit(fitted: FittedMap, pairs: Pairs, **changes: Any) -> FittedMap:
    """Fit the same model to other pairs. `changes` to parameters that it lacks are ignored."""
    params = fitted.model.get_params()
    if not isinstance(params.get("init", ""), str):  # Given coordinates do not suit other data.
        changes = {"init": "classical"} | changes
    if (params.get("n_neighbors") or 0) >= pairs.n:
        changes = {"n_neighbors": pairs.n - 1} | changes
    model = clone(fitted.model)
    model.set_params(**{name: value for name, value in changes.items() if name in params})
    check_count(pairs.n, model.n_components)
    if not pairs.constraints:  # They are new pairs of the same objects.
        pairs = replace(pairs, constraints=constraints_of(fitted.layout))
    with reporting(None):
        return FittedMap(model, fitted.reference, lay_out(model, pairs))


def replicate(
    stage: str,
    run: Callable[[int, np.random.Generator], T],
    count: int,
    fitted: FittedMap,
    random_state: Seed,
) -> dict[int, T]:
    """The results of the runs that succeed, by number. Each has its own stream of random numbers.

    The runs' warnings and failures are summed up in one warning each.
    """
    streams = np.random.default_rng(draw_seed(random_state)).spawn(count)
    failures: dict[int, InputError] = {}
    warned: dict[int, Warning] = {}
    results: dict[int, T] = {}

    def attempt(number: int) -> None:
        with collected_warnings() as warnings:
            try:
                with reporting(None):
                    results[number] = run(number, streams[number])
            except InputError as error:
                failures[number] = error
        if warnings and number in results:
            warned[number] = warnings[0]
        report(stage, len(results) + len(failures), count)

    in_parallel = (
        len(fitted.coordinates) <= _MOST_IN_PARALLEL and fitted.reference.metric.thread_safe
    )
    thread_map(attempt, range(count), fitted.model.n_jobs if in_parallel else 1)
    if failures:
        summary = f"{len(failures):,} of {count:,} refits failed"
        reason = f"The first said: {failures[min(failures)]}"
        if 2 * len(failures) > count:
            raise InputError(f"{summary}. {reason}")
        warn(f"{summary} and are left out. {reason}")
    if warned:
        warn(f"{len(warned):,} of {count:,} refits warned. The first said: {warned[min(warned)]}")
    return dict(sorted(results.items()))
