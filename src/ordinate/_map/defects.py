"""The one check of a finished map, for faults that its stress does not show.

It compares the map with the dissimilarities that it kept, whatever the model made of them. A clump
or a far object is a fault of the map only if the data do not have it too.
"""

from collections.abc import Callable
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._core.encoding import saved
from ordinate._core.errors import CollapseWarning, OrdinateWarning
from ordinate._inputs.objects import name_objects
from ordinate._map.layout import Layout

_FAR = 6  # Times the radius that holds nine objects in ten. Those then fill 1/12 of the picture.
_WARRANTED = 3  # A map may put an object this many times farther out than the data do.
_OUTLYING = 50  # Times the median dissimilarity.
_SPECK = 1 / 300  # Of the map's width: what an eye can resolve, as in `fidelity`.
_CLUMP = 0.02
_SHRUNK = 0.1  # A pair has collapsed only if it is this much nearer in the map than in the data.
_NO_STRESS = 0.01
_IN_ORDER = 0.8  # A rank correlation.
_LEAST_VARIATION = 0.1
PAIRS_PER_COORDINATE = 3  # In two dimensions, 12 objects have that many.


class Kind(StrEnum):
    DEGENERATE = "degenerate"  # A free level has lost its stress by ignoring the data.
    COLLAPSED = "collapsed"  # Objects that differ lie on one spot.
    RUNAWAY = "runaway"  # The model has flung a few objects so far that the rest are squeezed.
    OUTLIER = "outlier"  # The data do the same, so no choice of parameters is to blame.
    TOO_FEW = "too few"  # A free level would fit any data of this size.


@saved(
    "defect",
    fields=lambda self: {"kind": str(self.kind), "message": self.message},
    build=lambda kind, message: Defect(Kind(kind), message),
)
class Defect(NamedTuple):
    kind: Kind
    message: str

    @property
    def is_of_the_model(self) -> bool:
        """Whether other parameters could avoid it."""
        return self.kind not in (Kind.OUTLIER, Kind.TOO_FEW)

    def warning(self) -> OrdinateWarning:
        return (CollapseWarning if self.kind == Kind.DEGENERATE else OrdinateWarning)(self.message)


class _Known(NamedTuple):
    """Pairs of objects i and j that count in the fit and are not identical."""

    i: Ints
    j: Ints
    values: Floats
    distances: Floats

    def where(self, kept: Bools) -> "_Known":
        if kept.all():
            return self
        return _Known(*(part[kept] for part in self))  # type: ignore[arg-type]

    def shrunk(self, within: float) -> Bools:
        """Which pairs lie `within` this share of the map's width, and are far apart in the data."""
        shares = self.distances / max(self.distances.max(), 1e-300)
        return (shares < within) & (shares < _SHRUNK * self.values / self.values.max())

    def has_scrambled_clumps(self) -> bool:
        """Whether many pairs are too near to count, and have lost their order."""
        near = self.distances < _CLUMP * self.distances.max()
        if near.mean() < 0.1 or not np.ptp(self.values[near]):
            return False
        ranks = [each[near].argsort().argsort() for each in (self.values, self.distances)]
        return bool(np.corrcoef(*ranks)[0, 1] < _IN_ORDER)


