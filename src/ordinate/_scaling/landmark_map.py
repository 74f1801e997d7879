"""What a fitted `LandmarkMDS` holds, and saves."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.encoding import saved
from ordinate._map.defects import Defect
from ordinate._map.novelty import Familiar
from ordinate._map.strays import Strays
from ordinate._pairs.reference import Reference
from ordinate._placement.landmarks import Batch, Landmarks, Placed


@saved("landmark_map")
@dataclass(frozen=True)
class LandmarkMap:
    """`reference` reads new objects. Those of a matrix come with a column for every object.

    `everyone` holds all the training objects, unless they are too large to keep. `strays` were set
    aside, and `defects` are what the check of all objects found. The last `n_placed` objects were
    added after the reference was drawn.
    """

    landmarks: Landmarks
    reference: Reference
    everyone: Reference | None = None
    strays: Strays | None = None
    defects: tuple[Defect, ...] = ()
    n_placed: int = 0

    def place(self, batch: Batch, n_jobs: int | None, *, judged: bool = False) -> Placed:
        placed = self.landmarks.place(batch, n_jobs, judged=judged)
        if self.strays is not None and batch.reference is not None:
            self.strays.attract(batch.objects, placed.points)
        return placed

    def familiar(self, points: Floats, rows: Ints, n_jobs: int | None) -> Familiar:
        """All objects, which lie at `points`, or else the reference objects, which are `rows`."""
        if "_familiar" not in vars(self):
            reference = self.everyone or self.reference
            if self.everyone is not None:
                rows = np.delete(np.arange(len(points)), self.strays.rows if self.strays else [])
            if len(rows) < len(reference.objects):
                reference = reference.take(rows)
            twins = np.unique(points[rows], return_inverse=True, axis=0)[1].ravel()
            same = self.landmarks.placer.same
            vars(self)["_familiar"] = Familiar.of(reference, twins, same, n_jobs)
        return vars(self)["_familiar"]

    def among_landmarks(self, batch: Batch, n_jobs: int | None) -> Familiar | None:
        """For objects of which nothing else is known. An early release saved too little for it."""
        if (usual := self.landmarks.limits.isolation) is None:
            return None
        reference = replace(batch.landmarks, isolation=usual)
        return Familiar(reference, self.landmarks.placer.same, n_jobs)

    @cached_property
    def to_landmarks(self) -> Reference:
        """What measures features or strings against the landmarks alone."""
        return self.reference.take(self.landmarks.rows)
