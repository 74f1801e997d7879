"""Names that stand on a part of a map, such as a group, in a figure and on the page."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from ordinate._core.arrays import Floats
from ordinate._core.sampling import sample_rows
from ordinate.plot._colors import Grouping
from ordinate.plot._labels import Labels

_MOST_UNNAMED = 7  # So few groups are told apart by their colours.
_MOST_OBJECTS, _NEIGHBORS = 5000, 10
_FEWEST_TO_COVER = 20  # The name of fewer objects stands beside them.
_LONGEST_WHOLE = 24


@dataclass(frozen=True)
class Place:
    """A name at a `point`, for what lies within about `radius` of it.

    `zoom` is the least and the greatest magnification at which it is written, where 1 shows the
    whole map, as a figure does. None sets no limit.
    """

    name: str
    point: Floats
    radius: float = np.inf
    color: str | None = None
    zoom: tuple[float | None, float | None] = (None, None)

    @classmethod
    def among(cls, members: Floats, name: str, color: str | None = None) -> Self:
        """At the member nearest to their median, which may itself lie outside a bent group."""
        point = members[np.linalg.norm(members - np.median(members, axis=0), axis=1).argmin()]
        radius = np.median(np.linalg.norm((members - point)[:, :2], axis=1))
        return cls(name, point, float(radius) * (len(members) >= _FEWEST_TO_COVER), color)


def group_places(points: Floats, grouping: Grouping) -> dict[int, Place]:
    """Where each of many groups is most among itself, by its code, and the largest first.

    A group that is strewn over the others gets none, since a name there would mislead.
    """
    if sum(group.is_level for group in grouping.groups) <= _MOST_UNNAMED:
        return {}
    rows = sample_rows(len(points), _MOST_OBJECTS)
    points, codes, k = points[rows], grouping.codes[rows], min(_NEIGHBORS, len(rows) - 1)
    nearest = KDTree(points[:, :3]).query(points[:, :3], k + 1)[1][:, 1:]
    alike, sizes = (codes[nearest] == codes[:, None]).sum(axis=1), np.bincount(codes)
    names, places = _telling([group.name for group in grouping.groups if group.is_level]), {}
    for code in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist():
        group, own = grouping.groups[code], alike[codes == code]
        by_chance = k * (sizes[code] - 1) / (len(rows) - 1)
        enough = min(1.5 * by_chance + 0.2, (by_chance + min(k, sizes[code] - 1)) / 2)
        if group.is_level and own.mean() >= enough:
            core = points[codes == code][own >= np.median(own)]
            places[code] = Place.among(core, names[code], group.color)
    return places


def _telling(names: list[str]) -> list[str]:
    """Long names, such as lineages, lose the words that all begin or end with."""
    if max(map(len, names)) <= _LONGEST_WHOLE:
        return names
    words = [re.split(r"(?<=[\s;,/|])(?!\s)", name) for name in names]
    start = _n_shared([each[:-1] for each in words])
    end = _n_shared([each[:start:-1] for each in words])
    kept = ("".join(each[start : len(each) - end]).rstrip(" ;,/|") for each in words)
    return ["…" * bool(start) + name + "…" * bool(end) for name in kept]


def _n_shared(lists: list[list[str]]) -> int:
    """How many words all the lists begin with."""
    return [*(len(set(words)) > 1 for words in zip(*lists, strict=False)), True].index(True)


def draw_places(texts: Labels, places: Iterable[Place]) -> None:
    """Those that are named on the whole map. Their points are on the figure's two axes."""
    for place in places:
        if (place.zoom[0] or 0) <= 1 < (place.zoom[1] or np.inf):
            texts.add_place(place.name, place.point, place.radius, place.color)
