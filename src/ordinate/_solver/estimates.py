"""The gradient as Adam's steps take it: from all of a problem's pairs, or from some of a sample."""

from functools import lru_cache
from typing import Protocol

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._pairs.sampling import by_region
from ordinate._solver.column_sum import ColumnSum
from ordinate._solver.descent import Objective
from ordinate._solver.pair_set import PartnerList
from ordinate._solver.problem import Problem

_REGION = 1024


class Estimate(Protocol):
    """A loss in `blocks`, of float32 points that have a row each and an even number of columns."""

    blocks: int

    def add(self, block: int, step: int, smoothing: float, points: Floats, out: Floats) -> float:
        """A block's loss, with `smoothing` added to each d². `out` gains its gradient."""


def estimates_of(
    problem: Problem, shape: tuple[int, ...], n_jobs: int | None
) -> tuple[Estimate, Estimate, Ints]:
    """One for the coarse map, one for the fine, and their row for each column of parameters."""
    (axes, n), pairs, groups = shape, problem.pairs, problem.parametrisation.groups
    rows = np.arange(n)
    if not isinstance(pairs, PartnerList) or pairs.masses is None:
        whole = _Whole(problem, axes, n_jobs)
        return whole if problem.sample is None else _in_columns(problem.sample, rows), whole, rows
    if pairs.guide is not None and groups is None:
        # With similar objects together in memory, most partners are in the cache.
        rows = np.argsort(by_region(pairs.guide, rows, _REGION))
    some = _in_columns(problem, rows)
    return some, some, rows


def _in_columns(sample: Problem, rows: Ints) -> ColumnSum:
    groups, weights = sample.parametrisation.groups, sample.single_weights
    assert isinstance(sample.pairs, PartnerList)
    assert weights is not None
    places = rows if groups is None else groups
    return ColumnSum(sample.loss, sample.pairs, sample.single_targets, weights, places)


class _Whole:
    blocks = 1

    def __init__(self, problem: Problem, axes: int, n_jobs: int | None) -> None:
        @lru_cache(maxsize=1)
        def objective(smoothing: float) -> Objective:
            single = problem.may_use_single
            summed = problem.objective(axes, single=single, smoothing=smoothing, n_jobs=n_jobs)
            return problem.by_parameters(summed)

        self._objective, self._axes = objective, axes

    def add(self, block: int, step: int, smoothing: float, points: Floats, out: Floats) -> float:
        parameters = np.array(points[:, : self._axes].T, np.float64, order="C")
        loss, gradient = self._objective(smoothing)(parameters)
        out[:, : self._axes] += gradient.T
        return loss
