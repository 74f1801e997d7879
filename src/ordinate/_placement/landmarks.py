"""Placing objects from their dissimilarities to the landmarks alone, a chunk at a time."""

import math
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.encoding import saved
from ordinate._core.progress import report
from ordinate._core.threads import thread_map
from ordinate._core.triangle import row_chunks
from ordinate._inputs.objects import Objects
from ordinate._pairs.reference import Reference
from ordinate._placement.fingerprints import Fingerprints
from ordinate._placement.network import Network
from ordinate._placement.placer import Placer
from ordinate._placement.quality import Limits, check_placed, misfits

_CHUNK_CELLS = 2**17  # A chunk's arrays stay in the processor's cache.


class Batch(NamedTuple):
    """Objects to place, and what measures them against the landmarks and the reference objects.

    `reference` is None if only their dissimilarities to the landmarks are known.
    """

    objects: Objects
    landmarks: Reference
    reference: Reference | None

    def chunks(self, n_rows: int) -> list[slice]:
        width = self.landmarks.objects.items.size // len(self.landmarks.objects)
        return row_chunks(n_rows, max(len(self.landmarks.objects), width // 16), _CHUNK_CELLS)

    def threads(self, n_jobs: int | None) -> int | None:
        return self.landmarks.metric.threads(n_jobs)


class Placed(NamedTuple):
    """`misfit` and `nearest` are empty unless they were asked for."""

    points: Floats
    misfit: Floats
    nearest: Floats


@saved("landmarks")
@dataclass(frozen=True)
class Landmarks:
    """The landmarks are these `rows` of the reference objects, which lie at `reference_points`."""

    rows: Ints
    reference_points: Floats
    placer: Placer
    fingerprints: Fingerprints
    limits: Limits
    network: Network | None

    def __post_init__(self) -> None:
        # The kernels check no bounds, and these arrays may come from a damaged file.
        sizes = {len(self.rows), len(self.placer.anchors), len(self.placer.anchor_masses)}
        if len(sizes if self.network is None else {*sizes, len(self.network.centre)}) > 1:
            raise ValueError("the parts of the map have different numbers of landmarks")

    def place(
        self, batch: Batch, n_jobs: int | None, *, rows: Ints | None = None, judged: bool = False
    ) -> Placed:
        """Place the batch, or only some `rows` of it and the others at the origin."""
        n = len(batch.objects)
        placed = Placed(np.zeros((n, self.reference_points.shape[1])), *np.empty((2, n * judged)))
        known = np.full(n, len(self.rows), np.int32)
        total, finished = n if rows is None else len(rows), count(1)
        chunks = batch.chunks(total)

        def work(run: slice) -> None:
            at = run if rows is None else rows[run]
            new = batch.objects if rows is None and len(chunks) == 1 else batch.objects.take(at)
            values = batch.landmarks.dissimilarities(new)
            nearest = values.min(axis=1)  # It is NaN where a pair is missing.
            if math.isnan(farthest := nearest.max()):
                known[at] = (values == values).sum(axis=1)
            placed.points[at] = points = self._locate(
                new, values, nearest, farthest, batch.reference
            )
            if judged:
                placed.misfit[at] = misfits(self.placer, values, points)
                placed.nearest[at] = np.fmin.reduce(values, axis=1)
            report("Placing", min(total, next(finished) * chunks[0].stop), total)

        thread_map(work, chunks, batch.threads(n_jobs))
        # If there are too few landmarks to fix a position at all, only missing ones are warned of.
        axes = placed.points.shape[1]
        check_placed(placed.points, known + max(0, axes + 1 - len(self.rows)), batch.objects)
        return placed

    def _locate(
        self,
        new: Objects,
        values: Floats,
        nearest: Floats,
        farthest: float,
        reference: Reference | None,
    ) -> Floats:
        first, last = self.fingerprints.match(values)
        is_usual = farthest <= self.limits.nearest and nearest.min() > self.placer.same
        if self.network is not None and is_usual and last.max() < 0:  # The common case, quickly.
            return self.network(values)
        originals = self._originals(new, first, last, reference)
        points, left = self.reference_points[originals], originals < 0
        if self.network is not None:
            # The network has seen neither gaps nor objects so remote, and would only guess.
            familiar = left & (nearest > self.placer.same) & (nearest <= self.limits.nearest)
            if familiar.any():
                points[familiar] = self.network(values if familiar.all() else values[familiar])
            left &= ~familiar
        if left.any():
            points[left] = self.placer(values if left.all() else values[left])
        return points

    def _originals(
        self, new: Objects, first: Ints, last: Ints, reference: Reference | None
    ) -> Ints:
        """The reference object of which each new one is a copy, or −1, from its matches."""
        originals = np.where((first == last) & (first >= 0), self.fingerprints.rows[first], -1)
        unsure = np.flatnonzero(first != last)
        if reference is None or not len(unsure):
            return originals
        # The landmarks cannot tell these candidates apart, so each is measured itself.
        for entry in np.unique(first[unsure]):
            group = unsure[first[unsure] == entry]
            candidates = self.fingerprints.rows[entry : last[group].max() + 1]
            gaps = reference.metric.between(new.items[group], reference.objects.items[candidates])
            gaps = np.fmin(gaps, np.inf)
            is_copy = gaps.min(axis=1) <= self.placer.same
            originals[group[is_copy]] = candidates[gaps.argmin(axis=1)[is_copy]]
        return originals
