"""What a fitted `LandmarkMDS` holds, and saves."""

from dataclasses import dataclass
from functools import cached_property

from ordinate._core.encoding import saved
from ordinate._map.defects import Defect
from ordinate._map.strays import Strays
from ordinate._pairs.reference import Reference
from ordinate._placement.landmarks import Batch, Landmarks, Placed


@saved("landmark_map")
@dataclass(frozen=True)
class LandmarkMap:
    """`reference` reads new objects. Those of a matrix come with a column for every object.

    `everyone` holds all the training objects, unless they are too large to keep. `strays` were set
    aside, and `defects` are what the check of all objects found.
    """

    landmarks: Landmarks
    reference: Reference
    everyone: Reference | None = None
    strays: Strays | None = None
    defects: tuple[Defect, ...] = ()

    def place(self, batch: Batch, n_jobs: int | None, *, judged: bool = False) -> Placed:
        placed = self.landmarks.place(batch, n_jobs, judged=judged)
        if self.strays is not None and batch.reference is not None:
            self.strays.attract(batch.objects, placed.points)
        return placed

    @cached_property
    def to_landmarks(self) -> Reference:
        """What measures features or strings against the landmarks alone."""
        return self.reference.take(self.landmarks.rows)
