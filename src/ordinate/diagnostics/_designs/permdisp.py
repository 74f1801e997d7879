"""PERMDISP: whether groups are equally spread, by each object's distance from its group's centre.

Anderson (2006), Distance-based tests for homogeneity of multivariate dispersions.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg

from ordinate._core.arrays import Floats, Ints
from ordinate._core.checks import Seed, check_choice, check_number, draw_seed
from ordinate._core.errors import InputError, listing, warn
from ordinate._core.memory import check_memory
from ordinate._core.triangle import row_start
from ordinate._metrics.catalogue import MetricLike
from ordinate._solver.spectrum import inner_products
from ordinate.diagnostics._designs.asked import measured_design
from ordinate.diagnostics._designs.measured import Measured
from ordinate.diagnostics._designs.permanova import f_p_value, result_table
from ordinate.diagnostics._designs.terms import Design, Term
from ordinate.diagnostics._designs.units import plan_by_units
from ordinate.diagnostics._shuffles import share_between_groups, under_permutation
from ordinate.prepare._preparation import Steps

_CENTERS = ("median", "centroid")
_MOST_STEPS = 5000


def permdisp(
    X: Any,
    groups: Any,
    *,
    metric: MetricLike = "auto",
    metric_params: dict[str, Any] | None = None,
    prepare: Steps = None,
    center: str = "median",
    bias_adjust: bool = False,
    strata: Any = None,
    units: Any = None,
    n_permutations: int = 999,
    missing: str = "error",
    random_state: Seed = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Test whether groups differ in spread, as vegan's `betadisper` and `permutest` do.

    PERMANOVA responds to unequal spread as well as to unequal centres, so report both.

    Parameters
    ----------
    X, metric, metric_params, prepare, strata, units, n_permutations, missing, random_state, n_jobs
        As for `permanova`.
    groups : Series, DataFrame, dict or array
        Each column is tested on its own. Its values are groups, even if they are numbers.
    center : {"median", "centroid"}
        A group's spatial median resists outliers, but takes time in proportion to n³.
    bias_adjust : bool
        Multiply the distances in a group of m by √(m / (m − 1)), since a small group lies
        closer to its own centre.

    Returns
    -------
    DataFrame
        The columns of `permanova`, for the analysis of variance of the `dispersions`.
    """
    check_number("n_permutations", n_permutations, at_least=0, whole=True)
    check_choice("center", center, _CENTERS)
    seed = draw_seed(random_state)
    measuring = metric, metric_params, prepare
    measured, design = measured_design(
        X, groups, measuring, n_jobs, missing, strata=strata, units=units
    )
    distances = distances_to_centers(measured, design, center, bias_adjust)
    return permdisp_table(distances, design, n_permutations, seed)


