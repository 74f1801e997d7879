"""Where an unfolding may begin. It has many local minima, so several starts are scouted."""

from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError
from ordinate._core.threads import thread_map
from ordinate._core.triangle import row_chunks
from ordinate._fitting.scouting import affordable, scouted, views
from ordinate._fitting.unfolding import UnfoldingLoss
from ordinate._inputs.objects import Objects
from ordinate._pairs.preferences import TablePairs, table_pairs
from ordinate._placement.people import near_favourites, place_people
from ordinate._solver.lowering import lowered
from ordinate._solver.problem import Problem
from ordinate._solver.solve import Solution, Start

_MOST_SCOUTED, _ROUNDS = 300, 3


def unfolding_start(
    loss: UnfoldingLoss, pairs: TablePairs, problem: Problem, axes: int, n_jobs: int | None
) -> Start:
    """The best of several short fits to a few hundred people, with all others placed on it.

    A descent cannot take a person to the other side of the items, so a few rounds place everyone
    afresh.
    """
    few = _some_people(pairs)
    small = problem if few is pairs else loss.problem(few)

    def placed_afresh(wanted: TablePairs, best: Solution) -> Start:
        recipe, _, pull = loss.fitted_level(few, best)
        people, items = np.split(best.points.T, [len(few.table)])
        place = partial(place_people, items, recipe=recipe, row_level=loss.row_level, pull=pull)
        table = wanted.table / few.unit
        if wanted is few:
            placed = [place(table, start=people)]
        else:
            runs = row_chunks(len(table), len(items), 2**16)
            placed = thread_map(lambda run: place(table[run]), runs, n_jobs)
        return Start(np.ascontiguousarray(np.vstack([*placed, items]).T))

    best = scouted(small, _ratio_starts(small, few, axes, n_jobs), n_jobs)
    for _ in range(_ROUNDS):
        moved = scouted(small, [placed_afresh(few, best)], n_jobs)
        if not moved.loss < 0.9999 * best.loss:
            break
        best = moved
    return best.as_start if few is pairs else placed_afresh(pairs, best)


def _ratio_starts(
    problem: Problem, pairs: TablePairs, axes: int, n_jobs: int | None
) -> list[Start]:
    """Ratio maps, begun from a map of the items with spare axes, as seen from several sides."""
    table = np.full(pairs.table.shape, np.nan)
    people, items = pairs.ends(np.arange(len(pairs.values)))
    table[people, items - len(table)] = problem.targets
    squares = np.square(np.where(np.isnan(table), np.nanmean(table, axis=0), table))
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    # For exact data, these are the items up to a linear map.
    _, sizes, vectors = np.linalg.svd(squares, full_matrices=False)
    roomy = 1e-3 * np.random.default_rng(0).normal(size=(axes + 2, len(table.T)))
    roomy[: len(sizes)] += (np.sqrt(sizes / (sizes[0] or 1))[:, None] * vectors)[: axes + 2]
    roomy *= np.sqrt(np.mean(problem.targets**2) / (2 * roomy[:axes].var(axis=1).sum()))

    def with_people(points: Floats) -> Floats:
        return np.hstack([near_favourites(points.T, table).T, points])

    plain = replace(problem, level=None)
    seen = islice(views(roomy, axes), affordable(problem, 2, 12))
    starts = [Start(with_people(view), rough=True) for view in seen]
    starts.insert(1, Start(lowered(plain, with_people(roomy), axes, n_jobs)))
    return [Start(scouted(plain, [start], n_jobs).points) for start in starts]


def _some_people(pairs: TablePairs) -> TablePairs:
    """A sample that links all items, and holds the largest value so that the unit is the same."""
    rng, size = np.random.default_rng(0), _MOST_SCOUTED
    largest = np.fmax.reduce(pairs.table, axis=1).argmax()
    while size < len(pairs.table):
        rows = np.union1d(rng.choice(len(pairs.table), size, replace=False), [largest])
        try:
            return table_pairs(Objects(pairs.table[rows]))
        except InputError:
            size *= 3
    return pairs
