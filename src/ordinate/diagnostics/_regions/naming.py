"""The traits that set some objects apart, and a short name made of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ordinate._core.arrays import Bools, Floats
from ordinate.diagnostics._regions.finding import FAR_OUT
from ordinate.diagnostics._regions.traits import FEWEST_ALIKE, Trait, as_table

_CANDIDATES, _MOST_LISTED, _MOST_IN_NAME = 30, 8, 3
_FAINT, _PLAIN = 0.15, 0.75  # Strengths that never count, and that count even among few objects.
_LEAST_R2 = 0.15


class Mark(NamedTuple):
    """`matches` are the objects that are as `text` says, such as those with a long flipper.

    `strength` is their share inside the region less their share outside it (Youden's J).
    """

    trait: Trait
    text: str
    matches: Bools
    strength: float
    inside: float
    outside: float

    def __str__(self) -> str:
        inside, outside = map(self.trait.shown, (self.inside, self.outside))
        return f"{self.text} ({inside} against {outside.removeprefix('about ')})"


class Describer:
    """Compares any set of the n objects with the rest."""

    def __init__(self, traits: Sequence[Trait], n: int) -> None:
        self._traits, self._table = traits, as_table(traits, n)
        self._has_sides = np.array([trait.has_sides for trait in traits], bool)
        # The most, in standard errors, that chance is likely to give any trait of any region.
        self._by_chance = np.sqrt(2 * np.log(1000 * max(10, len(traits))))

    def marks(self, is_in: Bools) -> list[Mark]:
        """The strongest first."""
        shifts = self._table[is_in].mean(axis=0)
        shifts = np.where(self._has_sides, np.abs(shifts), shifts)
        order = np.argsort(-shifts, kind="stable")[: _CANDIDATES * (1 + (len(shifts) <= 100) * 3)]
        found = filter(None, (self._mark(self._traits[at], is_in) for at in order))
        return sorted(found, key=lambda mark: -mark.strength)[:_MOST_LISTED]

    def _mark(self, trait: Trait, is_in: Bools) -> Mark | None:
        values = _tamed(trait.values) if trait.has_sides else trait.values.astype(float)
        inside, outside = (np.sort(values[np.isfinite(values) & s]) for s in (is_in, ~is_in))
        if min(len(inside), len(outside)) < FEWEST_ALIKE:
            return None
        above, below = (
            np.searchsorted(outside, inside, side) / len(outside)
            - np.searchsorted(inside, inside, side) / len(inside)
            for side in ("left", "right")
        )
        low, high, up, down = (
            inside[above.argmax()],
            inside[below.argmin()],
            above.max(),
            -below.min(),
        )
        if trait.has_sides and low <= high and min(up, down) > (up + down) / 3:
            side, strength = "medium", up + down
        elif trait.has_sides and down > up:
            side, strength, low = "low", down, -np.inf
        else:
            side, strength, high = "high", up, np.inf
        matches = (values >= low) & (values <= high)
        share = matches.sum() / (len(inside) + len(outside))
        error = np.sqrt(share * (1 - share) * (1 / len(inside) + 1 / len(outside)))
        least = np.clip(error * self._by_chance, _FAINT, _PLAIN)
        if strength < least or matches[is_in].sum() < FEWEST_ALIKE:
            return None
        return Mark(trait, trait.said(side), matches, strength, inside.mean(), outside.mean())

    def along(self, points: pd.DataFrame) -> pd.DataFrame:
        """The traits that rise across the map, with the place where each is highest."""
        centred = (points - points.mean()).to_numpy()
        trends = centred @ np.linalg.lstsq(centred, self._table)[0]
        r2 = trends.var(axis=0)
        least = max(_LEAST_R2, min(0.5, self._by_chance**2 / len(points)))
        rows = []
        for at in np.argsort(-r2, kind="stable")[: min(_MOST_LISTED, (r2 >= least).sum())]:
            trait, top = self._traits[at], np.argsort(-trends[:, at])[: max(3, len(points) // 10)]
            rows.append([trait.said("high"), trait.column.name, r2[at], *points.iloc[top].mean()])
        return pd.DataFrame(rows, columns=["trait", "column", "r2", *points.columns])


def _tamed(values: Floats) -> Floats:
    """One or two wild values count as the next. They would rule a mean, and be read from it."""
    values = values.astype(float)
    known = np.sort(values[np.isfinite(values)])
    if len(known) < 2 * FEWEST_ALIKE:
        return values
    low, high = known[FEWEST_ALIKE - 1], known[-FEWEST_ALIKE]
    room = FAR_OUT * (high - low)
    return np.where((values < low - room) | (values > high + room), values.clip(low, high), values)


def name_of(marks: Sequence[Mark], is_in: Bools) -> str:
    """Each next trait is the one that best tells the region from what still fits the name."""
    left = [mark for mark in marks if mark.strength >= 0.4 * marks[0].strength]
    rivals: Floats = (~is_in).astype(float)
    chosen: list[str] = []
    while left and len(chosen) < _MOST_IN_NAME:
        gains = [m.matches[is_in].mean() - np.average(m.matches, weights=rivals) for m in left]
        best = left.pop(int(np.argmax(gains)))
        chosen.append(best.text)
        rivals = np.where(best.matches, rivals, rivals / 20)
        is_short = best.trait.kind in ("species", "text")  # A third such word costs little room.
        if len(chosen) > 1 and not is_short and (rivals == 1).sum() <= is_in.sum() / 10:
            break
    return ", ".join(chosen)
