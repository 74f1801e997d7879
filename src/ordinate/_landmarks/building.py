"""From a fitted reference map to the `Landmarks` that place everything else."""

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError, warn
from ordinate._core.threads import thread_map
from ordinate._core.triangle import row_chunks
from ordinate._dissimilarity.reference import Reference
from ordinate._landmarks.fingerprints import Fingerprints
from ordinate._landmarks.landmarks import Landmarks
from ordinate._landmarks.network import Network
from ordinate._landmarks.quality import Limits
from ordinate._landmarks.selection import select
from ordinate._landmarks.training import train
from ordinate._solver.placement import Placer

_FEWEST_TO_LEARN_FROM = 200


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
    placer, chosen = placer.take(rows, masses), items[rows]
    chunks = row_chunks(len(points), len(rows), 2**17)
    threads = n_jobs if metric.thread_safe else 1
    parts = thread_map(lambda run: metric.between(items[run], chosen), chunks, threads)
    values = np.maximum(np.vstack(parts), 0)
    values[np.isinf(values)] = np.nan  # The fit let these pass only if their weight was 0.
    return Landmarks(
        rows,
        points,
        placer,
        Fingerprints.of(values, points, placer.same, seed),
        Limits.of(placer, values, points),
        _network(values, points, seed) if neural else None,
    )


def _network(values: Floats, points: Floats, seed: int) -> Network:
    complete = ~np.isnan(values).any(axis=1)
    if complete.mean() < 0.5:
        raise InputError(
            f"The network needs every dissimilarity to the landmarks, and {(~complete).sum():,} "
            f"of the {len(values):,} reference objects lack some. Use the method 'optimize'."
        )
    if complete.sum() < _FEWEST_TO_LEARN_FROM:
        warn(
            f"The network has only {complete.sum()} reference objects to learn from, so it may "
            "place new ones poorly. The method 'optimize' needs no training."
        )
    return train(values[complete], points[complete], seed)
