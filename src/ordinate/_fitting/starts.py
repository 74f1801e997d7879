"""Where a descent begins. Coordinates have the shape (axes, n), and the unit of the pairs."""

from functools import singledispatch

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError
from ordinate._inputs.ids import find_rows
from ordinate._losses import Stress
from ordinate._metrics.features import as_numbers
from ordinate._pairs.graphs import filled_values
from ordinate._pairs.listed import ListedPairs
from ordinate._pairs.pairs import Pairs
from ordinate._pairs.paths import pivot_paths
from ordinate._solver.classical import classical_start, pivot_scaling
from ordinate._solver.lowering import SPARE_AXES, lowered
from ordinate._solver.orientation import centred, with_fixed_signs
from ordinate._solver.problem import Problem
from ordinate._solver.solve import Start
from ordinate._transformations.recipe import AnyRecipe

_FIRM_PAIRS = 15  # Known pairs for each coordinate. With up to 7, maps were seen to fold.


@singledispatch
def classical(
    pairs: Pairs, recipe: AnyRecipe, problem: Problem, axes: int, n_jobs: int | None
) -> Start:
    """Classical scaling of the distances that the loss would like."""

    def compute() -> Floats:
        ideal = recipe.ideal_distances(filled_values(pairs, exact=False))
        if _may_fold(pairs, axes):
            plain = Problem(Stress(), problem.pairs, ideal, 1.0 * ~np.isnan(pairs.values))
            return lowered(plain, classical_start(ideal, axes + SPARE_AXES, n_jobs), axes, n_jobs)
        if ideal is problem.targets and problem.may_use_single:
            ideal = problem.single_targets  # Half as much to read.
        return classical_start(ideal, axes, n_jobs)

    if recipe.ideal_power != 1:
        return Start(compute(), rough=True)
    return Start(pairs.shared(("start", axes, problem.may_use_single), compute), rough=True)


@classical.register
def _(
    pairs: ListedPairs, recipe: AnyRecipe, problem: Problem, axes: int, n_jobs: int | None
) -> Start:
    if pairs.masses is not None:
        return Start(_sized(_outline(pairs, axes), pairs, recipe), rough=True)
    plain = Problem(Stress(), problem.pairs, recipe.ideal_distances(pairs.values))
    if not _may_fold(pairs, axes):
        return Start(_fitted_to(_outline(pairs, axes), plain), rough=True)
    roomy = _outline(pairs, axes + SPARE_AXES)
    return Start(lowered(plain, _fitted_to(roomy, plain), axes, n_jobs), rough=True)


def _may_fold(pairs: Pairs, axes: int) -> bool:
    """Whether most pairs are missing, and so few are left that parts of a map can flip over."""
    known = len(pairs.values) - pairs.n_missing
    is_sparse = known < min(pairs.n * (pairs.n - 1) // 4, _FIRM_PAIRS * axes * pairs.n)
    return is_sparse and pairs.n > axes + SPARE_AXES + 1


def _fitted_to(points: Floats, plain: Problem) -> Floats:
    """Scale a start by the known pairs alone, which may be far shorter than most."""
    distances = np.empty(len(plain.targets))
    plain.pairs.fill_distances(points, None, distances)
    return points * np.sqrt(plain.sum_of_squares / (distances @ distances))


def _outline(pairs: ListedPairs, axes: int) -> Floats:
    """Classical scaling, as well as a few pivots give it. No axis is left flat."""
    guide = pairs.guide
    if guide is None:
        guide = pairs.shared(("outline", axes), lambda: pivot_scaling(pivot_paths(pairs), axes))
    points = 1e-3 * np.random.default_rng(0).normal(size=(axes, pairs.n))
    if pairs.twins is not None:
        points = points[:, pairs.twins]
    known = centred(guide[:axes].astype(np.float64))
    points[: len(known)] += known / (known[0].std() or 1)
    return points


def guide(pairs: Pairs, axes: int, n_jobs: int | None) -> Floats:
    """A rough map that no seed changes, with a row for each object."""

    def compute() -> Floats:
        whole = getattr(pairs, "source", None) or pairs
        if isinstance(whole, ListedPairs):
            return _outline(whole, axes)
        return classical_start(filled_values(whole, exact=False), axes, n_jobs)

    return pairs.shared(("guide", axes), lambda: with_fixed_signs(centred(compute())).T)


def random(pairs: Pairs, recipe: AnyRecipe, axes: int, rng: np.random.Generator) -> Start:
    return Start(_sized(rng.normal(size=(axes, pairs.n)), pairs, recipe), rough=True, random=True)


def checked(init: ArrayLike, pairs: Pairs, axes: int) -> Floats:
    """A given start, with a row for each object."""
    if isinstance(init, pd.DataFrame):
        ids = range(pairs.n) if pairs.ids is None else pairs.ids
        init = init.iloc[find_rows(ids, init.index, "init")].to_numpy()
    points = as_numbers(init).astype(np.float64)
    if points.shape != (pairs.n, axes) or not np.isfinite(points).all():
        raise InputError(
            f"init must hold finite coordinates of shape ({pairs.n}, {axes}), and this one has "
            f"the shape {points.shape}."
        )
    if not np.ptp(points, axis=0).all():
        raise InputError("init must vary along every axis: a fit cannot leave a flat start.")
    return points


def given(pairs: Pairs, recipe: AnyRecipe, axes: int, init: ArrayLike, swell: float) -> Start:
    """A finished map is at most `swell` times as large as its ideal distances."""
    points = centred(np.ascontiguousarray(checked(init, pairs, axes).T))
    as_given, sized = points / pairs.unit, _sized(points / np.abs(points).max(), pairs, recipe)
    # A finished map is taken up as it is. A start in other units is brought to size.
    ratio = np.abs(as_given).max() / np.abs(sized).max()
    return Start(as_given if 0.5 < ratio < swell else sized)


def _sized(points: Floats, pairs: Pairs, recipe: AnyRecipe) -> Floats:
    """Scale a start so that its mean square distance is that which the loss would like."""
    squares = np.square(recipe.ideal_distances(pairs.typical_values()))
    return points * np.sqrt(np.nanmean(squares, dtype=float) / (2 * points.var(axis=1).sum()))
