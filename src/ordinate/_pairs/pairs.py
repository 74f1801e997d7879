"""The checked dissimilarities of all pairs, from which every fit starts."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError, warn
from ordinate._core.triangle import full_rows, objects_at, position, row_chunks, side
from ordinate._inputs.near_lists import known_are_nearest
from ordinate._inputs.objects import name_objects
from ordinate._metrics.precomputed import ROUND_OFF
from ordinate._pairs.constraints import Constraints
from ordinate._pairs.groups import linked_groups, twin_groups

T = TypeVar("T")

# Below this fraction of the largest dissimilarity, a value is the round-off of 0.
ZERO = 1e-12
_LOST = 1e-9


@saved("sampling")
class Sampling(NamedTuple):
    """How many partners each object gets in a sample of the pairs.

    It gets `near` from each `growth`-fold range of rank, and between `far` and `most_far` at
    random. Data that a map's axes hold poorly need more of the random ones.
    """

    near: int
    far: int
    most_far: int
    seed: int = 0
    growth: int = 4


@dataclass(frozen=True)
class Pairs:
    """Condensed dissimilarities, divided by `unit` so that the largest is 1.

    NaN is a missing pair. `weights` is None if all are 1, and is 0 wherever a pair is missing.
    `least` is the smallest positive value. `twins` gives each object the number of its group of
    identical objects, and is None if all differ. `constraints` restrict their map. If the known
    pairs `are_nearest`, the missing ones are far, and no known pair need link two groups.
    `sampling` is set if the pairs are a sample that stands for all.

    The methods are the protocol that every kind of pairs follows. Code that needs an algorithm of
    its own for one kind registers it with `functools.singledispatch`.
    """

    values: Floats
    weights: Floats | None
    unit: float
    least: float
    n_missing: int = 0
    has_zeros: bool = False
    twins: Ints | None = None
    ids: Any = field(default=None, kw_only=True, repr=False)
    constraints: Constraints = field(default_factory=Constraints, kw_only=True)
    are_nearest: bool = field(default=False, kw_only=True)
    sampling: Sampling | None = field(default=None, kw_only=True)
    _shared: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)
    is_listed: ClassVar[bool] = False  # Whether only some pairs have a place in `values`.
    is_one_set: ClassVar[bool] = True  # Or else every pair is of a person and an item.

    @property
    def n(self) -> int:
        return side(len(self.values))

    @property
    def is_weighted_by_counts(self) -> bool:
        return False

    @property
    def known_share(self) -> float:
        """Of all pairs, those that are known, or that a sample stands for."""
        return 1 - self.n_missing / len(self.values)

    @property
    def most_axes(self) -> int:
        """The most dimensions in which a map of these pairs makes sense."""
        return self.n - 1

    def ends(self, positions: Ints) -> tuple[Ints, Ints]:
        """The two objects of the pairs at these positions."""
        return objects_at(positions, self.n)

    def typical_values(self) -> Floats:
        """Values with the distribution of all pairs, for means and quantiles. Some may be NaN."""
        return self.values

    def between(self, rows: Ints, columns: Ints | None = None) -> Floats:
        """The values from some objects to others, or to all. NaN from an object to itself."""
        return full_rows(self.values, rows, np.nan)[:, slice(None) if columns is None else columns]

    def among(self, rows: Ints) -> "Pairs":
        """All pairs of some objects, checked afresh. One that is named twice has a twin."""
        i, j = (rows[ends] for ends in np.triu_indices(len(rows), 1))
        at = position(i, j, self.n)
        values = np.where(i == j, 0, self.values[at])
        weights = None if self.weights is None else np.where(i == j, 1, self.weights[at])
        some = make_pairs(values, self.unit, weights)
        return replace(some, constraints=self.constraints.take(rows))

    def whole(self, purpose: str, copies: int = 3) -> "Pairs":
        """With a place for every pair, if there is memory for so many `copies` of them.

        `purpose` names what needs them all, for the message if there is not.
        """
        return self

    def linked_groups(self, links: Bools) -> Ints:
        """Number the groups of objects that chains of the marked pairs connect."""
        return linked_groups(links)

    def extended(self, kind: Callable[..., T], **more: Any) -> T:
        """These pairs as a `kind` of them that has `more` fields."""
        return kind(
            **{each.name: getattr(self, each.name) for each in fields(self) if each.init} | more
        )

    def shared(self, key: Any, compute: Callable[[], T]) -> T:
        """A result that later fits of the same pairs reuse."""
        if key not in self._shared:
            self._shared[key] = compute()
        return self._shared[key]


def make_pairs(
    values: Floats,
    unit: float,
    weights: Floats | None,
    ids: Any = None,
    *,
    may_be_cut: bool = False,
) -> Pairs:
    """Check condensed dissimilarities, given in multiples of `unit`, and take over their array.

    If they `may_be_cut`, their gaps may be pairs that were left out for being far.
    """
    if weights is not None:
        values[weights == 0] = np.nan
    low, high = float(values.min()), float(values.max())
    n_missing, is_cut = 0, False
    if np.isnan(low):
        missing = np.isnan(values)
        n_missing = int(missing.sum())
        is_cut = may_be_cut and known_are_nearest(values)
        check_linked(linked_groups(~missing), ids, is_cut)
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        weights = (~missing).astype(values.dtype) if weights is None else weights * ~missing
    check_range(values, low, high, unit, ids)
    if low <= ZERO * high:
        _warn_of_lost_differences(values, high, ids)
    has_zeros, least, twins = low <= ZERO * high, rescale(values, low, high), None
    if has_zeros:
        twins = twin_groups(values, max(10 * ZERO, 10 * float(np.finfo(values.dtype).eps)))
    if (
        least > 1 - 1e-9
        and not n_missing
        and (side(len(values)) if twins is None else twins.max() + 1) > 3
    ):
        warn("All dissimilarities are equal, so the shape of the map is an artefact of the method.")
    facts = high * unit, least, n_missing, has_zeros, twins
    return Pairs(values, weights, *facts, ids=ids, are_nearest=is_cut)


def _warn_of_lost_differences(values: Floats, high: float, ids: Any) -> None:
    """Zero is judged beside the largest value, so one vast value makes others look like twins."""
    some = values[:: 1 + len(values) // 10_000]
    if np.mean((some > 0) & (some < _LOST * high)) > 0.5:
        ends = objects_at(np.array([np.nanargmax(values)]), side(len(values)))
        warn(
            f"The dissimilarity of {name_objects(ids, np.ravel(ends))} is so vast that most others "
            "are lost in its round-off, and objects that differ may share a spot. Check these two "
            "for a mistyped value or a code for 'missing'."
        )


def rescale(values: Floats, low: float, high: float) -> float:
    """Divide in place by the greatest value, and return the least that is not round-off of 0."""
    if high == 0:
        raise InputError(
            "All dissimilarities are zero: the objects are identical, and have no map."
        )
    values /= high
    if low > ZERO * high:
        return low / high
    least = 1.0
    for run in row_chunks(len(values), 1):
        part = values[run]
        part[part <= ZERO] = 0
        least = min(least, float(np.min(part, where=part > 0, initial=1)))
    return least


def check_range(
    values: Floats,
    low: float,
    high: float,
    unit: float,
    ids: Any,
    ends: Callable[[Any], tuple[Any, Any]] | None = None,
) -> None:
    """Refuse values whose least, `low`, is negative, or whose greatest, `high`, is infinite.

    `ends` gives the objects of a pair, if the values are not condensed.
    """
    if np.isinf(high) or low < -ROUND_OFF * high:
        at = int(np.nanargmax(values) if np.isinf(high) else np.nanargmin(values))
        i, j = objects_at(at, side(len(values))) if ends is None else ends(at)
        what = "infinite" if np.isinf(values[at]) else "negative"
        # Many large negative values are correlations, of which clipping would invert the map.
        advice = (
            " To set negative values to 0, use ordinate.prepare.clip_negative, or --clip-negative."
            if what == "negative" and -low < high / 2
            else ""
        )
        raise InputError(
            f"The dissimilarity between objects {name_objects(ids, [i])} and "
            f"{name_objects(ids, [j])} is {what} ({float(values[at]) * unit:g}). Dissimilarities "
            f"must be finite and at least 0, or NaN for a pair that is missing.{advice}"
        )


def check_linked(groups: Ints, ids: Any, are_far: bool = False) -> None:
    """Refuse objects that fall into several `groups` with no known pair between them.

    If the unknown pairs `are_far`, so are the groups, and a warning will do.
    """
    sizes = np.bincount(groups)
    if are_far:
        if len(sizes) > 1:
            warn(
                f"The near pairs form {len(sizes):,} separate groups. They are drawn apart, but "
                "the data do not say which of them are nearer to each other."
            )
        return
    if (alone := np.flatnonzero(sizes[groups] == 1)).size:
        raise InputError(
            f"No dissimilarity is known for object {name_objects(ids, alone)}: each of its pairs "
            "is missing or has weight zero. Remove it."
        )
    if len(sizes) > 1:
        members: Iterable[Any] = (np.flatnonzero(groups == g) for g in range(min(len(sizes), 4)))
        shown = "; ".join(f"[{name_objects(ids, rows)}]" for rows in members)
        raise InputError(
            f"The known pairs fall into {len(sizes):,} separate groups, which are not connected "
            f"and cannot be placed relative to each other: {shown}. Map each group on its own."
        )