def dispersions(
    X: Any,
    groups: Any,
    *,
    metric: MetricLike = "auto",
    metric_params: dict[str, Any] | None = None,
    prepare: Steps = None,
    center: str = "median",
    bias_adjust: bool = False,
    missing: str = "error",
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """By object: its `group`, and the `distance` from that group's centre that `permdisp` tests.

    `groups` is one column. The other parameters are those of `permdisp`.
    """
    check_choice("center", center, _CENTERS)
    measuring = metric, metric_params, prepare
    measured, design = measured_design(X, groups, measuring, n_jobs, missing)
    term = design.only_term()
    (distances,) = distances_to_centers(measured, design, center, bias_adjust)
    group = pd.Categorical.from_codes(term.values, term.levels)
    return pd.DataFrame({"group": group, "distance": distances}, measured.ids[design.rows])


def distances_to_centers(
    measured: Measured, design: Design, center: str, bias_adjust: bool = False
) -> list[Floats]:
    """For each term, every object's distance from the centre of its group."""
    values = measured.among(design.rows)
    squares_of = _to_medians(values, len(design.rows)) if center == "median" else None
    found: list[Floats] = []
    for term in design.terms:
        squares = squares_of(term.values) if squares_of else _to_centroids(values, term.values)
        if (negative := squares < -1e-9 * np.abs(squares).max()).any():
            warn(
                "The dissimilarities are not Euclidean, and the squared distance of "
                f"{listing(measured.ids[design.rows][negative])} from the centre of its group of "
                f"{term.label} is negative. It is taken as 0."
            )
        if bias_adjust:
            sizes = np.bincount(term.values)[term.values]
            squares *= sizes / np.maximum(sizes - 1, 1)
        found.append(np.sqrt(np.maximum(squares, 0)) * measured.unit)
    return found


def permdisp_table(
    distances: list[Floats], design: Design, n_permutations: int, seed: int
) -> pd.DataFrame:
    rows = [
        _analysis(each, term, design, n_permutations, seed)
        for each, term in zip(distances, design.terms, strict=True)
    ]
    return result_table(design.terms, *zip(*rows, strict=True))


def _analysis(
    distances: Floats, term: Term, design: Design, n_permutations: int, seed: int
) -> tuple[Any, ...]:
    codes, n, unit = term.values, len(distances), float(distances.max()) or 1.0
    sizes, scaled = np.bincount(codes), distances / unit
    residuals = scaled - (np.bincount(codes, scaled) / sizes)[codes]
    if np.abs(residuals).max() < 1e-7:
        raise InputError(
            f"The spread of the groups of {term.label} cannot be tested: within each, all objects "
            "are equally far from the centre, as they must be in a group of one or two."
        )
    if (sizes == 1).any():
        alone = listing(
            level for level, size in zip(term.levels or (), sizes, strict=True) if size == 1
        )
        warn(
            f"Group {alone} of {term.label} has one object and so no spread, which alone can make "
            "the groups' spreads differ."
        )
    df, residual_df = len(sizes) - 1, n - len(sizes)

    def f_of(r2: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return (r2 / df) / (np.maximum(1 - r2, 0) / residual_df)

    centred = scaled - scaled.mean()
    (r2,) = share_between_groups(centred[:, None], codes)(np.arange(n)[None])
    f = float(f_of(r2))
    squares, strata = float(r2 * (centred @ centred)) * unit * unit, design.strata
    if design.units is not None:
        if pd.Series(design.units).groupby(codes).nunique().min() < 3:
            raise InputError(
                f"The spread of the groups of {term.label} cannot be tested: each needs three "
                "units, since two are always equally far from their centre."
            )
        test = plan_by_units(design, term, [], [])
        p = test.p_value(np.outer(centred, centred), n_permutations, seed)
        return df, residual_df, squares, r2, f, p, n
    # Residuals are permuted, since the distances themselves hold the differences under test.
    statistic = share_between_groups(residuals[:, None], codes)
    null = f_of(under_permutation(statistic, n, n_permutations, seed, strata))
    if strata is not None and len(set(zip(strata, codes, strict=True))) == len(set(strata)):
        null[:] = f  # No permutation moves an object to another group.
    return df, residual_df, squares, r2, f, f_p_value(f, null), n


def _to_centroids(values: Floats, codes: Ints) -> Floats:
    """Squared distances from centroids follow from the dissimilarities, with no coordinates."""
    n, sizes = len(codes), np.bincount(codes)
    sums = np.zeros(n)
    for i in range(n - 1):
        mates = np.flatnonzero(codes[i + 1 :] == codes[i])
        squares = np.square(values[row_start(i, n) + mates], dtype=np.float64)
        sums[i] += squares.sum()
        sums[i + 1 + mates] += squares
    return sums / sizes[codes] - (np.bincount(codes, sums) / (2 * sizes**2))[codes]


def _to_medians(values: Floats, n: int) -> Callable[[Ints], Floats]:
    """The axes of negative eigenvalues have their own median, and their squares are subtracted."""
    check_memory(32 * n * n, f"The spatial median of {n:,} objects", "Use center='centroid'.")
    eigenvalues, vectors = linalg.eigh(inner_products(values), overwrite_a=True, driver="evd")
    least = max(1e-12, float(np.finfo(values.dtype).eps)) * eigenvalues[-1]
    vectors *= np.sqrt(np.abs(eigenvalues))
    real, imaginary = vectors[:, eigenvalues > least], vectors[:, eigenvalues < -least]

    def squares_of(codes: Ints) -> Floats:
        squares = np.zeros(n)
        for code in range(codes.max() + 1):
            rows = np.flatnonzero(codes == code)
            for sign, points in (1, real[rows]), (-1, imaginary[rows]):
                squares[rows] += sign * np.square(points - spatial_median(points)).sum(axis=1)
        return squares

    return squares_of


def spatial_median(points: Floats) -> Floats:
    """The place with the least total distance to the points, by Weiszfeld's iteration.

    Vardi and Zhang's (2000) step lets it leave a point on which it has landed.
    """
    median = np.median(points, axis=0)
    size = np.abs(points - median).max(initial=0)
    if size == 0:
        return median
    tiny = 1e-13 * size

    def pull(place: Floats) -> tuple[Floats, float, int, int]:
        """Σ unit vectors to the points, Σ 1/distance, how many lie here, and the nearest."""
        offsets = points - place
        lengths = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
        is_here = lengths <= 1e3 * tiny
        inverses = np.divide(1, lengths, np.zeros(len(points)), where=~is_here)
        return inverses @ offsets, inverses.sum(), int(is_here.sum()), int(lengths.argmin())

    for count in range(_MOST_STEPS):
        force, stiffness, held, nearest = pull(median)
        excess = float(np.linalg.norm(force)) - held
        if excess <= tiny * stiffness:
            break
        if count % 10 == 9:  # The iteration only creeps towards a median that is one of the points.
            there, _, holding, _ = pull(points[nearest])
            if np.linalg.norm(there) <= holding:
                return points[nearest]
        median = median + force * (excess / (excess + held) / stiffness)
    return median
