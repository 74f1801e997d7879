"""How well placed objects keep their dissimilarities.

Distances d are compared with those that the model would like, δ̂. For ratio MDS, δ̂ is δ.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial.distance import cdist

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError, warn
from ordinate._core.threads import thread_map
from ordinate._core.triangle import row_chunks
from ordinate._inputs.objects import Objects
from ordinate._pairs.isolation import isolation
from ordinate._pairs.reference import Reference
from ordinate._placement.placer import Placer

_LEAST_FLAGGED_MISFIT = 0.05  # In a map that fits perfectly, round-off must raise no flag.


class PlacementQuality(NamedTuple):
    """Errors over all pairs of a new and a reference object (Herath, Roughan and Glonek).

    Attributes
    ----------
    stress : float
        Placement stress, √(Σ (δ − d)² / Σ δ²).
    total_error : float
        Err(m) = Σ (δ − d)² / δ, their equation 5, without the pairs whose δ is 0.
    point_errors : array of shape (new,)
        PErr(y) = Σ (δ − d)² for each new object, their equation 4.
    """

    stress: float
    total_error: float
    point_errors: Floats


def check_placed(placed: Floats, known: Ints, new: Objects) -> None:
    """Refuse positions that overflowed, and warn of those with too few `known` pairs."""
    if not np.isfinite(placed).all():
        lost = np.flatnonzero(~np.isfinite(placed).all(axis=1))
        raise InputError(f"New object {new.names(lost)} is too far from the map to be placed.")
    if (loose := (known <= placed.shape[1]).nonzero()[0]).size:
        warn(
            f"New object {new.names(loose)} has fewer than {placed.shape[1] + 1} known "
            "dissimilarities, so other positions would fit it equally well."
        )


def placement_quality(
    placer: Placer, reference: Reference, new: Objects, points: Floats, n_jobs: int | None
) -> PlacementQuality:
    """The errors of `new` objects at `points`. `placer` has all reference objects as anchors."""

    def sums(rows: slice) -> Floats:
        ideal, distances = _compare(placer, reference.dissimilarities(new.take(rows)), points[rows])
        squares = np.square(ideal - distances)
        relative = np.divide(squares, ideal, out=np.zeros(ideal.shape), where=ideal > 0)
        return np.stack([part.sum(axis=1) for part in (squares, relative, np.square(ideal))])

    chunks = row_chunks(len(new), len(placer.anchors), 2**18)
    squares, relative, sizes = np.hstack(thread_map(sums, chunks, n_jobs))
    stress = float(np.sqrt(squares.sum() / sizes.sum()))
    total = float(relative.sum() * placer.scale)
    with np.errstate(over="ignore"):  # In extreme units the squares may be infinite.
        return PlacementQuality(stress, total, squares * placer.scale * placer.scale)


def misfits(placer: Placer, values: Floats, points: Floats) -> Floats:
    """Each object's stress-1 against the landmarks, which are weighted by their masses."""

    def inner(a: Floats, b: Floats) -> Floats:
        return np.einsum("ra,ra,a->r", a, b, placer.anchor_masses)

    with np.errstate(over="ignore", invalid="ignore"):
        ideal, distances = _compare(placer, values, points)
        scales = inner(ideal, distances) / np.maximum(inner(distances, distances), 1e-300)
        gaps = scales[:, None] * distances - ideal
        return np.sqrt(inner(gaps, gaps) / np.maximum(inner(ideal, ideal), 1e-300))


def _compare(placer: Placer, values: Floats, points: Floats) -> tuple[Floats, Floats]:
    """δ̂ and d in multiples of the map's scale, and both 0 for a missing pair."""
    ideal = placer.ideal_distances(values) / placer.scale
    ends, p = (points / placer.scale, placer.anchors / placer.scale), placer.minkowski_p
    distances = cdist(*ends) if p is None else cdist(*ends, "minkowski", p=p)
    missing = np.isnan(ideal)
    ideal[missing] = distances[missing] = 0
    return ideal, distances


@saved("limits")
@dataclass(frozen=True)
class Limits:
    """Past this misfit, or this dissimilarity to its nearest landmark, an object is unusual.

    Misfit alone would miss a remote object, which can often be placed remotely at no cost.
    `isolation` is that of the reference objects among the landmarks alone.
    """

    misfit: float
    nearest: float
    isolation: Floats | None = None

    @classmethod
    def of(cls, placer: Placer, values: Floats, points: Floats) -> Self:
        """Limits a little beyond what reference objects reach, each measured against others."""
        others = np.min(values, axis=1, where=values > placer.same, initial=np.inf)
        known = others < np.inf
        values, points = values[known], points[known]
        return cls(
            max(_fence(misfits(placer, values, points)), _LEAST_FLAGGED_MISFIT),
            _fence(others[known]),
            isolation(values, placer.same, is_own=True),
        )

    def exceeded(self, misfit: Floats, nearest: Floats) -> Bools:
        return ~((misfit <= self.misfit) & (nearest <= self.nearest))


def _fence(values: Floats) -> float:
    """Past the 99th percentile by half its distance from the median."""
    if not len(values):
        return np.inf
    median, top = np.quantile(values, [0.5, 0.99])
    return float(top + (top - median) / 2)