def find_defects(layout: Layout, ids: Any = None) -> list[Defect]:
    """What is wrong with a map, in words that name objects by their `ids`. Usually nothing is."""
    if (variation := getattr(layout.detail, "variation", None)) is not None:
        return _trivial(variation)
    sample, points = layout.sample, layout.coordinates / layout.placer.scale
    values, weights = sample.known(len(points))
    known = _Known(*sample.objects(len(points)), values, sample.distances(layout.placer))
    known = known.where((weights > 0) & (values > 0))
    if not len(known.values):
        return []
    distinct = points if sample.twins is None else points[np.unique(sample.twins, True)[1]]
    is_free = getattr(layout.placer.rule, "curve", None) is not None
    if is_free and (defect := _undetermined(layout, known, *distinct.shape)):
        return [defect]

    variables = getattr(layout.detail, "variables", None)
    if variables is not None:  # Equal variables mean one position, whatever the dissimilarities.
        distinct = points[np.unique(variables.terms, True, axis=0)[1]]
    radii = _radii(points, distinct)
    far = radii > _FAR
    rest = known.where(~(far[known.i] | far[known.j]))
    rest = rest if len(rest.values) else known
    found = []
    if far.any():
        # The typical dissimilarity is about the radius that holds nine objects in ten.
        reach = _largest(known, len(points)) / np.median(rest.values)
        found.append(_squeezed(np.flatnonzero(far), radii, reach, ids, is_free))
    if variables is None:
        found.append(_collapsed(rest, is_free and layout.stress < _NO_STRESS and not far.any()))
    return [defect for defect in found if defect]


def placed_defects(
    layout: Layout, points: Floats, suspects: Ints, measure: Callable[[Ints], Floats], ids: Any
) -> list[Defect]:
    """What is wrong with all `points` of a map, of which the `layout` holds a sample.

    `measure` gives some objects' largest dissimilarities. It is asked about those that lie far
    out, and about the `suspects` wherever they lie.
    """
    scale, values = layout.placer.scale, layout.sample.values
    radii = _radii(points / scale, np.unique(layout.coordinates, axis=0) / scale)
    if not len(rows := np.union1d(np.flatnonzero(radii > _FAR), suspects)):
        return []
    reach = np.zeros(len(points))
    reach[rows] = measure(rows) / layout.placer.unit / np.median(values[values > 0])
    is_free = getattr(layout.placer.rule, "curve", None) is not None
    return [defect] if (defect := _squeezed(rows, radii, reach, ids, is_free)) else []


def _trivial(variation: float) -> list[Defect]:
    """An unfolding is judged by how much each person's distances vary."""
    message = (
        f"The unfolding is trivial: a person's distances to the items vary by {variation:.0%}, "
        "so the map says little about who prefers what. Try the ordinal or interval level with "
        "conditional='row', or a higher penalty there."
    )
    return [Defect(Kind.COLLAPSED, message)] * (variation < _LEAST_VARIATION)


