"""Turning one map onto another, and how alike they then are.

Gower (1971), Statistical methods of comparing different multivariate analyses of the same data.
Jackson (1995), PROTEST: a Procrustean randomization test of community environment concordance.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats
from ordinate._core.checks import Seed, check_number, draw_seed
from ordinate._core.errors import InputError
from ordinate._core.words import axis_names
from ordinate._inputs.ids import find_rows
from ordinate.diagnostics._shuffles import p_value, under_permutation
from ordinate.diagnostics._tables import coordinates


@dataclass(frozen=True, eq=False)
class ProcrustesFit:
    """One map laid over another: `aligned = scale * other @ rotation + translation`.

    Attributes
    ----------
    m_squared : float
        The sum of squared gaps once both maps have size 1, from 0 (one shape) to 1. It is the
        same in either direction, and is what SciPy calls the disparity.
    correlation : float
        √(1 − m²).
    p_value : float
        Of so high a correlation if the objects were paired at random. NaN without permutations.
    reference, aligned : DataFrame
        The objects that both maps have, in the reference's order and units.
    residuals : Series
        The distance between each object's two positions.
    rotation : array of shape (k, k)
        It may reflect.
    scale : float
    translation : array of shape (k,)
    """

    m_squared: float
    correlation: float
    p_value: float
    reference: pd.DataFrame = field(repr=False)
    aligned: pd.DataFrame = field(repr=False)
    residuals: pd.Series = field(repr=False)
    rotation: Floats = field(repr=False)
    scale: float = field(repr=False)
    translation: Floats = field(repr=False)


def procrustes(
    reference: Any,
    other: Any,
    *,
    rescale: bool = True,
    n_permutations: int = 0,
    random_state: Seed = None,
) -> ProcrustesFit:
    """Shift, turn, reflect and scale `other` to lie as close as it can to `reference`.

    Parameters
    ----------
    reference, other : fitted estimator, DataFrame or array
        Rows are matched by id if both have ids. The map with fewer axes gets axes of zeros.
    rescale : bool
        Whether `other` may change its size.
    n_permutations : int
        For the p-value.
    random_state : int, Generator or RandomState, optional
    """
    check_number("n_permutations", n_permutations, at_least=0, whole=True)
    first, second = coordinates(reference), coordinates(other)
    rows = find_rows(first.index, second.index, "other", "warn")
    first, second = first[rows >= 0], second.iloc[rows[rows >= 0]]
    width = max(first.shape[1], second.shape[1])
    target, points = (
        np.pad(frame.to_numpy(), ((0, 0), (0, width - frame.shape[1]))) for frame in (first, second)
    )
    for name, each in ("reference", target), ("other", points):
        if not np.ptp(each, axis=0).any():
            raise InputError(f"The points of {name} all coincide, so it has no shape to compare.")

    move = best_move(points, target, rescale)
    moved = move(points)
    (a, size), (b, _) = _standardized(target), _standardized(points)
    # From the gaps and not from 1 − correlation², which would lose its digits near 0.
    m_squared = float(np.sum((a - best_move(b, a)(b)) ** 2))
    correlation = float(np.sqrt(max(0, 1 - m_squared)))
    null = under_permutation(
        lambda orders: np.linalg.norm(a.T @ b[orders], "nuc", axis=(1, 2)),
        len(a),
        n_permutations,
        draw_seed(random_state),
    )
    names = first.columns if first.shape[1] == width else axis_names(width)
    gaps = np.linalg.norm((moved - target) / size, axis=1) * size
    return ProcrustesFit(
        m_squared,
        correlation,
        p_value(correlation, null),
        pd.DataFrame(target, first.index, names),
        pd.DataFrame(moved, first.index, names),
        pd.Series(gaps, first.index, name="residual"),
        *move,
    )


class Move(NamedTuple):
    rotation: Floats
    scale: float
    translation: Floats

    def __call__(self, points: Floats) -> Floats:
        return self.scale * points @ self.rotation + self.translation


def best_move(points: Floats, target: Floats, rescale: bool = True) -> Move:
    """The similarity transformation that brings n × k `points` nearest to `target`."""
    (a, size), (b, target_size) = _standardized(points), _standardized(target)
    left, singular, right = np.linalg.svd(a.T @ b)
    rotation = left @ right
    scale = float(singular.sum() * target_size / size) if rescale else 1.0
    return Move(rotation, scale, target.mean(axis=0) - scale * points.mean(axis=0) @ rotation)


def _standardized(points: Floats) -> tuple[Floats, float]:
    """Centred points whose squares sum to 1, and the size by which they were divided."""
    points = points - points.mean(axis=0)
    largest = np.abs(points).max() or 1.0  # Divided out first, or the squares could overflow.
    size = float(largest * np.linalg.norm(points / largest)) or 1.0
    return points / size, size
