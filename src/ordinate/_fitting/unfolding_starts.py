"""Where an unfolding may begin. It has many local minima, so several starts are scouted."""

from dataclasses import replace
from itertools import islice

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._fitting.scouting import affordable, scouted, views
from ordinate._pairs.preferences import TablePairs
from ordinate._placement.people import near_favourites
from ordinate._solver.lowering import lowered
from ordinate._solver.problem import Problem
from ordinate._solver.solve import Start


def ratio_starts(problem: Problem, pairs: TablePairs, axes: int, n_jobs: int | None) -> list[Start]:
    """Ratio maps from views of the items, and one that has come down from more axes."""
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