def _radii(points: Floats, distinct: Floats) -> Floats:
    """Each object's distance from the middle, where nine distinct objects in ten are within 1."""
    last, ranked = len(distinct) - 1, np.sort(distinct, axis=0)
    middle = (ranked[last // 2] + ranked[(last + 1) // 2]) / 2
    bulk = np.sort(np.linalg.norm(distinct - middle, axis=1))[9 * last // 10]
    radii = np.linalg.norm(points - middle, axis=1)
    return radii / max(bulk, 1e-16 * radii.max(), 1e-300)


def _largest(known: _Known, n: int) -> Floats:
    """Each object's largest dissimilarity, or the upper bound 1 if the sample has none of it."""
    largest = np.zeros(n)
    for ends in known.i, known.j:
        np.maximum.at(largest, ends, known.values)
    return np.where(largest > 0, largest, 1)


def _squeezed(far: Ints, radii: Floats, reach: Floats, ids: Any, is_free: bool) -> Defect | None:
    """`reach` is an object's largest dissimilarity, in multiples of the typical one."""
    order = far[np.argsort(-radii[far])]
    if (rows := order[reach[order] > _OUTLYING]).size:
        return Defect(
            Kind.OUTLIER,
            f"{_named(ids, rows, 'is an outlier', 'are outliers')}, with dissimilarities up to "
            f"{reach[rows].max():,.0f} times the usual. That squeezes the others into a corner, "
            "and the stress says little about them. Check for a mistyped value or a code for "
            "'missing'. `ordinate tune`, or STOPS(), maps the others without a few such objects.",
        )
    if (rows := order[radii[order] > _WARRANTED * reach[order]]).size:
        remedy = "a metric level such as 'ratio'" if is_free else "milder parameters"
        return Defect(
            Kind.RUNAWAY,
            f"{_named(ids, rows, 'has', 'have')} run away, to {radii[rows[0]]:,.0f} times the "
            "radius of the rest, which is far more than the dissimilarities warrant. That squeezes "
            f"the others into a corner. Use {remedy}, or leave out what is so far off.",
        )
    return None


def _named(ids: Any, rows: Ints, one: str, several: str) -> str:
    names = name_objects(ids, rows)
    return f"Objects {names} {several}" if len(rows) > 1 else f"Object {names} {one}"


def _collapsed(known: _Known, is_degenerate: bool) -> Defect | None:
    if is_degenerate and (known.shrunk(_CLUMP).mean() > 0.1 or known.has_scrambled_clumps()):
        return Defect(
            Kind.DEGENERATE,
            "The fit has collapsed: its stress is near 0 because groups of objects have shrunk to "
            "tight clumps, which this level does not penalise. The data may fall into well "
            "separated groups, as a code for 'missing' would make them. Use a metric level such as "
            "'ratio', or map each group on its own.",
        )
    # Any map lays a few objects on top of others. Even on a line, ten times as many pairs then lie
    # within ten times the distance.
    hidden, near = known.shrunk(_SPECK), known.distances < 10 * _SPECK * known.distances.max()
    if hidden.sum() > max(0.01 * len(hidden), 0.2 * near.sum(), 4):
        return Defect(
            Kind.COLLAPSED,
            f"The map has collapsed into specks: in {hidden.mean():.0%} of the pairs, objects that "
            "plainly differ lie on one spot. Those groups are the model's doing. Use milder "
            "parameters, such as a lower power or more neighbours.",
        )
    return None


def _undetermined(layout: Layout, known: _Known, n: int, axes: int) -> Defect | None:
    """A level that is free to bend needs more of the data than a metric one does."""
    n_coordinates = n * axes - axes * (axes + 1) // 2  # Less the shifts and turns.
    if _is_linear(known, n_coordinates):
        return None
    sample, count = layout.sample, len(layout.coordinates)
    # Every third pair of a triangle, say, links two sets too.
    is_aliased = sample.stride > 1 and _links_two_sets(*sample.objects(count), count)
    if not is_aliased and _links_two_sets(known.i, known.j, count):
        return Defect(
            Kind.DEGENERATE,
            "Only pairs between two sets of objects are known, so this is an unfolding. At this "
            "level its stress falls to 0 as each set collapses, whatever the data. Pass the "
            "block between them to Unfolding (--model unfolding), or use the 'ratio' level.",
        )
    is_few = sample.is_whole and len(known.values) < PAIRS_PER_COORDINATE * n_coordinates
    if is_few and layout.stress < _NO_STRESS:
        return Defect(
            Kind.TOO_FEW,
            f"{n:,} objects with {len(known.values):,} known pairs are too few for this level in "
            f"{axes} dimension{'s' * (axes > 1)}: many different maps have a stress near 0, even "
            "for random data. Use a metric level such as 'ratio', fewer dimensions, or more "
            "objects.",
        )
    return None


def _is_linear(known: _Known, n_coordinates: int) -> bool:
    """Whether a rising line fits exactly, and not just because there are so few pairs."""
    values, distances = (each - each.mean() for each in (known.values, known.distances))
    shared = (values * distances).sum()
    is_exact = shared > 0.99999 * np.sqrt(np.square(values).sum() * np.square(distances).sum())
    return bool(is_exact) and len(values) > n_coordinates + 1


def _links_two_sets(i: Ints, j: Ints, n: int) -> bool:
    """Whether the pairs form a bipartite graph, as each piece of its double cover then splits."""
    if not n <= len(i) <= n * n / 4:  # Too few pairs form no cycle of any kind.
        return False
    links = sparse.coo_array((np.ones(len(i)), (i, j)), shape=(n, n))
    doubled = sparse.block_array([[None, links], [links, None]])
    pieces = connected_components(doubled, directed=False)[1]
    return bool((pieces[:n] != pieces[n:]).all())
