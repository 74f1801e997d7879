"""Wild objects that a fit has set aside, and where they are drawn: just beyond the map's edge.

At their true distance they would leave the others a corner of the picture, and by rank alone they
would hide among them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.encoding import saved
from ordinate._core.triangle import row_chunks
from ordinate._inputs.objects import Objects
from ordinate._pairs.population import Population
from ordinate._pairs.reference import Reference
from ordinate._pairs.wild import Wild

_MARGIN = 0.07  # Of the map's longest side.
_APART = 0.08  # The angle between two that would hide each other, if there is room for it.
_MOST_MEASURED = 1000


@saved("strays")
@dataclass(frozen=True)
class Strays:
    """These `rows` of the input are drawn at `points`, and `note` tells the user so.

    `reference` holds them, and `gaps` are their dissimilarities to the nearest of the others.
    """

    rows: Ints
    points: Floats
    gaps: Floats
    reference: Reference
    note: str

    @classmethod
    def of(cls, wild: Wild, everyone: Population, reader: Reference, points: Floats) -> Self:
        """Beside the other objects, which lie at `points`. `reader` reads new ones."""
        stride, items = 1 + len(points) // _MOST_MEASURED, everyone.objects.items
        some, gaps = points[::stride], np.empty(len(wild.rows))
        nearest = np.empty((len(gaps), points.shape[1]))
        for run in row_chunks(len(gaps), len(some)):
            values = everyone.metric.between(items[wild.rows[run]], items[wild.others[::stride]])
            values = np.fmin(values, np.inf)
            gaps[run], nearest[run] = values.min(axis=1), some[values.argmin(axis=1)]
        reference = Reference(reader.metric, everyone.objects.take(wild.rows))
        return cls(wild.rows, _beyond_edge(points, nearest), gaps, reference, _note(wild))

    def others(self, count: int) -> Ints:
        """The rows of the input that the `count` other objects have."""
        return np.delete(np.arange(count + len(self.rows)), self.rows)

    def among(self, points: Floats) -> Floats:
        """The positions of all objects, from those of the others."""
        return np.insert(points, self.rows - np.arange(len(self.rows)), self.points, axis=0)

    def attract(self, new: Objects, placed: Floats) -> Floats:
        """Move each new object that is nearer to one of these than to the others onto its spot."""
        for run in row_chunks(len(new), len(self.rows)):
            values = self.reference.metric.between(new.items[run], self.reference.objects.items)
            nearest = (values := np.fmin(values, np.inf)).argmin(axis=1)
            is_near = values.min(axis=1) < self.gaps[nearest] / 2
            placed[run][is_near] = self.points[nearest[is_near]]
        return placed


def _beyond_edge(points: Floats, nearest: Floats) -> Floats:
    """On the side of each `nearest` point. Only the first two axes, which are drawn, change."""
    plane, placed, count = points[:, :2], nearest.copy(), len(nearest)
    centre, margin = (plane.min(axis=0) + plane.max(axis=0)) / 2, _MARGIN * np.ptp(plane, 0).max()
    offsets = nearest[:, :2] - centre
    if plane.shape[1] == 1:
        ways, margin = np.where(offsets < 0, -1.0, 1.0), margin * np.linspace(1, 1.5, count)
    else:
        angles = _spread(np.arctan2(offsets[:, 1], offsets[:, 0]), min(_APART, np.pi / count))
        ways = np.column_stack([np.cos(angles), np.sin(angles)])
    if len(plane) * count > 2**24:  # Many objects each way: a few directions outline the map.
        turns = np.linspace(0, 2 * np.pi, 64)
        compass = np.column_stack([np.cos(turns), np.sin(turns)])[:, : plane.shape[1]]
        plane = plane[[(plane @ way).argmax() for way in compass]]
    edges = ((plane - centre) @ ways.T).max(axis=0)
    placed[:, :2] = centre + (edges + margin)[:, None] * ways
    return placed


def _spread(angles: Floats, step: float) -> Floats:
    """The angles, each moved on until it is `step` past the one before."""
    order = np.argsort(angles, kind="stable")
    widest = np.diff(angles[order], prepend=angles.max() - 2 * np.pi).argmax()
    order, steps = np.roll(order, -widest), step * np.arange(len(angles))
    rising = angles[order] + 2 * np.pi * (angles[order] < angles[order[0]])
    spread = np.empty(len(angles))
    spread[order] = np.maximum.accumulate(rising - steps) + steps
    return spread


def _note(wild: Wild) -> str:
    names = wild.everyone.objects.names(wild.rows)
    who, them, are = f"Object {names} is an outlier", "it", "it is"
    if len(wild.rows) > 1:
        who, them, are = f"Objects {names} are outliers", "them", "they are"
    return (
        f"{who}, with {wild.evidence}. The others are mapped without {them}, and {are} drawn just "
        "beyond their edge, not to scale. Check for a mistyped value or a code for 'missing'."
    )
