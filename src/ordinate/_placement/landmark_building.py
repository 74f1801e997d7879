"""From a fitted reference map to the `Landmarks` that place everything else."""

import math
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from ordinate._core.arrays import Floats, Ints
from ordinate._core.errors import InputError, warn
from ordinate._core.threads import thread_map
from ordinate._core.triangle import row_chunks
from ordinate._pairs.reference import Reference
from ordinate._placement.fingerprints import Fingerprints
from ordinate._placement.landmark_selection import select
from ordinate._placement.landmarks import Landmarks
from ordinate._placement.network import Network
from ordinate._placement.network_training import train
from ordinate._placement.placer import Placer
from ordinate._placement.quality import Limits

_FEWEST_TO_LEARN_FROM = 200
_MOST_HELD_BACK = 400
_SPREAD = 2.0  # See `Placer.spreads`.


def make_landmarks(
    placer: Placer,
    reference: Reference,
    *,
    count: int,
    selection: str,
    neural: bool,
    seed: int,
    n_jobs: int | None,
) -> Landmarks:
    """Landmarks among the `reference` objects, which are the anchors of `placer`."""
    points, items, metric = placer.anchors, reference.objects.items, reference.metric

    def to_all(row: int) -> Floats:
        return metric.between(items, items[row : row + 1])[:, 0]

    rows, masses = select(selection, points, to_all, count, seed)
    if placer.originals is not None:  # An object and its repeats have the mass of one.
        masses = np.bincount(_nearest(points, rows)[1], placer.masses).astype(float)
    placer, chosen = placer.take(rows, masses), items[rows]
    if masses.max() > 1 and len(rows) < len(np.unique(points, axis=0)):
        placer = placer.spread_out(_spreads(points, rows))
    chunks = row_chunks(len(points), len(rows), 2**17)
    threads = metric.threads(n_jobs)
    parts = thread_map(lambda run: metric.between(items[run], chosen), chunks, threads)
    values = np.maximum(np.vstack(parts), 0)
    values[np.isinf(values)] = np.nan  # These had weight 0 in the fit, so they count as missing.
    limits, network = Limits.of(placer, values, points), None
    if neural and placer.on_sphere:
        raise InputError("The network cannot keep objects on a sphere. Use the method 'optimize'.")
    if neural:
        network, tested = _network(placer, values, points, seed)
        limits = replace(limits, misfit=max(limits.misfit, tested))
    fingerprints = Fingerprints.of(values, points, placer.same, seed)
    return Landmarks(rows, points, placer, fingerprints, limits, network)


def _spreads(points: Floats, rows: Ints) -> Floats:
    """For each landmark, a multiple of the root mean square distance of the objects nearest it."""
    gaps, nearest = _nearest(points, rows)
    size = np.abs(points).max()
    return _SPREAD * size * np.sqrt(np.bincount(nearest, gaps**2) / np.bincount(nearest))


def _nearest(points: Floats, rows: Ints) -> tuple[Floats, Ints]:
    """Each object's distance to its nearest landmark, as a share of the map's size, and which."""
    points = points / np.abs(points).max()
    return KDTree(points[rows]).query(points)


def _network(placer: Placer, values: Floats, points: Floats, seed: int) -> tuple[Network, float]:
    """The trained network, and the limit of its misfit on objects that were held back from it."""
    complete = np.flatnonzero(~np.isnan(values).any(axis=1))
    if 2 * len(complete) < len(values):
        raise InputError(
            "The network needs every dissimilarity to the landmarks, and "
            f"{len(values) - len(complete):,} of the {len(values):,} reference objects lack some. "
            "Use the method 'optimize'."
        )
    if len(complete) < _FEWEST_TO_LEARN_FROM:
        warn(
            f"The network has only {len(complete)} reference objects to learn from, so it may "
            "place new ones poorly. The method 'optimize' needs no training."
        )
    shuffled = np.random.default_rng(seed).permutation(complete)
    held, taught = np.split(shuffled, [min(math.ceil(len(complete) / 10), _MOST_HELD_BACK)])
    network = train(values[taught], points[taught], seed)
    return network, Limits.of(placer, values[held], network(values[held])).misfit
